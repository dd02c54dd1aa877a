"""Which columns tell the time, and how several of them make one."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fcast.data.clocks import CLOCK, split_clocks
from fcast.data.date_forms import EPOCH, SERIAL, YEAR, lacks_year, readings
from fcast.data.dates import PERIOD_NUMBER
from fcast.data.numbers import is_number
from fcast.data.table import Table, distinct
from fcast.data.vocabulary import TIME_ROLES, names_day_of_year, names_only, suggests
from fcast.wording import listed

SAMPLE_ROWS = 200
SAMPLE_COLUMNS = 40
PARTS = ("year", "quarter", "month", "week", "day", "hour")
_DOTTED_CLOCK = re.compile(r"[0-2]?\d\.[0-5]\d\.[0-5]\d")


def find_time(table: Table, names: Sequence[str]) -> list[str]:
    """The columns among `names` that tell the time; none where no column can."""
    likely = [n for i, n in enumerate(names) if i < SAMPLE_COLUMNS or suggests(n, *TIME_ROLES)]
    sample = table.frame[likely[: 2 * SAMPLE_COLUMNS]].iloc[_sample_rows(len(table))]
    kinds = {name: _kind(sample[name], name == names[0]) for name in sample}

    def best(kind: str, role: str | None = None) -> list[str]:
        found = [n for n in kinds if kinds[n] == kind and (role is None or names_only(n, role))]
        return sorted(found, key=lambda name: _drawbacks(sample[name]))[:1]

    def part(role: str) -> list[str]:
        return best("number", role) or best("yearless", role)

    clock = best("clock") or part("hour")
    if parts := best("year"):
        month = part("month") or best("yearless")
        if month and (day := part("day")):
            parts += month + day + clock
        elif day := [name for name in kinds if names_day_of_year(name)][:1]:
            parts += day + clock
        else:
            parts += part("week") or month or part("quarter") or best("number", "time")
    if (date := best("date")) and not (parts and _is_attribute(sample[date[0]], sample[parts])):
        timed = split_clocks(distinct(sample[date[0]])[1])[1].nunique() > 1
        return date + ([] if timed else clock)
    if parts:
        return parts
    numbers = [name for name in kinds if kinds[name] == "number"]
    named = [name for name in numbers if suggests(name, *TIME_ROLES)]
    return (
        best("number", "time")
        or named
        or [n for n in numbers if n == table.names[0] and counts_rows(table.frame[n])]
    )[:1]


def time_column(table: Table, names: Sequence[str]) -> pd.Series:
    """The time columns as one, written so that its parts cannot be confused: 2023 Q1."""
    if len(names) == 1:
        return table.column(names[0])
    if all(roles := [next((p for p in PARTS if names_only(n, p)), "") for n in names]):
        names = sorted(names, key=lambda name: PARTS.index(roles[names.index(name)]))
    if len(names) == 2 and holds_years(table.column(names[1])):
        names = names[::-1]
    first = table.column(names[0])
    if holds_years(first):
        # Reports write a year once, beside the first of its months.
        codes, texts = distinct(first)
        filled = texts.mask(texts == "").iloc[codes].ffill().set_axis(first.index)
        table = Table(table.frame.assign(**{str(first.name): filled}), table.files)
    rows, parts = table.series(names)
    # A program writes whole numbers as 2023.0 once their column has had a gap.
    first_part, *others = (
        pd.Series(parts[name], dtype=str).str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
        for name in names
    )
    joined = first_part.str.replace(r"[ T]00:00(:00)?$", "", regex=True)
    for name, part in zip(names[1:], others, strict=True):
        joined += " " + _marked(name, part, alone=len(names) == 2)
    return joined.iloc[rows].rename(listed(names))


def holds_years(column: pd.Series) -> bool:
    return _kind(column.head(SAMPLE_ROWS), first=True) == "year"


def holds_dates(column: pd.Series) -> bool:
    return _kind(column.head(SAMPLE_ROWS), first=False) == "date"


def _marked(name: str, part: pd.Series, alone: bool) -> pd.Series:
    if names_day_of_year(name):
        return "doy " + part
    whole = part.str.fullmatch(r"\d\d?")
    if suggests(name, "hour"):
        return part.mask(whole, part + ":00")
    if not (alone and whole.any()) or suggests(name, "month"):
        return part
    largest = part[whole].astype(int).max()
    if suggests(name, "week") or (largest > 13 and not suggests(name, "day")):
        return part.mask(whole, "W" + part)
    return part.mask(whole, "Q" + part) if suggests(name, "quarter") or largest == 4 else part


def _drawbacks(column: pd.Series) -> tuple[bool, bool, bool]:
    """What speaks against a column as the time: one value, an unusual name, empty cells."""
    empty = column.isna() | (column == "")
    return column.nunique() < 2, not names_only(str(column.name), "time"), empty.mean() > 0.02


def _is_attribute(dates: pd.Series, parts: pd.DataFrame) -> bool:
    """Whether dates, as of a launch or a publication, vary less than a year and its parts."""
    named = names_only(parts.columns[0], "time", "year")
    return bool(named and 1.2 * dates.nunique() < max(len(parts.drop_duplicates()), 2))


def _sample_rows(count: int) -> np.ndarray:
    spread = np.random.default_rng(0).integers(0, count, SAMPLE_ROWS)
    return np.union1d(spread, np.arange(min(count, SAMPLE_ROWS // 4)))


def _kind(column: pd.Series, first: bool) -> str | None:
    """What most of a column's cells are: date, year, yearless, clock or number."""
    if column.dtype.kind == "M":
        return "date"
    codes, texts = distinct(column)
    named = suggests(str(column.name), *TIME_ROLES)
    cells = zip(texts, split_clocks(texts)[0], is_number(texts), strict=True)
    kinds = np.array([_cell_kind(*cell, named, first) for cell in cells])[codes]
    counts = Counter(kinds.tolist())
    # Words count for little, as titles and notes may outnumber the rows of a short table.
    half = (counts.total() - counts["empty"] - 0.75 * counts["word"]) / 2
    calendar = counts["date"] + counts["year"] + counts["yearless"]
    if calendar > half and counts["number"] <= 0.1 * calendar:
        if counts["yearless"]:
            return "date" if _has_year_rows(kinds) else "yearless"
        return "date" if counts["date"] else "year"
    if counts["number"] + counts["year"] > half:
        return "number"
    return "clock" if counts["clock"] > half else None


