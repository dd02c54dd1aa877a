"""What every model must do. A new type is found by itself, and is tested with its defaults."""

import importlib.util
import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from fcast import archive
from fcast.backtest import backtest
from fcast.models.protocol import Setup
from fcast.schedule import rolling
from fcast.spec.models.base import CovariateOptions
from fcast.spec.models.catalog import model_types, parse_model
from fcast.wrappers.build import build
from tests.helpers import panel_of, seasonal_values

SEASON, PERIODS, HORIZON = 4, 48, 3
ORIGIN = PERIODS - 2 * HORIZON - 1
SETUP = Setup(horizon=HORIZON, probabilities=(0.1, 0.9))
TREES = {"type": "xgboost", "lags": 4, "n_estimators": 5}

# Only what a type requires, or what makes it quick.
SETTINGS = {
    "bsts": {"draws": 100},
    "chronos": {"model": "amazon/chronos-bolt-tiny"},
    "column": {"column": "plan"},
    "ensemble": {"members": ["ses", "drift"]},
    "hybrid": {"base": "holt_winters", "residual": TREES},
    "lstm": {"lags": 4, "epochs": 3},
    "mlp": {"max_iter": 30},
    "python": {"class": "sklearn.linear_model.Ridge"},
    "random_forest": {"n_estimators": 5},
    "xgboost": {"n_estimators": 10},
}
VARIANTS = {
    "arima_statsmodels": {"type": "arima", "order": [1, 1, 0], "engine": "statsmodels"},
    "arima_fourier": {"type": "arima", "seasonal_order": [0, 0, 1], "fourier": 2.5},
    "auto_arima_pmdarima": {"type": "auto_arima", "engine": "pmdarima", "seasonal": False},
    "holt_winters_statsmodels": {"type": "holt_winters", "engine": "statsmodels"},
    "ets_statsmodels": {"type": "ets", "engine": "statsmodels", "trend": "none", "average": True},
    "ets_average": {"type": "ets", "average": True},
    "theta_statsmodels": {"type": "theta", "engine": "statsmodels"},
    "dynamic_theta": {"type": "theta", "variant": "dynamic_optimised"},
    "mstl_arima": {"type": "auto_arima", "mstl": [SEASON]},
    "global_linear": {"type": "linear", "scope": "global"},
    "global_xgboost": {**TREES, "scope": "global"},
    "direct_svr": {"type": "svr", "strategy": "direct", "rolling": 3, "calendar": "month"},
    "global_native_mlp": {
        "type": "mlp",
        "engine": "native",
        "scope": "global",
        "scale": "level",
        "loss": "smape",
        "covariates": [],
        "max_iter": 30,
    },
    "global_lstm": {"type": "lstm", "lags": 4, "epochs": 3, "scope": "global", "covariates": []},
    "log_mean": {"type": "ets", "transform": "log1p", "bias_adjust": True},
    "boxcox_diff": {"type": "ses", "transform": ["boxcox", "seasonal_diff"]},
    "scaled_diff": {"type": "mean", "transform": ["standardize", "diff", "minmax"]},
    "mstl": {"type": "ses", "mstl": [SEASON]},
    "weighted": {"type": "ensemble", "members": ["naive", "theta"], "combine": "weighted"},
    "best": {"type": "ensemble", "members": ["naive", "mean", "drift"], "combine": "best"},
    "sampled": {
        "type": "moving_average",
        "tune": {"window": {"min": 1, "max": 6}},
        "tuning": {"trials": 3},
    },
    "tuned_hybrid_under_log": {
        "type": "hybrid",
        "base": "holt_winters",
        "residual": TREES,
        "transform": "log",
        "tune": {"residual.max_depth": [1, 2]},
        "tuning": {"windows": 1},
    },
}
CASES = {kind: {"type": kind, **SETTINGS.get(kind, {})} for kind in model_types()} | VARIANTS


def case(name):
    absent = name == "chronos" and not importlib.util.find_spec("chronos")
    skip = pytest.mark.skipif(absent, reason="the chronos extra is not installed")
    # One group, so that the heavy libraries are imported and the fits made by one process only.
    return pytest.param(name, marks=[skip, pytest.mark.xdist_group("contract")])


every_model = pytest.mark.parametrize("name", [case(name) for name in CASES])

