import numpy as np
import pytest

from fcast.errors import ModelError
from fcast.models.protocol import Setup
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values

NOISE = np.random.default_rng(0).normal(size=(3, 200))


def found(options, panel, kind, **setup):
    findings = model_of(options).fit(panel, Setup(**setup)).explain()
    return {finding.term: finding.value for finding in findings if finding.kind == kind}


def daily(values, first="2021-01-01"):
    days = np.datetime64(first) + np.arange(np.shape(values)[-1])
    return panel_of(values, 7, times=days.astype("M8[s]")[None, :], frequency="daily")


def test_ar_equals_statsmodels_autoregression():
    from statsmodels.tsa.ar_model import AutoReg

    values = seasonal_values()
    expected = AutoReg(values[0, :-6], lags=[1, 2, 12]).fit().forecast(6)
    forecast = forecast_of({"type": "ar", "lags": [12, 1, 2]}, panel_of(values, 12), 6)
    np.testing.assert_allclose(forecast.points[0], expected, rtol=1e-9)


def test_most_correlated_lags_are_those_of_the_season():
    values = np.tile(NOISE[0, :5], 20) + 0.1 * NOISE[1, :100]
    options = {"type": "ar", "lags": 12, "most_correlated": 2}
    assert found(options, panel_of(values), "chosen") == {"lags": "5, 10"}


@pytest.mark.parametrize(
    ("periods", "season", "expected"),
    [
        (100, 12, "1 to 13"),
        (12, 12, "1 to 6"),
        (100, 1, "1 to 4"),
        (200, 70, ", ".join(map(str, [*range(1, 15), 69, 70, 71]))),
    ],
)
def test_default_lags_follow_the_season_within_the_history(periods, season, expected):
    panel = panel_of(NOISE[0, :periods], season)
    assert found("decision_tree", panel, "chosen") == {"lags": expected}


@pytest.mark.parametrize("kind", ["ar", "linear"])
@pytest.mark.parametrize(
    ("periods", "season", "expected"),
    [(100, 12, "1 to 13"), (40, 12, "1, 2, 12, 13"), (100, 52, "1 to 14"), (8, 12, "1")],
)
def test_least_squares_takes_only_the_default_lags_it_can_estimate(kind, periods, season, expected):
    assert found(kind, panel_of(NOISE[0, :periods], season), "chosen") == {"lags": expected}


def test_default_ar_stays_near_series_of_two_seasons():
    values = seasonal_values(30, 31)
    points = forecast_of("ar", panel_of(values, 12), 6).points
    assert np.abs(points / values[:, -6:] - 1).max() < 0.5


def test_a_horizon_too_long_for_a_direct_model_names_the_mend():
    panel = panel_of(NOISE[0, :50])
    direct = forecast_of({"type": "ar", "strategy": "direct"}, panel, 30)
    assert direct.failures[0].endswith("30 ahead. Set `strategy: recursive`")
    assert not forecast_of({"type": "ar", "strategy": "recursive"}, panel, 30).failures


@pytest.mark.parametrize("strategy", ["recursive", "direct"])
@pytest.mark.parametrize("scale", ["standard", "change"])
@pytest.mark.parametrize("delay", [0, 2])
def test_a_trend_with_a_season_is_continued_exactly(strategy, scale, delay):
    values = np.arange(60) + np.tile([3.0, 9, 1, 5], 15)
    options = {"type": "ar", "strategy": strategy, "scale": scale}
    panel = panel_of(values, 4)
    fitted = model_of(options).fit(panel.between(0, 54), Setup(6 - delay, delay))
    points = fitted.forecast(panel.between(0, 54), panel.future(53, 6)).points
    np.testing.assert_allclose(points[0], values[54:], rtol=1e-6)


def test_scaling_by_level_lets_a_tree_follow_growth_beyond_its_training_range():
    panel = panel_of(1.05 ** np.arange(60))
    by_level = forecast_of({"type": "decision_tree", "scale": "level"}, panel, 5).points[0]
    np.testing.assert_allclose(by_level, panel.y[-5:], rtol=1e-4)
    assert forecast_of("decision_tree", panel, 5).points.max() < panel.y[-5]


