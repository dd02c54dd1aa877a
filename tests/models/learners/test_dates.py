import numpy as np
import pandas as pd
import pytest

from fcast.models.learners.dates import calendar_codes, holiday_counts


def times_of(*dates):
    return np.array([dates], "M8[s]")


def test_calendar_parts_agree_with_pandas_on_both_sides_of_1970():
    index = pd.date_range("1968-01-01", "1973-01-01", freq="37h")
    times = index.to_numpy("M8[s]")[None, :]
    expected = {
        "hour": index.hour,
        "weekday": index.day_of_week,
        "day": index.day - 1,
        "week": (index.day_of_year - 1) // 7,
        "month": index.month - 1,
        "quarter": index.quarter - 1,
    }
    for part, codes in expected.items():
        np.testing.assert_array_equal(calendar_codes(part, times, 1)[0], codes, part)


@pytest.mark.parametrize("day", ["01", "15", "30"])
def test_a_month_counts_its_holidays_wherever_it_is_stamped(day):
    counts = holiday_counts("US", times_of(f"2024-08-{day}", f"2024-11-{day}"), "monthly")
    assert counts["holidays"].tolist() == [[0, 2]]


def test_a_week_counts_its_holidays_whether_stamped_at_its_start_or_end():
    counts = holiday_counts("US", times_of("2024-07-01", "2024-07-07"), "weekly")
    assert counts["holidays from"].tolist() == [[1, 0]]
    assert counts["holidays up to"].tolist() == [[0, 1]]


def test_a_region_adds_its_own_holidays_to_every_hour_of_the_day():
    epiphany = times_of("2024-01-05T23", "2024-01-06T00", "2024-01-06T23")
    assert holiday_counts("DE-BY", epiphany, "hourly")["holiday"].tolist() == [[0, 1, 1]]
    assert not holiday_counts("DE", epiphany, "hourly")["holiday"].any()
