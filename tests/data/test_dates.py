import pandas as pd
import pytest

from fcast.errors import InputError
from tests.data.tables import notes, only, rows, times


def quoted(cells):
    return rows([f'"{cell}"' for cell in cells.split("|")])


@pytest.mark.parametrize(
    ("cells", "first", "frequency"),
    [
        ("2023-05-30|2023-05-31|2023-06-01", "2023-05-30", "daily"),
        ("30/05/2023|31/05/2023|1/6/2023", "2023-05-30", "daily"),
        ("5/30/23|5/31/23|6/1/23", "2023-05-30", "daily"),
        ("30.05.23|31.05.23|01.06.23", "2023-05-30", "daily"),
        ("20230530|20230531|20230601", "2023-05-30", "daily"),
        ("30-May-23|31-May-23|01-Jun-23", "2023-05-30", "daily"),
        ("Tuesday, May 30th, 2023|Wednesday, May 31st, 2023", "2023-05-30", "daily"),
        ("30 de mayo de 2023|31 de mayo de 2023|1 de junio de 2023", "2023-05-30", "daily"),
        ("45076|45077|45078", "2023-05-30", "daily"),
        ("45076|45076.04166667|45076.08333333", "2023-05-30", "hourly"),
        ("1685404800|1685408400|1685412000", "2023-05-30", "hourly"),
        (
            "5/30/2023 11:00 AM|5/30/2023 12:00 PM|5/30/2023 1:00 PM",
            "2023-05-30T11:00:00",
            "hourly",
        ),
        ("2023-05|2023-06|2023-07", "2023-05-01", "monthly"),
        ("May-23|Jun-23|Jul-23", "2023-05-01", "monthly"),
        ("Nov-99|Dec-99|Jan-00", "1999-11-01", "monthly"),
        ("1994JAN|1994FEB|1994MAR", "1994-01-01", "monthly"),
        ("202311|202312|202401", "2023-11-01", "monthly"),
        ("2023M05|2023M06|2023M07", "2023-05-01", "monthly"),
        ("11/23|12/23|01/24", "2023-11-01", "monthly"),
        ("ago. 2023|sept. 2023|oct. 2023", "2023-08-01", "monthly"),
        ("fev/23|mar/23|abr/23", "2023-02-01", "monthly"),
        ("Setiembre 2023|Octubre 2023 (p)|Noviembre 2023*", "2023-09-01", "monthly"),
        ("2023 Q4|2024 Q1|2024 Q2", "2023-10-01", "quarterly"),
        ("Q4-2023|Q1-2024|Q2-2024", "2023-10-01", "quarterly"),
        ("4Q23|1Q24|2Q24", "2023-10-01", "quarterly"),
        ("2023T4|2024T1|2024T2", "2023-10-01", "quarterly"),
        ("4º trimestre 2023|1º trimestre 2024", "2023-10-01", "quarterly"),
        ("2023-IV|2024-I|2024-II", "2023-10-01", "quarterly"),
        ("Jan to Mar 2023|Apr to Jun 2023", "2023-03-01", "quarterly"),
        ("2023|2023.25|2023.5|2023.75|2024", "2023-01-01", "quarterly"),
        ("2023.833333|2023.916667|2024|2024.083333", "2023-11-01", "monthly"),
        ("2023.92|2024.00|2024.08|2024.17|2024.25", "2023-12-01", "monthly"),
        ("2023|2023.5|2024|2024.5", "2023-01-01", "other"),
        ("2021.0|2022.0|2023.0", "2021-01-01", "yearly"),
        ("2023.07|2023.08|2023.09", "2023-07-01", "monthly"),
        ("2021.08|2022.08|2023.08", "2021-08-01", "yearly"),
        ("2023.4|2023.5|2023.6", "2023-04-01", "monthly"),
        ("2023-05-01/2023-05-07|2023-05-08/2023-05-14", "2023-05-01", "weekly"),
        ("May 1, 2023 - May 7, 2023|May 8, 2023 - May 14, 2023", "2023-05-01", "weekly"),
        ("30.5.2023 22.00|30.5.2023 23.00|31.5.2023 0.00", "2023-05-30T22:00:00", "hourly"),
        ("Tue 30.05.23|Wed 31.05.23|Thu 01.06.23", "2023-05-30", "daily"),
        ("2023-W07|2023-W08|2023-W09", "2023-02-13", "weekly"),
        ("202052|202053|202101", "2020-12-21", "weekly"),
        ("2021|2022|2023(p)", "2021-01-01", "yearly"),
        ("KW 07/2023|KW 08/2023|KW 09/2023", "2023-02-13", "weekly"),
        ("w/c 13/02/2023|w/c 20/02/2023|w/c 27/02/2023", "2023-02-13", "weekly"),
        (
            "Mon Jan 02 2023 00:00 GMT+0100 (CET)|Tue Jan 03 2023 00:00 GMT+0100 (CET)",
            "2023-01-02",
            "daily",
        ),
        ("2010/11|2011/12|2012/13", "2010-01-01", "yearly"),
        ("7|8|9", "7", "other"),
        ("week 7|week 8|week 9", "7", "other"),
    ],
)
def test_dates_are_read_in_their_usual_forms(read, cells, first, frequency):
    dataset = read(quoted(cells))
    assert only(dataset) == list(range(1, cells.count("|") + 2))
    assert (times(dataset)[0], dataset.panel.frequency) == (first, frequency)