def _cell_kind(text: str, day: str, numeric: bool, named: bool, first: bool) -> str:
    """A plain number passes for a date only where its column's name or place speaks for it."""
    if ":" in text and CLOCK.fullmatch(text):
        return "clock"
    forms = set(readings(day))
    if numeric and not named:
        likely = text.isdecimal() and (first or len(text) == 8)
        forms = forms - {SERIAL, EPOCH} if likely else set()
    if forms:
        return "year" if forms == {YEAR} else "date"
    if lacks_year(text):
        return "yearless"
    if named and _DOTTED_CLOCK.fullmatch(text):
        return "clock"
    if re.fullmatch(PERIOD_NUMBER if named else r"-?\d+", text) and not suggests(text, "total"):
        return "number"
    return "other" if re.search(r"\d", text) else "word" if text else "empty"


def _has_year_rows(kinds: np.ndarray) -> bool:
    """Whether years head their months, rather than being totals mixed in with them."""
    years = np.isin(kinds, ("year", "date"))
    alone = kinds == "yearless"
    return bool(
        years[: alone.argmax()].any()
        and np.mean(years[:-1] & alone[1:]) > np.mean(years[:-1] & years[1:])
    )


def counts_rows(column: pd.Series) -> bool:
    """Whether a column mostly counts on by one."""
    steps = pd.to_numeric(distinct(column.head(SAMPLE_ROWS))[1], errors="coerce").dropna().diff()
    return bool((steps[1:] == 1).mean() > 0.8)
