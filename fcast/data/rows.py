"""Telling rows of data from the totals, codes and footnotes around them."""

from contextlib import suppress

import numpy as np
import pandas as pd

from fcast.data.date_forms import lacks_year
from fcast.data.dates import Stamps, read_stamps, within
from fcast.data.numbers import is_missing, is_number, read_numbers
from fcast.data.table import UNNAMED, Table, distinct, quote
from fcast.data.time_columns import time_column
from fcast.data.vocabulary import suggests
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools
from fcast.spec.dataset import DataOptions, column_key
from fcast.wording import counted


def dated_rows(table: Table, options: DataOptions, notes: list[Note]) -> tuple[Table, Stamps]:
    """The rows that hold a period from `start` to `end`, and their times."""
    column = time_column(table, options.time)
    stamps = read_stamps(column, table, options, notes)
    aside = stamps.aside if stamps.aside is not None else np.zeros(len(table), bool)
    if (undated := ~stamps.read & ~aside).any():
        refused = undated.copy()
        if stamps.read.any():
            refused[undated] = ~_is_furniture(table, column, undated, options)
            _refuse_second_table(table.take(undated), options)
        if refused.any():
            raise stamps.refuse(table, column, refused)
        _note(table, column, undated, "without a date", notes)
    if aside.any():
        _note(table, column, aside, "for periods of another length (`freq`)", notes)
    kept = stamps.read & within(stamps.local, options)
    if not kept.any():
        times = stamps.local[stamps.read]
        span = f"{times.min()} to {times.max()}".replace("T00:00:00", "")
        raise InputError(
            f"{table.name}: `start` and `end` leave no rows. The data runs from {span}."
        )
    if outside := int(stamps.read.sum() - kept.sum()):
        notes.append(
            Note("rows", f"`start` and `end` left out {counted(outside, 'row')}.", outside)
        )
    return (table, stamps) if kept.all() else (table.take(kept), stamps.take(kept))


def _is_furniture(table: Table, column: pd.Series, undated: Bools, options: DataOptions) -> Bools:
    """For each row without a date: whether it is a total, a heading, a code row or a note.

    Any other is data whose date is wrong, and leaving it out would leave a quiet gap.
    """
    frame = table.take(undated).frame
    codes, labels = distinct(column[undated])
    values = [table.column(name).name for name in options.target] or table.names
    times = {table.column(name).name for name in options.time}
    valued, total = np.zeros((2, len(frame)), bool)
    for name in table.names:
        cell_codes, cells = distinct(frame[name])
        total |= np.array([suggests(cell, "total") for cell in cells])[cell_codes] & (
            name in times or (labels == "").to_numpy()[codes]
        )
        if name in values and name not in times:
            valued |= is_number(cells)[cell_codes]
            total |= (labels == "").to_numpy()[codes] & _sums_the_rest(table, name, undated)
    mistyped = (
        labels.str.fullmatch(r"\d[\d/.: T-]{5,}").to_numpy() | labels.map(lacks_year).to_numpy()
    )
    worded = ~labels.str.contains(r"\d").to_numpy() & ~is_missing(labels)
    lines = np.asarray(table.frame.index)
    dated = lines[~undated]
    above = lines[undated] < dated.min()
    apart = lines[undated] > dated.max() + 1
    return np.asarray(total | (~mistyped[codes] & (~valued | (worded[codes] & (above | apart)))))


def _sums_the_rest(table: Table, name: str, undated: Bools) -> Bools:
    """For each row without a date: whether it is the first or last, and the dated rows' sum."""
    sums = np.zeros(len(table), bool)
    ends = [row for row in (0, -1) if undated[row]]
    if ends and is_number(distinct(table.frame[name].iloc[ends])[1]).any():
        with suppress(InputError):
            values = read_numbers(table, name, [])
            whole = np.nansum(values[~undated])
            sums[ends] = np.isclose(values[ends], whole) & (
                whole > np.nanmax(values[~undated], initial=0)
            )
    return sums[undated]


def _refuse_second_table(undated: Table, options: DataOptions) -> None:
    """A header that comes again is a new page, but under other names a new table."""
    if undated.melted or len(options.time) > 1:
        return
    time = str(undated.column(options.time[0]).name)
    named = [name for name in undated.names if not name.startswith(UNNAMED)]
    for row in np.flatnonzero(undated.matches({time: [time]})).tolist():
        for name, cell in undated.frame.iloc[row][named].dropna().items():
            if not column_key(name).startswith(column_key(str(cell))):
                raise InputError(
                    f"{undated.place(row)}: a second table begins, with {quote(cell)} in place of "
                    f"{quote(name)}.\nSave each table in a file of its own."
                )


def _note(table: Table, column: pd.Series, rows: Bools, reason: str, notes: list[Note]) -> None:
    count, row = int(rows.sum()), int(rows.argmax())
    label = distinct(column.iloc[[row]])[1][0]
    example = f"{quote(label, 30)} at {table.place(row)}" if label else table.place(row)
    notes.append(
        Note("rows", f"Left out {counted(count, 'row')} {reason}, such as {example}.", count)
    )