@pytest.mark.parametrize(
    ("header", "cells", "first"),
    [
        ("year,quarter", ["2023,4", "2024,1"], "2023-10-01"),
        ("year,week", ["2023,7", "2023,8"], "2023-02-13"),
        ("day,month,year", ["1,2,2023", "2,2,2023"], "2023-02-01"),
        ("date,hour", ["2023-02-01,23", "2023-02-02,0"], "2023-02-01T23:00:00"),
        ("date,time", ["13/02/2023,23:30", "14/02/2023,00:00"], "2023-02-13T23:30:00"),
    ],
)
def test_a_time_may_span_several_columns(read, header, cells, first):
    dataset = read(rows(cells, header=f"{header},units"))
    assert (only(dataset), times(dataset)[0]) == ([1, 2], first)


def test_one_day_past_the_twelfth_settles_the_whole_column(read):
    dataset = read(rows(["03/09/2018", "14/09/2018"]), gaps="ignore")
    assert times(dataset) == ["2018-09-03", "2018-09-14"]


def test_twelve_days_that_may_be_twelve_months_ask_for_the_format(read):
    text = rows([f"{day:02}/09/2018" for day in range(1, 13)])
    with pytest.raises(InputError, match='`date_format` to "%d/%m/%Y" or "%m/%d/%Y"'):
        read(text)
    assert read(text, date_format="%d/%m/%Y").panel.frequency == "daily"
    assert read(text, date_format="%m/%d/%Y").panel.frequency == "monthly"


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y"])
def test_month_starts_over_several_years_are_not_days_of_january(read, pattern):
    dataset = read(rows(pd.date_range("2020-01", periods=30, freq="MS").strftime(pattern)))
    assert (dataset.panel.frequency, times(dataset)[1]) == ("monthly", "2020-02-01")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("2024-01-01|2024-13-02|2024-01-03", 'line 3: date "2024-13-02" is not a date'),
        ("2024-01-01|2024-01-02|2024-01-32", "line 4"),
        ("2024-01-01|2024-01-02|soon", "line 4"),
        ("2024-01-01||2024-01-03", "line 3: date is empty"),
        ("2024-01-01|02/01/2024|2024-01-03", "line 3"),
        ("13/01/2024|14/01/2024|01/15/2024", "line 4"),
        ("2024-01-01|2024-01|2024-01-03", "line 3"),
        ("Jan|Feb|Mar", "line 2"),
        ("202311|202312|202313|202402|202403|202404", "line 4"),
        ("t1|t2|x3|t4", "line 4"),
        ("01-May|02-May|03-May", "a day without its year"),
        ("05/11|05/12|05/13|05/14", "a day without its year"),
        ("11/05|12/05|13/05|14/05", "a day without its year"),
        ("1-11|1-12|2-01|2-02|2-03", "a day without its year"),
        ("2023|2023.25|2023.51|2023.75|2024|2024.25|2024.5|2024.75", "line 4"),
        ("2024-01-01 10:00Z|2024-01-01 11:00|2024-01-01 12:00Z", "line 3"),
    ],
)
def test_a_date_that_cannot_be_read_is_an_error_with_its_line(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(quoted(cells), time="date", target="units")


def test_freq_picks_among_years_quarters_and_months(read):
    text = rows(["2022", "2023", "2023 Q3", "2023 Q4", "2023 OCT", "2023 NOV", "2023 DEC"])
    assert only(read(text)) == [5, 6, 7]
    assert only(read(text, freq="quarterly")) == [3, 4]
    assert only(read(text, freq="yearly")) == [1, 2]


def test_end_includes_the_whole_period_that_it_names(read):
    text = rows(pd.date_range("2024-01-30", "2024-03-02").date)
    kept = times(read(text, start="2024-02", end="2024-02"))
    assert (kept[0], kept[-1]) == ("2024-02-01", "2024-02-29")
    with pytest.raises(InputError, match="runs from 2024-01-30 to 2024-03-02"):
        read(text, start=2025)
    with pytest.raises(InputError, match="`end` is"):
        read(text, end="01/02/2024")


AUTUMN = pd.date_range("2023-10-29 00:00", periods=6, freq="h", tz="Europe/Berlin")
SPRING = pd.date_range("2023-03-26 00:00", periods=6, freq="h", tz="Europe/Berlin")


@pytest.mark.parametrize("hours", [AUTUMN, SPRING])
def test_a_clock_change_makes_no_gap_and_no_duplicate(read, hours):
    local = hours.tz_localize(None)
    for dataset in (
        read(rows(hours)),
        read(rows(local), timezone="Europe/Berlin"),
        read(rows(local[::-1], range(6, 0, -1)), timezone="Europe/Berlin"),
        read(rows(hours.tz_convert("UTC")), timezone="Europe/Berlin"),
    ):
        assert only(dataset) == [1, 2, 3, 4, 5, 6]
        assert list(dataset.panel.times[0]) == list(local.to_numpy())
        assert "1 clock change" in notes(dataset)


def test_a_repeated_hour_without_a_zone_suggests_one(read):
    with pytest.raises(InputError, match="set `timezone`"):
        read(rows(AUTUMN.tz_localize(None)))


def test_a_day_of_25_hours_sums_all_of_them(read):
    hours = pd.date_range("2023-10-28", "2023-10-30 23:00", freq="h", tz="Europe/Berlin")
    assert only(read(rows(hours, [1] * len(hours)), resample={"to": "daily"})) == [24, 25, 24]


def test_local_midnights_are_days_whatever_their_offset(read):
    days = pd.date_range("2023-10-27", periods=5, tz="Europe/Berlin")
    assert times(read(rows(days))) == [str(day.date()) for day in days]


@pytest.mark.parametrize("name", ["DOY", "day_of_year"])
def test_a_year_and_its_day_make_a_date(read, name):
    text = f"YEAR,{name},T2M\n2020,365,1.5\n2020,366,2.5\n2021,1,3.5\n2021,2,4.5\n"
    assert times(read(text)) == ["2020-12-30", "2020-12-31", "2021-01-01", "2021-01-02"]
    with pytest.raises(InputError, match="line 3"):
        read(text.replace("2020", "2019").replace("2021", "2020"))


def test_the_times_of_an_r_series_beat_its_row_names(read):
    lines = [f'"{at + 1}",{2020 + at / 12},{at % 5}' for at in range(30)]
    panel = read("\n".join(['"","time","value"', *lines])).panel
    assert (panel.frequency, panel.time_at(0, 29)) == ("monthly", "2022-06-01")


def test_date_parts_may_be_written_as_floats(read):
    text = "year,month,units\n2020.0,11.0,5\n2020.0,12.0,6\n2021.0,1.0,7\n"
    assert times(read(text)) == ["2020-11-01", "2020-12-01", "2021-01-01"]


def test_row_names_are_never_the_target(read):
    with pytest.raises(InputError, match="no column of numbers"):
        read(",date,units\n1,2023-01,\n2,2023-02,\n3,2023-03,\n")


def test_a_column_of_times_may_have_points_for_colons(read):
    text = "Date;Time;CO\n30/03/2004;22.00.00;2,6\n30/03/2004;23.00.00;2\n31/03/2004;00.00.00;1\n"
    assert times(read(text)) == ["2004-03-30T22:00:00", "2004-03-30T23:00:00", "2004-03-31"]
