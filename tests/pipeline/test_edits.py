"""A file that is edited during a run never leaves a result under its earlier content's name."""

from pathlib import Path
from unittest.mock import Mock

import pytest

from fcast import store
from fcast.data.prepare import prepare
from fcast.errors import InputError
from fcast.pipeline.settings import Settings
from fcast.pipeline.stages import run
from fcast.results import open_results
from fcast.spec.load import load_spec
from tests.helpers import seasonal_values, write_sales, write_spec

pytestmark = pytest.mark.usefixtures("workspace")
OWN = "from sklearn.dummy import DummyRegressor as Own\n"


def test_a_job_whose_code_was_edited_after_it_was_planned_is_not_reused():
    Path("own.py").write_text(OWN)
    spec, observer = load_spec(write_spec([{"type": "python", "class": "own.py:Own"}])), Mock()
    observer.jobs.side_effect = lambda *_: Path("own.py").write_text(f"{OWN}edited = True\n")
    assert not run(spec, "fit", Settings(Path("out")), observer).failed(strict=True)
    assert not list(store.cache_folder("jobs").iterdir())
    assert not open_results(Path("out"))["stages"]["fit"]["complete"]


def test_data_that_changes_while_it_is_read_is_refused(monkeypatch):
    def overtaken(*arguments):
        dataset = prepare(*arguments)
        write_sales("sales.csv", seasonal_values(3, seed=1))
        return dataset

    monkeypatch.setattr("fcast.data.prepare.prepare", overtaken)
    with pytest.raises(InputError, match="changed while it was being read"):
        run(load_spec(write_spec(["naive"])), "prepare", Settings(Path("out")), Mock())
    assert not list(store.cache_folder("datasets").iterdir())
