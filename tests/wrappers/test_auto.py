import numpy as np
import pytest

from fcast.models.protocol import Setup
from fcast.wrappers.auto_committee import interquartile_mean
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values

ENDS = (0.025, 0.1, 0.9, 0.975)


def weights_of(panel, series="s0", options="auto", horizon=6):
    findings = model_of(options).fit(panel, Setup(horizon)).explain()
    return {f.term: f.value for f in findings if f.kind == "weight" and f.series == series}


def test_interquartile_mean_ignores_the_outlying_and_the_absent():
    forecasts = np.array([[1, 1, np.nan], [2, 2, np.nan], [4, 4, 5], [1e9, 9, np.nan]])[..., None]
    weights = np.array([[1, 1, 1], [1, 1, 1], [1, 1, 1], [1, 97, 1]], float)
    assert interquartile_mean(forecasts, weights)[:, 0] == pytest.approx([3, 9, 5])


def test_one_short_series_gets_statistical_models_and_many_get_networks_too():
    assert set(weights_of(panel_of(seasonal_values(), 12))) == {"ets", "theta", "arima"}
    pooled = weights_of(panel_of(seasonal_values(20), 12))
    assert {"ets", "level network", "change network", "log network"} < set(pooled)
    assert sum(pooled.values()) == pytest.approx(1)


def test_sparse_series_beside_a_dense_one_is_forecast_at_its_mean_rate():
    panel = panel_of([seasonal_values()[0], np.random.default_rng(0).poisson(0.3, 72) * 5], 12)
    assert {"sba", "tsb"} < set(weights_of(panel, "s1"))
    assert "tsb" not in weights_of(panel, "s0")
    assert forecast_of("auto", panel, 6).points[1] == pytest.approx([1.5] * 6, abs=0.8)


def test_weekly_pattern_in_hourly_data_is_found():
    time = np.arange(900)
    signal = 50 + 5 * np.sin(2 * np.pi * time / 24) + 10 * (time % 168 >= 120)
    y = signal + np.random.default_rng(0).normal(0, 0.5, 900)
    points = forecast_of("auto", panel_of(y, 24), 168).points
    assert np.abs(points - signal[-168:]).mean() < 1


def test_future_promotion_moves_the_forecast_unless_covariates_are_declined():
    generator = np.random.default_rng(0)
    promo = np.append(generator.integers(0, 2, 70), [0, 1])
    y = 10 + 5 * promo + generator.normal(0, 0.2, 72)
    panel = panel_of(y, 12, known={"promo": promo})
    assert np.diff(forecast_of("auto", panel, 2).points[0]) == pytest.approx(5, abs=0.5)
    declined = weights_of(panel, options={"type": "auto", "covariates": []})
    assert set(declined) == {"ets", "theta", "arima"}


@pytest.mark.parametrize("length", [1, 2, 3, 5, 8, 13])
@pytest.mark.parametrize("beside", [0, 1])
def test_series_with_any_value_gets_a_forecast_and_an_interval(length, beside):
    values = seasonal_values(1 + beside, 40 if beside else length + 3)
    values[0, : -3 - length] = np.nan
    forecast = forecast_of("auto", panel_of(values, 12), 3, probabilities=ENDS)
    assert not forecast.failures
    assert np.abs(forecast.points[0] / values[0, -3:] - 1).max() < 0.5
    assert (np.diff(forecast.quantiles) > 0).all()


def test_fallback_is_reported_and_only_a_series_without_values_fails():
    values = seasonal_values(3)
    values[1, :-2], values[2] = np.nan, np.nan
    panel = panel_of(values, 12)
    assert list(forecast_of("auto", panel).failures) == [2]
    assert weights_of(panel.between(0, 71), "s1") == {"last value": 1.0}


def test_asking_for_intervals_changes_no_point():
    panel = panel_of(seasonal_values(3), 12)
    with_intervals = forecast_of("auto", panel, 6, probabilities=ENDS)
    np.testing.assert_array_equal(with_intervals.points, forecast_of("auto", panel, 6).points)


def test_intervals_cover_short_heavy_tailed_series_at_their_levels():
    values = 500 + np.random.default_rng(0).standard_t(3, (500, 36)).cumsum(axis=1)
    ends = forecast_of("auto", panel_of(values), 4, probabilities=ENDS).quantiles
    below = values[:, -4:, None] < ends
    assert np.mean(below[..., 2] & ~below[..., 1]) == pytest.approx(0.8, abs=0.04)
    assert np.mean(below[..., 3] & ~below[..., 0]) == pytest.approx(0.95, abs=0.025)
