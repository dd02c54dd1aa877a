"""Read shipments and events with pandas, timestamps parsed, and do nothing with them."""

import sys

import pandas as pd

shipments, events, engine = sys.argv[1:]
pd.read_csv(shipments, parse_dates=["ship_date", "due"], engine=engine)
pd.read_csv(events, parse_dates=["time"], engine=engine)
