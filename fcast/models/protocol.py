"""What every model is. Only `fit` learns, and `forecast` changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Protocol

import numpy as np

from fcast.errors import ModelError
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Panel


@dataclass(frozen=True)
class Setup:
    """The task that a model is fitted for.

    A `Future` begins right after the origin and has at most `steps` columns, of which the
    backtest discards the first `delay`. Quantiles are wanted only if there are `probabilities`.
    `aligned` says that a column is the same date in every series.
    """

    horizon: int = 1
    delay: int = 0
    seed: int = 42
    probabilities: tuple[float, ...] = ()
    aligned: bool = True

    @property
    def steps(self) -> int:
        return self.delay + self.horizon


class Fitted(Protocol):
    """What a fit learnt, and no copy of the data: a dataclass that `fcast.archive` can save.

    Its methods get the series that `fit` got, from the same first column, perhaps grown longer.
    """

    def forecast(self, history: Panel, future: Future) -> Forecast: ...

    def one_step(self, history: Panel) -> Floats:
        """Each column's forecast from the columns before it; NaN where there is none yet."""
        ...

    def explain(self) -> Sequence[Finding | Curve]: ...


class Model(Protocol):
    """Built from its options. Imports and compilation belong in building, which is not timed."""

    def fit(self, history: Panel, setup: Setup) -> Fitted: ...


@dataclass(frozen=True)
class Failed:
    """Stands for a fit that could not be made: it forecasts nothing, and says why."""

    reason: str

    def forecast(self, history: Panel, future: Future) -> Forecast:
        nothing = np.full((history.n_series, future.steps), np.nan)
        return Forecast(nothing, failures=dict.fromkeys(range(history.n_series), self.reason))

    def one_step(self, history: Panel) -> Floats:
        return np.full(history.values.shape, np.nan)

    def explain(self) -> Sequence[Finding]:
        return ()


def explained(forecast: Forecast, reason: str) -> Forecast:
    """Give `reason` for each series that lacks a number and has no reason yet."""
    lacking = np.flatnonzero(np.isnan(forecast.points).any(axis=1)).tolist()
    return replace(forecast, failures={**dict.fromkeys(lacking, reason), **forecast.failures})


def require_observations(y: Floats, count: int, purpose: str) -> None:
    """Refuse a series that has fewer than `count` values."""
    present = int(np.count_nonzero(~np.isnan(y)))
    if present < count:
        raise ModelError(f"too short: {purpose} needs {count} values, and it has {present}")


def normal_forecast(points: Floats, deviations: Floats, probabilities: Sequence[float]) -> Forecast:
    """A forecast with Gaussian errors. A single series may be given as flat arrays."""
    points = np.atleast_2d(points)
    if not probabilities:
        return Forecast(points)
    scores = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
    return Forecast(points, points[..., None] + deviations[..., None] * scores)
