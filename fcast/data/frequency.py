"""Inferring a calendar from the steps between a series' times."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fcast.data.calendars import DAY, MONDAY, WEEKDAYS, Calendar, Unit, ticks
from fcast.data.records import Records
from fcast.panel import Ints, Times

SAMPLE_ROWS = 100_000
MOST = 0.9
"""The share of steps that a calendar must explain; the rest are slips and holidays."""


def infer_calendar(records: Records) -> Calendar | None:
    """The coarsest calendar that the times keep to; None where they keep to none."""
    times, follows = _sample(records)
    counts = times.view(np.int64)
    steps = np.diff(counts)[follows]
    if times.dtype.kind != "M":
        return _grid("number", counts, max(int(np.gcd.reduce(steps)), 1))
    if not steps.size:
        return None
    days = counts // DAY
    day_steps = np.diff(days)[follows]
    if np.mean(day_steps == 0) > 1 - MOST or np.median(steps) < DAY / 2:
        return _within_days(counts, steps)
    time_of_day = _mode(counts % DAY) if len(np.unique(counts % DAY)) <= 3 else 0
    calendar = _in_months(times, follows, day_steps) or _in_days(days, day_steps[day_steps > 0])
    return replace(calendar, time_of_day=time_of_day)


def unused_weekdays(records: Records) -> list[str]:
    """The weekdays that never have a value, given enough weeks for that not to be chance."""
    days = pd.unique((ticks(records.times, "second")[~np.isnan(records.values)] - MONDAY) // DAY)
    used = set((days % 7).tolist())
    weeks = (np.ptp(days) + 1) / 7 if days.size else 0
    if weeks < 2.5 or len(days) < 0.7 * weeks * len(used):
        return []
    return [name for number, name in enumerate(WEEKDAYS) if number not in used]


def _sample(records: Records) -> tuple[Times, np.ndarray]:
    """Some whole series' distinct times in order, and which steps stay within a series."""
    every = min(len(records.times) // SAMPLE_ROWS + 1, records.n_series)
    rows = records.series % every == 0
    if not rows.any():
        rows[:] = True
    pairs = pd.DataFrame({"series": records.series[rows], "time": records.times[rows]})
    pairs = pairs.drop_duplicates().sort_values(["series", "time"])
    follows = np.diff(pairs["series"].to_numpy()) == 0
    if not follows.any():
        times = np.unique(records.times)
        return times, np.ones(len(times) - 1, bool)
    return pairs["time"].to_numpy(), follows


def _in_months(times: Times, follows: np.ndarray, day_steps: Ints) -> Calendar | None:
    months = ticks(times, "month")
    steps = np.diff(months)[follows]
    days = (times.astype("M8[D]") - times.astype("M8[M]")).astype(np.int64) + 1
    # The tolerance admits last working days, and months of four or five weeks.
    fits = (steps > 0) & (np.abs(day_steps - 30.44 * steps) < 7)
    four_weekly = (day_steps % 28 == 0).all() and np.ptp(days) > 0
    if np.mean(fits) < MOST or four_weekly:
        return None
    # Last working days wander about the month's end, where a fixed day only yields to February.
    wanders = np.median(days) >= 28 and np.mean(days == _mode(days)) < 0.8
    last_days = (times + DAY).astype("M8[M]") != times.astype("M8[M]")
    day = 31 if wanders or last_days.all() else _mode(days)
    return replace(_grid("month", months, _step(steps[steps > 0], least=3)), day=day)


def _in_days(days: Ints, steps: Ints) -> Calendar:
    step = _step(steps, least=7)
    if step == 1:
        return Calendar.of("daily")
    grid = _grid("second", days, step)
    return Calendar("second", step * DAY, grid.anchor * DAY, grid.lead * DAY)


def _within_days(seconds: Ints, steps: Ints) -> Calendar | None:
    rounded = np.where(steps > 240, (steps + 30) // 60 * 60, steps)
    step = _mode(rounded)
    if (
        np.mean(np.abs(steps / step - np.round(steps / step)) < 0.05) < MOST
        or np.mean(rounded == step) < 0.5
    ):
        step = int(np.gcd.reduce(steps))
        if step < 900:
            return None
    grid = _grid("second", (seconds + 30) // 60 * 60 if step > 240 else seconds, step)
    return replace(grid, anchor=MONDAY + (grid.anchor + grid.lead - MONDAY) % step - grid.lead)


def _step(steps: Ints, least: int) -> int:
    """The steps' common measure, or else the usual step if it is long and few stray from it."""
    common, usual = int(np.gcd.reduce(steps)), _mode(steps)
    return (
        usual if common == 1 and usual >= least and np.mean(steps % usual == 0) >= 0.8 else common
    )


def _grid(unit: Unit, counts: Ints, step: int) -> Calendar:
    """Periods centred on where most times fall."""
    lead = (step - 1) // 2
    return Calendar(unit, step, _mode(counts % step) - lead, lead)


def _mode(values: Ints) -> int:
    found, counts = np.unique(values, return_counts=True)
    return int(found[counts.argmax()])
