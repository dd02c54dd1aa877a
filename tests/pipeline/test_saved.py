"""`--no-refit` applies just the model that the spec describes, or says why it cannot."""

import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from fcast.errors import InputError
from fcast.jobs.job import options_digest
from fcast.pipeline.settings import Settings
from fcast.pipeline.stages import run
from fcast.spec.load import load_spec
from fcast.spec.models.catalog import parse_model
from tests.helpers import table, write_sales, write_spec

pytestmark = pytest.mark.usefixtures("workspace")
OUT = Path("results/spec")
LINE = np.arange(1.0, 41)


def command(stage, *overrides, **settings):
    observer = Mock()
    report = run(
        load_spec(Path("spec.yaml"), overrides), stage, Settings(OUT, **settings), observer
    )
    return report, [call.args[0] for call in observer.note.call_args_list]


def refusal(*overrides):
    with pytest.raises(InputError) as raised:
        command("forecast", *overrides, refit=False)
    return str(raised.value)


def test_a_saved_model_of_other_options_target_or_history_or_a_damaged_one_is_refused():
    write_spec(["drift"], [LINE], backtest={"horizon": 2})
    sales = pd.read_csv("sales.csv").assign(revenue=LINE * 9)
    sales.to_csv("sales.csv", index=False)
    command("forecast", only=["drift"])

    assert "other options" in refusal("models.drift.transform=log")
    assert "other options" in refusal("models=[{name: drift, type: mean}]")
    assert "the target units" in refusal("datasets.sales.target=revenue")
    sales[1:].to_csv("sales.csv", index=False)
    assert "none that far back" in refusal()
    weights = next(OUT.rglob("model.npy"))
    weights.write_bytes(weights.read_bytes()[:-1] + b"!")
    assert "model.npy is missing, or is not as fcast wrote it" in refusal()


def test_the_model_of_the_last_forecast_is_applied_and_edited_results_stay():
    write_spec(["drift", "mean"], [LINE], backtest={"horizon": 2})
    _, notes = command("evaluate", only=["drift"])
    assert any("Left out" in note and "sales: mean" in note for note in notes)
    command("forecast", only=["mean"])
    (OUT / "metrics.csv").write_text("saved by a spreadsheet")
    write_sales("sales.csv", [np.append(LINE, 100)])

    command("forecast", refit=False)
    assert table("future.csv")[["model", "forecast"]].values.tolist() == [["mean", 20.5]] * 2
    assert (OUT / "metrics.csv").read_text() == "saved by a spreadsheet"

    command("prepare")
    command("forecast", refit=False)
    assert table("future.csv")["forecast"].tolist() == [20.5] * 2
    assert list((OUT / "last_good").rglob("model.json"))


def test_a_model_that_fails_in_the_comparison_fails_the_forecast_that_ran_it():
    write_spec(["drift", {"type": "moving_average", "window": 99}], [LINE])
    report, _ = command("forecast")
    assert report.failed(strict=False)
    assert [status.model for status in report.statuses] == ["moving_average"]
    assert set(table("future.csv")["model"]) == {"drift"}


def test_a_model_is_the_same_under_another_name_and_in_another_folder():
    Path("a").mkdir()
    Path("a/own.py").touch()
    shutil.copytree("a", "b")
    own = {"type": "python", "class": "own.py:Own"}
    here, there = (parse_model({**own, "name": name}, {"folder": name}) for name in "ab")
    other = parse_model({**own, "class": "own.py:Other"}, {"folder": "a"})
    assert options_digest(here) == options_digest(there) != options_digest(other)
