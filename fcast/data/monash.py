"""The Monash archive's .tsf format: a few @ declarations, then a line for each series."""

import numpy as np
import pandas as pd

from fcast.data.table import Table
from fcast.errors import InputError
from fcast.panel import Ints, Times

MONTHS = {"monthly": 1, "quarterly": 3, "yearly": 12}
SECONDS = {
    "4_seconds": 4,
    "minutely": 60,
    "10_minutes": 600,
    "half_hourly": 1800,
    "hourly": 3600,
    "daily": 86_400,
    "weekly": 604_800,
}
NAMED = ("hourly", "daily", "weekly", *MONTHS)


def read_tsf(name: str, text: bytes) -> Table:
    """A long table of the attributes, `time` and `value`."""
    attributes, settings, rows = _split(name, text.decode())
    wide = pd.DataFrame(rows.values(), index=list(rows), columns=[*attributes, "value"], dtype=str)
    frame = wide.assign(value=wide["value"].str.split(",")).explode("value").astype(str)
    steps = frame.groupby(level=0).cumcount().to_numpy()
    frequency = settings.get("@frequency", "")
    dates = [attribute for attribute, kind in attributes.items() if kind == "date"]
    if dates and frequency in MONTHS | SECONDS:
        starts = pd.to_datetime(wide[dates[0]], format="%Y-%m-%d %H-%M-%S", errors="coerce")
        if starts.isna().any():
            raise InputError(f"{name}, line {starts.isna().idxmax()}: {dates[0]} is not a time.")
        frame["time"] = _stamps(starts.loc[frame.index].to_numpy("M8[s]"), steps, frequency)
    else:
        frame["time"] = steps + 1
    implied = {
        "time": ["time"],
        "target": ["value"],
        "series": [attribute for attribute in attributes if attribute not in dates],
        "freq": frequency if frequency in NAMED else None,
    }
    horizon = int(stated) if (stated := settings.get("@horizon", "")).isdecimal() else None
    return Table(frame, [name], decimal=".", implied=implied, horizon=horizon or None)


def _split(name: str, text: str) -> tuple[dict[str, str], dict[str, str], dict[int, list[str]]]:
    """The attributes' types, the other declarations, and each series' fields by line."""
    attributes, settings, rows = {}, {}, {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if line.startswith("@"):
            keyword, *words = line.split()
            if keyword == "@attribute" and words:
                attributes[words[0]] = words[-1]
            settings[keyword] = " ".join(words)
        elif line and not line.startswith("#"):
            rows[number] = line.split(":")
            if len(rows[number]) != len(attributes) + 1 or "@data" not in settings:
                raise InputError(
                    f"{name}, line {number}: after @data, a line holds its {len(attributes)} "
                    "attributes and then its values, with colons between them."
                )
    if not rows:
        raise InputError(f"{name} has no series after @data.")
    return attributes, settings, rows


def _stamps(starts: Times, steps: Ints, frequency: str) -> Times:
    if frequency in MONTHS:
        return np.asarray(starts.astype("M8[M]") + steps * MONTHS[frequency], "M8[s]")
    return np.asarray(starts + steps * SECONDS[frequency])
