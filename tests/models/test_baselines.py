import numpy as np
import pytest

from tests.helpers import forecast_of, panel_of

NAN = np.nan


@pytest.mark.parametrize(
    ("options", "history", "expected"),
    [
        ("naive", [1, 2, 3, 8], [8, 8, 8]),
        ("naive", [1, 2, 3, NAN], [3, 3, 3]),
        ("seasonal_naive", [1, 2, 3, 8], [3, 8, 3]),
        ("seasonal_naive", [1, 2, 3, NAN], [3, 2, 3]),
        ("drift", [1, 2, 3, 7], [9, 11, 13]),
        ("drift", [1, 2, 3, NAN], [5, 6, 7]),
        ("mean", [1, NAN, 3, 8], [4, 4, 4]),
        ("moving_average", [1, 2, 3, 7], [4, 4, 4]),
    ],
)
def test_baselines_follow_their_definitions(options, history, expected):
    forecast = forecast_of(options, panel_of([*history, 0, 0, 0], season=2), horizon=3)
    assert forecast.points[0].tolist() == expected


def test_seasonal_naive_without_a_whole_season_says_so():
    forecast = forecast_of("seasonal_naive", panel_of([1, 2, 3, 4], season=12))
    assert "a whole season of 12" in forecast.failures[0]


def test_naive_intervals_cover_a_random_walk_at_every_step():
    walks = np.random.default_rng(0).normal(size=(4000, 60)).cumsum(axis=1)
    bounds = forecast_of("naive", panel_of(walks), horizon=6, probabilities=(0.1, 0.9)).quantiles
    inside = (bounds[..., 0] < walks[:, -6:]) & (walks[:, -6:] < bounds[..., 1])
    np.testing.assert_allclose(inside.mean(axis=0), 0.8, atol=0.025)
