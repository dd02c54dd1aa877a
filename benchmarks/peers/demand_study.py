"""The demand study as published: every model refitted by its library for each random window.

Arguments: the zip file, and the number of windows.
"""

import json
import sys
import time
import zipfile

import keras
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from statsmodels.tsa.holtwinters import ExponentialSmoothing
from statsmodels.tsa.statespace.sarimax import SARIMAX
from xgboost import XGBRegressor

YEAR = 52


def sarimax(y, steps):
    return SARIMAX(y, order=(1, 1, 1), seasonal_order=(1, 0, 1, YEAR)).fit(disp=0).forecast(steps)


def smoothed(y):
    return ExponentialSmoothing(y, trend="add", seasonal="add", seasonal_periods=YEAR).fit()


def holt_winters(y, steps):
    return smoothed(y).forecast(steps)


def xgboost(y, steps):
    scores = list((y - y.mean()) / y.std())
    trees = XGBRegressor(
        n_estimators=50, max_depth=3, learning_rate=0.2, subsample=0.8, colsample_bytree=0.8
    ).fit(sliding_window_view(scores[:-1], YEAR), scores[YEAR:])
    for _ in range(steps):
        scores.append(trees.predict(np.array([scores[-YEAR:]]))[0])
    return y.mean() + y.std() * np.array(scores[-steps:])


def hybrid(y, steps):
    base = smoothed(y)
    return base.forecast(steps) + xgboost(base.resid, steps)


def lstm(y, steps):
    mean, deviation = y.mean(), y.std()
    scores = (y - mean) / deviation
    windows = sliding_window_view(scores, YEAR + steps)
    keras.backend.clear_session()
    network = keras.Sequential(
        [
            keras.Input((YEAR, 1)),
            keras.layers.LSTM(32, return_sequences=True),
            keras.layers.Dropout(0.1),
            keras.layers.LSTM(32),
            keras.layers.Dropout(0.1),
            keras.layers.Dense(64, activation="relu"),
            keras.layers.Dense(steps),
            keras.layers.Rescaling(deviation, mean),
        ]
    )
    network.compile("adam", "mape")
    network.fit(
        windows[:, :YEAR, None],
        mean + deviation * windows[:, YEAR:],
        epochs=100,
        validation_split=0.2,
        callbacks=[
            keras.callbacks.EarlyStopping(patience=5, min_delta=0.001, restore_best_weights=True)
        ],
        verbose=0,
    )
    return network.predict(scores[None, -YEAR:, None], verbose=0)[0]


with zipfile.ZipFile(sys.argv[1]) as files:
    sales = pd.read_csv(files.open("train.csv"), parse_dates=["date"])
logs = np.log(sales.resample("W", on="date")["sales"].mean().to_numpy())
keras.utils.set_random_seed(42)
generator = np.random.default_rng(42)
errors = []
started = time.perf_counter()
for first in generator.integers(len(logs) - YEAR, len(logs), int(sys.argv[2])):
    actual = logs[first : first + generator.integers(1, len(logs) - first, endpoint=True)]
    for model in (sarimax, holt_winters, xgboost, hybrid, lstm):
        forecast = model(logs[:first], len(actual))
        errors.append(np.mean(200 * abs(forecast - actual) / (abs(forecast) + abs(actual))))
print(json.dumps({"seconds": time.perf_counter() - started, "smape_log": np.mean(errors)}))
