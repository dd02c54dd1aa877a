import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from typer import Typer
from typer.testing import CliRunner

from fcast.cli.compare import compare
from fcast.errors import InputError
from fcast.outcome import Outcome
from fcast.scoring.evaluate import evaluate
from tests.helpers import fcast, seasonal_values, write_spec
from tests.trials import costs_of, experiment_of, noisy, outcome_of, trial_of, with_models

TRIAL = trial_of(seasonal_values(2, 120))


def model(deviation=1.0, seed=0, name="m", **costs):
    return outcome_of(name, noisy(TRIAL, deviation, seed), costs=costs_of(**{"ms": 1000} | costs))


@pytest.fixture
def results(tmp_path):
    numbers = count()

    def write(*outcomes, checksum="same", trial=TRIAL, **keys):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        evaluate([with_models(trial, *outcomes)], experiment_of(**keys), folder)
        manifest = {"format_version": 1, "stages": {}, "data": {trial.name: {"checksum": checksum}}}
        (folder / "manifest.json").write_text(json.dumps(manifest))
        return folder

    return write


def run(*arguments):
    app = Typer()
    app.command()(compare)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("new", "status", "shown"),
    [
        (model(), 0, "no regression"),
        (model(1.01), 0, "unchanged"),
        (model(1.05), 1, "regression (p &lt; 0.001)"),
        (model(1.1, seed=5), 0, "within noise"),
        (model(2, seed=5), 1, "| MASE |"),
        (model(0.5), 0, "improved"),
        (model(ms=1400), 0, "unchanged"),
        (model(ms=3000), 1, "| fit time | 500 ms | 1.5 s | +200% | regression |"),
        (model(ms=3000, startup_s=1.5), 0, "within noise"),
        (model(fit_s=np.array([0.1, 3.0])), 0, "within noise"),
        (model(mib=200), 1, "| peak RAM | 80 MiB | 200 MiB |"),
        (model(ms=9000, mib=900, machines=["other"]), 0, "the machine differs"),
        (model(ms=9000, beside=3), 0, "jobs at once differs"),
        (model(name="renamed"), 1, "| ok | missing |"),
        (Outcome("m", "m", "native", "memory", "over 1 GB"), 1, "regression (over 1 GB)"),
    ],
)
def test_gate_fails_only_beyond_tolerance_and_noise(results, new, status, shown):
    done = run(results(model()), results(new))
    assert done.exit_code == status, done.stdout
    assert shown in done.stdout


def test_microseconds_are_not_gated_however_they_multiply(results):
    assert run(results(model(ms=0.01)), results(model(ms=1))).exit_code == 0


def test_series_that_newly_fails_is_a_regression(results):
    points = noisy(TRIAL, 0.1)
    points[1] = np.nan
    done = run(results(model()), results(outcome_of("m", points)))
    assert done.exit_code == 1
    assert "| points forecast | 120 | 60 |" in done.stdout


def test_dropping_a_model_that_had_failed_is_no_regression(results):
    broken = Outcome("broken", "m", "native", "failed", "no library")
    assert run(results(model(), broken), results(model())).exit_code == 0


def test_tolerance_and_metric_can_be_chosen(results):
    old, worse = results(model()), results(model(1.05))
    assert run(old, worse, "--tolerance", 10).exit_code == 0
    assert "| RMSE |" in run(old, worse, "--metric", "rmse").stdout
    with pytest.raises(InputError, match="has no wape"):
        run(old, worse, "--metric", "wape")


def test_tolerance_alone_decides_where_the_test_is_too_short(results):
    trial = trial_of(test=5)
    old, new = (results(outcome_of("m", noisy(trial, size)), trial=trial) for size in (1, 2))
    assert run(old, new).exit_code == 1


def test_unlike_runs_are_refused(results, tmp_path):
    old, shorter = results(model()), trial_of(seasonal_values(2, 120), test=30)
    for new, message in [
        (results(model(), checksum="other"), "different data"),
        (results(outcome_of("m", noisy(shorter, 1)), trial=shorter), "different origins"),
        (results(model(), trial=replace(TRIAL, name="other")), "share no dataset"),
        (results(model(), metrics=[{"type": "mase", "season": 1}]), "defined differently"),
        (tmp_path, "not a results folder"),
    ]:
        with pytest.raises(InputError, match=message):
            run(old, new)
    (old / "summary.json").unlink()
    with pytest.raises(InputError, match="fcast evaluate"):
        run(old, old)


def test_names_cannot_break_the_markdown(results):
    done = run(results(model(name="a|b <i> @team")), results(model()))
    assert r"| a\|b &lt;i&gt; \@team |" in done.stdout


def test_same_spec_passes_and_a_worsened_model_fails(workspace):
    spec = write_spec(
        [{"type": "moving_average", "window": 1}], backtest={"test": 30, "horizon": 1}
    )
    fcast("evaluate", spec, "--out", "old")
    fcast("evaluate", spec, "--out", "again", "--force")
    fcast("evaluate", spec, "--out", "worse", "--set", "models.moving_average.window=8")
    assert run("old", "again").exit_code == 0
    assert "1 regression" in fcast("compare", "old", "worse", status=1).stdout
