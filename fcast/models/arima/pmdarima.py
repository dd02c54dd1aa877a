"""pmdarima's order search, with the forecasts that its own `predict` would give."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pmdarima

from fcast.models.arima.design import Design
from fcast.models.arima.estimate import NO_TERMS, Differencing, Estimate, Order
from fcast.models.arima.sample import Sample, season_of
from fcast.models.arima.statsmodels import FittedStatsmodels, library_errors, sarimax
from fcast.models.gaps import carry_forward
from fcast.models.protocol import Setup
from fcast.models.seasonality import completed
from fcast.panel import Floats, Panel
from fcast.spec.models.arima import AutoArima

_SAME_NAMES = {
    *("information_criterion", "stepwise", "d", "D"),
    *("max_p", "max_d", "max_q", "max_P", "max_D", "max_Q", "max_order"),
}
_STARTS = {"p": 2, "q": 2, "P": 1, "Q": 1}
# Beyond two cycles, the OCSB test's regression needs this many values not to be singular.
_OCSB_VALUES = 11


@dataclass(frozen=True)
class FittedPmdarima(FittedStatsmodels):
    """Filters at the fitted parameters, because pmdarima's `update` would estimate them anew."""

    @property
    def variance_unit(self) -> float:
        return 1.0

    def state_space(self, noise: Floats) -> Any:
        estimate, lost = self.estimate, self.estimate.order.differencing.lost
        # This start is not exactly diffuse: a value absent from it would be predicted as zero.
        noise = np.append(carry_forward(noise[:lost]), noise[lost:])
        intercept = [] if estimate.intercept is None else [estimate.intercept]
        model = sarimax(noise, estimate.order, trend="c" if intercept else None)
        model.update(np.array([*intercept, *estimate.coefficients, estimate.variance]))
        return model.ssm

    def predict(self, noise: Floats, steps: int) -> tuple[Floats, Floats]:
        first = int(np.argmax(~np.isnan(noise)))
        predictions, variances = super().predict(noise[first:], steps)
        return np.append(np.full(first, np.nan), predictions), variances


class PmdarimaAutoArima:
    def __init__(self, options: AutoArima) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedStatsmodels:
        design = Design.of(self.options, history, setup)
        sample = Sample.of(history, design, Differencing(), constant=True)
        # pmdarima gives a constant series no intercept, and so forecasts zero.
        if sample.exact:
            return FittedStatsmodels(sample.exact_estimate(NO_TERMS), setup.probabilities)
        _, *regressors, y = sample.rows
        season = season_of(self.options, history)
        with library_errors("pmdarima"):
            found = pmdarima.auto_arima(
                completed(y, season),
                np.transpose(regressors) if regressors else None,
                **self._settings(len(y), season),
            )
        estimate = _estimate(found, replace(sample.design, constant=None))
        return FittedPmdarima(estimate, setup.probabilities)

    def _settings(self, length: int, season: int) -> dict[str, Any]:
        options = self.options
        settings = options.model_dump(include=_SAME_NAMES, exclude_none=True)
        for term, start in _STARTS.items():
            settings[f"start_{term}"] = min(start, settings[f"max_{term}"])
        if length < 2 * season + _OCSB_VALUES:
            settings.setdefault("D", 0)
        seasonal = season > 1 and (length >= 2 * season or bool(options.D))
        return settings | {
            "seasonal": seasonal,
            "m": season if seasonal else 1,
            "trend": {None: None, True: "c", False: "n"}[options.constant],
            "error_action": "ignore",
            # Neither standard errors nor smoothed states bear on the choice or the forecasts.
            "cov_type": "none",
            "low_memory": True,
        }


def _estimate(found: Any, design: Design) -> Estimate:
    results = found.arima_res_
    order = Order.of(list(found.order), list(found.seasonal_order), season=1)
    ends = np.cumsum([results.model.k_trend, len(design.names), sum(order.terms)])
    intercept, slopes, coefficients, variance = np.split(np.array(results.params), ends)
    return Estimate(
        order,
        design,
        coefficients,
        slopes,
        variance=float(variance[0]),
        log_likelihood=float(results.llf),
        count=int(results.nobs_effective),
        intercept=float(intercept[0]) if len(intercept) else None,
    )
