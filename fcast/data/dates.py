"""A column of dates or period numbers. One form holds for the whole column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from fcast.data.clocks import read_clocks, split_clocks
from fcast.data.date_forms import THIRTEENTH, WEEK_NUMBERS, lacks_year, readings
from fcast.data.date_vote import in_order, leading_forms, read_all, settle
from fcast.data.table import Table, cast, distinct, quote
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Ints, Times
from fcast.spec.dataset import DataOptions

PERIOD_NUMBER = r"(?P<prefix>[A-Za-z_]+[ .-]?)?(?P<number>-?[0-9]{1,15})(?:\.0+)?"
"""7, and also d_7, V7 or week 7."""

_LENGTHS = {"yearly": (12, "M"), "half-yearly": (6, "M"), "quarterly": (3, "M")}
_LENGTHS |= {"monthly": (1, "M"), "weekly": (7, "D"), "daily": (1, "D")}


@dataclass(frozen=True)
class Stamps:
    """A time on the local clock for each row that could be `read`.

    `offsets` are seconds ahead of UTC, where the file gave them. `aside` marks the rows of another
    period, such as a year's total among its months.
    """

    local: Times
    read: Bools
    form: str
    offsets: Ints | None = None
    aside: Bools | None = None

    def take(self, rows: Ints | Bools) -> Self:
        offsets = None if self.offsets is None else self.offsets[rows]
        aside = None if self.aside is None else self.aside[rows]
        return type(self)(self.local[rows], self.read[rows], self.form, offsets, aside)

    def refuse(self, table: Table, column: pd.Series, rows: Bools) -> InputError:
        """The error for the first of some rows that could not be read."""
        row = int(rows.argmax())
        cell = "" if pd.isna(column.iloc[row]) else str(column.iloc[row]).strip()
        like = f" like the others ({self.form})" if self.read.any() else " or a period number"
        problem = f"{quote(cell)} is not a date{like}" if cell else "is empty"
        mend = (
            "set `freq` to monthly if month 13 is the year's total"
            if THIRTEENTH in readings(cell)
            else "set `time` or `date_format` if it is right"
        )
        return InputError(
            f"{table.place(row)}: {column.name} {problem}.\nCorrect the cell, or {mend}."
        )


def read_stamps(column: pd.Series, table: Table, options: DataOptions, notes: list[Note]) -> Stamps:
    """A column's times, on the clock of `timezone` where they carry an offset."""
    if column.dtype.kind == "M":
        stamps = _typed(column, "timestamps")
    elif options.date_format:
        stamps = _formatted(column, options.date_format)
    elif (iso := _iso(column)) is not None:
        stamps = _typed(iso, "year, month and day")
    else:
        stamps = _written(column, table, options)
        if stamps.read.any():
            notes.append(Note("inferred", f"{column.name}: read as {stamps.form}."))
    if options.timezone and stamps.offsets is not None:
        instants = pd.Series(stamps.local - stamps.offsets).dt.tz_localize("UTC")
        return replace(
            _typed(instants.dt.tz_convert(options.timezone), stamps.form), aside=stamps.aside
        )
    return stamps


def within(times: Times, options: DataOptions) -> Bools:
    """The times from the beginning of `start` to the close of `end`."""
    rows = np.ones(len(times), bool)
    if options.start:
        rows &= times >= _extent("start", options.start, times)[0]
    if options.end:
        rows &= times < _extent("end", options.end, times)[1]
    return rows


def refuse_fiscal_year(parts: Sequence[str], place: str) -> None:
    """Months that run from April to March under one year's name are not all in that year."""
    if not all(map(in_order, read_all([f"2000 {part}" for part in dict.fromkeys(parts)]).values())):
        raise InputError(
            f"{place}: the periods from {quote(parts[0])} on run into another year, as in a fiscal "
            "year.\nWrite the calendar year beside each of them."
        )


def _extent(key: str, text: str, times: Times) -> tuple[object, object]:
    """Where the period that a spec names begins, and where the next one does."""
    if times.dtype.kind != "M":
        if not re.fullmatch(r"-?\d{1,15}", text):
            raise InputError(f'`{key}` is "{text}", but the data has period numbers. Give one.')
        return int(text), int(text) + 1
    (day,), clock = split_clocks(pd.Series([text.upper()]))
    found = {
        form: start
        for form, start in readings(day).items()
        if form not in (WEEK_NUMBERS, THIRTEENTH)
    }
    (seconds,), _, (read,) = read_clocks(clock)
    if not read or not found or (len(set(found.values())) > 1 and not re.match(r"\d{4}", day)):
        raise InputError(f'`{key}` is "{text}". Write it as in 2023, 2023-05 or 2023-05-31.')
    form, start = next(iter(found.items()))
    first = np.datetime64(start, "s") + seconds
    count, unit = (1, "s") if clock[0] else _LENGTHS[form.span]
    return first, first.astype(f"M8[{unit}]") + count


