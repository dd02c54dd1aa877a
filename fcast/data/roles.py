"""Which columns hold the values and which the ids, where the spec does not say."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from fcast.data.calendars import HOUR
from fcast.data.numbers import mostly_numbers
from fcast.data.reader import FILE_COLUMN
from fcast.data.table import UNNAMED, Table, distinct, listing
from fcast.data.time_columns import counts_rows, holds_dates
from fcast.data.vocabulary import TARGETS, TIME_ROLES, names_only, suggests, words
from fcast.errors import InputError
from fcast.panel import Ints, Times
from fcast.spec.dataset import DataOptions

MOST_CANDIDATES = 40
SAMPLE_ROWS = 100_000
NEARLY_UNIQUE = 0.95


def unclaimed(table: Table, options: DataOptions, supplied: Sequence[str] = ()) -> list[str]:
    """The columns to which the spec gives no role."""
    claims = [*options.time, *options.target, *options.series, *options.known, *options.past]
    claimed = {table.column(name).name for name in [*claims, *options.exclude, *supplied]}
    return [name for name in table.names if name not in claimed]


def find_target(table: Table, names: Sequence[str], stacked: bool) -> list[str]:
    """The column to forecast, or all the columns as series unless the rows are `stacked`."""
    numeric = {name: column for name in names if mostly_numbers(column := table.frame[name])}
    measures = [name for name, column in numeric.items() if _is_measure(column)]
    measures = measures or [name for name in numeric if not _is_row_names(numeric[name])]
    varies = (name for name in measures if numeric[name].nunique(dropna=False) > 1)
    varying = list(islice(varies, None if stacked else 2))
    if len(varying) == 1 or (varying and stacked):
        measures = varying
    if not measures:
        raise InputError(
            f"{table.name} has no column of numbers among {listing(table.names)}.\n"
            "Name the one to forecast with `target` (`--target` for init)."
        )
    if named := usual_target(measures, loosely=stacked):
        return [named]
    if len(measures) > 1 and stacked:
        raise InputError(
            f"{table.name} has several columns of values: {listing(measures)}.\n"
            "Choose with `target` (`--target` for init)."
        )
    return measures


def usual_target(names: Sequence[str], loosely: bool) -> str | None:
    """The column whose whole name, or loosely a word of it, is usual for a target."""
    for usual in (set(text.split("|")) for text in TARGETS):
        whole = [name for name in names if " ".join(words(name)) in usual]
        partly = (name for name in names if loosely and not usual.isdisjoint(words(name)))
        if len(found := whole or list(partly)) == 1:
            return found[0]
    return None


def find_series(table: Table, times: Times, names: Sequence[str]) -> list[str]:
    """The columns needed to leave one row for each period; none where no columns do."""
    periods = pd.factorize(times)[0]
    rows = _whole_periods(periods)
    sample, periods = table.take(rows), periods[rows]
    codes = {name: distinct(sample.frame[name])[0] for name in _id_candidates(sample, names)}
    codes = {name: found for name, found in codes.items() if 0 < found.max() < 0.7 * len(found)}
    doubtful = {n for n in codes if not suggests(n, "id") and mostly_numbers(sample.frame[n])}

    def uniqueness(ids: Sequence[str]) -> float:
        return _count([periods, *(codes[name] for name in ids)]) / len(periods)

    if uniqueness([]) == 1:
        # Series that never share a date show only as blocks of rows under an id's name.
        blocks = [n for n in codes if suggests(n, "id") and (np.diff(codes[n]) >= 0).all()]
        return [name for name in blocks if name != FILE_COLUMN][:1]
    ids = list(codes)
    for name in reversed(codes):
        rest = [other for other in ids if other != name]
        # A value tells a stray duplicate from its twin, and is no id for that.
        if uniqueness(rest) >= min(uniqueness(ids), NEARLY_UNIQUE if name in doubtful else 1):
            ids = rest
    if not ids or uniqueness(ids) < NEARLY_UNIQUE or _by_chance([codes[n] for n in ids], periods):
        return []
    return _with_groups(table, ids, {n: codes[n] for n in codes if n in ids or n not in doubtful})


def _whole_periods(periods: Ints) -> Ints:
    """The rows of a few periods, which is all that a large table needs to show its ids."""
    every = min(len(periods) // SAMPLE_ROWS + 1, int(periods.max()) // 10 + 1)
    return np.flatnonzero(periods % every == 0)


def _id_candidates(table: Table, names: Sequence[str]) -> list[str]:
    """Columns of text or whole numbers, the likeliest ids first."""
    head = table.frame[names[:MOST_CANDIDATES]].head(5000)
    numeric = {name for name in head if mostly_numbers(head[name])}
    candidates = [
        name
        for name in head
        if name != usual_target([name], loosely=False)
        and head[name].dtype.kind != "M"
        and not names_only(name, *TIME_ROLES)
        and not (name in numeric and distinct(head[name])[1].str.contains(r"\d[.,]\d").any())
    ]

    def drawbacks(name: str) -> tuple[bool, bool]:
        odd = name in numeric or (head[name] == "").any() or holds_dates(head[name])
        return name == FILE_COLUMN, odd and not suggests(name, "id")

    return sorted(candidates, key=drawbacks)


def _with_groups(table: Table, ids: Sequence[str], codes: dict[str, Ints]) -> list[str]:
    """Add the columns that group several id columns' values, as a state groups regions."""
    keys = [codes[name] for name in ids]
    groups = [
        name
        for name, group in codes.items()
        if len(ids) > 1
        and any(_count([group]) < _count([key, group]) == _count([key]) for key in keys)
    ]
    return [name for name in table.names if name in {*ids, *groups}]


def _by_chance(ids: list[Ints], periods: Ints) -> bool:
    """Customers or amounts tell transactions apart too, but seldom come back."""
    count = _count(ids)
    return len(periods) < max(1.5, min(8, 0.3 * _count([periods]))) * count


def _is_row_names(column: pd.Series) -> bool:
    return column.name == f"{UNNAMED}1" and counts_rows(column)


def _is_measure(column: pd.Series) -> bool:
    """Whether numbers may be values, rather than ids, parts of a date or side notes."""
    name = str(column.name)
    if name.startswith(UNNAMED):
        return not counts_rows(column) and (column != "").mean() > 0.5
    if name[-1:].isdigit():
        return not name.startswith("Unnamed")
    return "id" not in words(name) and not names_only(name, "id", *TIME_ROLES)


def are_stacked(times: Times) -> bool:
    """Whether rows are transactions: several to a period, or at odd moments."""
    ordered: Ints = np.sort(times[:10_000]).view(np.int64)
    steps = np.diff(ordered)
    uneven = len(np.unique(steps // 60)) > max(len(steps) / 4, 8) and (steps % HOUR).any()
    return bool(uneven or (steps == 0).sum() > len(steps) / 10)


def _count(columns: list[Ints]) -> int:
    """How many combinations of codes there are."""
    combined = np.zeros_like(columns[0])
    for codes in columns:
        combined = pd.factorize(combined * (codes.max() + 1) + codes)[0]
    return int(combined.max()) + 1