def test_direct_steps_survive_gaps_that_touch_every_window():
    values = np.tile([10.0, 20, 30], 30)
    values[6:80:7] = np.nan
    options = {"type": "decision_tree", "strategy": "direct", "lags": 1}
    points = forecast_of(options, panel_of(values), 8).points[0]
    assert set(points.argsort()[:2]) == {2, 5}


def test_a_filled_gap_is_never_a_training_target():
    values = np.tile([10.0, 20, np.nan], 20)
    points = model_of({"type": "decision_tree", "lags": 1}).fit(panel_of(values), Setup())
    assert points.one_step(panel_of(values))[0, -1] == pytest.approx(10)


@pytest.mark.parametrize("strategy", ["recursive", "direct"])
@pytest.mark.parametrize("kind", ["ar", "linear", "xgboost", "svr"])
def test_flipping_a_future_promotion_moves_that_step_by_its_effect(kind, strategy):
    promo = (NOISE[0] > 0).astype(float)
    options = {"type": kind, "lags": 1, "strategy": strategy}
    points = []
    for last in (0, 1):
        promo[-1] = last
        panel = panel_of(10 + 5 * promo, known={"promo": promo})
        points.append(forecast_of(options, panel, 3).points[0])
    np.testing.assert_allclose(points[1] - points[0], [0, 0, 5], atol=0.6)


@pytest.mark.parametrize("strategy", ["recursive", "direct"])
def test_a_past_copy_of_noise_does_not_leak_it(strategy):
    panel = panel_of(NOISE[0], past={"copy": NOISE[0]})
    points = forecast_of({"type": "linear", "strategy": strategy}, panel, 30).points[0]
    actual = NOISE[0, -30:]
    assert np.abs(points - actual).mean() >= 0.8 * np.abs(NOISE[0, :-30].mean() - actual).mean()


def test_a_past_covariate_that_leads_by_the_horizon_is_used():
    panel = panel_of(np.roll(NOISE[0], 3), past={"orders": NOISE[0]})
    points = forecast_of({"type": "ar", "lags": 1}, panel, 3).points[0]
    np.testing.assert_allclose(points, panel.y[-3:], atol=0.1)


def test_rolling_statistics_are_of_the_window_that_ends_at_the_origin():
    values = list(NOISE[0, :3])
    for shock in NOISE[1]:
        values.append(0.8 * max(values[-3:]) + shock)
    options = {"type": "ar", "lags": 1, "rolling": 3, "rolling_statistics": ["min", "max"]}
    slopes = found(options, panel_of(values), "coefficient")
    assert slopes["max of last 3"] == pytest.approx(0.8, abs=0.15)
    assert abs(slopes["min of last 3"]) < 0.15


@pytest.mark.parametrize("kind", ["ar", "decision_tree"])
def test_weekday_and_holiday_effects_land_on_their_dates(kind):
    days = np.datetime64("2021-01-01") + np.arange(1095)
    fixed = ["01-01", "04-21", "05-01", "09-07", "10-12", "11-02", "11-15", "12-25"]
    good_fridays = ["2021-04-02", "2022-04-15", "2023-04-07"]
    closed = [str(day)[5:] in fixed or str(day) in good_fridays for day in days]
    values = 100.0 + 20 * np.is_busday(days, weekmask="Sat") - 50 * np.array(closed)
    options = {"type": kind, "lags": 1, "calendar": "weekday", "holidays": "BR"}
    points = forecast_of(options, daily(values), 10).points[0]
    assert values[-7] == 50
    np.testing.assert_allclose(points, values[-10:], atol=3)


def test_calendar_features_without_dates_are_refused():
    panel = panel_of(NOISE[0], times=np.arange(200)[None, :])
    forecast = forecast_of({"type": "ar", "calendar": "month"}, panel)
    assert "needs dates" in forecast.failures[0]


