"""The least that any tool must do with the store file: read it, with its dates parsed."""

import sys

import pandas as pd

pd.read_csv(sys.argv[1], parse_dates=["date"])
