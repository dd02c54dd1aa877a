"""`croston` and `tsb`, for sparse demand. Their weights are given, so a fit learns nothing."""

from dataclasses import dataclass

import numpy as np

from fcast.kernels.croston import demand_rates
from fcast.models.gaps import shifted
from fcast.models.protocol import Setup
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.spec.models.smoothing import CrostonOptions, TsbOptions


@dataclass(frozen=True)
class FittedCroston:
    size_weight: float
    timing_weight: float
    every_period: bool
    factor: float = 1.0

    def forecast(self, history: Panel, future: Future) -> Forecast:
        rates = self._rates(history)[:, -1]
        failures = {
            row: "it has negative values, which demand cannot have: set `valid: {min: 0}`"
            if (history.values[row] < 0).any()
            else "too short: it has no value before the origin"
            for row in np.flatnonzero(np.isnan(rates)).tolist()
        }
        return Forecast(np.repeat(rates[:, None], future.steps, axis=1), failures=failures)

    def one_step(self, history: Panel) -> Floats:
        return shifted(self._rates(history), 1)

    def explain(self) -> list[Finding]:
        return []

    def _rates(self, history: Panel) -> Floats:
        values, rates = np.array(history.values, order="C"), np.empty(history.values.shape)
        demand_rates(values, self.size_weight, self.timing_weight, self.every_period, rates)
        return np.where(np.logical_or.accumulate(values < 0, axis=1), np.nan, self.factor * rates)


class Croston:
    def __init__(self, options: CrostonOptions | TsbOptions) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedCroston:
        options = self.options
        if isinstance(options, TsbOptions):
            return FittedCroston(options.alpha_d, options.alpha_p, every_period=True)
        factor = 1 - options.alpha / 2 if options.variant == "sba" else 1.0
        return FittedCroston(options.alpha, options.alpha, every_period=False, factor=factor)
