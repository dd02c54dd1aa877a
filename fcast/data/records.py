"""A table's rows as arrays: a series, a time, a target and any covariates for each."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from fcast.data.dates import Stamps
from fcast.data.ids import read_ids
from fcast.data.numbers import mostly_numbers, read_numbers
from fcast.data.table import Table, quote
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Floats, Ints, Labels, Times
from fcast.spec.dataset import DataOptions, column_key
from fcast.wording import counted

STACKED_KEY = "variable"
"""The id column that holds the column's name, where each column is a series."""


@dataclass(frozen=True)
class Records:
    """Arrays with an entry for each row of `table`, which is kept to name lines in errors.

    `keys` has the id columns' values for each number in `series`. A covariate named in
    `categories` holds positions in its labels. `offsets` are the times' seconds ahead of UTC.
    """

    table: Table
    target: str
    series: Ints
    keys: Mapping[str, Labels]
    times: Times
    values: Floats
    offsets: Ints | None = None
    known: Mapping[str, Floats] = field(default_factory=dict)
    past: Mapping[str, Floats] = field(default_factory=dict)
    static: Mapping[str, Floats] = field(default_factory=dict)
    supplied: Mapping[str, Floats] = field(default_factory=dict)
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def n_series(self) -> int:
        return len(next(iter(self.keys.values()), [self.target]))

    def take(self, rows: Bools | Ints) -> Self:
        def taken(arrays: Mapping[str, Floats]) -> dict[str, Floats]:
            return {name: array[rows] for name, array in arrays.items()}

        return replace(
            self,
            table=self.table.take(rows),
            series=self.series[rows],
            times=self.times[rows],
            values=self.values[rows],
            offsets=None if self.offsets is None else self.offsets[rows],
            known=taken(self.known),
            past=taken(self.past),
            static=taken(self.static),
            supplied=taken(self.supplied),
        )

    def renumbered(self, kept: Bools) -> Self:
        """These records, all of which are of the `kept` series, without the other series' ids."""
        keys = {name: labels[kept] for name, labels in self.keys.items()}
        return replace(self, series=(np.cumsum(kept) - 1)[self.series], keys=keys)

    def describe(self, series: int) -> str:
        """A series as a message names it: store "A", item "7"."""
        ids = [f"{name} {quote(labels[series])}" for name, labels in self.keys.items()]
        return ", ".join(ids) or self.target

    def time_at(self, row: int) -> str:
        return str(self.times[row]).removesuffix("T00:00:00")


def read_records(
    table: Table, stamps: Stamps, options: DataOptions, supplied: Sequence[str], notes: list[Note]
) -> Records:
    """Read the columns that the options name, and blank the targets that they rule out."""
    series, keys = read_ids(table, stamps.local, options, notes)
    categories: dict[str, Sequence[str]] = {}

    def covariates(names: Sequence[str]) -> dict[str, Floats]:
        return {
            name: _covariate(table, name, stamps.local, options, categories, notes)
            for name in names
        }

    targets = _targets(table, options.target, notes)
    records = Records(
        table.without_cells(),
        options.target[0],
        series,
        keys,
        stamps.local,
        targets[0],
        stamps.offsets,
        covariates(options.known),
        covariates(options.past),
        covariates(options.static),
        {name: read_numbers(table, name, notes) for name in supplied},
        categories,
    )
    excluded = table.matches(options.exclude) if options.exclude else np.zeros(len(table), bool)
    if len(targets) > 1:
        records = _stacked(records, dict(zip(options.target, targets, strict=True)))
    values = _ruled_out(records.values, np.tile(excluded, len(targets)), options, notes)
    # In a grid, an empty cell is the only way to write an absent date.
    if (table.melted or len(targets) > 1) and options.gaps in ("zero", "ignore"):
        return replace(records, values=values).take(~_empty_cells(records))
    return replace(records, values=values)


def _targets(table: Table, names: Sequence[str], notes: list[Note]) -> list[Floats]:
    """Many columns are read as one, which is quicker and gives one note for them all.

    Where they differ in type or unit, or a cell is bad, each is read under its own name.
    """
    columns = [table.column(name) for name in names]
    if len(columns) > 1 and len({column.dtype for column in columns}) == 1:
        together = replace(table, frame=pd.concat(columns).to_frame("the values"))
        with suppress(InputError):
            return np.split(read_numbers(together, "the values", notes), len(names))
    return [read_numbers(table, name, notes) for name in names]


def _empty_cells(records: Records) -> Bools:
    """The rows without a value, but for those after the last value, which hold the future."""
    empty = np.isnan(records.values)
    return empty & (records.times <= records.times[~empty].max()) if not empty.all() else ~empty


def _covariate(
    table: Table,
    name: str,
    times: Times,
    options: DataOptions,
    categories: dict[str, Sequence[str]],
    notes: list[Note],
) -> Floats:
    """Numbers, or positions among labels; those in order of first use, which later rows keep."""
    labelled = column_key(name) in map(column_key, [*options.categorical, *options.series])
    if not labelled and mostly_numbers(table.column(name)):
        return read_numbers(table, name, notes)
    codes, labels = table.labels(name)
    first_use = np.full(len(labels), np.iinfo(np.int64).max)
    np.minimum.at(first_use, codes, times.view(np.int64))
    order = [code for code in np.argsort(first_use, kind="stable") if labels[code]]
    positions = np.full(len(labels), np.nan)
    positions[order] = np.arange(len(order))
    categories[name] = labels[order].tolist()
    if not labelled:
        notes.append(
            Note("inferred", f"{name} is categorical, with {counted(len(order), 'label')}.")
        )
    return positions[codes]


def _stacked(records: Records, targets: Mapping[str, Floats]) -> Records:
    """A series for each column of values, within each series of the id columns."""
    count, rows = len(targets), len(records.values)
    names, ranks = np.unique(list(targets), return_inverse=True)
    repeated = records.take(np.tile(np.arange(rows), count))
    keys = {name: labels.repeat(count) for name, labels in records.keys.items()}
    return replace(
        repeated,
        target="value",
        series=repeated.series * count + ranks.repeat(rows),
        keys=keys | {STACKED_KEY: np.tile(names, records.n_series)},
        values=np.concatenate(list(targets.values())),
    )


def _ruled_out(values: Floats, excluded: Bools, options: DataOptions, notes: list[Note]) -> Floats:
    low, high = (options.valid.min, options.valid.max) if options.valid else (None, None)
    invalid = (values < (-np.inf if low is None else low)) | (
        values > (np.inf if high is None else high)
    )
    for rows, reason in ((invalid, "outside `valid`"), (excluded, "matched by `exclude`")):
        if count := int((rows & ~np.isnan(values)).sum()):
            notes.append(Note("missing", f"{counted(count, 'value')} {reason}: missing.", count))
            values = np.where(rows, np.nan, values)
    return values
