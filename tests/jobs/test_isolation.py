"""Each job has a process of its own: its own costs, limits and failures."""

import json
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from tests.helpers import fcast, fitted_models, seasonal_values, table, write_spec

pytestmark = pytest.mark.usefixtures("workspace")
LSTM = {"type": "lstm", "lags": 3, "epochs": 2}
ONCE = {"test": 4, "horizon": 4}


def statuses():
    return dict(table("metrics.csv")[["model", "status"]].values)


def test_two_lstm_jobs_finish_together_and_naive_keeps_its_own_small_peak():
    ballast = np.ones(50_000_000)
    models = [LSTM, {**LSTM, "name": "longer", "lags": 4}, "naive"]
    fcast("evaluate", write_spec(models, seasonal_values(1), backtest=ONCE), "--jobs", "2")
    peaks = table("memory.csv").set_index("model")["peak_rss_mib"]
    assert peaks["naive"] < 120 < 300 < ballast.nbytes / 2**20
    assert peaks["lstm"] > 300
    assert set(statuses().values()) == {"ok"}


def test_xgboost_is_not_charged_for_libraries_that_it_only_could_use():
    own = {"type": "python", "class": "xgboost.XGBRegressor", "lags": 3}
    base = {"type": "ses", "engine": "statsmodels"}
    models = ["xgboost", own, {"type": "hybrid", "base": base, "residual": "xgboost"}]
    fcast("evaluate", write_spec(models, seasonal_values(1), backtest=ONCE))
    assert set(statuses().values()) == {"ok"}
    peaks = table("memory.csv").set_index("model")["peak_rss_mib"]
    assert peaks["xgboost"] < 0.75 * peaks["python"]


def test_forecasts_do_not_depend_on_the_number_of_jobs():
    models = [{"type": "random_forest", "n_estimators": 3}, "ar"]
    spec = write_spec(models, backtest=ONCE)
    for jobs in ("1", "2"):
        fcast("evaluate", spec, "--jobs", jobs, "--force", "--out", jobs)
    pd.testing.assert_frame_equal(table("forecasts.parquet", "1"), table("forecasts.parquet", "2"))


def test_a_broken_library_fails_its_model_alone_with_the_remedy_and_is_tried_again():
    Path("broken").mkdir()
    for library in ("tensorflow", "keras"):
        Path(f"broken/{library}.py").write_text("raise OSError('no AVX')")
    spec, env = write_spec([LSTM, "naive"]), {**os.environ, "PYTHONPATH": f"{Path.cwd()}/broken"}

    for expected in (["naive"], []):
        done = fcast("evaluate", spec, status=1, env=env)
        assert fitted_models(done) == expected
        assert "lstm: failed: " in done.stderr

    assert "cannot be imported (OSError: no AVX). Reinstall it" in done.stderr
    assert "no AVX" in Path(done.stderr.split("its log is ")[1].splitlines()[0]).read_text()
    assert statuses() == {"naive": "ok", "lstm": "failed"}


@pytest.mark.parametrize(
    ("limits", "status"), [({"time": "500ms"}, "timeout"), ({"memory": "130MiB"}, "memory")]
)
def test_a_long_season_that_blows_up_is_stopped_and_the_others_finish(limits, status):
    arima = {"type": "arima", "engine": "statsmodels", "seasonal_order": [2, 0, 2, 365]}
    spec = write_spec([arima, "naive"], seasonal_values(1, 2500, 365), limits=limits)
    fcast("evaluate", spec, status=1)
    assert statuses() == {"naive": "ok", "arima": status}


def test_a_job_runs_on_one_thread():
    Path("threads.py").write_text(
        "from sklearn.dummy import DummyRegressor\n"
        "from threadpoolctl import threadpool_info\n"
        "assert {pool['num_threads'] for pool in threadpool_info()} == {1}\n"
    )
    spec = write_spec([{"type": "python", "class": "threads.py:DummyRegressor"}], backtest=ONCE)
    many = {**os.environ, "OMP_NUM_THREADS": "8", "OPENBLAS_NUM_THREADS": "8"}
    assert fitted_models(fcast("fit", spec, env=many)) == ["python"]


def test_a_model_that_exits_or_asks_for_input_fails_alone_and_leaves_no_process():
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(60)']"
    deeds = {
        "quits": ("sys.exit(0)", "called exit(0)"),
        "vanishes": ("os._exit(0)", "exited with 0"),
        "asks": (f"print(subprocess.Popen({sleeper}).pid, file=open('pid', 'w')); input()", "EOF"),
    }
    for name, (code, _) in deeds.items():
        Path(f"{name}.py").write_text(f"import os, subprocess, sys\nprint('hello')\n{code}\n")
    models = [{"name": name, "type": "python", "class": f"{name}.py:Own"} for name in deeds]

    done = fcast("fit", write_spec([*models, "naive"]), "--json", status=1, timeout=60)

    reasons = {each["model"]: each["reason"] for each in json.loads(done.stdout)["statuses"]}
    assert [name for name, (_, reason) in deeds.items() if reason not in reasons[name]] == []
    assert fitted_models(done) == ["naive"]
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(Path("pid").read_text())).status() == psutil.STATUS_ZOMBIE