def test_too_many_lags_for_a_series_fail_it_with_the_numbers():
    forecast = forecast_of({"type": "ar", "lags": 12}, panel_of(NOISE[0, :14]))
    assert forecast.failures[0].startswith("too short: 13 values")


def test_a_runaway_recursion_fails_its_series():
    panel = panel_of(np.append(3.0 ** np.arange(20), np.ones(100)))
    forecast = forecast_of({"type": "ar", "lags": 1}, panel, 100)
    assert forecast.failures == {0: "its forecasts grew without bound"}


@pytest.mark.parametrize("scale", ["standard", "level", "change"])
def test_rescaling_one_series_rescales_only_its_global_forecast(scale):
    values, factors = seasonal_values(3), np.array([[1e-6], [1], [1e9]])
    options = {"type": "linear", "scope": "global", "scale": scale}
    plain = forecast_of(options, panel_of(values, 12), 4).points
    rescaled = forecast_of(options, panel_of(values * factors, 12), 4).points
    np.testing.assert_allclose(rescaled, plain * factors, rtol=1e-8)


def test_a_global_model_of_one_series_is_the_local_model():
    panel = panel_of(seasonal_values(), 12)
    pooled = forecast_of({"type": "linear", "scope": "global", "scale": "standard"}, panel, 4)
    np.testing.assert_allclose(pooled.points, forecast_of("linear", panel, 4).points)


def test_global_trees_follow_growing_series_beyond_their_training_range():
    values = np.arange(60.0) * [[1], [3], [10]] + 5
    forecast = forecast_of({"type": "decision_tree", "scope": "global"}, panel_of(values), 3)
    np.testing.assert_allclose(forecast.points, values[:, -3:])


def test_a_global_model_forecasts_a_series_shorter_than_its_lags():
    values = np.tile([10.0, 20, 30, 20], (3, 15))
    values[2, :-10] = np.nan
    options = {"type": "decision_tree", "scope": "global", "lags": 12, "scale": "level"}
    forecast = forecast_of(options, panel_of(values, 4), 4)
    np.testing.assert_allclose(forecast.points[2], values[2, -4:])


def test_static_attributes_tell_apart_series_whose_windows_are_alike():
    values = np.array([np.tile([0.0, 1, 2], 12), np.tile([0.0, 2, 1], 12)])[:, :-1]
    panel = panel_of(values, static={"way": np.array([0.0, 1])}, categories={"way": ["up", "down"]})
    options = {"type": "decision_tree", "scope": "global", "lags": 1}
    np.testing.assert_allclose(forecast_of(options, panel).points, [[1], [2]], atol=0.01)
    blind = forecast_of(options | {"static": []}, panel).points
    np.testing.assert_allclose(blind, [[1.5], [1.5]], atol=0.1)


def test_a_linear_model_gets_an_indicator_of_each_static_category():
    panel = panel_of(NOISE, static={"shop": np.array([1, np.nan, 0])}, categories={"shop": "ab"})
    slopes = found({"type": "linear", "scope": "global", "lags": 1}, panel, "coefficient")
    assert set(slopes) == {"lag 1", "shop=a", "shop=b"}


def test_an_unknown_static_attribute_is_named():
    options = {"type": "ar", "scope": "global", "static": "region"}
    with pytest.raises(ModelError, match="`static` names region"):
        forecast_of(options, panel_of(NOISE))


def test_recent_windows_forget_an_older_regime():
    values = np.append(np.tile([0.0, 10], 40), np.tile([0.0, 4], 10))
    options = {"type": "decision_tree", "lags": 1}
    assert forecast_of(options | {"recent": 10}, panel_of(values)).points == pytest.approx(4)
    assert forecast_of(options, panel_of(values)).points > 8


def test_a_sample_of_windows_depends_on_the_seed_alone():
    options, panel = {"type": "ar", "scope": "global", "max_windows": 50}, panel_of(NOISE)
    first, again, other = (forecast_of(options, panel, seed=seed).points for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)
