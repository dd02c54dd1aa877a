"""`arima` on both of its engines."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

from fcast import archive
from fcast.models.protocol import Setup
from fcast.spec.models.catalog import parse_model
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values

AIRLINE = {"order": [0, 1, 1], "seasonal_order": [0, 1, 1]}
STUDY = {"order": [1, 1, 1], "seasonal_order": [1, 0, 1]}


@pytest.fixture(params=["native", "statsmodels"])
def arima(request):
    return {"type": "arima", "engine": request.param}


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def findings_of(options, panel):
    return {found.term: found.value for found in model_of(options).fit(panel, Setup()).explain()}


def weekly_log_demand(mirror):
    with zipfile.ZipFile(mirror / "demand-forecasting-kernels-only.zip") as zipped:
        rows = pd.read_csv(io.BytesIO(zipped.read("train.csv")), parse_dates=["date"])
    return np.log(rows.groupby("date")["sales"].mean().resample("W").mean().to_numpy())


def test_store_demand_reaches_the_reference_likelihood_on_both_engines(mirror):
    panel = panel_of(weekly_log_demand(mirror)[:209], season=52)
    for engine in ("native", "statsmodels"):
        found = findings_of({"type": "arima", "engine": engine, **STUDY}, panel)
        assert found["arima"] == "(1,1,1)(1,0,1)[52]"
        assert 483.79 <= found["log_likelihood"] < 483.8


@pytest.mark.parametrize("gaps", [[], [1, 30], list(range(2, 110, 3))], ids=["0", "2", "36"])
@pytest.mark.parametrize(
    "options",
    [
        {"order": [1, 0, 1]},
        {"order": [1, 1, 0], "constant": True},
        {"order": [0, 2, 0]},
        {"order": [1, 0, 0], "seasonal_order": [0, 1, 0, 4], "constant": True},
    ],
    ids=["mean", "drift", "no terms", "seasonal drift"],
)
def test_engines_agree_on_the_fit_the_forecasts_and_the_intervals(options, gaps):
    price = 50 + 10 * noise(126, seed=1)
    y = 300 - 2 * price + 0.2 * np.arange(126) + lfilter([1], [1, -0.6], 3 * noise(126))
    y[gaps] = np.nan
    panel = panel_of(y, known={"price": price})
    specs = [{"type": "arima", "engine": name, **options} for name in ("native", "statsmodels")]
    ours, theirs = (findings_of(spec, panel) for spec in specs)
    assert ours.pop("arima") == theirs.pop("arima")
    assert ours["log_likelihood"] == pytest.approx(theirs["log_likelihood"], abs=1e-3)
    assert ours == pytest.approx(theirs, rel=0.01, abs=0.005)
    assert ours["price"] == pytest.approx(-2, abs=0.1)
    ours, theirs = (forecast_of(spec, panel, 6, probabilities=(0.1, 0.9)) for spec in specs)
    assert_allclose(ours.quantiles, theirs.quantiles, atol=0.05)


def test_forecasts_and_intervals_equal_a_plain_sarimax_at_the_reported_parameters(arima):
    y = seasonal_values()[0]
    y[[20, 65]] = np.nan
    found = findings_of(arima | AIRLINE, panel_of(y[:66], season=12))
    plain = SARIMAX(y[:66], order=(0, 1, 1), seasonal_order=(0, 1, 1, 12), use_exact_diffuse=True)
    expected = plain.filter([found["ma1"], found["sma1"], found["variance"]]).get_forecast(6)
    forecast = forecast_of(arima | AIRLINE, panel_of(y, season=12), 6, probabilities=(0.1, 0.9))
    assert_allclose(forecast.points[0], expected.predicted_mean, rtol=1e-6)
    assert_allclose(forecast.quantiles[0], expected.conf_int(alpha=0.2), rtol=1e-6)


@pytest.mark.parametrize("spread", [0, 0.1])
def test_flipping_a_future_promotion_moves_the_forecast_by_its_effect(arima, spread):
    promo = (noise(61, seed=2) > 0.5).astype(float)
    y = 10 + 5 * promo + spread * noise(61)
    without, with_it = (
        forecast_of(arima, panel_of(y, known={"promo": np.append(promo[:-1], last)})).points
        for last in (0, 1)
    )
    assert (with_it - without).item() == pytest.approx(5, abs=0.1)


def test_regressors_that_add_nothing_after_differencing_are_left_out(arima):
    price, december = noise(72, seed=3), np.arange(72) % 12 == 11
    known = {"price": price, "cents": 100 * price, "december": december}
    found = findings_of(arima | AIRLINE, panel_of(seasonal_values() + price, 12, known=known))
    assert "price" in found
    assert not {"cents", "december"} & found.keys()


def test_without_a_constant_the_regression_passes_through_the_origin(arima):
    x = 100 + noise(50)
    options = arima | {"order": [0, 0, 0], "constant": False}
    found = findings_of(options, panel_of(3 * x + noise(50, seed=1), known={"x": x}))
    assert found["x"] == pytest.approx(3, abs=0.01)
    assert "mean" not in found


def test_fourier_terms_carry_two_seasons_into_the_future(arima):
    time = np.arange(450)
    truth = 50 + 5 * np.sin(2 * np.pi * time / 7) + 9 * np.cos(4 * np.pi * time / 91.25)
    options = arima | {"order": [1, 0, 0], "fourier": [7, {"period": 91.25, "harmonics": 2}]}
    forecast = forecast_of(options, panel_of(truth + 0.3 * noise(450)), 50)
    assert_allclose(forecast.points[0], truth[-50:], atol=0.4)


@pytest.mark.parametrize("factor", [1e-6, 1e9])
def test_units_scale_the_forecast_and_change_nothing_else(arima, factor):
    y = seasonal_values()
    plain, scaled = (
        forecast_of(arima | AIRLINE, panel_of(y * unit, season=12), 6, probabilities=(0.9,))
        for unit in (1, factor)
    )
    tolerance = 1e-10 if arima["engine"] == "native" else 1e-4
    assert_allclose(scaled.quantiles, plain.quantiles * factor, rtol=tolerance)


@pytest.mark.parametrize("level", [7, 0])
@pytest.mark.parametrize("order", [[1, 0, 1], [1, 1, 1]])
def test_constant_series_is_forecast_as_it_is_with_no_spread(arima, order, level):
    forecast = forecast_of(
        arima | {"order": order}, panel_of([level] * 23), 3, probabilities=(0.9,)
    )
    assert_allclose(forecast.quantiles, level, atol=1e-9)


def test_one_step_is_empty_until_the_differences_have_their_values(arima):
    panel = panel_of(seasonal_values(), season=12)
    one_step = model_of(arima | AIRLINE).fit(panel, Setup()).one_step(panel)
    assert np.flatnonzero(np.isnan(one_step)).tolist() == list(range(13))


@pytest.mark.parametrize("length", [200, 2000])
def test_saved_fit_is_small_however_long_the_history(arima, length, tmp_path):
    panel = panel_of(seasonal_values(n_periods=length + 3), season=12)
    history, future = panel.between(0, length), panel.future(length - 1, 3)
    fitted = model_of(arima | {"seasonal_order": [1, 0, 0]}).fit(history, Setup(horizon=3))
    assert archive.save(fitted, tmp_path / "model") < 2000
    loaded = archive.load(tmp_path / "model")
    assert (
        loaded.forecast(history, future).points == fitted.forecast(history, future).points
    ).all()


def test_native_engine_fits_a_season_of_365_with_gaps():
    year = 20 * noise(365, seed=4)
    y = 100 + np.tile(year, 4)[:1200] + noise(1200)
    y[[3, 400, 401]] = np.nan
    options = {"type": "arima", "order": [1, 0, 0], "seasonal_order": [0, 1, 1, 365]}
    points = forecast_of(options, panel_of(y), 30).points[0]
    assert np.abs(points - y[-30:]).mean() < 1.5


@pytest.mark.parametrize(
    ("options", "panel", "reason"),
    [
        (AIRLINE, panel_of(noise(13), 12), "too short: ARIMA(0,1,1)(0,1,1)[12] needs 16 values"),
        (STUDY, panel_of(noise(13), 12), "too short: ARIMA(1,1,1)(1,0,1)[12] needs 14 values"),
        (AIRLINE, panel_of(noise(60)), "`seasonal_order` needs a season"),
        ({"fourier": 365}, panel_of(noise(60)), "a whole cycle of 365 periods"),
        (
            AIRLINE,
            panel_of(np.where(np.arange(60) % 7 == 6, np.nan, noise(60)), 7),
            "too few values for a seasonal difference",
        ),
    ],
)
def test_series_that_cannot_bear_the_model_fails_with_the_reason(arima, options, panel, reason):
    assert reason in forecast_of(arima | options, panel).failures[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": [1, 1]}, "as three numbers"),
        ({"seasonal_order": [1]}, "write `seasonal_order` as"),
        ({"order": [1, -1, 0]}, "greater than or equal to 0"),
        ({"seasonal_order": [1, 0, 0, 1]}, "must be 2 or more"),
        ({**AIRLINE, "constant": True}, "polynomial trend"),
        ({"fourier": 1}, "greater than or equal to 2"),
    ],
)
def test_impossible_options_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        parse_model({"type": "arima", **options})
