"""Time pybuc on each series of a file: linear trend, dummy season of 6, static regressors."""

import json
import sys
import time

import pandas as pd
from pybuc.buc import BayesianUnobservedComponents


def fit(rows: pd.DataFrame, draws: int) -> None:
    x = rows.filter(regex="^x").to_numpy()
    model = BayesianUnobservedComponents(
        rows["y"].to_numpy(), x, level=True, trend=True, dummy_seasonal=(6,), seed=1
    )
    model.sample(draws)


series = [rows for _, rows in pd.read_csv(sys.argv[1]).groupby("series")]
fit(series[0], 10)  # Compiles its kernels.
started = time.process_time()
for rows in series:
    fit(rows, int(sys.argv[2]))
print(json.dumps({"seconds": time.process_time() - started}))
