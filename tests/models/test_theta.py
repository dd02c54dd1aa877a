import numpy as np
import pytest
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.seasonal import seasonal_decompose

from fcast.kernels import theta as kernel
from fcast.models.protocol import Setup
from fcast.models.seasonality import seasonal_indices
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values


@pytest.mark.parametrize("season", [4, 7, 12])
@pytest.mark.parametrize("kind", ["additive", "multiplicative"])
def test_indices_of_a_late_starting_series_equal_statsmodels(season, kind):
    y = seasonal_values(1, 53, season)[0]
    padded = np.concatenate([np.full(5, np.nan), y])
    (indices,) = seasonal_indices(padded[None], season, kind == "multiplicative")
    expected = seasonal_decompose(y, kind, period=season).seasonal[:season]
    assert np.roll(indices, -5) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("season", "shift"), [(1, 0), (4, 0), (12, 0), (12, -110)])
def test_recursion_forecasts_as_statsmodels_does_from_its_estimates(season, shift):
    y = seasonal_values(1, 67, season, seed=season)[0] + shift
    oracle = ThetaModel(y[:-8], period=season, deseasonalize=season > 1).fit().forecast(8)
    ours = forecast_of({"type": "theta", "engine": "statsmodels"}, panel_of(y, season), 8)
    assert ours.points[0] == pytest.approx(oracle.to_numpy(), rel=1e-4)


def test_dynamic_recursion_equals_refitting_the_line_at_each_period():
    y = list(seasonal_values(1, 20)[0])
    alpha, level, share = 0.3, 60.0, 0.7
    path = np.empty((1, 25))
    row = np.array([[alpha, level, share, 0, 0]])
    kernel.project(np.array([y]), np.zeros(1, np.int64), True, row, path)
    for t in range(1, 25):
        level += alpha * (y[t - 1] - level)
        if t >= kernel.SETTLING:
            slope, intercept = np.polyfit(np.arange(1, t + 1), y[:t], 1)
            drift = (1 - alpha) ** t * intercept + (1 - (1 - alpha) ** (t + 1)) / alpha * slope
            assert path[0, t] == pytest.approx(level + share * drift)
            y += [level + share * drift] * (t >= 20)


@pytest.mark.parametrize(("variant", "growth"), [("standard", 1), ("dynamic_optimised", 2)])
def test_straight_line_is_continued_at_the_variants_share_of_its_slope(variant, growth):
    line = panel_of(10 + 2.0 * np.arange(40))
    (points,) = forecast_of({"type": "theta", "variant": variant}, line, 4).points
    assert np.diff(points) == pytest.approx([growth] * 3, rel=0.01)


def test_seasonality_test_decides_for_each_series():
    noise = np.random.default_rng(1).normal(100, 2, 72)
    panel = panel_of([seasonal_values()[0], seasonal_values()[0] - 110, noise], 12)
    findings = model_of("theta").fit(panel, Setup()).explain()
    chosen = [finding.value for finding in findings if finding.term == "seasonal"]
    assert chosen == ["multiplicative", "additive", "none"]


def test_a_long_gap_does_not_hide_the_season():
    values = 100 + 10 * np.sin(2 * np.pi * np.arange(96) / 12)
    gappy = np.where((np.arange(96) >= 30) & (np.arange(96) < 66), np.nan, values)
    points = forecast_of("theta", panel_of(gappy, 12), 12).points[0]
    np.testing.assert_allclose(points, values[-12:], atol=0.1)
