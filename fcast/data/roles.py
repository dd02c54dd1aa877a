"""Which columns hold the values and which the ids, where the spec does not say."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fcast.data.numbers import mostly_numbers
from fcast.data.table import Table, distinct, listing
from fcast.data.time_columns import counts_rows
from fcast.data.vocabulary import TARGETS, TIME_ROLES, names_only, suggests, words
from fcast.errors import InputError
from fcast.panel import Ints, Times
from fcast.spec.dataset import DataOptions

MOST_ID_COLUMNS = 4
SAMPLE_ROWS = 200_000
NEARLY_UNIQUE = 0.95


def unclaimed(table: Table, options: DataOptions, supplied: Sequence[str] = ()) -> list[str]:
    """The columns to which the spec gives no role."""
    claims = [*options.time, *options.target, *options.series, *options.known, *options.past]
    claimed = {table.column(name).name for name in [*claims, *options.exclude, *supplied]}
    return [name for name in table.names if name not in claimed]


def find_target(table: Table, names: Sequence[str], stacked: bool) -> list[str]:
    """The column to forecast. Unless rows are `stacked` in a period, each column may be a series."""
    numeric = [name for name in names if mostly_numbers(table.frame[name])]
    measures = [name for name in numeric if _is_measure(table.frame[name])] or numeric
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
    for pattern in TARGETS:
        whole = [name for name in names if re.fullmatch(pattern, " ".join(words(name)))]
        partly = [
            name for name in names if any(re.fullmatch(pattern, word) for word in words(name))
        ]
        if len(found := whole or (partly if loosely else [])) == 1:
            return found[0]
    return None


def find_series(table: Table, times: Times, names: Sequence[str]) -> list[str] | None:
    """The fewest columns that leave one row for each period; None where no columns do.

    Text columns that group those series, as a state groups regions, are ids too.
    """
    periods = pd.factorize(times)[0]
    rows = _whole_periods(periods)
    sample, periods = table.take(rows), periods[rows]
    codes = {name: distinct(sample.frame[name])[0] for name in _id_candidates(sample, names)}
    codes = {name: found for name, found in codes.items() if 0 < found.max() < 0.7 * len(found)}
    if _uniqueness(periods, []) >= NEARLY_UNIQUE:
        named = [n for n in codes if suggests(n, "id") and not mostly_numbers(sample.frame[n])]
        return [n for n in named if n != "file" and _is_sorted_by(codes[n])][:1]
    for size in range(1, MOST_ID_COLUMNS + 1):
        shares = {
            ids: _uniqueness(periods, [codes[n] for n in ids]) for ids in combinations(codes, size)
        }
        if shares and max(shares.values()) >= NEARLY_UNIQUE:
            ids = max(shares, key=lambda ids: shares[ids])
            return _with_groups(sample, ids, codes, periods)
    return None


def _whole_periods(periods: Ints) -> Ints:
    """The rows of a few periods, which is all that a large table needs to show its ids."""
    every = min(len(periods) // SAMPLE_ROWS + 1, int(periods.max()) // 4 + 1)
    return np.flatnonzero(periods % every == 0)


def _id_candidates(table: Table, names: Sequence[str]) -> list[str]:
    """Text, and whole numbers but for the last column of them; the likeliest ids first."""
    target = usual_target(names, loosely=False)
    names = [n for n in names[:40] if n != target and table.frame[n].dtype.kind != "M"]
    numeric = [name for name in names if mostly_numbers(table.frame[name])]
    whole = [n for n in numeric if distinct(table.frame[n].head(5000))[1].str.isdecimal().all()]
    candidates = [
        name
        for name in names
        if not any(names_only(name, role) for role in TIME_ROLES)
        and (name not in numeric or suggests(name, "id") or name in whole)
    ]
    candidates.sort(key=lambda name: (not suggests(name, "id") or name == "file", name in numeric))
    return candidates[:10]


def _with_groups(
    table: Table, ids: Sequence[str], codes: dict[str, Ints], periods: Ints
) -> list[str] | None:
    series = _combined([codes[name] for name in ids])
    count = int(series.max()) + 1
    fleeting = len(series) < 8 * count and len(series) < 0.3 * count * len(np.unique(periods))
    if fleeting or any(_is_value(table, name, codes[name], periods) for name in ids):
        return None
    groups = [
        name
        for name in codes
        if len(ids) > 1
        and not mostly_numbers(table.frame[name])
        and _combined([series, codes[name]]).max() < count
        and all(codes[name].max() != codes[other].max() for other in ids)
    ]
    return [name for name in table.names if name in {*ids, *groups}]


def _is_value(table: Table, name: str, codes: Ints, periods: Ints) -> bool:
    """A number that seldom comes back tells rows apart by chance alone."""
    if suggests(name, "id") or not mostly_numbers(table.frame[name]):
        return False
    return bool(codes.max() + 1 > 1.5 * np.bincount(periods).max())


def _is_measure(column: pd.Series) -> bool:
    """Whether numbers may be values, rather than ids, constants, parts of a date or side notes."""
    name = str(column.name)
    if name.startswith("column "):
        return not counts_rows(column) and (column != "").mean() > 0.5
    if "id" in words(name) or any(names_only(name, role) for role in ("id", *TIME_ROLES)):
        return False
    return bool((column != column.iloc[0]).any())


def _is_sorted_by(codes: Ints) -> bool:
    return bool((np.diff(codes) >= 0).all())


def _uniqueness(periods: Ints, ids: list[Ints]) -> float:
    return (int(_combined([periods, *ids]).max()) + 1) / len(periods)


def _combined(columns: list[Ints]) -> Ints:
    combined = np.zeros_like(columns[0])
    for codes in columns:
        combined = pd.factorize(combined * (codes.max() + 1) + codes)[0]
    return combined
