"""The sales study on Bolivian LPG, as one would write it on the same libraries without fcast.

Arguments: the Parquet file, and a folder for the table and the figures.
"""

import json
import sys
from pathlib import Path

import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pmdarima
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.holtwinters import SimpleExpSmoothing

LAGS = 13

table = pd.read_parquet(sys.argv[1]).query(
    "ENERGY_PRODUCT == 'LPG' and FLOW_BREAKDOWN == 'TOTDEMO' and UNIT_MEASURE == 'KBBL'"
)
months = pd.PeriodIndex(table["TIME_PERIOD"], freq="M")
actual = pd.to_numeric(table["OBS_VALUE"], errors="coerce").set_axis(months).sort_index()
actual = actual["2003-01":"2016-12"].where(lambda values: values >= 100).reset_index(drop=True)
y = actual.ffill().bfill()
split = len(y) - int(0.3 * len(y))

alpha = (
    SimpleExpSmoothing(y[:split], initialization_method="estimated").fit().params["smoothing_level"]
)
strongest = sorted(range(1, LAGS + 1), key=lambda lag: -abs(y[:split].autocorr(lag)))[:3]
forecasts = {
    "naive": y.shift(1),
    "seasonal_naive": y.shift(12),
    "moving_average": y.rolling(3).mean().shift(1),
    "ses": y.ewm(alpha=alpha, adjust=False).mean().shift(1),
    "ar": AutoReg(y[:split], sorted(strongest)).fit().apply(y).fittedvalues,
}
for name, season in {"arima": 1, "sarima": 12}.items():
    search = pmdarima.auto_arima(y[:split], m=season, seasonal=season > 1, error_action="ignore")
    forecasts[name] = search.arima_res_.apply(y).fittedvalues

mean, deviation = y[:split].mean(), y[:split].std()
scores = ((y - mean) / deviation).to_numpy()
inputs, targets = np.lib.stride_tricks.sliding_window_view(scores[:-1], LAGS), scores[LAGS:]
training = slice(split - LAGS)
learners = {
    "mlp": MLPRegressor(hidden_layer_sizes=[15], solver="lbfgs", max_iter=1000, random_state=42),
    "decision_tree": DecisionTreeRegressor(max_depth=5, min_samples_split=3, random_state=42),
    "svr": SVR(kernel="poly", C=3, epsilon=0.1),
}
outputs = {
    name: learner.fit(inputs[training], targets[training]).predict(inputs)
    for name, learner in learners.items()
}
keras.utils.set_random_seed(42)
network = keras.Sequential(
    [keras.Input((LAGS, 1)), keras.layers.LSTM(100, activation="relu"), keras.layers.Dense(1)]
)
network.compile("adam", "mse")
network.fit(inputs[training, :, None], targets[training], epochs=100, verbose=0)
outputs["lstm"] = network.predict(inputs[..., None], verbose=0)[:, 0]
for name, values in outputs.items():
    forecasts[name] = pd.Series(mean + deviation * values, y.index[LAGS:])

folder = Path(sys.argv[2])
test = pd.DataFrame(forecasts)[split:]
errors = test.sub(actual[split:], axis=0)
metrics = pd.DataFrame({"rmse": (errors**2).mean() ** 0.5, "mae": errors.abs().mean()})
metrics.to_csv(folder / "metrics.csv")
figure, rows = plt.subplots(len(forecasts), 2, figsize=(10, 2.5 * len(forecasts)))
for (path, scatter), name in zip(rows, forecasts, strict=True):
    path.plot(test.index, actual[split:], test.index, test[name])
    path.set_title(name)
    scatter.scatter(actual[split:], test[name])
figure.savefig(folder / "forecasts.png")
print(json.dumps(metrics["rmse"].to_dict()))
