from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fcast import schedule as schedules
from fcast.backtest import backtest
from fcast.errors import InputError
from fcast.models.protocol import Setup
from fcast.panel import Forecast
from tests.helpers import model_of, panel_of


@dataclass
class Spy:
    """Forecasts a given value, and records the first and last value of each history."""

    value: float = 0.0
    fits: list = field(default_factory=list)
    histories: list = field(default_factory=list)

    def fit(self, history, setup):
        self.fits.append((history.y[0], history.y[-1]))
        return self

    def forecast(self, history, future):
        self.histories.append((history.y[0], history.y[-1]))
        return Forecast(np.full((1, future.steps), self.value))


@given(st.integers(1, 20), st.integers(1, 9), st.integers(0, 3))
def test_back_to_back_windows_forecast_each_test_period_once(test, horizon, delay):
    columns = schedules.rolling(30, test, horizon, horizon, delay=delay).columns
    assert columns[columns >= 0].tolist() == list(range(30 - test, 30))


def test_random_windows_stay_in_the_test_and_share_origins():
    schedule = schedules.random(261, 52, 52, 1000, seed=1)
    positions, lengths = schedule.draws.T
    assert len(schedule.origins) == 52
    assert schedule.origins.min() == 208
    assert (schedule.origins[positions] + lengths).max() == 260
    assert (lengths <= schedule.lengths[positions]).all()
    assert lengths.min() == 1


def test_a_test_that_leaves_no_history_is_refused():
    with pytest.raises(InputError, match="leaves none of the 10"):
        schedules.rolling(10, 10, 1, 1)


@pytest.mark.parametrize(
    ("refit", "fits", "histories"),
    [
        (1, [(3, 5), (4, 6), (5, 7), (6, 8)], [(3, 5), (4, 6), (5, 7), (6, 8)]),
        (2, [(3, 5), (5, 7)], [(3, 5), (3, 6), (5, 7), (5, 8)]),
        (0, [(3, 5)], [(3, 5), (3, 6), (3, 7), (3, 8)]),
    ],
)
def test_window_moves_at_each_refit_and_history_grows_between(refit, fits, histories):
    spy = Spy()
    schedule = schedules.rolling(10, 4, 1, 1, refit=refit, window=3)
    backtest(spy, panel_of(np.arange(10)), schedule, Setup())
    assert (spy.fits, spy.histories) == (fits, histories)


def test_delay_skips_the_periods_right_after_the_origin():
    schedule = schedules.rolling(10, 2, 2, 2, delay=3)
    setup = Setup(horizon=2, delay=3)
    panel = panel_of(np.arange(10))
    assert backtest(model_of("naive"), panel, schedule, setup).points.tolist() == [[[4, 4]]]
    assert backtest(model_of("drift"), panel, schedule, setup).points.tolist() == [[[8, 9]]]


def test_the_floor_of_zero_holds_until_a_series_has_been_negative():
    schedule = schedules.rolling(5, 3, 1, 1)
    run = backtest(Spy(-5), panel_of([1, 1, 1, -1, 1]), schedule, Setup(), bounds=(None, np.inf))
    assert run.points.ravel().tolist() == [0, 0, -5]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_forecast_that_is_no_number_fails_its_series_even_under_bounds(value):
    schedule = schedules.rolling(5, 1, 1, 1)
    run = backtest(Spy(value), panel_of(np.ones(5)), schedule, Setup(), bounds=(0, 1))
    assert list(run.failures(np.ones((1, 1, 1), bool))) == [0]


def test_a_stride_beyond_any_calendar_gives_one_origin():
    assert schedules.rolling(10, 4, 2, 10**30).origins.dtype == np.int64


def test_a_forecast_that_lacks_only_its_interval_says_so():
    once, setup = schedules.rolling(3, 1, 1, 1, window=1), Setup(probabilities=(0.1, 0.9))
    run = backtest(model_of("naive"), panel_of([1, 2, 3]), once, setup)
    assert run.failures(np.True_) == {0: "the model gave no interval for some periods"}
