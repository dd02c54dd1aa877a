"""The kernels at fixed parameters, against statsmodels' state-space filter."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.tsa.statespace.sarimax import SARIMAX

from fcast.kernels.arima_kalman import kalman
from fcast.kernels.arima_likelihood import maximise
from fcast.models.arima.estimate import Differencing, Order

STEPS = 15


@dataclass
class Case:
    order: Order
    position: np.ndarray
    rows: np.ndarray

    @property
    def gaps(self):
        return np.flatnonzero(np.isnan(self.rows[-1]))

    @property
    def count(self):
        return self.rows.shape[1] - len(self.gaps) - self.order.differencing.lost

    def evaluate(self, form):
        """The log-likelihood, variance, coefficients and slopes, with gaps in the given form."""
        rows, n_filled, differencing = self.rows, 0, self.order.differencing
        if form == "filled" or not len(self.gaps):
            indicators = np.eye(rows.shape[1])[self.gaps]
            rows = differencing.apply(np.vstack([indicators, np.nan_to_num(rows)]))
            n_filled = len(self.gaps)
        scaled, squares, coefficients, slopes = maximise(
            rows, n_filled, self.order.shape, differencing.integration(), self.position, np.inf
        )
        height = -self.count / 2 * (np.log(2 * np.pi * scaled / self.count) + 1)
        return height, squares / self.count, coefficients, slopes

    def oracle(self, parameters):
        model = SARIMAX(
            self.rows[-1],
            exog=self.rows[:-1].T if len(self.rows) > 1 else None,
            order=self.order.plain,
            seasonal_order=self.order.seasonal,
            use_exact_diffuse=True,
        )
        # Its shortcut to a steady state is an approximation.
        model.ssm.tolerance = 0
        return model.filter(parameters)


@st.composite
def cases(draw):
    season = draw(st.sampled_from([4, 7, 12]))
    terms = tuple(draw(st.integers(0, most)) for most in (3, 3, 2, 2))
    order = Order(terms, Differencing(draw(st.integers(0, 2)), draw(st.integers(0, 1)), season))
    generator = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = generator.normal(size=(draw(st.integers(1, 3)), draw(st.integers(60, 110))))
    rows[-1] = rows[-1].cumsum() + rows[:-1].sum(axis=0)
    rows[-1, generator.choice(rows.shape[1], draw(st.sampled_from([0, 1, 8])))] = np.nan
    return Case(order, generator.uniform(-1, 1, sum(terms)), rows)


@settings(max_examples=100)
@given(cases(), st.sampled_from(["filled", "nan"]))
def test_likelihood_equals_statsmodels_whatever_the_order_gaps_and_regressors(case, form):
    height, variance, coefficients, slopes = case.evaluate(form)
    expected = case.oracle([*slopes, *coefficients, variance]).llf
    # statsmodels gives the values that fix the diffuse start a density's constant too.
    diffuse = case.order.differencing.lost * np.log(2 * np.pi) / 2
    assert height == pytest.approx(expected + diffuse, abs=1e-6)


@given(cases(), st.sampled_from(["filled", "nan"]))
def test_concentrated_slopes_and_variance_are_where_statsmodels_gradient_vanishes(case, form):
    _, variance, coefficients, slopes = case.evaluate(form)
    best = np.array([*slopes, *coefficients, variance])
    model = case.oracle(best).model
    for position in [*range(len(slopes)), -1]:
        nudge = np.eye(len(best))[position] * (1e-4 * variance if position < 0 else 1e-2)
        assert model.loglike(best + nudge) == pytest.approx(model.loglike(best - nudge), abs=1e-6)


@settings(max_examples=100)
@given(cases())
def test_predictions_and_their_variances_equal_statsmodels(case):
    _, _, coefficients, _ = case.evaluate("nan")
    case.rows = np.append(case.rows[-1], np.full(STEPS, np.nan))[None]
    predictions, variances = np.empty_like(case.rows), np.empty(case.rows.shape[1])
    integration = case.order.differencing.integration()
    kalman(case.rows, coefficients, case.order.shape, integration, predictions, variances)

    expected = case.oracle([*coefficients, 1.0])
    settled = slice(expected.nobs_diffuse, None)
    assert expected.nobs_diffuse < case.rows.shape[1] - STEPS
    assert_allclose(predictions[0, settled], expected.forecasts[0, settled], rtol=1e-6, atol=1e-6)
    assert_allclose(variances[settled], expected.forecasts_error_cov[0, 0, settled], rtol=1e-6)


def test_likelihood_stays_exact_after_the_gain_has_settled_on_a_long_series():
    rows = np.random.default_rng(0).normal(size=(2, 3000))
    rows[-1, [5, 2000]] = np.nan
    case = Case(Order((1, 1, 1, 1), Differencing(0, 0, 7)), np.array([0.5, 0.9, 0.3, -0.6]), rows)
    height, variance, coefficients, slopes = case.evaluate("filled")
    assert height == pytest.approx(case.oracle([*slopes, *coefficients, variance]).llf, abs=1e-6)


def test_plain_lags_may_reach_past_the_season():
    y = np.random.default_rng(0).normal(size=(1, 50))
    seasonal = Case(Order((2, 0, 1, 0), Differencing(0, 0, 2)), np.array([0.3, 0.2, 0.5]), y)
    height, variance, (first, second, third), _ = seasonal.evaluate("filled")
    product = -np.convolve([1, -first, -second], [1, 0, -third])[1:]
    expected = SARIMAX(y[0], order=(4, 0, 0)).loglike(np.append(product, variance))
    assert height == pytest.approx(expected, abs=1e-6)
