"""One entry for each series and period: merging duplicate rows, and resampling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fcast.data.calendars import Calendar
from fcast.data.records import Records
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Floats, Ints
from fcast.spec.dataset import DataOptions, Resample
from fcast.wording import counted


@dataclass(frozen=True)
class Cells:
    """Records in order of series and then of `positions` on the calendar, no two in one place.

    `firsts` is each series' first position.
    """

    records: Records
    positions: Ints
    calendar: Calendar
    firsts: Ints

    def lasts(self, among: Bools | slice = slice(None)) -> Ints:
        """Each series' last position among some cells; before its first where it has none."""
        lasts = self.firsts - 1
        np.maximum.at(lasts, self.records.series[among], self.positions[among])
        return lasts

    def take(self, rows: Bools) -> "Cells":
        if rows.all():
            return self
        return replace(self, records=self.records.take(rows), positions=self.positions[rows])


def merge_rows(
    records: Records, positions: Ints, calendar: Calendar, options: DataOptions, notes: list[Note]
) -> Cells:
    """Sort the rows, and make one of those that share a series and a period."""
    if not _in_order(records.series, positions):
        order = _order(records.series, positions)
        records, positions = records.take(order), positions[order]
    heads = _heads(records.series, positions)
    if extra := len(positions) - len(heads):
        if options.duplicates == "error":
            raise _duplicate_error(records, positions, calendar, options)
        records, positions = _merged(records, heads, options.duplicates), positions[heads]
        text = (
            f"Merged {counted(extra, 'row')} into others of their period, by {options.duplicates}."
        )
        notes.append(Note("duplicates", text, extra))
    firsts = np.full(records.n_series, positions.max() + 1)
    np.minimum.at(firsts, records.series, positions)
    return Cells(records, positions, calendar, firsts)


def resample(cells: Cells, ends: Ints, how: Resample, gaps: str, notes: list[Note]) -> Cells:
    """Each series on a coarser calendar. A series runs from its first cell to its `ends`."""
    coarse = Calendar.of(how.to)
    if cells.calendar.unit == "number" or coarse.seconds < cells.calendar.seconds:
        raise InputError(
            f"{cells.records.table.name} is {cells.calendar.describe()}, so it cannot be resampled "
            f"to {how.to}. `resample.to` is a longer period of dated rows."
        )
    margin = int(coarse.seconds / cells.calendar.seconds * 1.1) + 2
    low = int(cells.positions.min()) - margin
    covering = coarse.positions(
        cells.calendar.stamps(np.arange(low, cells.positions.max() + margin))
    )
    covering = np.maximum.accumulate(covering)
    positions = covering[cells.positions - low]
    heads = _heads(cells.records.series, positions)
    series, positions = cells.records.series[heads], positions[heads]

    opens, closes = (low + np.searchsorted(covering, positions + shift) for shift in (0, 1))
    expected = np.minimum(closes, ends[series] + 1) - np.maximum(opens, cells.firsts[series])
    partial = (expected > 0) & (expected < closes - opens)
    inside = cells.positions <= ends[cells.records.series]
    absent = np.maximum(expected - np.add.reduceat(inside, heads, dtype=np.int64), 0)

    def combine(values: Floats) -> Floats:
        if how.how == "mean":
            return _means(values, heads, zeros=absent * (gaps == "zero"))
        whole = (expected > 0) & ((absent == 0) | (gaps != "missing"))
        return np.where(whole, np.add.reduceat(np.where(inside, values, 0), heads), np.nan)

    records = _combined(cells.records, heads, combine)
    if holes := int(
        (np.isnan(records.values) & ~np.isnan(_means(cells.records.values, heads))).sum()
    ):
        notes.append(
            Note("missing", f"{counted(holes, 'sum')} with a missing term: missing.", holes)
        )
    firsts = covering[np.minimum(cells.firsts - low, len(covering) - 1)]
    text = f"Resampled from {cells.calendar.describe()} to {how.to}, by {how.how}."
    if count := int(partial.sum()):
        text += f" {'Kept' if how.keeps_partial else 'Dropped'} {counted(count, 'part period')}."
    notes.append(Note("resample", text, count))
    if how.keeps_partial:
        return Cells(records, positions, coarse, firsts)
    late = partial & (opens < cells.firsts[series])
    firsts[series[late]] += 1
    # A last part period may be all that is known of the covariates of the first one forecast.
    records = replace(records, values=np.where(partial, np.nan, records.values))
    return Cells(records, positions, coarse, firsts).take(~late)


def _in_order(series: Ints, positions: Ints) -> bool:
    same = series[1:] == series[:-1]
    return bool(((series[1:] > series[:-1]) | (same & (positions[1:] >= positions[:-1]))).all())


def _order(series: Ints, positions: Ints) -> Ints:
    """One key sorts in a pass where rows come in runs, but only fits where positions are near."""
    if np.ptp(positions) >= 2**32:
        return np.lexsort((positions, series))
    return np.argsort((series << 32) + (positions - positions.min()), kind="stable")


def _heads(series: Ints, positions: Ints) -> Ints:
    """Where each run of one series and position begins."""
    changes = (series[1:] != series[:-1]) | (positions[1:] != positions[:-1])
    return np.flatnonzero(np.append(True, changes))


def _merged(records: Records, heads: Ints, how: Literal["sum", "mean", "last"]) -> Records:
    if how == "last":
        return records.take(np.append(heads[1:], len(records.values)) - 1)
    if how == "sum":
        return _combined(records, heads, lambda values: np.add.reduceat(values, heads))
    return _combined(records, heads, lambda values: _means(values, heads))


def _combined(records: Records, heads: Ints, combine: Callable[[Floats], Floats]) -> Records:
    """Targets and supplied forecasts are combined, numbers averaged, and the last label kept."""

    def covariates(arrays: Mapping[str, Floats]) -> dict[str, Floats]:
        return {
            name: _latest(values, heads) if name in records.categories else _means(values, heads)
            for name, values in arrays.items()
        }

    return replace(
        records.take(heads),
        values=combine(records.values),
        supplied={name: combine(values) for name, values in records.supplied.items()},
        known=covariates(records.known),
        past=covariates(records.past),
    )


def _means(values: Floats, heads: Ints, zeros: Ints | int = 0) -> Floats:
    present = ~np.isnan(values)
    counts = np.add.reduceat(present, heads, dtype=np.int64) + zeros
    totals = np.add.reduceat(np.where(present, values, 0), heads)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


def _latest(values: Floats, heads: Ints) -> Floats:
    rows = np.maximum.reduceat(np.where(np.isnan(values), -1, np.arange(len(values))), heads)
    return np.where(rows >= 0, values[rows], np.nan)


def _duplicate_error(
    records: Records, positions: Ints, calendar: Calendar, options: DataOptions
) -> InputError:
    row = int(np.argmax((np.diff(records.series) == 0) & (np.diff(positions) == 0)))
    within_days = calendar.unit == "second" and calendar.step <= 3600 and not options.timezone
    clock = "\nIf the clocks went back then, set `timezone`." if within_days else ""
    return InputError(
        f"{records.table.place(row, row + 1)}: {records.describe(records.series[row])} "
        f"has two rows for {records.time_at(row)}.\n"
        "Set `duplicates: sum`, `mean` or `last`, or add the column that tells them apart to "
        f"`series`.{clock}"
    )
