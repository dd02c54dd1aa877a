"""Tables with a column for each period, turned into a row for each value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_letters

import numpy as np
import pandas as pd

from fcast.data.clocks import split_clocks
from fcast.data.date_forms import YEAR, lacks_year, readings
from fcast.data.dates import PERIOD_NUMBER, refuse_fiscal_year
from fcast.data.numbers import is_number, mostly_numbers
from fcast.data.table import UNNAMED, Table, distinct, quote
from fcast.data.time_columns import find_time, holds_dates, holds_years
from fcast.data.vocabulary import TIME_ROLES, names_only, suggests, words
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.spec.dataset import DataOptions
from fcast.wording import counted

_PREFIXED_DATE = re.compile(r"(?P<word>\D+)(?P<date>(?:19|20)\d\d[-_./QMW]\d.*)")


def lengthen(table: Table, options: DataOptions, notes: list[Note]) -> Table:
    """The table itself, unless time runs across its header or only down its rows."""
    if table.implied:
        return table
    if len(table.names) == 1:
        return _numbered(table, notes) if not options.time else table
    table = _with_groups_filled(table, options, notes)
    if any(map(table.has, options.target)):
        return table
    table = _without_prefix(table)
    periods, kind = _period_columns(table)
    others = list(table.frame.columns.drop(periods))
    if len(periods) < min(max(len(others), 2), 6):
        return table
    down = list(filter(table.has, options.time)) or (find_time(table, others) if others else [])
    if kind == "yearless":
        if not down:
            raise InputError(
                f"{table.name}: {quote(periods[0])} has no year. Add a column of years."
            )
        if not holds_years(table.column(down[0])):
            return table
        refuse_fiscal_year(periods, table.name)
        return _melt(table, periods, options, notes, before=down)
    if kind == "years" and (months := [name for name in others if _lacks_years(table, name)]):
        refuse_fiscal_year(
            list(filter(lacks_year, distinct(table.frame[months[0]].head(12))[1])), table.name
        )
        return _melt(table, periods, options, notes, after=months[:1])
    # Years or numbers over a table that has times down its side are the ids of series.
    if kind == "dates" or not down or (kind == "years" and not _has_own_times(table, down)):
        return _melt(table, periods, options, notes, ragged=kind == "numbers")
    return table


def _numbered(table: Table, notes: list[Note]) -> Table:
    if not mostly_numbers(table.frame.iloc[:, 0]):
        return table
    notes.append(Note("inferred", f"{table.name} has no dates: its lines count as periods."))
    time, lines = _free(table, "period"), table.frame.index
    frame = table.frame.assign(**{time: lines - lines[0] + 1})
    return replace(table, frame=frame, implied={"time": [time]})


def _with_groups_filled(table: Table, options: DataOptions, notes: list[Note]) -> Table:
    """A pivot table names each group once, in its first row, and may close it with a total."""
    outer, inner = (table.frame[name] for name in table.names[:2])
    if outer.dtype != "str" or outer.iloc[0] == "" or not (blank := outer == "").any():
        return table
    covariates = {table.column(n).name for n in (*options.known, *options.past) if table.has(n)}
    labels = outer[~blank]
    if outer.name in covariates or not labels.is_unique or labels.str.match(r"\s*\d").any():
        return table
    groups = outer.mask(blank).ffill()
    pairs = pd.DataFrame({"group": groups, "inner": inner})[inner != ""]
    if pairs.duplicated().any() or pairs["inner"].is_unique or blank[inner != ""].mean() < 0.2:
        return table
    totals = np.asarray(outer.isin([n for n in labels if suggests(n, "total")]) & (inner == ""))
    text = f"An empty {outer.name} takes the one above it"
    if count := int(totals.sum()):
        text += f"; left out {counted(count, 'row')} of totals"
    notes.append(Note("rows", f"{text}.", count))
    return replace(table, frame=table.frame.assign(**{table.names[0]: groups})).take(~totals)


def _without_prefix(table: Table) -> Table:
    """Programs put one word before every date in a header: sales_2023_01, X2023.01."""
    parts = list(filter(None, map(_PREFIXED_DATE.fullmatch, table.names)))
    if len(parts) < 3 or len({part["word"] for part in parts}) > 1 or readings(parts[0][0]):
        return table
    dates = {part[0]: part["date"] for part in parts if part["date"] not in table.frame}
    if not all(map(readings, dates.values())):
        return table
    return replace(table, frame=table.frame.rename(columns=dates))


def _period_columns(table: Table) -> tuple[list[str], str]:
    """The columns named after periods, and whether as dates, years, numbers or yearless."""
    names = table.names
    if len(alone := [name for name in names if lacks_year(name)]) > 2 and len(alone) <= 17:
        return alone, "yearless"
    days = split_clocks(pd.Series(names, dtype=str))[0]
    forms = {name: readings(day) for name, day in zip(names, days, strict=True)}
    dated = [name for name in names if forms[name]]
    numbered = [n for n in names if re.fullmatch(PERIOD_NUMBER, n) and not n.startswith(UNNAMED)]
    if dated and len(dated) >= 0.8 * len(numbered):
        if all(YEAR in forms[name] for name in dated):
            return _between(names, dated), "years"
        return _between(names, dated), "numbers" if all(map(str.isdecimal, dated)) else "dates"
    prefix = numbered[-1].rstrip("0123456789") if numbered else ""
    numbered = [name for name in numbered if name.rstrip("0123456789") == prefix]
    while numbered and not mostly_numbers(table.frame[numbered[0]]):
        numbered = numbered[1:]
    return (numbered if 1 < len(numbered) < len(names) else []), "numbers"


def _between(names: list[str], dated: list[str]) -> list[str]:
    """A mistyped date among the periods stays one of them, so that it is reported.

    A period's flags, such as Y2020F beside Y2020, do not.
    """
    periods = set(dated)
    span = names[names.index(dated[0]) : names.index(dated[-1]) + 1]
    return [n for n in span if n in periods or n.rstrip(f"{ascii_letters}_ ") not in periods]


def _has_own_times(table: Table, down: list[str]) -> bool:
    """Whether each row has a time of its own, and not just a row number or a launch date."""
    name, column = down[0], table.column(down[0])
    timed = suggests(name, *TIME_ROLES) or holds_dates(column) or holds_years(column)
    told = names_only(name, *TIME_ROLES) or (timed and column.name == table.names[0])
    return told and not table.frame[[table.column(n).name for n in down]].duplicated().any()


def _lacks_years(table: Table, name: str) -> bool:
    return bool(distinct(table.frame[name].head(24))[1].map(lacks_year).mean() > 0.5)


def _melt(
    table: Table,
    periods: list[str],
    options: DataOptions,
    notes: list[Note],
    before: Sequence[str] = (),
    after: Sequence[str] = (),
    ragged: bool = False,
) -> Table:
    table = _without_notes(_with_sections(table, periods), periods, notes)
    time = next((name for name in options.time if not table.has(name)), None) or _free(
        table, "period"
    )
    target = options.target[0] if options.target else _free(table, "value")
    rows = np.tile(np.arange(len(table)), len(periods))
    others = table.frame.drop(columns=periods)
    frame = others.astype({n: "category" for n in others if others[n].dtype == "str"}).iloc[rows]
    labels = periods
    if ragged and not periods[0].isdecimal() and re.fullmatch(PERIOD_NUMBER, table.names[0]):
        # The id column took the first number, as in V1, V2, V3.
        labels = [str(number) for number in range(1, len(periods) + 1)]
    frame[time] = pd.Categorical.from_codes(np.arange(len(periods)).repeat(len(table)), labels)
    frame[target] = pd.concat([table.frame[name] for name in periods]).array
    implied = {"time": [*before, time, *after], "target": [target]}
    long = replace(table, frame=frame, implied=implied, melted=True)
    notes.append(
        Note("inferred", f"Time runs across the columns, from {periods[0]} to {periods[-1]}.")
    )
    if not ragged:
        return long
    filled = np.asarray(frame[target].notna() & (frame[target] != "")).reshape(len(periods), -1)
    return long.take(np.logical_or.accumulate(filled[::-1])[::-1].ravel())


def _with_sections(table: Table, periods: list[str]) -> Table:
    """Where labels repeat under headings, a row's heading is part of its id."""
    label = table.frame.iloc[:, 0]
    if label.name in periods or not label.duplicated().any():
        return table
    values = table.frame[periods]
    heading = np.asarray((values.isna() | (values == "")).all(axis=1))
    if not heading[0]:
        return table
    frame = table.frame.copy()
    frame.insert(0, _free(table, "section"), label.where(heading).ffill())
    return replace(table, frame=frame).take(~heading)


def _without_notes(table: Table, periods: list[str], notes: list[Note]) -> Table:
    """The rows from the first series to the last: around them are units, a total and footnotes."""
    values, labels = table.frame[periods], table.frame.drop(columns=periods)

    def is_series(row: int) -> bool:
        return bool(is_number(distinct(values.iloc[row].astype(str))[1]).any())

    def is_total(row: int) -> bool:
        worded = [label for label in map(str, labels.iloc[row].dropna()) if words(label)]
        return any(names_only(label, "total") for label in worded[:1])

    rows = range(len(table))
    first = next(filter(is_series, rows), 0)
    last = next(filter(is_series, reversed(rows)), rows[-1])
    while last > first + 1 and is_total(last):
        last -= 1
    if count := len(table) - (last + 1 - first):
        example = table.place(0 if first else last + 1)
        text = f"Left out {counted(count, 'row')} of notes or totals, such as {example}."
        notes.append(Note("rows", text, count))
    return table.take(np.arange(first, last + 1))


def _free(table: Table, name: str) -> str:
    return _free(table, f"{name}_") if table.has(name) else name