def _typed(column: pd.Series, form: str) -> Stamps:
    local = (column.dt.tz_localize(None) if column.dt.tz else column).to_numpy("M8[s]")
    read = ~np.isnat(local)
    if column.dt.tz is None:
        return Stamps(local, read, form)
    offsets = (local - column.dt.tz_convert(None).to_numpy("M8[s]")).astype(np.int64)
    return Stamps(local, read, form, np.where(read, offsets, 0))


def _formatted(column: pd.Series, pattern: str) -> Stamps:
    codes, texts = distinct(column)
    # A pattern for the date alone leaves the time of day and its offset to the usual reading.
    days, clocks = split_clocks(texts)
    timed = re.search("%[HIXc]", pattern)
    try:
        parsed = pd.to_datetime(texts if timed else days, format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f'`date_format` "{pattern}" is not a strftime format: {error}') from error
    local = parsed.dt.tz_localize(None).to_numpy("M8[s]")
    seconds, offsets, read = read_clocks(clocks)
    if not timed:
        local = np.where(read, local + seconds, np.datetime64("NaT"))
    elif offsets is not None:
        local = local + offsets
    return Stamps(local, ~np.isnat(local), pattern, offsets).take(codes)


def _iso(column: pd.Series) -> pd.Series | None:
    """ISO dates and times, all on a local clock or all in UTC."""
    times = cast(column, pa.timestamp("us"))
    if (
        times is None
        and column.dtype == "str"
        and column[column.str.len() > 0].str.endswith("Z").all()
    ):
        times = cast(column, pa.timestamp("us", "UTC"))
    return None if times is None else times.to_pandas()


def _written(column: pd.Series, table: Table, options: DataOptions) -> Stamps:
    codes, texts = _with_years(column, table)
    days, clocks = split_clocks(texts)
    day_codes, day_texts = pd.factorize(days)
    forms = read_all(list(day_texts))
    if not options.freq:
        forms.pop(THIRTEENTH, None)
    numbers = _period_numbers(texts)
    dated = max((np.sum(~np.isnat(dates)) for dates in forms.values()), default=0)
    if not forms or dated < 0.8 * numbers.read.sum():
        return numbers.take(codes)

    def cite(text: int) -> str:
        row = int(np.argmax(day_codes[codes] == text))
        return f"{table.place(row)}: {column.name} {quote(day_texts[text])}"

    rivals, aside = leading_forms(forms, options.freq)
    form = settle(rivals, cite)
    seconds, offsets, read = read_clocks(clocks)
    local = np.where(read, forms[form][day_codes] + seconds, np.datetime64("NaT"))
    return Stamps(local, ~np.isnat(local), form.text, offsets, aside[day_codes]).take(codes)


def _period_numbers(texts: pd.Series) -> Stamps:
    """The whole numbers that have the column's usual prefix, or like it have none."""
    parts = texts[texts.str.fullmatch(PERIOD_NUMBER)].str.extract(PERIOD_NUMBER).fillna("")
    usual = parts[parts["prefix"].isin(parts["prefix"].mode()[:1])]
    numbers = usual["number"].astype(np.int64).reindex(texts.index, fill_value=0)
    return Stamps(numbers.to_numpy(), texts.index.isin(usual.index), "period numbers")


def _with_years(column: pd.Series, table: Table) -> tuple[Ints, pd.Series]:
    """The column's texts, where a month or quarter alone takes the last year written above it."""
    codes, texts = distinct(column)
    if len(texts) > 2000 or not (alone := np.array([lacks_year(text) for text in texts])).any():
        return codes, texts
    years = pd.Series([next((str(d.year) for d in readings(t).values()), None) for t in texts])
    above = years.astype(str).iloc[codes].ffill().fillna("").to_numpy(str)
    cells = texts.to_numpy(str)[codes]
    first = int(alone[codes].argmax())
    if above[first]:
        refuse_fiscal_year(
            list(takewhile(lacks_year, cells[first : first + 12])), table.place(first)
        )
    return distinct(pd.Series(np.where(alone[codes], above + " " + cells, cells)))
