"""The points that a metric is computed on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from fcast.panel import Bools, Floats, Ints


@dataclass(frozen=True)
class Training:
    """The values before the first origin, which set the scale of MASE and RMSSE."""

    values: Floats
    season: int
    _scales: dict[tuple[int, int], Floats] = field(default_factory=dict)

    def naive_error(self, season: int | None, power: int) -> Floats:
        """Each series' mean of |y[t] - y[t - season]| ** power; NaN where it has no such pair."""
        lag = season or self.season
        if (lag, power) not in self._scales:
            changes = np.abs(self.values[:, lag:] - self.values[:, :-lag]) ** power
            paired = ~np.isnan(changes)
            with np.errstate(invalid="ignore"):
                self._scales[lag, power] = changes.sum(axis=1, where=paired) / paired.sum(axis=1)
        return self._scales[lag, power]


@dataclass(frozen=True)
class Sample:
    """Arrays by series, origin and step. Both values are 0 where a point is not `present`.

    `periods` numbers the period of each origin and step. `intervals` holds the lower and upper
    ends under their level. `draws` has the origin and length of each random window.
    """

    actual: Floats
    forecast: Floats
    present: Bools
    training: Training
    periods: Ints
    intervals: Mapping[float, tuple[Floats, Floats]] = field(default_factory=dict)
    draws: Ints | None = None

    @classmethod
    def of(cls, actual: Floats, forecast: Floats, training: Training) -> Self:
        """The points that have both an actual and a forecast, from consecutive origins."""
        _, origins, steps = actual.shape
        present = np.isfinite(actual) & np.isfinite(forecast)
        periods = np.arange(origins)[:, None] + np.arange(steps)
        return cls(actual, forecast, present, training, periods)._zeroed()

    @cached_property
    def error(self) -> Floats:
        return self.forecast - self.actual

    @cached_property
    def distance(self) -> Floats:
        return np.abs(self.error)

    @cached_property
    def counts(self) -> Ints:
        """The number of points in each series."""
        counts: Ints = self.present.sum(axis=(1, 2))
        return counts

    def only(self, kept: Bools) -> Self:
        if not (self.present & ~kept).any():
            return self
        return replace(self, present=self.present & kept)._zeroed()

    def take(self, rows: Ints) -> Self:
        """Some of the series."""
        return replace(
            self,
            actual=self.actual[rows],
            forecast=self.forecast[rows],
            present=self.present[rows],
            training=Training(self.training.values[rows], self.training.season),
            intervals={
                level: (low[rows], high[rows]) for level, (low, high) in self.intervals.items()
            },
        )

    def summed(self, steps: int) -> Self:
        """One point for each origin: the sums of its first `steps`, standing at the last of them.

        A sum with a missing step is missing.
        """
        whole = self.present[..., :steps].all(axis=2, keepdims=True)
        return replace(
            self,
            actual=self.actual.cumsum(axis=2),
            forecast=self.forecast.cumsum(axis=2),
            present=whole & (np.arange(1, self.present.shape[2] + 1) == steps),
        )._zeroed()

    def _zeroed(self) -> Self:
        if self.present.all():
            return self
        return replace(
            self,
            actual=np.where(self.present, self.actual, 0.0),
            forecast=np.where(self.present, self.forecast, 0.0),
        )
