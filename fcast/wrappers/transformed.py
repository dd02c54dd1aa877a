"""Fitting a model to a transformed series, and undoing the transform on its forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fcast.backtest import fit_or_fail
from fcast.models.gaps import carry_forward, latest, shifted
from fcast.models.protocol import Fitted, Model, Setup, explained
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Labels, Panel
from fcast.wrappers.conformal import error_scales, rolling_errors
from fcast.wrappers.scalings import Scaling


@dataclass(frozen=True)
class RescaledFit:
    """With `deviations`, the errors' size by series and step, points are means, not medians."""

    fitted: Fitted
    kind: str
    ids: Labels
    scaling: Scaling
    deviations: Floats | None

    def forecast(self, history: Panel, future: Future) -> Forecast:
        scaled = self.scaling.apply(history.values)
        forecast = self.fitted.forecast(history.with_values(scaled), future)
        points = self._centres(forecast.points, slice(future.steps))
        quantiles = None if forecast.quantiles is None else self.scaling.undo(forecast.quantiles)
        impossible = self._impossible_values(history, scaled)
        points[list(impossible)] = np.nan
        return Forecast(points, quantiles, {**forecast.failures, **impossible})

    def one_step(self, history: Panel) -> Floats:
        scaled = history.with_values(self.scaling.apply(history.values))
        return self._centres(self.fitted.one_step(scaled), slice(1))

    def explain(self) -> Sequence[Finding | Curve]:
        findings = list(self.fitted.explain())
        if self.kind == "boxcox" and self.scaling.power is not None:
            powers = zip(self.ids.tolist(), self.scaling.power[:, 0].tolist(), strict=True)
            findings += [Finding("parameter", "boxcox_lambda", p, series) for series, p in powers]
        return findings

    def _centres(self, medians: Floats, steps: slice) -> Floats:
        if self.deviations is None:
            return self.scaling.undo(medians)
        nodes, weights = np.polynomial.hermite_e.hermegauss(15)
        spread = medians[..., None] + self.deviations[:, steps, None] * nodes
        means: Floats = self.scaling.undo(spread) @ (weights / weights.sum())
        return means

    def _impossible_values(self, history: Panel, scaled: Floats) -> dict[int, str]:
        outside = np.isnan(scaled) & ~np.isnan(history.values)
        reasons = {}
        for row in np.flatnonzero(outside.any(axis=1)).tolist():
            column = int(outside[row].argmax())
            value = history.values[row, column]
            mend = "use log1p" if value == 0 else "use standardize, or drop it with `valid`"
            reasons[row] = (
                f"{self.kind} cannot take the {value:g} that {history.ids[row]} has on "
                f"{history.time_at(row, column)}; {mend}"
            )
        return reasons


@dataclass(frozen=True)
class Rescaled:
    """A rising map keeps the order of values, so quantiles pass through it unharmed."""

    model: Model
    kind: str
    bias_adjust: bool = False

    def fit(self, history: Panel, setup: Setup) -> RescaledFit:
        scaling = Scaling.fit(self.kind, history.values)
        scaled = history.with_values(scaling.apply(history.values))
        deviations = None
        if self.bias_adjust and scaling.power is not None:
            deviations = error_scales(rolling_errors(self.model, scaled, setup), scaled)
        fitted = fit_or_fail(self.model, scaled, setup)
        return RescaledFit(fitted, self.kind, history.ids, scaling, deviations)


@dataclass(frozen=True)
class DifferencedFit:
    fitted: Fitted
    lag: int

    def forecast(self, history: Panel, future: Future) -> Forecast:
        changes = self.fitted.forecast(_differences(history, self.lag), future)
        levels = np.hstack([latest(history.values, self.lag, self.lag), changes.points])
        for step in range(future.steps):
            levels[:, self.lag + step] += levels[:, step]
        forecast = Forecast(levels[:, self.lag :], failures=changes.failures)
        return explained(forecast, f"too short to difference at lag {self.lag}")

    def one_step(self, history: Panel) -> Floats:
        before = shifted(carry_forward(history.values, self.lag), self.lag)
        return before + self.fitted.one_step(_differences(history, self.lag))

    def explain(self) -> Sequence[Finding | Curve]:
        return self.fitted.explain()


@dataclass(frozen=True)
class Differenced:
    model: Model
    seasonal: bool

    def fit(self, history: Panel, setup: Setup) -> DifferencedFit:
        lag = history.season if self.seasonal else 1
        return DifferencedFit(self.model.fit(_differences(history, lag), setup), lag)


def _differences(history: Panel, lag: int) -> Panel:
    """A change that spans a gap is missing too."""
    changes = history.values - shifted(history.values, lag)
    return replace(history, values=changes, starts=history.starts + lag)
