"""Several models combined. Quantiles are combined as points are, so they never cross."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fcast.backtest import fit_or_fail, inner_points, inner_windows
from fcast.models.gaps import row_means
from fcast.models.protocol import Fitted, Setup
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Labels, Panel
from fcast.spec.models.composite import EnsembleOptions
from fcast.wrappers.build import build
from fcast.wrappers.parts import failures_of, findings_of


@dataclass(frozen=True)
class EnsembleFit:
    """`weights` are by member and series; None takes the median.

    A series fails if a member with weight fails it: what is left would be another model.
    """

    members: dict[str, Fitted]
    ids: Labels
    weights: Floats | None

    def forecast(self, history: Panel, future: Future) -> Forecast:
        parts = {name: fitted.forecast(history, future) for name, fitted in self.members.items()}
        points = self._combine([part.points for part in parts.values()])
        given = [part.quantiles for part in parts.values() if part.quantiles is not None]
        quantiles = None
        if given:
            none = np.full(given[0].shape, np.nan)
            each = [none if part.quantiles is None else part.quantiles for part in parts.values()]
            quantiles = self._combine(each)
        failures = {row: why for row, why in failures_of(parts).items() if np.isnan(points[row, 0])}
        return Forecast(points, quantiles, failures)

    def one_step(self, history: Panel) -> Floats:
        return self._combine([fitted.one_step(history) for fitted in self.members.values()])

    def explain(self) -> Sequence[Finding | Curve]:
        findings = findings_of(self.members)
        if self.weights is not None and np.ptp(self.weights) > 0:
            for name, weights in zip(self.members, self.weights.tolist(), strict=True):
                by_series = zip(weights, self.ids.tolist(), strict=True)
                findings += [Finding("weight", name, *pair) for pair in by_series]
        return findings

    def _combine(self, forecasts: Sequence[Floats]) -> Floats:
        stacked = np.stack(forecasts)
        if self.weights is None:
            return np.asarray(np.median(stacked, axis=0))
        weights = np.expand_dims(self.weights, tuple(range(2, stacked.ndim)))
        return np.asarray(np.where(weights > 0, weights * stacked, 0).sum(axis=0))


class Ensemble:
    def __init__(self, options: EnsembleOptions) -> None:
        self.options = options
        labels = [member.label for member in options.members]
        self.members = {
            label if labels.count(label) == 1 else f"{label} {position + 1}": build(member)
            for position, (label, member) in enumerate(zip(labels, options.members, strict=True))
        }

    def fit(self, history: Panel, setup: Setup) -> EnsembleFit:
        fits = {name: fit_or_fail(model, history, setup) for name, model in self.members.items()}
        return EnsembleFit(fits, history.ids, self._weights(history, setup))

    def _weights(self, history: Panel, setup: Setup) -> Floats | None:
        if self.options.combine == "median":
            return None
        merits = np.ones((len(self.members), history.n_series))
        if self.options.combine != "mean":
            losses = self._losses(history, setup)
            least = losses.min(axis=0)
            # A series that no member could be validated on keeps equal weights.
            judged = np.isfinite(least)
            if self.options.combine == "best":
                learnt = np.arange(len(losses))[:, None] == losses.argmin(axis=0)
                merits = np.where(judged, learnt, merits)
            else:
                np.divide(least, losses, out=merits, where=losses > least)
        weights: Floats = merits / merits.sum(axis=0)
        return weights

    def _losses(self, history: Panel, setup: Setup) -> Floats:
        """Mean squared errors by member and series, on the points that members share."""
        schedule = inner_windows(history, setup, self.options.windows)
        points = [inner_points(model, history, schedule, setup) for model in self.members.values()]
        squares = (np.stack(points) - schedule.actuals(history.values)) ** 2
        able = ~np.isnan(squares).all(axis=(2, 3), keepdims=True)
        shared = ~(np.isnan(squares) & able).any(axis=0)
        losses = row_means(np.where(shared, squares, np.nan), axis=(2, 3))
        return np.where(np.isnan(losses), np.inf, losses)
