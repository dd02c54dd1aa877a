import numpy as np
import pandas as pd
import pytest

from fcast.data.calendars import usual_horizon
from fcast.errors import InputError
from tests.data.tables import notes, only, plain, rows, times, values

NAMED = {"time": "date", "target": "units"}


def days(start, count, freq="D"):
    return pd.date_range(start, periods=count, freq=freq).date


@pytest.mark.parametrize(
    ("freq", "frequency", "season"),
    [
        ("15min", "subhourly", 96),
        ("h", "hourly", 24),
        ("6h", "other", 4),
        ("D", "daily", 7),
        ("B", "daily", 5),
        ("W-MON", "weekly", 52),
        ("W-SUN", "weekly", 52),
        ("2W", "other", 26),
        ("4W", "other", 13),
        ("MS", "monthly", 12),
        ("ME", "monthly", 12),
        ("QE", "quarterly", 4),
        ("QS-FEB", "quarterly", 4),
        ("6MS", "other", 2),
        ("YE-JUN", "yearly", 1),
    ],
)
def test_frequency_season_and_future_stamps_follow_the_file(read, freq, frequency, season):
    stamps = pd.date_range("2021-01-01", periods=30, freq=freq)
    panel = read(rows(stamps[:24]), ahead=6).panel
    assert (panel.frequency, panel.season) == (frequency, season)
    assert list(panel.times[0]) == list(stamps.to_numpy())
    assert plain(panel.y) == [*range(1, 25), *[None] * 6]


@pytest.mark.parametrize("day", [15, 28, 30])
def test_months_stamped_on_one_day_go_on_so(read, day):
    stamps = [pd.Timestamp(2023, 1, day) + pd.DateOffset(months=n) for n in range(15)]
    assert list(read(rows(stamps[:12]), ahead=3).panel.times[0]) == stamps


@pytest.mark.parametrize("freq", ["BME", "BMS", "WOM-1MON"])
def test_months_stamped_on_a_working_day_are_monthly(read, freq):
    dataset = read(rows(days("2021-01-01", 24, freq)))
    assert (dataset.panel.frequency, only(dataset)) == ("monthly", list(range(1, 25)))


def test_a_week_shifted_by_a_holiday_is_moved_and_noted(read):
    stamps = list(days("2024-01-01", 20, "W-MON"))
    stamps[5] += pd.Timedelta(days=1)
    dataset = read(rows(stamps))
    assert (only(dataset), times(dataset)[5]) == (list(range(1, 21)), "2024-02-05")
    assert "Moved 1 row to the nearest period, such as sales.csv, line 7" in notes(dataset)


def test_a_sensor_that_is_seconds_off_is_hourly(read):
    jitter = pd.to_timedelta(np.random.default_rng(0).integers(-9, 9, 30), "s")
    dataset = read(rows(pd.date_range("2024-01-01", periods=30, freq="h") + jitter))
    assert (dataset.panel.frequency, only(dataset)) == ("hourly", list(range(1, 31)))


def test_an_absent_date_is_never_closed_up_unasked(read):
    text = rows(["2024-01-01", "2024-01-02", "2024-01-04"])
    with pytest.raises(InputError, match=r"lines 3 and 4.*25%.*\nSet `gaps`"):
        read(text)
    assert only(read(text, gaps="missing")) == [1, 2, None, 3]
    assert only(read(text, gaps="zero")) == [1, 2, 0, 3]
    ignored = read(text, gaps="ignore", ahead=1)
    assert only(ignored) == [1, 2, 3, None]
    assert times(ignored)[2:] == ["2024-01-04", "2024-01-05"]
    assert "1 absent period, such as 2024-01-03" in notes(ignored)


def test_a_few_absent_dates_are_missing_and_reported(read):
    dataset = read(rows(np.delete(days("2024-01-01", 12), 4)))
    assert only(dataset)[3:6] == [4, None, 5]
    assert "1 absent period, such as 2024-01-05: missing" in notes(dataset)


PANEL = "date,id,units\n" + "".join(
    f"2024-01-0{day},{name},{day}\n" for name, kept in (("a", "1245"), ("b", "23")) for day in kept
)


def test_zeros_come_after_a_first_row_and_never_before(read):
    dataset = read(PANEL, gaps="zero", ahead=1)
    assert values(dataset) == {"a": [1, 2, 0, 4, 5, None], "b": [None, 2, 3, 0, 0, None]}
    assert list(dataset.panel.starts) == [0, 1]


def test_align_end_counts_back_from_each_series_own_last_value(read):
    dataset = read(PANEL, gaps="missing", align="end", ahead=1)
    assert values(dataset) == {"a": [1, 2, None, 4, 5, None], "b": [None, None, None, 2, 3, None]}
    assert [times(dataset, row)[-1] for row in (0, 1)] == ["2024-01-06", "2024-01-04"]


def test_ignoring_gaps_that_differ_by_series_needs_align_end(read):
    with pytest.raises(InputError, match="align: end"):
        read(PANEL, gaps="ignore")
    dataset = read(PANEL, gaps="ignore", align="end")
    assert values(dataset) == {"a": [1, 2, 4, 5], "b": [None, None, 2, 3]}
    assert times(dataset)[1:3] == ["2024-01-02", "2024-01-04"]


