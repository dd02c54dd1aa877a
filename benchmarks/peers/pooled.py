"""mlforecast's global XGBoost on the store series. Arguments: the zip file, and a last store."""

import json
import sys
import time
import zipfile

import pandas as pd
from mlforecast import MLForecast
from xgboost import XGBRegressor

with zipfile.ZipFile(sys.argv[1]) as files:
    sales = pd.read_csv(files.open("train.csv"), parse_dates=["date"])
sales = sales[sales["store"] <= int(sys.argv[2])]
sales = pd.DataFrame(
    {"unique_id": sales["store"] * 100 + sales["item"], "ds": sales["date"], "y": sales["sales"]}
)
forecaster = MLForecast(
    {"xgboost": XGBRegressor(n_estimators=200, max_depth=6, learning_rate=0.1, n_jobs=1)},
    freq="D",
    lags=[1, 2, 3, 4, 5, 6, 7, 14, 21, 28, 364],
    date_features=["dayofweek", "month"],
)
started = time.process_time()
frame = forecaster.cross_validation(sales, n_windows=3, h=28)
seconds = time.process_time() - started
errors = (frame["xgboost"] - frame["y"]).abs() / (frame["xgboost"].abs() + frame["y"].abs())
print(json.dumps({"seconds": seconds, "smape": 200 * float(errors.mean())}))
