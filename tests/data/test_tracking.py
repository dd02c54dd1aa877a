from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from fcast.data.prepare import prepare
from fcast.errors import InputError
from fcast.spec.dataset import DataOptions
from fcast.spec.tracking import Tracking
from tests.helpers import fcast

pytestmark = pytest.mark.usefixtures("workspace")

CHAIN = ["ordered", "sent", "hub", "delivered"]
NAN = np.nan


def read(dataset=None, ahead=0, **tracking):
    """Reads shipments.csv, where each event is a column unless `events` is given."""
    given = {"id": "id", "due": "due", "chain": ["sent", "delivered"]} | tracking
    options = {"source": "shipments.csv", "drop_weekdays": [], "tracking": given} | (dataset or {})
    return prepare(DataOptions.model_validate(options), "calendar", ahead)


def write(name, *lines):
    """In these lines, @5 stands for 2024-01-05."""
    Path(name).write_text("\n".join(lines).replace("@", "2024-01-0") + "\n")


def shipments(*lines):
    write("shipments.csv", "id,sent,due,delivered", *lines)


def counts(dataset):
    return {note.kind: note.count for note in dataset.notes if note.count}


def assert_same(actual, expected):
    np.testing.assert_allclose(actual, expected)


def test_late_is_24_hours_or_more_and_overdue_is_late_and_an_empty_day_is_missing():
    shipments(
        "a,@1 09:00,@2,@2 23:59",
        "b,@1 09:00,@2,@3 00:00",
        "c,@1 09:00,@4,",
        "d,@1 09:00,@5,@3 10:00",
        "never,,@5,",
        "waiting,@5 09:00,@9,",
        "undated,@1 09:00,,@2 09:00",
    )
    dataset = read(as_of="2024-01-06")
    assert_same(dataset.panel.y, [0.5, NAN, 1, 0])
    assert (dataset.delay, dataset.bounds, dataset.simulated) == (0, (0, 1), False)
    outcomes = {"on_time": 2, "delivered_late": 1, "overdue": 1, "not_yet_due": 1}
    assert counts(dataset).items() >= (outcomes | {"never_shipped": 1, "no_due_date": 1}).items()


def test_a_period_that_is_not_yet_due_is_not_scored_on_its_early_arrivals():
    shipments("a,@1 09:00,@2,@3 09:00", "b,@1 09:00,@3,@2 09:00", "early,@1 09:00,@4,@4 08:00")
    assert_same(read().panel.y, [1, 0])


@pytest.mark.parametrize(("late_after", "share", "delay"), [("0h", 1, 0), ("2d", 0, 1)])
def test_the_threshold_sets_both_lateness_and_the_delay(late_after, share, delay):
    shipments("a,@1 09:00,@2,@3 09:00", "b,@1 09:00,@3,@2 09:00")
    dataset = read(late_after=late_after, as_of="2024-01-09")
    assert (dataset.panel.y[0], dataset.delay) == (share, delay)


def test_by_ship_date_the_delay_covers_the_longest_promise_unless_that_is_left_out():
    shipments("a,@1 09:00,@2,@2 09:00", "b,@2 09:00,@3,@5 09:00", "slow,@2 09:00,@7,@3 09:00")
    whole = read(by="shipped", as_of="2024-01-09")
    assert (whole.delay, list(whole.panel.y)) == (5, [0, 0.5])
    quick = read(by="shipped", as_of="2024-01-09", longest_promise="2d")
    assert (quick.delay, list(quick.panel.y), counts(quick)["long_promise"]) == (1, [0, 1], 1)


def test_an_order_shipped_after_its_deadline_is_left_out_or_else_waited_for():
    shipments("a,@1 09:00,@2,@2 09:00", "belated,@5 09:00,@2,@6 09:00", "b,@1 09:00,@3,@2 09:00")
    dropped = read(as_of="2024-01-09")
    assert (dropped.delay, dropped.panel.y[0], counts(dropped)["shipped_late"]) == (0, 0, 1)
    kept = read(as_of="2024-01-09", shipped_after_deadline="keep")
    assert (kept.delay, kept.panel.y[0]) == (3, 0.5)


