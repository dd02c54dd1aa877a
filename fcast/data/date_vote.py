"""Which one form a whole column of dates is written in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np
import pandas as pd

from fcast.data.date_forms import DECIMAL_YEARS, WEEK_NUMBERS, YEAR, Form, readings
from fcast.errors import InputError
from fcast.panel import Bools, Times

Readings = dict[Form, Times]
"""Under each form, the date of every text; NaT where it does not fit."""

_NESTED = ("monthly", "quarterly", "half-yearly", "yearly")


def read_all(texts: Sequence[str]) -> Readings:
    found: dict[Form, dict[int, datetime]] = defaultdict(dict)
    for position, text in enumerate(texts):
        for form, start in readings(text).items():
            found[form][position] = start
    if decimals := found.pop(DECIMAL_YEARS, None):
        # 2023.08 alone is as likely August, so the other texts decide.
        dated = {position for form, dates in found.items() if form != YEAR for position in dates}
        whole = found.get(YEAR, {}) | decimals
        varies = len({start.month for start in whole.values()}) > 1
        if varies and len(decimals) > 4 * len(dated - decimals.keys()):
            found = {DECIMAL_YEARS: whole}
    months = max((len(dates) for form, dates in found.items() if form.span == "monthly"), default=0)
    if WEEK_NUMBERS in found and months > 0.6 * len(found[WEEK_NUMBERS]):
        # A month 13 is a slip. It does not turn the other months into weeks.
        del found[WEEK_NUMBERS]
    return {
        form: pd.Series(dates).reindex(range(len(texts))).to_numpy("M8[s]")
        for form, dates in found.items()
    }


def leading_forms(forms: Readings, freq: str | None) -> tuple[Readings, Bools]:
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


def settle(rivals: Readings, cite: Callable[[int], str]) -> Form:
    """The one form meant: of several, the one that alone gives an even calendar.

    `cite` names the text at a position, and its line.
    """
    first, *others = sorted(_plausible(rivals), key=lambda form: -_evenness(rivals[form]))
    dates = rivals[first]
    for other in others:
        differs = (dates != rivals[other]) & ~np.isnat(dates)
        if differs.any() and _evenness(dates) < max(0.5, 3 * _evenness(rivals[other])):
            text = int(differs.argmax())
            one, another = (rivals[form][text].astype("M8[D]") for form in (first, other))
            raise InputError(
                f"{cite(text)} may be {one} or {another}, and every row fits both readings.\n"
                f'Set `date_format` to "{first.pattern}" or "{other.pattern}".'
            )
    if first.span == "monthly" and "%y" in first.pattern and _could_be_days(dates):
        raise InputError(
            f"{cite(int(np.isnat(dates).argmin()))} may be a day without its year.\n"
            f'Write the years in full, or set `date_format`, as in "{first.pattern}".'
        )
    return first


def in_order(dates: Times) -> bool:
    steps = np.diff(_seconds(dates))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _plausible(rivals: Readings) -> list[Form]:
    """Months beat weeks, and a two-digit year leads only if that leaves the file in order."""
    forms = [form for form in rivals if form.span == "monthly"] or list(rivals)
    if not any(in_order(rivals[form]) for form in forms):
        return forms
    return [form for form in forms if not form.pattern.startswith("%y") or in_order(rivals[form])]


def _evenness(dates: Times) -> float:
    """The share of its calendar that a reading fills."""
    steps = np.diff(np.unique(_seconds(dates)))
    return min(float(np.median(steps) / steps.mean()), 1.0) if steps.size else 1.0


def _could_be_days(dates: Times) -> bool:
    """Whether the rows run May-01, May-02 or 05/01, 05/02, as days would, not May-01, Jun-01."""
    read = pd.DatetimeIndex(dates).dropna()
    as_days = len(read) > 1 and read.year.isin(range(2001, 2032)).all()
    return bool(as_days and np.mean(np.diff(read.month) == 0) > 0.5)


def _seconds(dates: Times) -> Times:
    return dates[~np.isnat(dates)].view(np.int64)