# The two deep networks are slow to show an effect: their own tests give them covariates.
REGRESSIONS = [
    kind
    for kind in model_types()
    if isinstance(parse_model(CASES[kind]), CovariateOptions) and kind not in ("chronos", "lstm")
]
every_regression = pytest.mark.parametrize("name", [case(name) for name in REGRESSIONS])
ENOUGH_TRAINING = {"mlp": {"solver": "lbfgs"}, "xgboost": {"n_estimators": 40}}


def panel_with_covariates(values):
    noise = np.random.default_rng(1).normal(size=(2, *np.shape(values)))
    known = {"price": noise[0], "plan": np.nan_to_num(values, nan=100) * 0 + 100}
    return panel_of(values, SEASON, known=known, past={"stock": noise[1]})


PANEL = panel_with_covariates(seasonal_values(2, PERIODS, SEASON))


@cache
def model_named(name):
    return build(parse_model(CASES[name]))


@cache
def fitted_named(name):
    return model_named(name).fit(PANEL.between(0, ORIGIN + 1), SETUP)


def forecast_at(fitted, origin, panel=PANEL):
    return fitted.forecast(panel.between(0, origin + 1), panel.future(origin, HORIZON))


def last_window(name, panel, setup=SETUP):
    schedule = rolling(panel.n_periods, HORIZON, HORIZON, HORIZON, delay=setup.delay)
    return backtest(model_named(name), panel, schedule, setup)


@every_model
def test_forecast_is_unchanged_when_values_after_the_origin_are_corrupted(name):
    later = np.arange(PERIODS) > ORIGIN
    stock = {"stock": np.where(later, 1e9, PANEL.past["stock"])}
    corrupted = replace(PANEL, values=np.where(later, 1e9, PANEL.values), past=stock)
    schedule = rolling(PERIODS, 2 * HORIZON, HORIZON, PERIODS)

    run = backtest(model_named(name), corrupted, schedule, SETUP)

    # The other fit is a separate one, so this also shows that a seed fixes the forecast.
    expected = forecast_at(fitted_named(name), ORIGIN)
    assert np.isfinite(expected.points).all(), expected.failures
    np.testing.assert_array_equal(run.points[:, 0], expected.points)
    np.testing.assert_array_equal(run.quantiles[:, 0], expected.quantiles)


@every_model
def test_intervals_are_finite_and_never_cross(name):
    quantiles = forecast_at(fitted_named(name), ORIGIN).quantiles
    assert quantiles.shape == (2, HORIZON, 2)
    assert np.isfinite(quantiles).all()
    assert (quantiles[..., 0] < quantiles[..., 1]).all()


@every_model
def test_forecasting_a_longer_history_changes_nothing_in_the_fit(name):
    fitted = fitted_named(name)
    before = forecast_at(fitted, ORIGIN).points
    assert np.isfinite(forecast_at(fitted, ORIGIN + HORIZON).points).all()
    np.testing.assert_array_equal(forecast_at(fitted, ORIGIN).points, before)


@every_model
def test_one_step_equals_a_forecast_from_each_origin(name):
    fitted = fitted_named(name)
    one_step = fitted.one_step(PANEL)
    for origin in range(ORIGIN, ORIGIN + HORIZON + 1):
        first = forecast_at(fitted, origin).points[:, 0]
        np.testing.assert_allclose(one_step[:, origin + 1], first, rtol=1e-4, equal_nan=False)


@every_model
def test_a_local_model_forecasts_a_series_the_same_whatever_is_beside_it(name):
    if parse_model(CASES[name]).pooled:
        pytest.skip("a pooled model is never split into shards")
    alone = PANEL.take(slice(1, 2))
    fitted = model_named(name).fit(alone.between(0, ORIGIN + 1), SETUP)
    together = forecast_at(fitted_named(name), ORIGIN)
    np.testing.assert_allclose(
        forecast_at(fitted, ORIGIN, alone).points[0], together.points[1], rtol=1e-6, equal_nan=False
    )


