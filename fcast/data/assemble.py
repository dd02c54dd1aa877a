"""From records to a dataset: a row for each series and a column for each period."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from fcast.data.calendars import SEASONS
from fcast.data.cells import Cells, merge_rows, resample
from fcast.data.gaps import refuse_strays, settle_gaps
from fcast.data.placing import place
from fcast.data.records import Records
from fcast.dataset import Dataset, Note
from fcast.errors import InputError
from fcast.panel import Bools, Floats, Frequency, Ints, Labels, Panel, Times
from fcast.spec.dataset import DataOptions
from fcast.wording import counted

Align = Literal["calendar", "end"]
MOST_CELLS = 250_000_000
"""Series by periods by columns kept: 2 GB of numbers."""


@dataclass(frozen=True)
class Grid:
    """Where each cell goes. The first `width` columns end at the last target; others lie ahead."""

    rows: Ints
    columns: Ints
    shape: tuple[int, int]
    width: int
    first_columns: Ints
    times: Times

    def spread(self, values: Floats, zeros: bool = False) -> Floats:
        """The cells' values as a matrix. `zeros` fills the absent periods after a first row."""
        matrix = np.full(self.shape, np.nan)
        if zeros:
            matrix[:, : self.width][np.arange(self.width) >= self.first_columns[:, None]] = 0
        matrix[self.rows, self.columns] = values
        return matrix


def assemble(
    records: Records,
    options: DataOptions,
    align: Align,
    ahead: int,
    notes: list[Note],
    test_from: int | None = None,
) -> Dataset:
    """The dataset of some records. The table's files from number `test_from` on are its test."""
    static = _static(records)
    records, positions, calendar = place(replace(records, static={}), options, notes)
    refuse_strays(records, positions, calendar, related=align == "calendar")
    cells = merge_rows(records, positions, calendar, options, notes)
    del positions
    ends = _ends(cells, align)
    gaps = settle_gaps(cells, int(ends.max()), options, notes)
    if options.resample:
        cells = resample(cells, ends, options.resample, gaps, notes)
    cells, kept = _series_with_values(cells, notes)
    cells, grid = _lay_out(cells, align, ahead, gaps == "ignore")
    records = cells.records
    values = grid.spread(records.values, zeros=gaps == "zero")
    frequency, season = _rhythm(cells, options)
    panel = Panel(
        _ids(records),
        values,
        np.argmax(~np.isnan(values), axis=1),
        grid.times,
        season,
        frequency,
        {name: grid.spread(column) for name, column in records.known.items()},
        {name: grid.spread(column) for name, column in records.past.items()},
        {name: column[kept] for name, column in static.items()},
        records.categories,
    )
    notes.extend(_summary(panel, cells, grid))
    test = _test_length(records, grid, test_from) if test_from else records.table.horizon
    supplied = {name: grid.spread(column) for name, column in records.supplied.items()}
    unique_notes = list(dict.fromkeys(notes))
    return Dataset(
        panel,
        records.target,
        records.keys,
        unique_notes,
        horizon=test,
        test=test,
        supplied=supplied,
    )


def _ends(cells: Cells, align: Align) -> Ints:
    """The position at which each series' history stops."""
    present = ~np.isnan(cells.records.values)
    if not present.any():
        raise InputError(
            f"{cells.records.table.name}: no value of {cells.records.target} is left. "
            "Check `target`, and any `valid`, `exclude` or `resample`."
        )
    if align == "end":
        return cells.lasts(present)
    return np.full_like(
        cells.firsts, cells.positions.max(where=present, initial=cells.positions.min())
    )


def _static(records: Records) -> dict[str, Floats]:
    attributes = {}
    for name, column in records.static.items():
        rows = np.flatnonzero(~np.isnan(column))
        witness = np.zeros(records.n_series, np.int64)
        witness[records.series[rows]] = rows
        attributes[name] = np.where(
            records.series[witness] == np.arange(records.n_series), column[witness], np.nan
        )
        if (differing := rows[column[rows] != attributes[name][records.series[rows]]]).size:
            series = records.series[differing[0]]
            raise InputError(
                f"{records.table.place(differing[0], witness[series])}: {records.describe(series)} "
                f"has two values of {name}.\nMove it from `static` to `known` or `past`."
            )
    return attributes


def _series_with_values(cells: Cells, notes: list[Note]) -> tuple[Cells, Bools]:
    records = cells.records
    kept = np.zeros(records.n_series, bool)
    kept[records.series[~np.isnan(records.values)]] = True
    if kept.all() or not kept.any():
        return cells, kept
    count, example = int((~kept).sum()), records.describe(int(kept.argmin()))
    notes.append(
        Note(
            "series",
            f"Left out {counted(count, 'series')} with no value, such as {example}.",
            count,
        )
    )
    cells = cells.take(kept[records.series])
    return replace(cells, records=cells.records.renumbered(kept), firsts=cells.firsts[kept]), kept


