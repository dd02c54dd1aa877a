"""Intervals for a model that has none, from its rolling errors inside the training history."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fcast.backtest import inner_points
from fcast.models.gaps import row_means
from fcast.models.protocol import Fitted, Model, Setup
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.schedule import rolling

_ORIGINS = 40
_FEWEST_ERRORS = 4


@dataclass(frozen=True)
class ConformalFit:
    """A quantile is the point plus its step's entry in `scales` times its entry in `scores`."""

    fitted: Fitted
    scales: Floats
    scores: Floats

    def forecast(self, history: Panel, future: Future) -> Forecast:
        forecast = self.fitted.forecast(history, future)
        offsets = self.scales[:, : future.steps, None] * self.scores[:, None, :]
        unknown = np.flatnonzero(np.isnan(self.scales[:, 0])).tolist()
        failures = {**dict.fromkeys(unknown, "too short for intervals"), **forecast.failures}
        return Forecast(forecast.points, forecast.points[..., None] + offsets, failures)

    def one_step(self, history: Panel) -> Floats:
        return self.fitted.one_step(history)

    def explain(self) -> Sequence[Finding | Curve]:
        return self.fitted.explain()


@dataclass(frozen=True)
class Conformal:
    """Split conformal intervals, symmetric about the point forecast.

    A short history has few errors at any one step. So each is divided by its step's scale, and a
    series' quantiles are taken over all steps together.
    """

    model: Model
    refit: bool = False

    def fit(self, history: Panel, setup: Setup) -> Fitted:
        if not setup.probabilities:
            return self.model.fit(history, setup)
        fitted = self.model.fit(history, replace(setup, probabilities=()))
        errors = rolling_errors(self.model, history, setup, self.refit)
        scales = error_scales(errors, history)
        return ConformalFit(fitted, scales, _scores(errors, scales, setup.probabilities))


def rolling_errors(model: Model, history: Panel, setup: Setup, refit: bool = False) -> Floats:
    """Errors over at most the history's last third, by series, origin and step, delay included."""
    usable = history.n_periods - setup.delay
    test = min(max(_ORIGINS, 4 * setup.horizon) + setup.horizon - 1, usable // 3)
    if test < 1:
        return np.full((history.n_series, 1, setup.steps), np.nan)
    stride = max(1, test // _ORIGINS)
    schedule = rolling(
        history.n_periods, test, setup.horizon, stride, delay=setup.delay, refit=int(refit)
    )
    errors = schedule.actuals(history.values) - inner_points(model, history, schedule, setup)
    return np.pad(errors, ((0, 0), (0, 0), (setup.delay, 0)), constant_values=np.nan)


def error_scales(errors: Floats, history: Panel) -> Floats:
    """The root mean square error by series and step, which never falls as the steps go on.

    Past the last step with enough errors it grows as a random walk's would. A series with no
    such step starts from its own period-to-period changes.
    """
    counts = np.count_nonzero(~np.isnan(errors), axis=1)
    variances = np.where(counts >= _FEWEST_ERRORS, row_means(errors**2), np.nan)
    unmeasured = np.isnan(variances).all(axis=1)
    variances[unmeasured, 0] = row_means(np.diff(history.values[unmeasured]) ** 2)
    for step in range(1, variances.shape[1]):
        grown = variances[:, step - 1] * (step + 1) / step
        variances[:, step] = np.where(np.isnan(variances[:, step]), grown, variances[:, step])
    # The steps of a delay have no errors, and take the first measured one's.
    lowest = np.fmin.reduce(variances, axis=1, keepdims=True)
    scales: Floats = np.sqrt(np.fmax.accumulate(np.fmax(variances, lowest), axis=1))
    return scales


def _scores(errors: Floats, scales: Floats, probabilities: Sequence[float]) -> Floats:
    """By series and probability: the conformal order statistic of the scaled absolute errors."""
    scaled = np.abs(errors) / np.where(scales > 0, scales, np.inf)[:, None, :]
    ordered = np.sort(scaled.reshape(len(scaled), -1), axis=1)
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)[:, None]
    # Errors from one origin move together, so the small-sample correction counts origins.
    origins = np.maximum((~np.isnan(errors)).any(axis=2).sum(axis=1), 1)[:, None]
    signed = 2 * np.array(probabilities) - 1
    ranks = np.ceil(np.abs(signed) * (origins + 1) / origins * counts).astype(int)
    empirical = np.take_along_axis(ordered, np.clip(ranks, 1, np.maximum(counts, 1)) - 1, axis=1)
    # With too few errors to reach a level, the largest seen would fall short of it.
    normal = np.abs([NormalDist().inv_cdf(probability) for probability in probabilities])
    beyond = np.fmax(empirical, normal * np.sqrt(1 + 1 / origins))
    scores: Floats = np.sign(signed) * np.where((ranks > counts) | (counts == 0), beyond, empirical)
    return scores
