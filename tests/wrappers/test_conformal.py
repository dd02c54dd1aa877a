import numpy as np
import pytest

from tests.helpers import forecast_of, panel_of

STEPS = np.random.default_rng(0).standard_t(6, (1500, 160))
AVERAGE = {"type": "moving_average", "window": 2}


@pytest.mark.parametrize(
    ("options", "values"),
    [
        (AVERAGE, STEPS),
        (AVERAGE, STEPS.cumsum(axis=1)),
        ({**AVERAGE, "transform": "log"}, np.exp(STEPS.cumsum(axis=1) / 5)),
        ({"type": "mean", "transform": "diff"}, STEPS.cumsum(axis=1)),
        ({"type": "ensemble", "members": ["naive", AVERAGE]}, STEPS.cumsum(axis=1)),
        ({"type": "hybrid", "base": "naive", "residual": "mean"}, STEPS[:300].cumsum(axis=1)),
    ],
    ids=["noise", "walk", "log", "diff", "ensemble", "hybrid"],
)
def test_intervals_cover_about_their_level(options, values):
    probabilities = (0.025, 0.1, 0.9, 0.975)
    bounds = forecast_of(options, panel_of(values), 4, probabilities=probabilities).quantiles
    below = (values[:, -4:, None] < bounds).mean(axis=(0, 1))
    assert below[2] - below[1] == pytest.approx(0.80, abs=0.04)
    assert below[3] - below[0] == pytest.approx(0.95, abs=0.03)


def test_a_history_too_short_for_rolling_errors_still_gets_widening_intervals():
    forecast = forecast_of(AVERAGE, panel_of([4, 6, 5, 0, 0]), 2, probabilities=(0.1, 0.9))
    widths = np.diff(forecast.quantiles[0]).ravel()
    assert 0 < widths[0] < widths[1]
