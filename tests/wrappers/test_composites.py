import numpy as np
import pytest

from fcast.models.protocol import Setup
from tests.helpers import forecast_of, model_of, panel_of

LINE = np.arange(40.0)
ZIGZAG = np.tile([0.0, 10], 20)


def findings(options, panel, kind):
    found = model_of(options).fit(panel, Setup()).explain()
    return {(f.series, f.term): f.value for f in found if f.kind == kind}


def test_hybrid_adds_the_forecast_of_the_residuals():
    options = {"type": "hybrid", "base": "seasonal_naive", "residual": "mean"}
    forecast = forecast_of(options, panel_of(LINE + ZIGZAG, season=2), horizon=2)
    np.testing.assert_allclose(forecast.points[0], (LINE + ZIGZAG)[-2:])


@pytest.mark.parametrize(("combine", "expected"), [("mean", 32), ("median", 38)])
def test_ensemble_combines_its_members(combine, expected):
    options = {"type": "ensemble", "members": ["naive", "drift", "mean"], "combine": combine}
    assert forecast_of(options, panel_of(LINE)).points[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize("combine", ["best", "weighted"])
def test_learnt_weights_differ_by_series(combine):
    options = {"type": "ensemble", "members": ["drift", "seasonal_naive"], "combine": combine}
    panel = panel_of([LINE, ZIGZAG], season=2)
    np.testing.assert_allclose(forecast_of(options, panel).points[:, 0], [39, 10])


def test_a_mean_never_goes_on_without_a_member_that_failed():
    options = {"type": "ensemble", "members": ["naive", "seasonal_naive"]}
    forecast = forecast_of(options, panel_of(LINE[:6], season=12))
    assert np.isnan(forecast.points).all()
    assert forecast.failures[0].startswith("seasonal_naive: too short")


@pytest.mark.parametrize("space", [[1, 2, 5], {"min": 1, "max": 2}])
def test_tuning_chooses_for_each_series_and_reports_its_choice(space):
    options = {"type": "moving_average", "tune": {"window": space}}
    chosen = findings(options, panel_of([LINE, ZIGZAG]), "tuned")
    assert chosen == {("s0", "window"): 1, ("s1", "window"): 2}


def test_a_candidate_that_skips_the_hard_points_never_wins():
    values = np.array([50.0, -50] * 13 + [0, 9, -9, 9] + [0] * 6)
    options = {"type": "moving_average", "tune": {"window": [1, 35]}}
    assert findings(options, panel_of(values), "tuned") == {("s0", "window"): 1}