@every_model
def test_awkward_series_are_forecast_or_fail_alone_with_a_reason(name):
    values = np.repeat(PANEL.values[:1], 6, axis=0)
    values[1], values[2] = 7, 0
    values[3, [0, 9, 10, 22, PERIODS - HORIZON - 1]] = np.nan
    values[4, : -HORIZON - 2] = np.nan
    values[5, :-HORIZON] = np.nan

    run = last_window(name, panel_with_covariates(values), Setup(horizon=HORIZON))

    failures = run.failures(np.ones(run.points.shape, bool))
    refuses_zero = {"log", "boxcox"} & set(parse_model(CASES[name]).transform)
    assert set(failures) <= {4, 5, *([2] if refuses_zero else [])}, failures
    assert all("too short" in failures[row] for row in failures if row != 2), failures
    if name != "column":
        np.testing.assert_allclose(run.points[1], 7, rtol=0.06 if name == "croston" else 1e-3)
        if not refuses_zero:
            np.testing.assert_allclose(run.points[2], 0, atol=1e-3)
        assert (np.abs(run.points[3] / values[3, -HORIZON:] - 1) < 0.5).all()


@every_model
def test_with_a_delay_the_unknown_periods_change_nothing(name):
    setup = Setup(horizon=HORIZON, delay=2)
    origin = PERIODS - HORIZON - 3
    values = np.where(np.arange(PERIODS) > origin, 1e9, PANEL.values)
    stock = {"stock": np.where(np.arange(PERIODS) > origin + 2, 1e9, PANEL.past["stock"])}
    run = last_window(name, replace(PANEL, values=values, past=stock), setup)
    assert (np.abs(run.points[:, 0] / PANEL.values[:, -HORIZON:] - 1) < 0.5).all(), run.reasons


def trained_enough(name):
    return build(parse_model(CASES[name] | ENOUGH_TRAINING.get(name, {})))


@every_regression
def test_flipping_a_future_promotion_moves_the_forecast_by_its_effect(name):
    promo = np.random.default_rng(2).integers(0, 2, 120)
    panel = panel_of(10 + 5 * promo, known={"promo": promo})
    history, future = panel.between(0, 119), panel.future(118, 1)
    fitted = trained_enough(name).fit(history, Setup())
    without, during = (
        fitted.forecast(history, replace(future, known={"promo": np.full((1, 1), flag)})).points
        for flag in (0.0, 1.0)
    )
    assert (during - without).item() == pytest.approx(5, abs=0.6)


@every_regression
def test_a_past_copy_of_noise_does_not_help_to_forecast_it(name):
    noise = np.random.default_rng(3).normal(size=120)
    panel, schedule = panel_of(noise, past={"copy": noise}), rolling(120, 40, 2, 2, refit=0)
    run = backtest(trained_enough(name), panel, schedule, Setup(horizon=2))
    assert np.abs(run.points.ravel() - noise[-40:]).mean() > 0.8 * np.abs(noise[-40:]).mean()


LOAD_AND_FORECAST = """
import json, sys
from pathlib import Path
from fcast import archive

folder = Path(sys.argv[1])
history, future = archive.load(folder / "task")
fits = {name: archive.load(folder / name, own_code=name == "python") for name in sys.argv[2:]}
forecasts = {name: fitted.forecast(history, future) for name, fitted in fits.items()}
print(json.dumps({n: [f.points.tolist(), f.quantiles.tolist()] for n, f in forecasts.items()}))
"""


@pytest.mark.xdist_group("contract")
def test_every_saved_model_forecasts_the_same_in_a_new_process(tmp_path):
    names = [name for name in CASES if name != "chronos" or importlib.util.find_spec("chronos")]
    origin = ORIGIN + 1
    archive.save((PANEL.between(0, origin + 1), PANEL.future(origin, HORIZON)), tmp_path / "task")
    for name in names:
        archive.save(fitted_named(name), tmp_path / name)

    command = [sys.executable, "-c", LOAD_AND_FORECAST, tmp_path, *names]
    done = subprocess.run(command, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stderr
    for name, (points, quantiles) in json.loads(done.stdout.splitlines()[-1]).items():
        expected = forecast_at(fitted_named(name), origin)
        np.testing.assert_allclose(points, expected.points, rtol=1e-6, err_msg=name)
        np.testing.assert_allclose(quantiles, expected.quantiles, rtol=1e-6, err_msg=name)


@every_model
def test_options_as_written_give_the_same_options(name):
    options = parse_model(CASES[name])
    assert parse_model(options.as_written()).model_dump() == options.model_dump()
