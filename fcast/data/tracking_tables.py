"""The shipments table, with its look-up tables joined, and the times in tracking data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fcast.data.dates import read_stamps
from fcast.data.reader import FILE_COLUMN, read_table
from fcast.data.table import Table, quote
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Floats, Ints, Times
from fcast.spec.dataset import DataOptions
from fcast.spec.tracking import Lookup, Tracking
from fcast.wording import counted

_NO_TIME = ("", "-", "na", "n/a", "nan", "nat", "none", "null", "\\n")


def tally(notes: list[Note], kind: str, which: Bools | int, noun: str, text: str) -> None:
    """Note how many things `text` is true of, from a mask or a count, unless there are none."""
    if count := int(np.sum(which)):
        notes.append(Note(kind, f"{counted(count, noun)} {text}.", count))


@dataclass
class Timeline:
    """Reads times as seconds on one scale, NaN where absent: UTC if there is a `timezone`."""

    options: DataOptions
    notes: list[Note]
    converted: int = 0
    offsets: set[int | None] = field(default_factory=set)

    def read(self, table: Table, name: str) -> Floats:
        column = table.column(name)
        if column.isna().all():
            return np.full(len(table), np.nan)
        stamps = read_stamps(column, table, self.options, self.notes)
        unread = ~stamps.read if stamps.local.dtype.kind == "M" else np.ones(len(table), bool)
        cells = column[unread].astype(str).fillna("").str.strip().str.lower()
        wrong = unread.copy()
        wrong[unread] = ~cells.isin(_NO_TIME)
        if wrong.any():
            row = int(wrong.argmax())
            raise InputError(
                f"{table.place(row)}: {column.name} {quote(column.iloc[row])} is not a date and "
                "time like the others.\nCorrect or empty the cell, or set `date_format` if it is "
                "right."
            )
        if unread.all():
            return np.full(len(table), np.nan)
        if stamps.offsets is None:
            self._note_clock(None, table, name)
            return self.instants(stamps.local)
        for offset in pd.unique(stamps.offsets[stamps.read]):
            self._note_clock(int(offset), table, name)
        if not self.options.timezone:
            return _seconds(stamps.local)
        self.converted += int(stamps.read.sum())
        return _seconds(stamps.local) - stamps.offsets

    def instants(self, local: Times) -> Floats:
        """An hour that the clock repeats is read as its first; one that it skips, as the next."""
        if zone := self.options.timezone:
            index = pd.DatetimeIndex(local)
            placed = index.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
            local = placed.tz_convert(None).to_numpy("M8[s]")
        return _seconds(local)

    def local(self, instants: Floats) -> Times:
        times = instants.astype("M8[s]")
        if zone := self.options.timezone:
            times = pd.DatetimeIndex(times, tz="UTC").tz_convert(zone).tz_localize(None)
        return np.asarray(times, "M8[s]")

    def _note_clock(self, offset: int | None, table: Table, name: str) -> None:
        self.offsets.add(offset)
        if len(self.offsets) > 1 and not self.options.timezone:
            raise InputError(
                f"{table.name}: with {name}, the times are on more than one clock.\n"
                "Set `timezone` to the one whose days count, as in Europe/Berlin or UTC. "
                "Times without an offset are taken to be on it."
            )


def read_shipments(options: DataOptions, tracking: Tracking, notes: list[Note]) -> Table:
    """A row for each shipment, with the look-up tables' columns."""
    table = read_table(options.source, [tracking.due], notes)
    if tracking.id:
        table = _without_repeats(table, [tracking.id], notes)
    for lookup in tracking.lookups:
        table = _joined(table, lookup, notes)
    return table


def keys_of(table: Table, names: Sequence[str]) -> pa.ChunkedArray:
    """One text a row, so that an id matches whether its file held it as text or as a number."""
    texts = []
    for name in names:
        column = table.column(name)
        if column.dtype.kind == "f" and (column.dropna() % 1 == 0).all():
            column = column.astype("Int64")
        cells = pc.cast(pa.array(column), pa.large_string())
        texts.append(pc.utf8_trim_whitespace(cells).fill_null(""))
    separator = pa.scalar("\x1f", pa.large_string())
    return pc.binary_join_element_wise(*texts, separator) if texts[1:] else texts[0]


def positions(keys: pa.ChunkedArray, among: pa.ChunkedArray | pa.Array) -> Ints:
    """Each key's first position among others; -1 where it is not there."""
    return np.asarray(pc.index_in(keys, value_set=among).fill_null(-1), np.int64)


def _without_repeats(table: Table, key: Sequence[str], notes: list[Note]) -> Table:
    """Rows that repeat an earlier one whole are dropped. Two that differ are an error."""
    keys = keys_of(table, key)
    if pc.any(blank := pc.equal(keys, "")).as_py():
        row = int(np.argmax(blank))
        raise InputError(f"{table.place(row)}: {key[0]} is empty. Fill it in, or remove the row.")
    firsts = positions(keys, keys)
    repeats = np.flatnonzero(firsts != np.arange(len(table)))
    for name in table.names if repeats.size else ():
        again, first = (keys_of(table.take(rows), [name]) for rows in (repeats, firsts[repeats]))
        differs = np.asarray(pc.not_equal(again, first))
        if differs.any() and not (name == FILE_COLUMN and table.files[1:]):
            row = repeats[differs.argmax()]
            shown = keys[row].as_py().replace("\x1f", ", ")
            raise InputError(
                f"{table.place(firsts[row], row)}: {', '.join(key)} {quote(shown)} has two rows "
                f"that differ in {name}.\nKeep one of them, as each key may have only one row."
            )
    tally(notes, "repeated", len(repeats), "row", f"of {table.name} left out as repeats")
    return table.take(firsts == np.arange(len(table)))


def _joined(table: Table, lookup: Lookup, notes: list[Note]) -> Table:
    """The shipments' own columns win over a look-up's of the same name."""
    other = _without_repeats(read_table(lookup.source, lookup.key, notes), lookup.key, notes)
    rows = positions(keys_of(table, lookup.key), keys_of(other, lookup.key))
    if (rows < 0).all():
        raise InputError(
            f"no {', '.join(lookup.key)} of {table.name} is in {other.name}. "
            "Check the look-up's `key`."
        )
    tally(notes, "unmatched", rows < 0, "shipment", f"without a row in {other.name}")
    added = other.frame[[name for name in other.names if not table.has(name)]]
    added = added.reset_index(drop=True).reindex(rows).set_axis(table.frame.index)
    return replace(table, frame=pd.concat([table.frame, added], axis=1))


def _seconds(times: Times) -> Floats:
    return np.where(np.isnat(times), np.nan, times.astype("M8[s]").view(np.int64))
