import numpy as np
import pandas as pd
import pytest

from tests.helpers import forecast_of, panel_of

SBA = {"type": "croston", "variant": "sba"}


def rate(options, demands):
    return forecast_of(options, panel_of([*demands, 0])).points[0, 0]


def test_rates_follow_the_published_recursions():
    demands = [0, 4, 0, 0, 0, 2, 0]
    assert rate("croston", demands) == pytest.approx(3.8 / 2.2)
    assert rate(SBA, demands) == pytest.approx(0.95 * 3.8 / 2.2)
    assert rate("tsb", demands) == pytest.approx(3.8 * (0.1 * 0.9**4 + 0.1) * 0.9)


def test_only_tsb_fades_when_demand_stops():
    assert rate("croston", [3] * 5 + [0] * 60) == 3
    assert rate("tsb", [3] * 5 + [0] * 60) < 0.01


@pytest.mark.parametrize("model", ["croston", "tsb"])
def test_gap_is_not_a_period_without_demand(model):
    assert rate(model, [2, np.nan, np.nan, 0, 5]) == rate(model, [2, 0, 5])


def test_negative_demand_fails_its_series_alone():
    forecast = forecast_of("croston", panel_of([[1, 0, 2, 0], [1, -1, 2, 0]]))
    assert list(forecast.failures) == [1]
    assert np.isnan(forecast.points[:, 0]).tolist() == [False, True]


@pytest.mark.parametrize("model", ["croston", SBA, "tsb"])
def test_car_parts_are_forecast_better_than_by_the_last_value(mirror, model):
    values = pd.read_csv(mirror / "carparts.csv", index_col=0).to_numpy(float)
    points = forecast_of(model, panel_of(values, 12), 6).points
    assert np.isfinite(points).all()
    actual, last = values[:, -6:], values[:, [-7]]
    assert np.nanmean((points - actual) ** 2) < 0.8 * np.nanmean((last - actual) ** 2)
