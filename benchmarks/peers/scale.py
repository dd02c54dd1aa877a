"""statsforecast on the scale benchmark's two jobs: `panel FILE CORES` or `origins FILE`."""

import json
import sys
import time
from functools import partial

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS, SeasonalNaive, Theta
from utilsforecast.evaluation import evaluate
from utilsforecast.losses import bias, mae, mase, rmse, smape


def panel(path: str, cores: str) -> dict[str, float]:
    started = time.perf_counter()
    frame = pd.read_csv(path, parse_dates=["ds"])
    models = [SeasonalNaive(12), AutoETS(season_length=12), Theta(season_length=12)]
    forecaster = StatsForecast(models, freq="MS", n_jobs=int(cores))
    forecasts = forecaster.cross_validation(df=frame, h=12, n_windows=1)
    training = frame[frame["ds"] <= forecasts["cutoff"].max()]
    metrics = [partial(mase, seasonality=12), rmse, mae, smape, bias]
    scores = evaluate(forecasts.drop(columns="cutoff"), metrics, train_df=training)
    errors = scores[scores["metric"] == "mase"]
    return {"seconds": time.perf_counter() - started, "ets_mase": errors["AutoETS"].mean()}


def origins(path: str) -> dict[str, float]:
    frame = pd.read_parquet(path)
    forecaster = StatsForecast([SeasonalNaive(7)], freq="D")
    started = time.perf_counter()
    forecaster.cross_validation(df=frame, h=7, n_windows=365, step_size=1)
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    print(json.dumps({"panel": panel, "origins": origins}[sys.argv[1]](*sys.argv[2:])))
