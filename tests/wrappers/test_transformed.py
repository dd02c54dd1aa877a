import numpy as np
import pytest
from scipy import stats

from fcast.wrappers.scalings import Scaling
from tests.helpers import forecast_of, panel_of, seasonal_values


@pytest.mark.parametrize("kind", ["log", "log1p", "boxcox", "standardize", "minmax"])
def test_a_transform_is_undone(kind):
    panel = panel_of(seasonal_values(2))
    forecast = forecast_of({"type": "naive", "transform": kind}, panel)
    np.testing.assert_allclose(forecast.points[:, 0], panel.values[:, -2])


def test_boxcox_finds_the_power_that_scipy_does():
    values = np.random.default_rng(0).normal(5, 1.2, 500) ** 2
    power = Scaling.fit("boxcox", values[None]).power.item()
    assert power == pytest.approx(stats.boxcox(values)[1], abs=0.03)


def test_differences_add_back_up_over_several_seasons():
    values = np.tile([5.0, 1, 9], 6) + 2 * np.arange(18)
    options = {"type": "mean", "transform": ["seasonal_diff"]}
    forecast = forecast_of(options, panel_of(values, season=3), horizon=7)
    np.testing.assert_allclose(forecast.points[0], values[-7:])


def test_log_of_a_zero_names_the_series_and_the_date_and_suggests_log1p():
    forecast = forecast_of({"type": "naive", "transform": "log"}, panel_of([[3, 4, 5], [3, 0, 5]]))
    assert forecast.failures == {1: "log cannot take the 0 that s1 has on 2000-02-01; use log1p"}
    assert forecast.points[0, 0] == pytest.approx(4)
    assert np.isnan(forecast.points[1, 0])


def test_bias_adjust_turns_a_lognormal_median_into_its_mean():
    panel = panel_of(np.random.default_rng(0).lognormal(0, 0.8, (300, 200)))
    plain = {"type": "mean", "transform": "log"}
    assert forecast_of(plain, panel).points.mean() == pytest.approx(1, abs=0.02)
    adjusted = forecast_of({**plain, "bias_adjust": True}, panel)
    assert adjusted.points.mean() == pytest.approx(np.exp(0.8**2 / 2), abs=0.03)
