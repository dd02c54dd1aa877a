"""The ARIMA benchmark's other side: `auto FILE`, `statsforecast FILE` or `statsmodels FILE`."""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from statsmodels.tsa.statespace.sarimax import SARIMAX


def auto(frame: pd.DataFrame) -> dict[str, float]:
    from statsforecast.models import AutoARIMA

    AutoARIMA().forecast(frame["y"].to_numpy()[:30], h=1)
    seconds, errors = 0.0, []
    for _, series in frame.groupby("unique_id"):
        history, actual = np.split(series["y"].to_numpy(), [-18])
        started = time.process_time()
        forecast = AutoARIMA(season_length=12).forecast(history, h=18)["mean"]
        seconds += time.process_time() - started
        errors.append(
            np.abs(forecast - actual).mean() / np.abs(history[12:] - history[:-12]).mean()
        )
    return {"seconds": seconds, "mase": float(np.mean(errors))}


def statsforecast(frame: pd.DataFrame) -> dict[str, float]:
    from statsforecast.models import ARIMA

    history = frame["y"].to_numpy()[:-52]
    ARIMA((1, 1, 1)).fit(history).predict(1)
    started = time.process_time()
    fitted = ARIMA((1, 1, 1), season_length=52, seasonal_order=(1, 0, 1)).fit(history)
    fitted.predict(52)
    seconds = time.process_time() - started
    # Its own figure for this fit is NaN, or not, by the last digits of the data.
    exact = SARIMAX(np.diff(history), None, (1, 0, 1), (1, 0, 1, 52), concentrate_scale=True)
    coefficients = np.array(list(fitted.model_["coef"].values()))
    return {"seconds": seconds, "log_likelihood": exact.loglike(coefficients)}


def statsmodels(frame: pd.DataFrame) -> dict[str, float]:
    history = frame["y"].to_numpy()[:-52]
    started = time.process_time()
    fitted = SARIMAX(history, order=(1, 1, 1), seasonal_order=(1, 0, 1, 52)).fit(disp=False)
    fitted.forecast(52)
    return {"seconds": time.process_time() - started, "log_likelihood": fitted.llf}


if __name__ == "__main__":
    work = {"auto": auto, "statsforecast": statsforecast, "statsmodels": statsmodels}[sys.argv[1]]
    with warnings.catch_warnings(action="ignore"):
        print(json.dumps(work(pd.read_csv(sys.argv[2]))))
