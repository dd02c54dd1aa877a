"""Times of day, offsets from UTC, and the changes of a local clock."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fcast.panel import Bools, Ints, Times

_DAY = r"\d+[-/.]\d+[-/.]\d+"
_TO = " (?:-|\u2013|to) "
_REWRITES = (
    # A range of dates stands for its start.
    (rf"(?:{_TO}{_DAY}[0-9 :]*|/\d{{4}}-\d\d-\d\d)$", ""),
    (rf"(\d{{4}}){_TO}.*\d.*\d{{4}}$", r"\1"),
    # Only after a whole date is 18.30.00 a time of day.
    (rf"({_DAY},? +\d\d?)\.(\d\d)\.(\d\d)$", r"\1:\2:\3"),
    (rf"({_DAY},? +\d\d?)\.(\d\d)$", r"\1:\2"),
)
_NEEDS_REWRITE = "|".join(pattern for pattern, _ in _REWRITES)
_DAY_AND_CLOCK = (
    r"(?s)^(?P<day>.*?)(?:(?:T|,? +)(?P<clock>\d{1,2}(?::\d\d|h\d\d| ?[AaPp][Mm]).*?))?$"
)
CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?)?"
    r"\s*(?:(?P<half>[ap])\.? ?m\.?)?"
    r"\s*(?:(?P<utc>z|utc|gmt)|(?-i:[A-Z]{3,4}))?"
    r"\s*(?:(?P<sign>[-+])(?P<ahead>\d\d?):?(?P<minutes>\d\d)?(?: \(.+\))?)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clock:
    """A named zone, or else the `offsets` that hold from each of some sorted `instants`."""

    zone: str | None
    instants: Times
    offsets: Ints

    def local(self, instants: Times) -> Times:
        if self.zone:
            index = pd.DatetimeIndex(instants.ravel(), tz="UTC").tz_convert(self.zone)
            return np.asarray(index.tz_localize(None).to_numpy("M8[s]")).reshape(instants.shape)
        latest = np.maximum(np.searchsorted(self.instants, instants, "right") - 1, 0)
        return np.add(instants, self.offsets[latest])


def split_clocks(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each text's date, and what follows it: a time of day and any offset, or nothing."""
    cells = pa.array(texts)
    # Few columns need a rewrite, and one search costs less than trying each.
    if pc.any(pc.match_substring_regex(cells, _NEEDS_REWRITE)).as_py():
        for pattern, replacement in _REWRITES:
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    parts = pc.extract_regex(cells, _DAY_AND_CLOCK)
    days, clocks = (pc.struct_field(parts, name).to_pandas() for name in ("day", "clock"))
    return days, clocks


def read_clocks(clocks: pd.Series) -> tuple[Ints, Ints | None, Bools]:
    """Seconds after midnight, offsets from UTC where any is given, and which were readable.

    Where some times have an offset, one without it cannot be placed.
    """
    codes, texts = pd.factorize(clocks.str.replace(r"(:\d\d)[.,]\d+", r"\1", regex=True))
    seconds, offsets = np.array([_read_clock(text) for text in texts]).reshape(-1, 2)[codes].T
    read, given = ~np.isnan(seconds), ~np.isnan(offsets)
    whole = np.nan_to_num(seconds).astype(np.int64)
    if not given.any():
        return whole, None, read
    return whole, np.nan_to_num(offsets).astype(np.int64), read & given


def zone_offsets(local: Times, series: Ints, zone: str) -> tuple[Ints, Bools]:
    """The offsets of local times, and which of those times the clock skipped.

    The hour that a clock repeats comes twice in a series, in the order of the rest of the file.
    """
    keep = "first" if local[0] <= local[-1] else "last"
    summer = ~pd.DataFrame({"series": series, "local": local}).duplicated(keep=keep).to_numpy()
    placed = pd.DatetimeIndex(local).tz_localize(zone, ambiguous=summer, nonexistent="NaT")
    return (local - placed.tz_convert(None).to_numpy("M8[s]")).astype(np.int64), placed.isna()


def _read_clock(text: str) -> tuple[float, float]:
    if not text:
        return 0, np.nan
    match = CLOCK.fullmatch(text)
    if match is None or int(match["hour"]) > (12 if match["half"] else 24):
        return np.nan, np.nan
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    seconds = 3600 * hour + 60 * int(match["minute"] or 0) + int(match["second"] or 0)
    if not match["sign"]:
        return seconds, 0 if match["utc"] else np.nan
    ahead = 3600 * int(match["ahead"]) + 60 * int(match["minutes"] or 0)
    return seconds, ahead if match["sign"] == "+" else -ahead
