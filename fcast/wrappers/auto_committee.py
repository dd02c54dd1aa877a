"""Models weighed on held-out windows, and joined by a mean that ignores the outlying ones.

Unlike an ensemble, a committee carries on without a member that cannot serve a series.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fcast.backtest import backtest, fit_or_fail
from fcast.models.gaps import carry_forward, latest, row_means, shifted
from fcast.models.protocol import Fitted, Model, Setup
from fcast.models.seasonality import count_present
from fcast.outcome import Finding
from fcast.panel import Bools, Floats, Forecast, Future, Ints, Labels, Panel
from fcast.schedule import Schedule, rolling
from fcast.wrappers.auto_intervals import ONE_DEVIATION, Calibration, credence, deviations
from fcast.wrappers.parts import findings_of

# These members' own intervals give the committee's their shape.
_SHAPING = ("ets", "theta", "ses")
_TRIMMED = 0.25
_WINDOWS_WANTED = 40
# How steeply weight falls with a member's relative error: over the panel, and on the series.
_PANEL_POWER, _SERIES_POWER = 10.0, 1.5
# A fit without the held-out periods says little of the real one unless the history is long.
_HALF_TRUSTED_LENGTH = 300


@dataclass(frozen=True)
class CommitteeFit:
    """`weights` are by member and series. A series with none is forecast by its last value."""

    members: dict[str, Fitted]
    ids: Labels
    weights: Floats
    calibration: Calibration | None

    def forecast(self, history: Panel, future: Future) -> tuple[Floats, Floats]:
        """The points, and the quantiles that were asked for."""
        parts = [member.forecast(history, future) for member in self.members.values()]
        points = interquartile_mean(np.stack([part.points for part in parts]), self.weights)
        points = np.where(np.isnan(points), latest(history.values, 1), points)
        if self.calibration is None:
            return points, np.empty((*points.shape, 0))
        return points, self.calibration.quantiles(points, parts, history)

    def one_step(self, history: Panel) -> Floats:
        each = np.stack([member.one_step(history) for member in self.members.values()])
        # Members begin at different columns, and without one of them it is another forecast.
        begun = ~(np.isnan(each) & (self.weights[..., None] > 0)).any(axis=0)
        points = np.where(begun, interquartile_mean(each, self.weights), np.nan)
        unserved = ~self.weights.any(axis=0)
        points[unserved] = shifted(carry_forward(history.values[unserved]), 1)
        return points

    def explain(self) -> list[Finding]:
        findings = []
        for series, weights in zip(self.ids.tolist(), self.weights.T.tolist(), strict=True):
            shares = {name: w for name, w in zip(self.members, weights, strict=True) if w}
            shares = shares or {"last value": 1.0}
            findings += [Finding("weight", name, share, series) for name, share in shares.items()]
        return findings + [
            found
            for found in findings_of(self.members)
            if isinstance(found, Finding) and found.series and found.kind in ("chosen", "order")
        ]


@dataclass(frozen=True)
class Committee:
    """Members are judged by their `squared` errors, or else by their absolute ones."""

    members: Mapping[str, Model]
    squared: bool

    def fit(self, history: Panel, setup: Setup) -> CommitteeFit:
        shape = (ONE_DEVIATION,) if setup.probabilities else ()
        setups = {
            name: replace(setup, probabilities=shape if name in _SHAPING else ())
            for name in self.members
        }
        fits = {name: fit_or_fail(self.members[name], history, setups[name]) for name in setups}
        merits, calibration = self._rehearse(history, setup, setups)
        weights = merits * [_serves(fitted, history) for fitted in fits.values()]
        weights /= np.maximum(weights.sum(axis=0), np.finfo(float).tiny)
        return CommitteeFit(
            fits, history.ids, weights, calibration if setup.probabilities else None
        )

    def _rehearse(
        self, history: Panel, setup: Setup, setups: Mapping[str, Setup]
    ) -> tuple[Floats, Calibration]:
        """Fit without the last periods, and learn the weights and the intervals from them."""
        schedule = _held_out(history, setup)
        if schedule is None:
            equal = np.ones((len(self.members), history.n_series))
            return equal, Calibration.untested(setup.probabilities)
        runs = [backtest(self.members[name], history, schedule, setups[name]) for name in setups]
        points, actuals = np.stack([run.points for run in runs]), schedule.actuals(history.values)
        windows = np.count_nonzero(~np.isnan(actuals - points[0])) / setup.horizon
        merits = _merits(points - actuals, self.squared, windows, count_present(history.values))
        errors = actuals - interquartile_mean(points, merits)
        spreads = deviations([Forecast(run.points, run.quantiles) for run in runs])
        return merits, Calibration.fit(errors, spreads, setup)


def interquartile_mean(forecasts: Floats, weights: Floats) -> Floats:
    """Over members: the weighted mean of the middle half of the weight. NaN counts for nothing.

    It is nearly a median among equals, and one member's forecast where that has most of the weight.
    """
    present = np.isfinite(forecasts)
    weights = np.expand_dims(weights, tuple(range(2, forecasts.ndim))) * present
    order = np.argsort(forecasts, axis=0)
    rising = np.take_along_axis(np.where(present, forecasts, 0), order, axis=0)
    reached = np.cumsum(np.take_along_axis(weights, order, axis=0), axis=0)
    reached /= np.where(reached[-1] > 0, reached[-1], np.nan)
    kept = np.diff(np.clip(reached, _TRIMMED, 1 - _TRIMMED), axis=0, prepend=_TRIMMED)
    means: Floats = (kept * rising).sum(axis=0) / (1 - 2 * _TRIMMED)
    return means


def _held_out(history: Panel, setup: Setup) -> Schedule | None:
    """One window where the series are many; more, overlapping, where they are few."""
    horizon = setup.horizon
    wanted = min(horizon * math.ceil(_WINDOWS_WANTED / history.n_series), max(4 * horizon, 24))
    test = min(wanted, (history.n_periods - setup.delay) // 3)
    if test < 1:
        return None
    stride = horizon if test <= horizon else max(horizon // 3, 1)
    return rolling(history.n_periods, test, horizon, stride, delay=setup.delay, refit=0)


def _merits(errors: Floats, squared: bool, windows: float, lengths: Ints) -> Floats:
    """By member and series, from errors relative to the series' typical member's."""
    losses = row_means(errors**2, (2, 3)) ** 0.5 if squared else row_means(np.abs(errors), (2, 3))
    typical = np.nanmedian(np.where(np.isnan(losses).all(axis=0), 0, losses), axis=0)
    # The bounds keep one perfect or one wild forecast from deciding for the whole panel.
    logs = np.log(np.clip(losses / np.where(typical > 0, typical, np.nan), 0, 20) + 0.05)
    overall = np.nan_to_num(row_means(logs))[:, None]
    own = np.where(np.isnan(logs), overall, logs)
    trust = lengths / (lengths + _HALF_TRUSTED_LENGTH)
    merits: Floats = np.exp(
        -trust * (_PANEL_POWER * credence(windows) * overall + _SERIES_POWER * own)
    )
    return merits


def _serves(fitted: Fitted, history: Panel) -> Bools:
    """Which series a member can forecast. The last period's covariates stand in for the next's."""
    stand_in = history.future(history.n_periods - 2, 1)
    return np.isfinite(fitted.forecast(history, stand_in).points[:, 0])
