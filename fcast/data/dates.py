"""A column of dates or period numbers. One form holds for the whole column."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fcast.data.clocks import read_clocks, split_clocks
from fcast.data.date_forms import NAMED_SHORT, WEEK_NUMBERS, YEAR, Form, lacks_year, readings
from fcast.data.table import Table, distinct, quote
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Ints, Times
from fcast.spec.dataset import DataOptions

PERIOD_NUMBER = r"(?:[^\W\d]+[ .-]?)?(-?\d{1,15})(?:\.0+)?"
"""7, and also d_7, V7 or week 7."""

_NESTED = ("monthly", "quarterly", "half-yearly", "yearly")
_LENGTHS = {"yearly": (12, "M"), "half-yearly": (6, "M"), "quarterly": (3, "M")}
_LENGTHS |= {"monthly": (1, "M"), "weekly": (7, "D"), "daily": (1, "D")}
Readings = dict[Form, Times]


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
        offsets, aside = (None if a is None else a[rows] for a in (self.offsets, self.aside))
        return type(self)(self.local[rows], self.read[rows], self.form, offsets, aside)

    def refuse(self, table: Table, column: pd.Series, rows: Bools) -> InputError:
        """The error for the first of some rows that could not be read."""
        row = int(rows.argmax())
        cell = "" if pd.isna(column.iloc[row]) else str(column.iloc[row]).strip()
        like = f" like the others ({self.form})" if self.read.any() else " or a period number"
        problem = f"{quote(cell)} is not a date{like}" if cell else "is empty"
        return InputError(
            f"{table.place(row)}: {column.name} {problem}.\n"
            "Correct the cell, or set `time` or `date_format` if it is right."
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
            notes.append(Note("inferred", f"{column.name} is read as {stamps.form}."))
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


def _extent(key: str, text: str, times: Times) -> tuple[object, object]:
    """Where the period that a spec names begins, and where the next one does."""
    if times.dtype.kind != "M":
        if not re.fullmatch(r"-?\d{1,15}", text):
            raise InputError(f'`{key}` is "{text}", but the data has period numbers. Give one.')
        return int(text), int(text) + 1
    (day,), clock = split_clocks(pd.Series([text.upper()]))
    found = {form: start for form, start in readings(day).items() if form != WEEK_NUMBERS}
    (seconds,), _, (read,) = read_clocks(clock)
    if not read or not found or (len(set(found.values())) > 1 and not re.match(r"\d{4}", day)):
        raise InputError(f'`{key}` is "{text}". Write it as in 2023, 2023-05 or 2023-05-31.')
    form, start = next(iter(found.items()))
    first = np.datetime64(start, "s") + seconds
    count, unit = (1, "s") if clock[0] else _LENGTHS[form.span]
    return first, first.astype(f"M8[{unit}]") + count


def _typed(column: pd.Series, form: str) -> Stamps:
    local = column.dt.tz_localize(None).to_numpy("M8[s]")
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
    """The quick way, for a column that a program wrote."""
    if column.dtype != "str":
        return None
    cells = pa.array(column.mask(column == "") if (column == "").any() else column)
    try:
        # Arrow tries every cell before it gives up, so a few go first.
        pc.cast(cells[:100], pa.timestamp("us"))
        return pc.cast(cells, pa.timestamp("us")).to_pandas()
    except pa.ArrowInvalid:
        return None


def _written(column: pd.Series, table: Table, options: DataOptions) -> Stamps:
    codes, texts = _with_years(*distinct(column))
    days, clocks = split_clocks(texts)
    day_codes, day_texts = pd.factorize(days)
    forms = _read_all(list(day_texts))
    numbered = texts.str.fullmatch(PERIOD_NUMBER).to_numpy() & (clocks == "").to_numpy()
    dated = np.any([~np.isnat(dates) for dates in forms.values()] or [[False] * len(day_texts)], 0)
    if numbered.any() and dated[day_codes].sum() < 0.8 * numbered.sum():
        numbers = texts.where(numbered, "0").str.extract(PERIOD_NUMBER)[0].to_numpy(np.int64)
        return Stamps(numbers, numbered, "period numbers").take(codes)
    if not forms:
        return Stamps(np.full(len(texts), "NaT", "M8[s]"), numbered, "dates").take(codes)
    rivals, aside = _leading_forms(forms, options.freq)
    form = _settle(rivals, list(day_texts), day_codes[codes], str(column.name), table)
    seconds, offsets, read = read_clocks(clocks)
    local = np.where(read, forms[form][day_codes] + seconds, np.datetime64("NaT"))
    return Stamps(local, ~np.isnat(local), form.text, offsets, aside[day_codes]).take(codes)


def _with_years(codes: Ints, texts: pd.Series) -> tuple[Ints, pd.Series]:
    """Give a month or quarter that stands alone the last year written above it."""
    if len(texts) > 2000 or not (alone := np.array([lacks_year(text) for text in texts])).any():
        return codes, texts
    years = pd.Series([next((str(d.year) for d in readings(t).values()), None) for t in texts])
    above = years.astype(str).iloc[codes].ffill().fillna("").to_numpy(str)
    cells = texts.to_numpy(str)[codes]
    return distinct(pd.Series(np.where(alone[codes], above + " " + cells, cells)))


def _read_all(texts: list[str]) -> Readings:
    """Under each form, the date of every text; NaT where it does not fit."""
    found: dict[Form, dict[int, datetime]] = defaultdict(dict)
    for position, text in enumerate(texts):
        for form, start in readings(text).items():
            found[form][position] = start
    months = max((len(dates) for form, dates in found.items() if form.span == "monthly"), default=0)
    if WEEK_NUMBERS in found and months > 0.6 * len(found[WEEK_NUMBERS]):
        # A month 13 is a slip. It does not turn the other months into weeks.
        del found[WEEK_NUMBERS]
    return {
        form: pd.Series(dates).reindex(range(len(texts))).to_numpy("M8[s]")
        for form, dates in found.items()
    }


def _leading_forms(forms: Readings, freq: str | None) -> tuple[Readings, Bools]:
    """The forms that fit the most texts, and the texts that are periods of another length.

    Where years, quarters and months share a column, `freq` or else the shortest period leads.
    """
    fits = {form: ~np.isnat(dates) for form, dates in forms.items()}
    best = max(fits, key=lambda form: fits[form].sum())
    aside = np.zeros_like(fits[best])
    if best.span in _NESTED or (best.span == "weekly" and YEAR in fits):
        others = [f for f in fits if f.span in _NESTED and not (fits[f] & fits[best]).any()]
        family = [best, *(form for form in others if form.span != best.span)]
        order = [freq, "weekly", *_NESTED]
        several = [form for form in family if fits[form].sum() > 1] or [best]
        best = min(several, key=lambda form: (order.index(form.span), -fits[form].sum()))
        aside = np.any([aside, *(fits[form] for form in family if form.span != best.span)], 0)
    return {f: forms[f] for f in forms if np.array_equal(fits[f], fits[best])}, aside


def _settle(rivals: Readings, texts: list[str], codes: Ints, name: str, table: Table) -> Form:
    """The one form meant. Of several, one wins only if it alone gives an even calendar."""
    if any(form.span == "monthly" for form in rivals):
        rivals = {form: dates for form, dates in rivals.items() if form.span == "monthly"}
    if len(rivals) > 1:
        # Years come first in few files; those are in order when read so.
        rivals = {
            form: dates
            for form, dates in rivals.items()
            if not (
                form.pattern.startswith("%y")
                and not _in_order(dates)
                and any(map(_in_order, rivals.values()))
            )
        }
    first, *others = sorted(rivals, key=lambda form: -_evenness(rivals[form]))
    dates = rivals[first]
    for other in others:
        differs = (dates != rivals[other]) & ~np.isnat(dates)
        if differs.any() and _evenness(dates) < max(0.5, 3 * _evenness(rivals[other])):
            text = int(differs.argmax())
            raise InputError(
                f'{table.place(int(np.argmax(codes == text)))}: {name} "{texts[text]}" may be '
                f"{dates[text].astype('M8[D]')} or {rivals[other][text].astype('M8[D]')}, and "
                f'every row fits both readings.\nSet `date_format` to "{first.pattern}" or '
                f'"{other.pattern}".'
            )
    if first == NAMED_SHORT and _steps_by_years(dates):
        raise InputError(
            f'{table.name}: in {name}, "{texts[int(np.argmax(~np.isnat(dates)))]}" may be a day '
            "without its year.\nWrite the years in full, or set `date_format`, as in "
            f'"{first.pattern}".'
        )
    return first


def _evenness(dates: Times) -> float:
    """The share of its calendar that a reading fills."""
    days = np.unique(dates[~np.isnat(dates)]).astype(np.int64)
    steps = np.diff(days)
    return min(float(np.median(steps) / steps.mean()), 1.0) if steps.size else 1.0


def _in_order(dates: Times) -> bool:
    steps = np.diff(dates[~np.isnat(dates)].astype(np.int64))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _steps_by_years(dates: Times) -> bool:
    """Whether May-01, May-02 follow each other as days would."""
    steps = np.diff(dates[~np.isnat(dates)].astype("M8[M]").astype(np.int64))
    return bool(
        steps.size
        and np.mean(steps % 12 == 0) > 0.5
        and dates[~np.isnat(dates)].max() < np.datetime64("2032")
        and dates[~np.isnat(dates)].min() >= np.datetime64("2001")
    )
