"""The native `theta`, fitted to a whole panel."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fcast.kernels import theta as kernel
from fcast.kernels.theta import ALPHA, LEVEL, SHARE
from fcast.models.protocol import Setup, normal_forecast
from fcast.models.seasonality import (
    Placing,
    count_present,
    is_seasonal,
    repeated,
    require_season,
    seasonal_indices,
    straight_lines,
)
from fcast.outcome import Finding
from fcast.panel import Bools, Floats, Forecast, Future, Labels, Panel
from fcast.spec.models.smoothing import ThetaOptions

# Alpha, level and share, in the ranges of the method's authors.
_LOWER = (0.1, -np.inf, 0.0)
_UPPER = (0.99, np.inf, 1.0)
# Dividing by a smaller index would blow up that phase's noise.
_LEAST_INDEX = 0.01


@dataclass(frozen=True)
class Adjustment:
    """Each series' seasonal indices from column 0: factors where `multiplicative`, else terms."""

    indices: Floats
    multiplicative: Bools

    @classmethod
    def of(cls, values: Floats, season: int, kind: str) -> Self:
        multiplicative = np.zeros(len(values), np.bool_)
        if kind == "none" or season == 1 or values.shape[1] < 2 * season:
            return cls(np.zeros((len(values), 1)), multiplicative)
        wanted = is_seasonal(values, season) if kind == "auto" else np.ones(len(values), np.bool_)
        indices = np.zeros((len(values), season))
        if kind != "additive":
            rows = np.flatnonzero(wanted & ~(values <= 0).any(axis=1))
            indices[rows] = seasonal_indices(values[rows], season, multiplicative=True)
            multiplicative = indices.min(axis=1) > (_LEAST_INDEX if kind == "auto" else 0)
        rows = np.flatnonzero(wanted & ~multiplicative)
        indices[rows] = seasonal_indices(values[rows], season, multiplicative=False)
        return cls(indices, multiplicative)

    def factors_and_terms(self, stop: int) -> tuple[Floats, Floats]:
        ratio = self.multiplicative[:, None]
        factors, terms = np.where(ratio, self.indices, 1.0), np.where(ratio, 0.0, self.indices)
        return repeated(factors, stop), repeated(terms, stop)

    def remove(self, values: Floats) -> Floats:
        factors, terms = self.factors_and_terms(values.shape[1])
        return np.divide(values - terms, factors, order="C")

    def describe(self) -> list[str]:
        additive = np.where(self.indices.any(axis=1), "additive", "none")
        kinds: list[str] = np.where(self.multiplicative, "multiplicative", additive).tolist()
        return kinds


@dataclass(frozen=True)
class FittedTheta:
    ids: Labels
    placing: Placing
    adjustment: Adjustment
    dynamic: bool
    parameters: Floats
    variance: Floats
    failures: Mapping[int, str]
    probabilities: tuple[float, ...]

    def forecast(self, history: Panel, future: Future) -> Forecast:
        """The spread is that of simple smoothing, which the method equals but for its drift."""
        points, factors = (x[:, history.n_periods :] for x in self._path(history, future.steps))
        unseen = np.isnan(history.values[:, ::-1]).argmin(axis=1)[:, None] + np.arange(future.steps)
        variances = self.variance[:, None] * (1 + unseen * self.parameters[:, [ALPHA]] ** 2)
        forecast = normal_forecast(points, np.sqrt(variances) * factors, self.probabilities)
        return replace(forecast, failures=self.failures)

    def one_step(self, history: Panel) -> Floats:
        return self._path(history, 0)[0]

    def explain(self) -> list[Finding]:
        rows = zip(self.ids.tolist(), self.adjustment.describe(), self.parameters, strict=True)
        return [
            finding
            for row, (series, season, parameters) in enumerate(rows)
            if row not in self.failures
            for finding in (
                Finding("chosen", "seasonal", season, series),
                Finding("parameter", "alpha", float(parameters[ALPHA]), series),
                Finding("parameter", "trend_share", float(parameters[SHARE]), series),
            )
        ]

    def _path(self, history: Panel, steps: int) -> tuple[Floats, Floats]:
        """The forecast of every period, and the size of an adjusted unit in it."""
        adjusted = self.adjustment.remove(self.placing.scaled(history.values))
        path = _smoothed(adjusted, self.placing, self.dynamic, self.parameters, steps)
        path[list(self.failures)] = np.nan
        factors, terms = self.adjustment.factors_and_terms(path.shape[1])
        scales = self.placing.scales[:, None]
        return (path * factors + terms) * scales, factors * scales


class Theta:
    def __init__(self, options: ThetaOptions) -> None:
        self.seasonal = options.seasonal
        self.dynamic = options.variant == "dynamic_optimised"

    def fit(self, history: Panel, setup: Setup) -> FittedTheta:
        require_season(self.seasonal, history.season)
        placing = Placing.of(history.values)
        values = placing.scaled(history.values)
        adjustment = Adjustment.of(values, history.season, self.seasonal)
        adjusted = adjustment.remove(values)
        parameters = self._estimate(adjusted, placing)
        variance = error_variance(adjusted, placing, self.dynamic, parameters)
        failures = self.refusals(history)
        estimates = self.dynamic, parameters, variance
        return FittedTheta(
            history.ids, placing, adjustment, *estimates, failures, setup.probabilities
        )

    def refusals(self, history: Panel) -> dict[int, str]:
        """Why some series cannot have the model, by row."""
        given = self.seasonal in ("additive", "multiplicative")
        fewest = max(2 * history.season * given, kernel.SETTLING + 3 if self.dynamic else 3)
        counts = count_present(history.values)
        reasons = {
            row: f"too short: theta needs {fewest} values, and it has {counts[row]}"
            for row in np.flatnonzero(counts < fewest).tolist()
        }
        if self.seasonal == "multiplicative":
            for row in np.flatnonzero((history.values <= 0).any(axis=1)).tolist():
                reasons[row] = "a multiplicative season needs positive values: make it additive"
        return reasons

    def _estimate(self, adjusted: Floats, placing: Placing) -> Floats:
        intercepts, slopes = straight_lines(adjusted)
        first_values = np.nan_to_num(adjusted[np.arange(len(adjusted)), placing.firsts])
        halves = np.full(len(adjusted), 0.5)
        parameters = np.column_stack(
            [halves, first_values / 2, halves, intercepts + slopes * placing.firsts, slopes]
        )
        size = SHARE + 1 if self.dynamic else LEVEL + 1
        bounds = np.array(_LOWER[:size]), np.array(_UPPER[:size])
        kernel.estimate(adjusted, placing.firsts, self.dynamic, *bounds, parameters)
        return parameters


def error_variance(adjusted: Floats, placing: Placing, dynamic: bool, parameters: Floats) -> Floats:
    """Of the one-step errors of each series, allowing for its three estimates."""
    errors = adjusted - _smoothed(adjusted, placing, dynamic, parameters, steps=0)
    variance: Floats = np.nansum(errors**2, axis=1) / np.maximum(count_present(errors) - 3, 1)
    return variance


def _smoothed(
    adjusted: Floats, placing: Placing, dynamic: bool, parameters: Floats, steps: int
) -> Floats:
    """The forecast of each column and `steps` more; NaN until a dynamic line has settled."""
    path = np.full((len(adjusted), adjusted.shape[1] + steps), np.nan)
    kernel.project(adjusted, placing.firsts.copy(), dynamic, parameters.copy(), path)
    return path
