"""A source as dated rows, with a role for each column that matters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fcast.data.dates import Stamps
from fcast.data.layout import lengthen
from fcast.data.reader import join, read_tables
from fcast.data.roles import are_stacked, find_series, find_target, unclaimed
from fcast.data.rows import dated_rows
from fcast.data.table import Table, listing
from fcast.data.time_columns import find_time
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.spec.dataset import DataOptions
from fcast.spec.source import Source


@dataclass(frozen=True)
class Reading:
    """`options` names the time, target and series. The test begins at file `test_from`."""

    table: Table
    stamps: Stamps
    options: DataOptions
    test_from: int | None


def read(
    options: DataOptions, supplied: Sequence[str], notes: list[Note], from_flags: bool = False
) -> Reading:
    """Read the source, and infer the roles that the options leave open.

    Options that name the time and the target but no ids mean one series, unless they are
    `from_flags`, which settle only what they name.
    """
    tables = _long_tables(options.source, options, notes)
    test_from = len(tables) if options.source.test else None
    if options.source.test:
        tables += _long_tables(options.source.test, options, notes)
    table = join(tables).where(options.where, notes)
    del tables
    if from_flags:
        options = _with_lists_split(options, table)
    open_series = not options.series and (
        from_flags or table.melted or not (options.time and options.target)
    )
    implied = {
        key: value
        for key, value in table.implied.items()
        if table.melted or not getattr(options, key)
    }
    options = options.model_copy(update=implied)
    if not options.time:
        options = _inferred(options, "time", _time(table, options), notes)
    table, stamps = dated_rows(table, options, notes)
    if open_series and "series" not in implied and options.duplicates in ("error", "last"):
        series = _series(table, stamps, unclaimed(table, options, supplied), test_from)
        options = _inferred(options, "series", series, notes)
    if not options.target:
        names = [name for name in unclaimed(table, options, supplied) if name not in options.static]
        stacked = bool(options.series) or are_stacked(stamps.local)
        options = _inferred(options, "target", find_target(table, names, stacked), notes)
    return Reading(table, stamps, options, test_from)


def _long_tables(source: Source, options: DataOptions, notes: list[Note]) -> list[Table]:
    wanted = [*options.time, *options.target, *options.series, *options.where]
    return [lengthen(table, options, notes) for table in read_tables(source, wanted, notes)]


def _with_lists_split(options: DataOptions, table: Table) -> DataOptions:
    """`--series store,item` names two columns, unless the table has one of that name."""

    def split(name: str) -> list[str]:
        parts = [part.strip() for part in name.split(",")]
        return parts if not table.has(name) and all(map(table.has, parts)) else [name]

    roles = ("time", "target", "series")
    lists = {
        role: [part for name in getattr(options, role) for part in split(name)] for role in roles
    }
    return options.model_copy(update=lists)


def _time(table: Table, options: DataOptions) -> list[str]:
    if time := find_time(table, unclaimed(table, options)):
        _refuse_tables_abreast(table, time[0])
        return time
    raise InputError(
        f"{table.name} has no column of dates or period numbers among {listing(table.names)}.\n"
        "Name it with `time` (`--time` for init)."
    )


def _refuse_tables_abreast(table: Table, time: str) -> None:
    """Under a second time column of the same name, the values follow other dates."""
    twins = [name for name in table.names if _unnumbered(name) == _unnumbered(time)]
    if other := next((n for n in twins if not table.frame[n].equals(table.frame[time])), None):
        raise InputError(
            f"{table.name} has tables side by side: the dates in {listing([time, other])} differ.\n"
            "Choose one table with `time` and `target` (`--time` and `--target` for init)."
        )


def _unnumbered(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)


def _series(table: Table, stamps: Stamps, names: list[str], test_from: int | None) -> list[str]:
    """A later file may number its periods afresh, so it says nothing of what the ids are."""
    if test_from or (table.melted and stamps.local.dtype.kind != "M"):
        rows = table.file_numbers < (test_from or 1)
        if rows.any() and (series := find_series(table.take(rows), stamps.local[rows], names)):
            return series
    return [] if test_from else find_series(table, stamps.local, names)


def _inferred(options: DataOptions, role: str, names: list[str], notes: list[Note]) -> DataOptions:
    if names:
        each = ", each a series" if role == "target" and len(names) > 1 else ""
        notes.append(Note("inferred", f"`{role}` is {listing(names, 4)}{each}."))
    return options.model_copy(update={role: names})
