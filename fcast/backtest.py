"""The one loop that fits and forecasts. It holds the clock, and has no branch for any model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fcast.errors import ModelError
from fcast.models import clock
from fcast.models.protocol import Failed, Fitted, Model, Setup
from fcast.panel import Bools, Floats, Ints, Panel
from fcast.schedule import Schedule, rolling

Bounds = tuple[float | None, float]
"""A floor of None is 0 for a series that has not been negative so far."""

UNBOUNDED: Bounds = (-math.inf, math.inf)


@dataclass(frozen=True)
class Backtest:
    """Forecasts by series, origin and step, NaN wherever a model gave none.

    `reasons` has the model's explanations by series and origin, and `fitted` is the last fit.
    """

    points: Floats
    quantiles: Floats | None
    train: Floats | None
    reasons: dict[tuple[int, int], str]
    fitted: Fitted
    fit_s: list[float]
    predict_s: list[float]

    def failures(self, needed: Bools) -> dict[int, str]:
        """The series that lack a `needed` forecast or interval, each with its first reason."""
        lacking = np.isnan(self.points)
        if self.quantiles is not None:
            lacking |= np.isnan(self.quantiles).any(axis=-1)
        lacking &= needed
        failures = {}
        for row in np.flatnonzero(lacking.any(axis=(1, 2))).tolist():
            position, step = np.argwhere(lacking[row])[0].tolist()
            what = "number" if np.isnan(self.points[row, position, step]) else "interval"
            unexplained = f"the model gave no {what} for some periods"
            failures[row] = self.reasons.get((row, position), unexplained)
        return failures


def backtest(
    model: Model,
    panel: Panel,
    schedule: Schedule,
    setup: Setup,
    *,
    bounds: Bounds = UNBOUNDED,
    train: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> Backtest:
    """Forecast from each origin. `train` adds the first fit's one-step forecasts of its history."""
    shape = (panel.n_series, len(schedule.origins), schedule.horizon)
    points = np.full(shape, np.nan)
    quantiles = np.full((*shape, len(setup.probabilities)), np.nan) if setup.probabilities else None
    one_step = None
    reasons: dict[tuple[int, int], str] = {}
    fit_s, predict_s = [], []
    first, delay = 0, schedule.delay
    for position, origin in enumerate(schedule.origins.tolist()):
        refits = schedule.refits_at(position)
        if refits:
            first = schedule.first_column(origin)
        history = panel.between(first, origin + 1, delay)
        if refits:
            started = clock.wall_seconds()
            fitted = fit_or_fail(model, history, setup)
            fit_s.append(clock.wall_seconds() - started)
        length = int(schedule.lengths[position])
        future = panel.future(origin, delay + length)
        started = clock.wall_seconds()
        try:
            forecast = fitted.forecast(history, future)
        except ModelError as error:
            forecast = Failed(str(error)).forecast(history, future)
        predict_s.append(clock.wall_seconds() - started)
        points[:, position, :length] = forecast.points[:, delay:]
        if quantiles is not None and forecast.quantiles is not None:
            quantiles[:, position, :length] = np.sort(forecast.quantiles[:, delay:], axis=-1)
        reasons.update({(row, position): reason for row, reason in forecast.failures.items()})
        if train and position == 0:
            one_step = np.array(fitted.one_step(history), dtype=float)
        progress((position + 1) / len(schedule.origins))

    floors = _floors(panel.values, schedule.origins, bounds[0])
    _keep_within(points, floors[:, :, None], bounds[1])
    if quantiles is not None:
        _keep_within(quantiles, floors[:, :, None, None], bounds[1])
    if one_step is not None:
        _keep_within(one_step, floors[:, :1], bounds[1])
    return Backtest(points, quantiles, one_step, reasons, fitted, fit_s, predict_s)


def fit_or_fail(model: Model, history: Panel, setup: Setup) -> Fitted:
    try:
        return model.fit(history, setup)
    except ModelError as error:
        return Failed(str(error))


def inner_windows(history: Panel, setup: Setup, windows: int | None) -> Schedule:
    """Back-to-back windows for choosing inside a fit, over at most the history's last third."""
    windows = windows or max(3, math.ceil(12 / setup.horizon))
    test = min(windows * setup.horizon, (history.n_periods - setup.delay) // 3)
    if test < 1:
        raise ModelError("too short to hold out any periods for validation")
    return rolling(history.n_periods, test, setup.horizon, setup.horizon, delay=setup.delay)


def inner_points(model: Model, history: Panel, schedule: Schedule, setup: Setup) -> Floats:
    """A model's point forecasts of windows inside a training history."""
    return backtest(model, history, schedule, replace(setup, probabilities=())).points


def _floors(values: Floats, origins: Ints, floor: float | None) -> Floats:
    """By series and origin. Only values up to an origin decide its floor."""
    if floor is not None:
        return np.full((1, 1), floor)
    negative = values < 0
    first_negative = np.where(negative.any(axis=1), negative.argmax(axis=1), values.shape[1])
    return np.where(first_negative[:, None] <= origins, -np.inf, 0.0)


def _keep_within(forecasts: Floats, floor: Floats, ceiling: float) -> None:
    # An overflow is a failure, which a bound must not turn into a plausible number.
    forecasts[np.isinf(forecasts)] = np.nan
    np.clip(forecasts, floor, ceiling, out=forecasts)
