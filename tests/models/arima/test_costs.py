"""What long seasons cost in a job of their own."""

import pandas as pd

from tests.helpers import fcast, seasonal_values, write_spec


def test_long_seasons_stay_within_the_limits_of_memory_and_file_size(workspace):
    seasonal = {"type": "arima", "order": [1, 1, 1]}
    models = [
        seasonal | {"name": "weekly", "seasonal_order": [1, 0, 1, 52], "engine": "statsmodels"},
        seasonal | {"name": "daily", "seasonal_order": [1, 0, 1, 365]},
    ]
    values = seasonal_values(n_periods=420, season=52)
    spec = write_spec(models, values, backtest={"test": 12}, limits={"memory": "1GB"})
    fcast("evaluate", spec, "--jobs", 1, "--strict")
    memory = pd.read_csv(workspace / "results" / "spec" / "memory.csv")
    assert sorted(memory["model"]) == ["daily", "weekly"]
    assert (memory["peak_rss_mib"] < 300).all()
    assert (memory["model_kb"] < 20).all()