def test_duplicates_name_both_lines_or_are_merged_as_asked(read):
    text = "date,store,units\n2024-01-01,A,1\n2024-01-02,A,5\n2024-01-01,A,3\n"
    with pytest.raises(InputError, match='lines 2 and 4: store "A" has two rows for 2024-01-01'):
        read(text, series="store")
    for how, merged in (("sum", 4), ("mean", 2), ("last", 3)):
        assert only(read(text, series="store", duplicates=how)) == [merged, 5]


def test_a_forgotten_series_column_never_pools_in_silence(read):
    with pytest.raises(InputError, match="add the column that tells them apart"):
        read(PANEL, **NAMED)


def test_transactions_are_summed_by_day_with_zeros_between(read):
    stamps = ["2024-01-01 09:13:05", "2024-01-01 17:40:11", "2024-01-04 08:02:59"]
    assert only(read(rows(stamps), duplicates="sum")) == [3, 0, 0, 3]
    with pytest.raises(InputError, match="no regular step"):
        read(rows(stamps))


def test_a_week_of_two_days_is_dropped_from_sums_and_kept_in_means(read):
    text = rows(days("2024-01-01", 16), [2] * 16)
    for summed in (
        read(text, resample={"to": "weekly"}),
        read(text, freq="weekly", duplicates="sum"),
    ):
        assert (only(summed), times(summed)) == ([14, 14], ["2024-01-01", "2024-01-08"])
        assert "Dropped 1 part period" in notes(summed)
    assert only(read(text, resample={"to": "weekly", "partial": "keep"})) == [14, 14, 4]
    assert only(read(text, resample={"to": "weekly", "how": "mean"})) == [2, 2, 2]


@pytest.mark.parametrize("gaps", ["missing", "zero"])
def test_a_first_part_month_is_dropped(read, gaps):
    dataset = read(rows(days("2024-01-30", 31), [1] * 31), resample={"to": "monthly"}, gaps=gaps)
    assert (only(dataset), times(dataset)) == ([29], ["2024-02-01"])


def test_a_sum_with_a_missing_term_is_missing_not_low(read):
    text = rows(np.delete(days("2024-01-01", 21), 9), [7] * 20)
    assert only(read(text, resample={"to": "weekly"})) == [49, None, 49]
    assert only(read(text, resample={"to": "weekly"}, gaps="zero")) == [49, 42, 49]
    assert only(read(text, resample={"to": "weekly", "how": "mean"})) == [7, 7, 7]
    assert only(read(text, resample={"to": "weekly", "how": "mean"}, gaps="zero")) == [7, 6, 7]


def test_resampling_to_a_shorter_period_is_refused(read):
    with pytest.raises(InputError, match="monthly, so it cannot be resampled to weekly"):
        read(rows(days("2024-01-01", 5, "MS")), resample={"to": "weekly"})


def test_saturdays_can_be_dropped_and_are_counted(read):
    dataset = read(rows(days("2024-01-01", 12)), drop_weekdays="Saturday", ahead=1)
    assert (dataset.panel.season, only(dataset)[4:6]) == (6, [5, 7])
    assert times(dataset)[-2:] == ["2024-01-12", "2024-01-14"]
    assert "1 row on dropped weekdays" in notes(dataset)


def test_inferred_weekends_can_be_kept_and_make_whole_weeks(read):
    text = rows(days("2024-01-01", 20, "B"), [1] * 20)
    assert "No value falls on sat, sun" in notes(read(text))
    assert only(read(text, drop_weekdays=[], gaps="zero"))[4:8] == [1, 0, 0, 1]
    assert only(read(text, resample={"to": "weekly"})) == [5] * 4


@pytest.mark.parametrize("freq", ["min", "D", "MS"])
@pytest.mark.parametrize("year", ["2204", "1024"])
def test_a_mistyped_year_is_refused_by_its_row(read, freq, year):
    stamps = list(pd.date_range("2024-01-01", periods=30, freq=freq).astype(str))
    stamps[7] = year + stamps[7][4:]
    with pytest.raises(InputError, match=f"line 9: {year}"):
        read(rows(stamps), gaps="zero")


def test_a_panel_too_large_to_hold_is_refused(read):
    lines = [f"{start + step},s{start},1" for start in range(0, 10**7, 10**4) for step in (0, 1)]
    text = "\n".join(["t,id,y", *lines])
    with pytest.raises(InputError, match="over the limit of 250,000,000"):
        read(text, series="id")
    assert read(text, series="id", align="end").panel.values.shape == (1000, 2)


def test_a_mistyped_year_is_refused_where_series_are_aligned_on_their_ends(read):
    text = PANEL + "2204-01-04,b,4\n"
    with pytest.raises(InputError, match="line 8: 2204"):
        read(text, series="id", gaps="zero", align="end")


@pytest.mark.parametrize(
    ("freq", "horizon"), [("min", 96), ("30min", 48), ("6h", 4), ("D", 14), ("4W", 13), ("YS", 1)]
)
def test_the_usual_horizon_is_a_season_where_there_is_no_custom(read, freq, horizon):
    panel = read(rows(pd.date_range("2021-01-01", periods=24, freq=freq))).panel
    assert usual_horizon(panel) == horizon
