"""One of statsforecast's smoothing models on M3: `MODEL FILE`, a file of JSON series."""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from statsforecast import models


def score(model: type, collection: list[dict]) -> dict[str, float]:
    model().forecast(np.array(collection[0]["history"], float), h=1)
    seconds, smapes, mases = 0.0, [], []
    for series in collection:
        history, actual = np.array(series["history"], float), np.array(series["actual"], float)
        season = series["season"]
        started = time.process_time()
        forecast = model(season_length=season).forecast(history, h=len(actual))["mean"]
        seconds += time.process_time() - started
        # fcast keeps the forecasts of a series that was never negative at 0 or above.
        forecast = np.maximum(forecast, 0)
        errors = np.abs(forecast - actual)
        smapes.append(np.mean(200 * errors / (forecast + np.abs(actual))))
        mases.append(errors.mean() / np.abs(history[season:] - history[:-season]).mean())
    return {"seconds": seconds, "smape": np.mean(smapes), "mase": np.mean(mases)}


if __name__ == "__main__":
    collection = json.loads(Path(sys.argv[2]).read_text())
    with warnings.catch_warnings(action="ignore"):
        print(json.dumps(score(getattr(models, sys.argv[1]), collection)))