def test_faulty_events_are_counted_and_covariates_fall_when_they_were_seen():
    write("shipments.csv", "id,due", "a,@2", "b,@3", "c,@4", "c,@4")
    write(
        "events.csv",
        "parcel,event,time",
        *("a,sent,@2 01:00", "a,sent,@2 00:00", "a,HUB,@2 04:00", "a,POD,@3 04:00"),
        *("b,hub,@2 08:00", "b,delivered,@3 10:00"),
        *("c,sent,@3 12:00", "c,hub,@3 11:00", "c,delivered,@4 11:00"),
        *("x,sent,@2 00:00", "a,weighed,@2 00:00", "b,sent,"),
    )
    dataset = read(
        chain=CHAIN[1:],
        written_as={"delivered": ["delivered", "POD"]},
        events={"source": "events.csv", "id": "parcel"},
        as_of="2024-01-04",
    )
    assert_same(dataset.panel.y, [1, 0, 0])
    assert_same(
        np.vstack(list(dataset.panel.past.values())),
        [[1, 1, 0], [2, 1, 0], [0, 2, 1], [4, NAN, NAN], [NAN, 25, 24]],
    )
    assert list(dataset.panel.past)[2:4] == ["delivered_count", "sent_to_hub_hours"]
    faults = ["repeated", "absent", "out_of_order", "unmatched", "other_events", "untimed"]
    assert [counts(dataset)[fault] for fault in faults] == [1] * 6


def test_events_of_a_dropped_weekday_count_on_the_next_working_day():
    shipments("a,@4 09:00,@5,@6 09:00", "b,@6 09:00,@8,@7 09:00", "sat,@4 09:00,@6,@8 09:00")
    dataset = read({"drop_weekdays": ["sat", "sun"]}, as_of="2024-01-08")
    assert (dataset.panel.season, list(dataset.panel.y)) == (5, [1, 0])
    assert_same(dataset.panel.past["delivered_count"], [[0, 3]])


def test_offsets_are_moved_to_the_local_clock_and_hops_count_elapsed_hours():
    # Berlin's clocks went forward on March 31, so that day had 23 hours.
    shipments(
        "a,2024-03-30 12:00,2024-03-31,2024-03-31T21:30:00Z",
        "b,2024-03-30 12:00,2024-03-31,2024-03-31T18:30:00-04:00",
        "c,2024-03-30 12:00,2024-04-01,",
    )
    dataset = read({"timezone": "Europe/Berlin"}, as_of="2024-04-01")
    assert (list(dataset.panel.y), dataset.delay, counts(dataset)["timezone"]) == ([0.5, 1], 0, 2)
    assert_same(dataset.panel.past["sent_to_delivered_hours"], [[34.5, 35.5]])
    with pytest.raises(InputError, match="Set `timezone`"):
        read()


def test_lookups_are_joined_in_order_and_short_series_are_left_out():
    rows = [f"{town}{day},@1 09:00,@{day},@3 09:00,{town}" for town in "pq" for day in (2, 3)]
    write("shipments.csv", "id,sent,due,delivered,town", *rows, "r,@1,@2,,r", "s,@1,@2,,s")
    write("towns.csv", "town,zone", "p,007", "q,7", "r,9")
    write("zones.csv", "zone,region", "007,north", "7,south", "9,west")
    lookups = [{"source": "towns.csv", "key": "town"}, {"source": "zones.csv", "key": "zone"}]
    dataset = read({"series": "region"}, lookups=lookups, min_periods=2, as_of="2024-01-05")
    assert list(dataset.keys["region"]) == ["north", "south"]
    assert_same(dataset.panel.past["delivered_count"], [[0, 2], [0, 2]])
    assert (counts(dataset)["no_series"], counts(dataset)["series"]) == (1, 1)


def test_ids_match_whether_a_file_holds_them_as_numbers_or_as_text():
    due = pd.to_datetime(["2024-01-02", "2024-01-03"])
    pd.DataFrame({"id": [1, 2], "due": due}).to_parquet("shipments.parquet")
    write("events.csv", "id,event,time", "1,sent,@1", " 2,sent,@1", "2,delivered,@3")
    dataset = read(
        {"source": "shipments.parquet"}, events={"source": "events.csv"}, as_of="2024-01-04"
    )
    assert_same(dataset.panel.y, [1, 0])


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("z,@1 09:00,@2,soon", {}, r'line 5: delivered "soon" is not a date'),
        ("a,@1 09:00,@3,", {}, r'lines 2 and 5: id "a" has two rows that differ in due'),
        (",@1 09:00,@3,", {}, "line 5: id is empty"),
        ("z,@1 09:00,@2,9999-12-31 00:00", {}, r"(?s)line 5: .* 9999-12-31.*`tracking.as_of`"),
        ("z,@1 09:00,2042-01-02,", {"by": "shipped"}, r"(?s)line 5: .*longest_promise"),
        ("", {"due": "dew"}, 'no column "dew"'),
        ("", {"min_periods": 9}, "Lower `tracking.min_periods`"),
        ("", {"dataset": {"start": "2025"}}, "no parcel is left"),
        ("", {"dataset": {"gaps": "zero"}}, "`gaps` has no meaning beside `tracking`"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_mend(line, options, message):
    shipments("a,@1 09:00,@2,@2 09:00", "b,@1 09:00,@3,@5 09:00", "c,@1 09:00,@4,@4 09:00", line)
    with pytest.raises(InputError, match=message):
        read(**options)


def test_a_misspelt_event_is_refused_rather_than_making_every_parcel_late():
    write("shipments.csv", "id,due", "a,@2", "b,@3")
    write("events.csv", "id,event,time", "a,sent,@1", "a,delivery,@2")
    with pytest.raises(InputError, match="did you mean delivery"):
        read(events={"source": "events.csv"})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"late_after": 24}, "needs a unit"),
        ({"chain": ["delivered"]}, "would go unseen"),
        ({"shipped": "delivered"}, "must come before delivery"),
        ({"written_as": {"send": "x"}}, "did you mean sent"),
        ({"events": {"source": "events.csv"}}, "needs `id`"),
    ],
)
def test_incoherent_options_are_refused(given, message):
    with pytest.raises(ValidationError, match=message):
        Tracking.model_validate({"due": "due", "chain": ["sent", "delivered"]} | given)


