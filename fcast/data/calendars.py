"""A regular run of periods: from times to positions in it, and back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from fcast.panel import Bools, Frequency, Ints, Panel, Times
from fcast.spec.dataset import Period

if TYPE_CHECKING:  # It brings pandas, which a run with nothing to prepare does without.
    from fcast.data.clocks import Clock

HOUR, DAY, WEEK = 3600, 86_400, 604_800
MONDAY = -3 * DAY
"""The Monday before 1970 began, from which weekdays are counted."""
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
SEASONS = {"hourly": 24, "daily": 7, "weekly": 52, "monthly": 12, "quarterly": 4, "yearly": 1}
_HORIZONS = {"hourly": 24, "daily": 14, "weekly": 13, "monthly": 12, "quarterly": 4}
_LONGEST_USUAL_HORIZON = 96

Unit = Literal["number", "second", "month"]
STEPS: dict[Period, tuple[Unit, int]] = {
    "hourly": ("second", HOUR),
    "daily": ("second", DAY),
    "weekly": ("second", WEEK),
    "monthly": ("month", 1),
    "quarterly": ("month", 3),
    "yearly": ("month", 12),
}


@dataclass(frozen=True)
class Calendar:
    """Periods `step` units long, of which one begins at `anchor`.

    A period's stamp is `lead` units into it, so that a time a little early still falls in it;
    then, for months, on `day` (31 is always the last), and `time_of_day` seconds later.
    Only the periods on `weekdays` count. With a `clock`, the units are those of UTC.
    """

    unit: Unit
    step: int = 1
    anchor: int = 0
    lead: int = 0
    day: int = 1
    time_of_day: int = 0
    weekdays: tuple[int, ...] = tuple(range(7))
    clock: "Clock | None" = None

    @classmethod
    def of(cls, period: Period) -> Self:
        """The civil calendar's periods, each stamped at its start."""
        unit, step = STEPS[period]
        return cls(unit, step, MONDAY if unit == "second" else 0)

    @property
    def frequency(self) -> Frequency:
        named = (name for name, step in STEPS.items() if step == (self.unit, self.step))
        return next(named, "subhourly" if self.unit == "second" and self.step < HOUR else "other")

    @property
    def season(self) -> int:
        """Periods in a day, a working week or a year: the first that holds several of them."""
        if self.unit == "number":
            return 1
        if self.unit == "second" and self.step == DAY:
            return len(self.weekdays)
        cycle = 12 if self.unit == "month" else DAY if self.step < DAY else 52 * WEEK
        return 1 if cycle % self.step or DAY < self.step < WEEK else cycle // self.step

    @property
    def seconds(self) -> float:
        """About how long a period lasts."""
        return self.step * (30.44 * DAY if self.unit == "month" else 1)

    @property
    def has_weekdays(self) -> bool:
        return self.unit == "second" and DAY % self.step == 0

    def describe(self) -> str:
        if self.frequency not in ("other", "subhourly"):
            return self.frequency
        if self.unit != "second":
            return f"every {self.step} months" if self.unit == "month" else "numbered"
        lengths = (("weeks", WEEK), ("days", DAY), ("hours", HOUR), ("minutes", 60), ("seconds", 1))
        return next(
            f"every {self.step // size} {name}" for name, size in lengths if self.step % size == 0
        )

    def positions(self, times: Times) -> Ints:
        """The period of each time, which is in UTC where there is a clock."""
        periods = (ticks(times, self.unit) - self.anchor) // self.step
        if len(self.weekdays) == 7:
            return periods
        days, within = np.divmod(periods, DAY // self.step)
        working = days // 7 * len(self.weekdays) + np.searchsorted(self.weekdays, days % 7)
        return np.asarray(working * (DAY // self.step) + within)

    def is_open(self, times: Times) -> Bools:
        return np.isin((ticks(times, "second") - self.anchor) // DAY % 7, self.weekdays)

    def stamps(self, positions: Ints) -> Times:
        """Each period's time on the local clock, in the file's habit."""
        if len(self.weekdays) < 7:
            working, within = np.divmod(positions, DAY // self.step)
            weeks, rank = np.divmod(working, len(self.weekdays))
            positions = (7 * weeks + np.array(self.weekdays)[rank]) * (DAY // self.step) + within
        counts = self.anchor + self.lead + positions * self.step
        if self.unit == "number":
            return counts
        if self.unit == "second":
            times = (counts + self.time_of_day).astype("M8[s]")
            return self.clock.local(times) if self.clock else times
        months = counts.astype("M8[M]")
        days = np.minimum(months.astype("M8[D]") + (self.day - 1), (months + 1).astype("M8[D]") - 1)
        return np.asarray(days.astype("M8[s]") + self.time_of_day)


def usual_horizon(panel: Panel) -> int:
    """How far ahead such data is planned; where there is no custom, a season."""
    return _HORIZONS.get(panel.frequency, min(panel.season, _LONGEST_USUAL_HORIZON))


def ticks(times: Times, unit: Unit) -> Ints:
    """Times as whole units since 1970 began."""
    if unit != "month" or not times.size:
        return times.view(np.int64)
    # numpy converts to months slowly, so each day is converted once.
    days = times.view(np.int64) // DAY
    first = days.min()
    months = np.arange(first, days.max() + 1).astype("M8[D]").astype("M8[M]").view(np.int64)
    return np.asarray(months[days - first])
