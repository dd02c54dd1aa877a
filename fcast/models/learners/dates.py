"""Parts of the date, and public holidays, as features."""

from functools import cache

import numpy as np

from fcast.errors import ModelError
from fcast.panel import Frequency, Ints, Times
from fcast.spec.models.learners import CalendarPart

_LEVELS = {"hour": 24, "weekday": 7, "day": 31, "week": 53, "month": 12, "quarter": 4}
_MONTHS_IN = {"monthly": 1, "quarterly": 3, "yearly": 12}


def calendar_levels(part: CalendarPart, season: int) -> int:
    return _LEVELS.get(part, season)


def calendar_codes(part: CalendarPart, times: Times, season: int) -> Ints:
    """Each time's hour, weekday and so on, counted from 0."""
    if part == "season":
        return np.arange(times.shape[1])[None, :] % season
    days = _days(times, f"`calendar: {part}`")
    match part:
        case "hour":
            codes = (times - days).astype("m8[h]").astype(np.int64)
        case "weekday":
            codes = (days - np.datetime64("2001-01-01")).astype(np.int64) % 7  # A Monday.
        case "day":
            codes = (days - days.astype("M8[M]")).astype(np.int64)
        case "week":
            codes = (days - days.astype("M8[Y]")).astype(np.int64) // 7
        case "month" | "quarter":
            codes = days.astype("M8[M]").astype(np.int64) % 12 // (3 if part == "quarter" else 1)
    return np.asarray(codes)


def holiday_counts(place: str, times: Times, frequency: Frequency) -> dict[str, Ints]:
    """The number of public holidays in and around each period, under each feature's name."""
    days = _days(times, "`holidays`")
    years = np.unique(days[~np.isnat(days)].astype("M8[Y]")).astype(np.int64) + 1970
    dates = _holidays(place, int(years[0]) - 1, int(years[-1]) + 1)
    return {
        name: np.searchsorted(dates, stop) - np.searchsorted(dates, first)
        for name, (first, stop) in _spans(days, frequency).items()
    }


def _spans(days: Times, frequency: Frequency) -> dict[str, tuple[Times, Times]]:
    if frequency in _MONTHS_IN:
        months = days.astype("M8[M]")
        first = months - months.astype(np.int64) % _MONTHS_IN[frequency]
        return {"holidays": (first, first + _MONTHS_IN[frequency])}
    if frequency == "weekly":
        # A week may be stamped with its first day or its last.
        return {"holidays up to": (days - 6, days + 1), "holidays from": (days, days + 7)}
    shifts = {"holiday": 0, "holiday eve": 1, "day after a holiday": -1}
    return {name: (days + shift, days + shift + 1) for name, shift in shifts.items()}


@cache
def _holidays(place: str, first_year: int, last_year: int) -> Times:
    import holidays  # Slow to import, and few models want it.

    country, _, region = place.partition("-")
    found = holidays.country_holidays(country, region or None, range(first_year, last_year + 1))
    return np.array(sorted(found), "M8[D]")


def _days(times: Times, option: str) -> Times:
    if times.dtype.kind != "M":
        raise ModelError(f"{option} needs dates, and this dataset has period numbers")
    return times.astype("M8[D]")
