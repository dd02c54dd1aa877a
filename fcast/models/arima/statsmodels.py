"""ARIMA of a given order, fitted and filtered by statsmodels."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from statsmodels.tsa.statespace import kalman_filter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from fcast.errors import ModelError
from fcast.models.arima.estimate import Estimate, FittedArima, Order
from fcast.models.arima.sample import Sample, given_order
from fcast.models.protocol import Setup
from fcast.panel import Floats, Panel
from fcast.spec.models.arima import Arima

_ITERATIONS = 200
# A covariance matrix for each period is what makes a seasonal filter large.
_STATE_MEANS_ONLY = kalman_filter.MEMORY_CONSERVE & ~kalman_filter.MEMORY_NO_PREDICTED_MEAN


@dataclass(frozen=True)
class FittedStatsmodels(FittedArima):
    def predict(self, noise: Floats, steps: int) -> tuple[Floats, Floats]:
        system = self.state_space(noise)
        past = system.filter(conserve_memory=_STATE_MEANS_ONLY)
        design, transition = past.design[0, :, 0], past.transition[..., 0]
        predictions = design @ past.predicted_state[:, :-1]
        predictions[: max(past.nobs_diffuse, self.estimate.order.differencing.lost)] = np.nan

        state, covariance = past.predicted_state[:, -1], past.predicted_state_cov[..., -1]
        shocks = past.selection[..., 0] @ past.state_cov[..., 0] @ past.selection[..., 0].T
        points, variances = np.empty((2, steps))
        for step in range(steps):
            points[step], variances[step] = design @ state, design @ covariance @ design
            state = transition @ state + past.state_intercept[:, -1]
            covariance = transition @ covariance @ transition.T + shocks
        return np.append(predictions, points), variances * self.variance_unit

    @property
    def variance_unit(self) -> float:
        """What a variance of 1 in `state_space` stands for."""
        return self.estimate.variance

    def state_space(self, noise: Floats) -> Any:
        model = sarimax(noise, self.estimate.order, use_exact_diffuse=True)
        model.update(np.append(self.estimate.coefficients, 1.0))
        return model.ssm


class StatsmodelsArima:
    def __init__(self, options: Arima) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedStatsmodels:
        sample, terms = given_order(self.options, history, setup)
        if sample.exact:
            return FittedStatsmodels(sample.exact_estimate(terms), setup.probabilities)
        with library_errors("statsmodels"):
            estimate = _maximise(sample, Order(terms, sample.differencing))
        return FittedStatsmodels(estimate, setup.probabilities)


def sarimax(y: Floats, order: Order, **settings: Any) -> Any:
    with library_errors("statsmodels"):
        return SARIMAX(y, order=order.plain, seasonal_order=order.seasonal, **settings)


@contextmanager
def library_errors(library: str) -> Iterator[None]:
    """Fail the series in the library's words. Its warnings are about starting values."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ValueError, IndexError) as error:
        raise ModelError(f"{library} could not fit it: {error}") from error


def _maximise(sample: Sample, order: Order) -> Estimate:
    """The optimiser's steps are absolute, so it gets orthonormal regressors and a standard y."""
    triangle = np.linalg.qr(sample.free.T, mode="r") / np.sqrt(sample.count)
    *regressors, y = np.linalg.inv(triangle).T @ np.nan_to_num(sample.rows)
    y[np.isnan(sample.rows[-1])] = np.nan
    complete = sample.n_gaps == 0
    model = sarimax(
        y,
        order,
        exog=np.transpose(regressors) if regressors else None,
        simple_differencing=complete,
        use_exact_diffuse=not complete,
        # With a diffuse start, the concentrated likelihood that `fit` climbs is not the true one.
        concentrate_scale=complete,
    )
    model.ssm.filter_chandrasekhar = complete
    parameters = model.start_params
    if len(parameters):
        parameters = model.fit(disp=False, maxiter=_ITERATIONS, return_params=True)
    filtered = model.filter(parameters, return_ssm=True, low_memory=True)
    # The values that fix a diffuse start have no density of their own.
    height = filtered.llf + (0 if complete else order.differencing.lost * np.log(2 * np.pi) / 2)

    unit, ends = float(triangle[-1, -1]), np.cumsum([len(regressors), sum(order.terms)])
    slopes, coefficients, variance = np.split(parameters, ends)
    return Estimate(
        order,
        sample.design,
        coefficients,
        slopes=np.linalg.solve(triangle[:-1, :-1], triangle[:-1, -1] + unit * slopes),
        variance=float(filtered.scale if complete else variance[0]) * unit**2,
        log_likelihood=float(height - sample.count * np.log(abs(unit))),
        count=sample.count,
    )