def messy_log():
    """Simulated orders: some never ship or ship past due; scans repeat, lapse and cross."""
    random, count = np.random.default_rng(0), 3000
    hours = random.uniform(0, 24 * 150, (count, 1)) + random.exponential(30, (count, 4)).cumsum(1)
    due = hours[:, 0] + random.uniform(24, 120, count)
    hours[:, 2] -= 20
    hours[np.arange(4) >= random.choice([1, 3, 4], (count, 1), p=[0.05, 0.05, 0.9])] = NAN

    def stamps(hours):
        return pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, "h").round("s")

    region = random.choice(["north", "south"], count)
    orders = pd.DataFrame({"id": range(count), "region": region, "due": stamps(due)})
    events = pd.DataFrame({"id": np.arange(count).repeat(4), "event": CHAIN * count})
    events = events.assign(time=stamps(hours.ravel())).dropna().sample(frac=0.95, random_state=1)
    again = events.sample(frac=0.1, random_state=2)
    return orders, pd.concat([again.assign(time=again["time"] + pd.Timedelta("30h")), events])


@pytest.mark.parametrize("by", ["due", "shipped"])
@pytest.mark.parametrize(
    ("period", "closed"),
    [("daily", []), ("daily", ["sat", "sun"]), ("weekly", []), ("monthly", [])],
)
def test_an_origins_history_is_the_same_when_the_log_is_cut_off_at_that_moment(by, period, closed):
    def dataset_of(orders, events, ahead=0, **more):
        orders.to_parquet("shipments.parquet")
        events.to_parquet("events.parquet")
        reading = {"source": "shipments.parquet", "series": "region", "drop_weekdays": closed}
        options = {"chain": CHAIN, "shipped": "sent", "by": by, "period": period} | more
        return read(reading, ahead, events={"source": "events.parquet"}, **options)

    orders, events = messy_log()
    whole = dataset_of(orders, events)
    panel, delay = whole.panel, whole.delay
    length = {"daily": {"days": 1}, "weekly": {"weeks": 1}, "monthly": {"months": 1}}[period]
    for origin in np.unique(np.linspace(0.4, 0.7, 5) * panel.n_periods // 1).astype(int):
        now = pd.Timestamp(panel.times[0, origin + delay]) + pd.DateOffset(**length)
        seen = events[events["time"] < now]
        last_day = (now - pd.Timedelta("1D")).date()
        then = dataset_of(orders[orders["id"].isin(seen["id"])], seen, delay, as_of=last_day)
        assert then.delay <= delay
        expected, actual = (p.between(0, origin + 1, delay) for p in (panel, then.panel))
        assert_same(actual.values, expected.values)
        for name, values in expected.past.items():
            assert_same(actual.past[name], values)
        # Nor does anything later appear before its time, to be revised afterwards.
        shown = then.panel.n_periods - delay
        assert_same(then.panel.values[:, :shown], panel.values[:, :shown])


def test_forecast_covers_the_delay_and_an_edited_event_log_is_read_again():
    orders, events = messy_log()
    orders.to_parquet("shipments.parquet")
    tracking = {"id": "id", "due": "due", "chain": CHAIN, "shipped": "sent", "by": "shipped"}
    tracking["events"] = {"source": "events.parquet"}
    dataset = {"source": "shipments.parquet", "tracking": tracking, "diagnostics": False}
    spec = {"datasets": [dataset], "models": ["gam"], "backtest": {"horizon": 2, "levels": [90]}}
    Path("spec.yaml").write_text(yaml.safe_dump(spec))
    for today, tomorrow in [("2024-04-01", "2024-04-02"), ("2024-04-11", "2024-04-12")]:
        events[events["time"] < f"{today} 12:00"].to_parquet("events.parquet")
        fcast("forecast", "spec.yaml")
        future = pd.read_csv("results/spec/future.csv")
        assert list(future["time"]) == [today, tomorrow]
        assert future[["lo_90", "forecast", "hi_90"]].stack().between(0, 1).all()
