import numpy as np
import pytest

from fcast.models.protocol import Setup
from tests.helpers import forecast_of, model_of, panel_of

TIME = np.arange(1000)
SIGNAL = 50 + 5 * np.sin(2 * np.pi * TIME / 24) + 8 * (TIME % 168 >= 120)
Y = SIGNAL + np.random.default_rng(0).normal(0, 0.3, 1000)


@pytest.mark.parametrize("model", ["mean", "ses", "theta", "holt_winters", "ets"])
def test_both_seasons_are_continued_around_any_model(model):
    forecast = forecast_of({"type": model, "mstl": [168, 24]}, panel_of(Y, 24), 170)
    assert np.abs(forecast.points[0] - SIGNAL[-170:]).mean() < 0.4


def test_gaps_and_late_starts_keep_the_phase_and_a_short_series_fails_alone():
    values = np.tile(Y, (3, 1))
    values[0, 500:530], values[1, :211], values[2, :700] = [np.nan] * 3
    options = {"type": "ses", "mstl": [24, 168]}
    forecast = forecast_of(options, panel_of(values, 24), 48, probabilities=(0.1, 0.9))
    assert np.abs(forecast.points[:2] - SIGNAL[-48:]).mean(axis=1).max() < 0.4
    assert forecast.quantiles[:2].mean(axis=2) == pytest.approx(forecast.points[:2])
    assert forecast.failures == {2: "too short: MSTL needs 336 values, and it has 252"}


def test_history_that_has_grown_since_the_fit_stays_in_phase():
    panel = panel_of(Y, 24)
    fitted = model_of({"type": "ses", "mstl": [24, 168]}).fit(panel.between(0, 700), Setup(48))
    points = fitted.forecast(panel.between(0, 913), panel.future(912, 48)).points
    assert np.abs(points[0] - SIGNAL[913:961]).mean() < 0.4
    assert fitted.one_step(panel)[0, 913] == pytest.approx(points[0, 0])


def test_one_series_model_is_spared_a_series_too_short_to_decompose(caplog):
    forecast = forecast_of({"type": "auto_arima", "mstl": [168]}, panel_of(Y[:101], 24))
    assert forecast.failures == {0: "too short: MSTL needs 336 values, and it has 100"}
    assert not caplog.records
