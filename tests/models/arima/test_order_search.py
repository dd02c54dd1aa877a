"""`auto_arima` on both of its engines."""

import warnings

import numpy as np
import pmdarima
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from statsmodels.tsa.stattools import kpss as reference_kpss

from fcast.models.arima.differences import kpss
from fcast.models.protocol import Setup
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values

SMALL = {"max_p": 1, "max_q": 1, "max_P": 1, "max_Q": 1}
PMDARIMA = {"type": "auto_arima", "engine": "pmdarima", **SMALL}


def simulated(n, ar=(), ma=(), seed=0):
    shocks = np.random.default_rng(seed).normal(size=n)
    return lfilter([1, *ma], [1, *-np.array(ar)], shocks)


def estimate_of(panel, **options):
    return model_of({"type": "auto_arima", **options}).fit(panel, Setup()).fits[0].estimate


@pytest.mark.parametrize("n", [10, 40, 300])
def test_kpss_statistic_equals_statsmodels(n):
    y = simulated(n, ar=[0.9])
    with warnings.catch_warnings(action="ignore"):
        expected = reference_kpss(y, nlags=int(3 * np.sqrt(n) / 13))[0]
    assert kpss(y) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "season", "order", "aicc"),
    [
        # From auto.arima(y, approximation = FALSE) of R's forecast package.
        ("airpassengers", 12, "(2,1,1)(0,1,0)[12]", 1018.165),
        ("austres", 4, "(0,2,1)(1,0,0)[4]", 652.154),
        ("lynx", 1, "(2,0,2)", 1876.952),
    ],
)
def test_search_chooses_the_model_that_r_does(name, season, order, aicc):
    estimate = estimate_of(panel_of(getattr(pmdarima.datasets, f"load_{name}")(), season))
    assert str(estimate.order) == order
    assert estimate.criterion("aicc") == pytest.approx(aicc, abs=0.01)


@pytest.mark.parametrize(
    ("y", "order", "constant"),
    [
        (5 + simulated(600, ar=[0.5, -0.4]), "(2,0,0)", "mean"),
        (simulated(600, ma=[0.7]).cumsum(), "(0,1,1)", None),
        ((1 + simulated(600, ar=[0.5])).cumsum(), "(1,1,0)", "drift"),
        (simulated(600).cumsum().cumsum(), "(0,2,0)", None),
    ],
)
def test_bic_recovers_a_simulated_process(y, order, constant):
    estimate = estimate_of(panel_of(y), information_criterion="bic")
    assert (str(estimate.order), estimate.design.constant) == (order, constant)


def test_strong_seasonal_autoregression_survives_the_root_check_at_a_long_season():
    y = simulated(520, ar=[0] * 51 + [0.8])
    estimate = estimate_of(panel_of(y, 52), D=0, d=0, max_p=0, max_q=0, max_P=1, max_Q=0)
    assert estimate.coefficients == pytest.approx([0.8], abs=0.1)


def test_over_differenced_noise_gets_no_root_on_the_unit_circle():
    panel = panel_of(simulated(100))
    fixed = model_of({"type": "arima", "order": [0, 1, 1]}).fit(panel, Setup()).fits[0].estimate
    assert fixed.coefficients[0] < -0.995
    assert estimate_of(panel, d=1, max_p=0, max_q=1).order.terms == (0, 0, 0, 0)


def test_options_bound_the_search():
    panel = panel_of(pmdarima.datasets.load_wineind(), 12)
    assert estimate_of(panel, seasonal=False).order.seasonal == (0, 0, 0, 0)
    assert estimate_of(panel, max_p=0, max_P=0, max_q=1, max_Q=1).order.terms == (0, 1, 0, 1)
    assert estimate_of(panel, max_d=0, max_D=0).order.differencing.lost == 0
    assert estimate_of(panel, d=2, D=0).order.differencing.lags == [1, 1]
    assert estimate_of(panel, season=6, D=1).order.differencing.season == 6
    assert estimate_of(panel, constant=True).design.constant == "drift"
    assert estimate_of(panel, d=0, D=0, constant=False).design.constant is None
    assert sum(estimate_of(panel, stepwise=False, max_order=2).order.terms) == 2


def test_exhaustive_search_finds_the_least_criterion_of_all_orders():
    panel = panel_of(simulated(200, ar=[0.3, 0, 0.4], seed=1))
    scores = [
        model_of({"type": "arima", "order": [p, 0, 0]}).fit(panel, Setup()).fits[0].estimate
        for p in range(6)
    ]
    best = min(estimate.criterion("aicc") for estimate in scores)
    found = estimate_of(panel, d=0, max_q=0, stepwise=False)
    assert found.criterion("aicc") == pytest.approx(best, abs=1e-3)


