"""The models that others must beat, each computed for all series at once.

Their intervals are the textbook ones, from the root mean square of the one-step training errors.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fcast.models.gaps import carry_forward, latest, row_means, shifted
from fcast.models.protocol import Setup, explained, normal_forecast
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Ints, Panel
from fcast.spec.models import baselines as spec


@dataclass(frozen=True, kw_only=True)
class BaselineFit:
    probabilities: tuple[float, ...] = ()
    deviations: Floats | None = None

    def one_step(self, history: Panel) -> Floats:
        raise NotImplementedError

    def explain(self) -> Sequence[Finding]:
        return ()

    def with_intervals(self, history: Panel, setup: Setup) -> Self:
        if not setup.probabilities:
            return self
        deviations = np.sqrt(row_means((history.values - self.one_step(history)) ** 2))
        return replace(self, probabilities=setup.probabilities, deviations=deviations)

    def _forecast(self, points: Floats, variance_ratios: Floats, needs: str) -> Forecast:
        forecast = Forecast(points)
        if self.deviations is not None:
            deviations = self.deviations[:, None] * np.sqrt(variance_ratios)
            forecast = normal_forecast(points, deviations, self.probabilities)
        return explained(forecast, f"too short: it needs {needs} before the origin")


@dataclass(frozen=True)
class RepeatFit(BaselineFit):
    """Each period repeats the latest value that is a whole number of seasons before it."""

    season: int

    def forecast(self, history: Panel, future: Future) -> Forecast:
        cycles, phases = np.divmod(np.arange(future.steps), self.season)
        points = latest(history.values, self.season, self.season)[:, phases]
        needs = f"a whole season of {self.season} periods" if self.season > 1 else "a value"
        return self._forecast(points, cycles + 1.0, needs)

    def one_step(self, history: Panel) -> Floats:
        return shifted(carry_forward(history.values, self.season), self.season)


@dataclass(frozen=True)
class DriftFit(BaselineFit):
    """`slopes` were measured over `spans` periods."""

    slopes: Floats
    spans: Floats

    def forecast(self, history: Panel, future: Future) -> Forecast:
        last = _last_columns(history.values)
        ahead = (history.n_periods - last)[:, None] + np.arange(future.steps)
        points = latest(history.values, 1) + self.slopes[:, None] * ahead
        return self._forecast(points, ahead * (1 + ahead / self.spans[:, None]), "two values")

    def one_step(self, history: Panel) -> Floats:
        trend = self.slopes[:, None] * np.arange(history.n_periods)
        return shifted(carry_forward(history.values - trend), 1) + trend


@dataclass(frozen=True)
class MeanFit(BaselineFit):
    means: Floats
    counts: Ints

    def forecast(self, history: Panel, future: Future) -> Forecast:
        points = np.repeat(self.means[:, None], future.steps, axis=1)
        inflation = (self.counts + 1) / np.where(self.counts > 1, self.counts - 1, np.nan)
        return self._forecast(points, inflation[:, None], "a value")

    def one_step(self, history: Panel) -> Floats:
        return np.repeat(self.means[:, None], history.n_periods, axis=1)


@dataclass(frozen=True)
class MovingAverageFit(BaselineFit):
    window: int

    def forecast(self, history: Panel, future: Future) -> Forecast:
        means = latest(history.values, self.window).mean(axis=1, keepdims=True)
        points = np.repeat(means, future.steps, axis=1)
        return self._forecast(points, np.ones(1), f"{self.window} periods")

    def one_step(self, history: Panel) -> Floats:
        means = np.full(history.values.shape, np.nan)
        if history.n_periods > self.window:
            filled = carry_forward(history.values)[:, :-1]
            windows = np.lib.stride_tricks.sliding_window_view(filled, self.window, axis=1)
            means[:, self.window :] = windows.mean(axis=-1)
        return means


@dataclass(frozen=True)
class Naive:
    options: spec.NaiveOptions

    def fit(self, history: Panel, setup: Setup) -> RepeatFit:
        return RepeatFit(1).with_intervals(history, setup)


@dataclass(frozen=True)
class SeasonalNaive:
    options: spec.SeasonalNaiveOptions

    def fit(self, history: Panel, setup: Setup) -> RepeatFit:
        return RepeatFit(self.options.season or history.season).with_intervals(history, setup)


@dataclass(frozen=True)
class Drift:
    options: spec.DriftOptions

    def fit(self, history: Panel, setup: Setup) -> DriftFit:
        values, rows = history.values, np.arange(history.n_series)
        first, last = np.argmax(~np.isnan(values), axis=1), _last_columns(values)
        spans = np.where(last > first, last - first, np.nan)
        slopes = (values[rows, last] - values[rows, first]) / spans
        return DriftFit(slopes, spans).with_intervals(history, setup)


@dataclass(frozen=True)
class Mean:
    options: spec.MeanOptions

    def fit(self, history: Panel, setup: Setup) -> MeanFit:
        counts = np.count_nonzero(~np.isnan(history.values), axis=1)
        return MeanFit(row_means(history.values), counts).with_intervals(history, setup)


@dataclass(frozen=True)
class MovingAverage:
    options: spec.MovingAverageOptions

    def fit(self, history: Panel, setup: Setup) -> MovingAverageFit:
        return MovingAverageFit(self.options.window)


def _last_columns(values: Floats) -> Ints:
    last: Ints = values.shape[1] - 1 - np.argmax(~np.isnan(values[:, ::-1]), axis=1)
    return last