def _lay_out(cells: Cells, align: Align, ahead: int, consecutive: bool) -> tuple[Cells, Grid]:
    """The cells that the panel holds, and their places in it."""
    true_positions = cells.positions
    if consecutive:
        cells, true_positions = _closed_up(cells, align)
    ends = _ends(cells, align)
    width = int((ends - cells.firsts).max()) + 1
    _refuse_absurd(cells, width + ahead)
    shifts = width - 1 - ends
    shared = bool((ends == ends[0]).all()) and not (consecutive and align == "end")
    timeline = np.arange(width + ahead) - shifts[: 1 if shared else None, None]
    if consecutive:
        low, high = (
            (0, len(true_positions) - 1)
            if shared
            else (cells.firsts[:, None], cells.lasts()[:, None])
        )
        nearest = np.clip(timeline, low, high)
        timeline = true_positions[nearest] + timeline - nearest
    columns = cells.positions + shifts[cells.records.series]
    if not (inside := columns < width + ahead).all():
        cells, columns = cells.take(inside), columns[inside]
    times = cells.calendar.stamps(timeline)
    shape = (len(ends), width + ahead)
    return cells, Grid(cells.records.series, columns, shape, width, cells.firsts + shifts, times)


def _closed_up(cells: Cells, align: Align) -> tuple[Cells, Ints]:
    """Cells at consecutive positions, and the calendar position that each of those stands for."""
    series = cells.records.series
    if align == "end":
        true_positions, positions = cells.positions, np.arange(len(series))
    else:
        true_positions, positions = np.unique(cells.positions, return_inverse=True)
    if (skips := (np.diff(positions) > 1) & (np.diff(series) == 0)).any():
        row = int(skips.argmax())
        raise InputError(
            f"{cells.records.table.place(row, row + 1)}: {cells.records.describe(series[row])} "
            "lacks a date that others have, so `gaps: ignore` leaves no common calendar.\n"
            "Set `backtest.align: end`, or `gaps: missing`."
        )
    firsts = positions[np.searchsorted(series, np.arange(len(cells.firsts)))]
    return replace(cells, positions=positions, firsts=firsts), true_positions


def _refuse_absurd(cells: Cells, periods: int) -> None:
    records = cells.records
    arrays = 1 + len(records.known) + len(records.past) + len(records.supplied)
    if (size := records.n_series * periods * arrays) > MOST_CELLS:
        first, last = int(records.times.argmin()), int(records.times.argmax())
        raise InputError(
            f"{records.table.place(first, last)}: {counted(records.n_series, 'series')} from "
            f"{records.time_at(first)} to {records.time_at(last)} ({cells.calendar.describe()}) "
            f"need {size:,} cells, over the limit of {MOST_CELLS:,}.\n"
            "Check those dates and `series`, or set `start`, `resample` or `backtest.align: end`."
        )


def _rhythm(cells: Cells, options: DataOptions) -> tuple[Frequency, int]:
    if cells.calendar.unit == "number" and options.freq:
        return options.freq, options.season or SEASONS[options.freq]
    return cells.calendar.frequency, options.season or cells.calendar.season


def _ids(records: Records) -> Labels:
    """The id columns joined by slashes. A slash inside one is escaped, to keep ids apart."""
    if len(records.keys) < 2:
        return next(iter(records.keys.values()), np.array([records.target]))
    first, *others = (
        pd.Series(labels).str.replace(r"([\\/])", r"\\\1", regex=True)
        for labels in records.keys.values()
    )
    return np.asarray(first.str.cat(others, sep="/").to_numpy(str))


def _summary(panel: Panel, cells: Cells, grid: Grid) -> list[Note]:
    rhythm = (
        cells.calendar.describe() if panel.frequency in ("other", "subhourly") else panel.frequency
    )
    span = f"{panel.time_at(0, 0)} to {panel.time_at(0, grid.width - 1)}"
    extent = (
        f"{grid.width:,} periods, {span}"
        if len(panel.times) == 1
        else f"up to {grid.width:,} periods"
    )
    notes = [
        Note(
            "summary",
            f"{counted(panel.n_series, 'series')} of {extent}: {rhythm}, season {panel.season}.",
        )
    ]
    held = grid.columns < grid.width
    if missing := int((np.isnan(cells.records.values) & held).sum()):
        notes.append(
            Note("missing", f"{counted(missing, 'period')} with a row but no value.", missing)
        )
    return notes


def _test_length(records: Records, grid: Grid, test_from: int) -> int:
    """The periods that the test files cover, all of which follow the training files' periods."""
    testing = (records.table.file_numbers >= test_from) & (grid.columns < grid.width)
    training = ~testing & ~np.isnan(records.values)
    if not testing.any():
        raise InputError(f"{records.table.files[test_from]}: no row of the test is left.")
    first = int(grid.columns[testing].min())
    if (late := training & (grid.columns >= first)).any():
        row = int(late.argmax())
        raise InputError(
            f"{records.table.place(row)}: {records.describe(records.series[row])} is still in "
            f"training at {records.time_at(row)}, after the test has begun.\nWhere series end at "
            "different times, set `backtest.align: end` and give each a test of the same length."
        )
    return grid.width - first