def test_differences_are_chosen_for_the_errors_and_not_for_the_covariates():
    x = simulated(200, seed=1).cumsum()
    estimate = estimate_of(panel_of(3 * x + simulated(200), known={"x": x}))
    assert estimate.order.differencing.d == 0
    assert estimate.slopes[-1] == pytest.approx(3, abs=0.1)


def test_season_that_fourier_terms_carry_is_not_differenced_as_well():
    panel = panel_of(seasonal_values(), 12)
    assert estimate_of(panel).order.differencing.D == 1
    assert estimate_of(panel, fourier={"period": 12, "harmonics": 1}).order.differencing.D == 0


def test_weekday_that_is_never_seen_rules_out_a_seasonal_difference():
    y = seasonal_values(n_periods=140, season=7)[0]
    y[6::7] = np.nan
    forecast = forecast_of("auto_arima", panel_of(y, 7), 7)
    assert np.nanmean(np.abs(forecast.points[0] - y[-7:])) < 4


@pytest.mark.parametrize(
    ("y", "season"),
    [([7] * 23, 4), ([0] * 23, 4), (range(23), 4), ([1, 2, 3, 9] * 6, 4), (range(23), 1)],
)
def test_series_without_noise_is_continued_exactly(y, season):
    forecast = forecast_of("auto_arima", panel_of(list(y), season), 3)
    assert_allclose(forecast.points[0], list(y)[-3:], atol=1e-9)


@pytest.mark.parametrize("length", range(2, 27, 3))
def test_short_series_drops_the_season_and_stays_near_its_values(length):
    y = 100 + 20 * simulated(length + 3, seed=length)
    forecast = forecast_of("auto_arima", panel_of(y, 12), 3)
    assert np.abs(forecast.points - 100).max() < 60


def test_pmdarima_engine_gives_the_forecasts_and_intervals_of_pmdarima_itself():
    x = simulated(64, seed=1)
    y = seasonal_values(n_periods=64, season=4)[0] + 3 * x
    starts = {f"start_{term}": 1 for term in "pqPQ"}
    plain = pmdarima.auto_arima(y[:60], x[:60, None], m=4, **SMALL, **starts)
    points, interval = plain.predict(4, x[60:, None], return_conf_int=True, alpha=0.2)
    forecast = forecast_of(PMDARIMA, panel_of(y, 4, known={"x": x}), 4, probabilities=(0.1, 0.9))
    assert_allclose(forecast.points[0], points, rtol=1e-4)
    assert_allclose(forecast.quantiles[0], interval, rtol=1e-4)


def test_pmdarima_parameters_stay_as_fitted_while_the_history_grows():
    y = np.append(50 + simulated(60, ar=[0.7]), 80 + simulated(40, ar=[-0.7]))
    panel = panel_of(y)
    fitted = model_of(PMDARIMA | {"d": 0, "max_q": 0}).fit(panel.between(0, 60), Setup())
    found = {finding.term: finding.value for finding in fitted.explain()}
    for origin in (59, 80, 98):
        forecast = fitted.forecast(panel.between(0, origin + 1), panel.future(origin, 1))
        expected = found["intercept"] + found["ar1"] * y[origin]
        assert forecast.points.item() == pytest.approx(expected)


def test_pmdarima_engine_forecasts_a_constant_series_as_it_is():
    assert_allclose(forecast_of(PMDARIMA, panel_of([7] * 21), 1).points, 7)


def test_pmdarima_engine_predicts_through_a_gap_in_the_first_season():
    y = seasonal_values(n_periods=40, season=4)[0] + 10_000
    y[[2, 20]] = np.nan
    panel = panel_of(y, 4)
    one_step = model_of(PMDARIMA | {"D": 1, "d": 0}).fit(panel, Setup()).one_step(panel)
    assert np.nanmax(np.abs(one_step - y)) < 100


@pytest.mark.parametrize("constant", [True, False])
def test_pmdarima_engine_keeps_to_the_constant_asked_for(constant):
    # Left alone, it would take an intercept for the rising series and none for the other.
    y = (simulated(60) + (0 if constant else 2)).cumsum()
    options = {"engine": "pmdarima", "d": 1, "max_p": 0, "max_q": 0, "constant": constant}
    assert (estimate_of(panel_of(y), **options).intercept is not None) == constant
