"""Invented figures in the layouts that offices, banks and spreadsheets use."""

import gzip
import io
import itertools
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from fcast.data import archives
from fcast.data.delimited import as_utf8
from fcast.errors import InputError
from tests.data.tables import notes, only, rows, times, values

ONE_SERIES = {
    "titles and footnotes": """
        Sales, by month
        All shops

        Month,Units
        2023-11,11
        2023-12,12

        2024-01,13
        2024-02,14
        Total,50
        Source: the tills, unaudited, in units
        """,
    "no header": "2023-11,11\n2023-12,12\n2024-01,13\n2024-02,14\n",
    "unnamed index": ",units\n2023-11,11\n2023-12,12\n2024-01,13\n2024-02,14\n",
    "title over an unnamed index": """
        Units sold
        ,north
        2023-11,11
        2023-12,12
        2024-01,13
        2024-02,14
        """,
    "row numbers": """
        "","when","north"
        "1",2023-11,11
        "2",2023-12,12
        "3",2024-01,13
        "4",2024-02,14
        """,
    "aligned by spaces": "year mon  y\n2023  11 11\n2023  12 12\n2024   1 13\n2024   2 14\n",
    "spaces before quotes": 'd, y\n2023-11, "11,0"\n2023-12, "12,0"\n2024-01, 13\n2024-02, 14\n',
    "separator line": "sep=;\nwhen;north\n2023-11;11\n2023-12;12\n2024-01;13\n2024-02;14\n",
    "comments": """
        # made on 2024-03-01, by hand
        # version 2
        when,north
        2023-11,11
        2023-12,12
        2024-01,13
        2024-02,14
        """,
    "rows of metadata": """
        ,Turnover ; Food
        Unit,$ Millions
        Frequency,Month
        Collection Month,1
        Series Start,Nov-2023
        No. Obs,4
        Series ID,A123
        Nov-2023,11
        Dec-2023,12
        Jan-2024,13
        Feb-2024,14
        """,
    "metadata, then a header": """
        Series Id:,XY01
        Base Period:,2015
        Year,Period,Value
        2023,M11,11
        2023,M12,12
        2024,M01,13
        2024,M02,14
        """,
    "years by months": """
        Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Annual
        2023,,,,,,,,,,,11,12,23
        2024,13,14,,,,,,,,,,,27
        """,
    "months by years": """
        Mes;2023;2024
        Enero;;13
        Febrero;;14
        Noviembre;11;
        Diciembre;12;
        Total;23;27
        """,
    "year rows": """
        Periodo;Ventas
        2023;23
        Noviembre;11
        Diciembre;12
        2024 (p);27
        Enero;13
        Febrero;14
        """,
    "year headings": "Period,Units\n2023,\nNov,11\nDec,12\n2024,\nJan,13\nFeb,14\n",
    "year in the first month": "Period,Units\n2023 Nov,11\nDec,12\n2024 Jan,13\nFeb,14\n",
    "year written once": "Year,Month,Units\n2023,Nov,11\n,Dec,12\n2024,Jan,13\n,Feb,14\n",
    "unnamed year and month": """
        Index of orders;;
        ;;Orders
        ;;2015=100
        2023;November;11,0
        2023;Dezember;12,0
        2024;Januar;13,0
        2024;Februar;14,0
        __________
        Stand: 01.03.2024 / 10:00:00
        """,
    "month before year": "month,year,north\n11,2023,11\n12,2023,12\n1,2024,13\n2,2024,14\n",
    "years over months": ",2023,,2024,\nRegion,Nov,Dec,Jan,Feb\nNorth,11,12,13,14\n",
    "flags": """
        freq,geo\\TIME\t2023-11 \t2023-12 \t2024-01 \t2024-02
        M,AT\t11 \t12 b\t13 p\t14 ep
        """,
    "newest first": """
        Area\tPeriodo\tTotal
        Nacional\t2024M02\t14
        Nacional\t2024M01\t13
        Nacional\t2023M12\t12
        Nacional\t2023M11\t11
        """,
    "constant attributes": """
        REF_DATE,GEO,UOM_ID,VECTOR,VALUE,STATUS,DECIMALS
        2023-11,Canada,81,v1,11,A,0
        2023-12,Canada,81,v1,12,A,0
        2024-01,Canada,81,v1,13,B,0
        2024-02,Canada,81,v1,14,A,0
        """,
    "header on every page": """
        Month,Units
        2023-11,11
        2023-12,12
        Month,Units
        2024-01,13
        2024-02,14
        """,
    "spaces under a title with a comma": """
        # Units, monthly
        when  y
        2023-11  11
        2023-12  12
        2024-01  13
        2024-02  14
        """,
    "dates with spaces": """
        Sale day|Units sold
        1 Nov 2023|11
        1 Dec 2023|12
        1 Jan 2024|13
        1 Feb 2024|14
        """,
    "month 13": "year,period,y\n2023,M11,11\n2023,M12,12\n2023,M13,9\n2024,M01,13\n2024,M02,14",
    "a word before each date": "id,X2023.11,X2023.12,X2024.01,X2024.02\na,11,12,13,14\n",
    "a launch date": """
        launched,year,month,units
        2019-01-15,2023,11,11
        2019-01-15,2023,12,12
        2019-02-15,2024,1,13
        2019-02-15,2024,2,14
        """,
    "three-digit periods": "Period;Qty\n011.2023;11\n012.2023;12\n001.2024;13\n002.2024;14\n",
    "ranges of days": """
        Month,Units
        01.11.2023 - 30.11.2023,11
        01.12.2023 - 31.12.2023,12
        01.01.2024 - 31.01.2024,13
        01.02.2024 - 29.02.2024,14
        """,
    "an unlabelled total": "Month,Units\n2023-11,11\n2023-12,12\n2024-01,13\n2024-02,14\n,50\n",
    "a total labelled at its end": """
        Month,Units
        ,48,Grand total
        2023-11,11
        2023-12,12
        2024-01,13
        2024-02,14
        """,
    "year totals between months": """
        ,2023,,2023 Total,2024,,2024 Total,Grand Total
        Row Labels,Nov,Dec,,Jan,Feb,,
        North,11,12,23,13,14,27,50
        """,
    "a part-filled date beside a full one": """
        paid,made,units
        2023-11-20,2023-11-01,11
        ,2023-12-01,12
        2024-01-09,2024-01-01,13
        2024-02-05,2024-02-01,14
        """,
    "subtotals": "Month,Units\n2023-11,11\n2023-12,12\nTotal 2023,23\n2024-01,13\n2024-02,14\n",
}


@pytest.mark.parametrize("text", ONE_SERIES.values(), ids=ONE_SERIES)
def test_one_series_reads_the_same_in_any_layout(read, text):
    dataset = read(text, start="2023-11", end="2024-02")
    assert only(dataset) == [11, 12, 13, 14]
    assert times(dataset) == ["2023-11-01", "2023-12-01", "2024-01-01", "2024-02-01"]


TWO_SERIES = {
    "long": "year,shop,units\n2021,a,1\n2022,a,2\n2023,a,3\n2021,b,4\n2022,b,5\n2023,b,6\n",
    "a column a series": "year,b,a\n2021,4,1\n2022,5,2\n2023,6,3\n",
    "a row a series": "shop,2021,2022,2023,Total\na,1,2,3,6\nb,4,5,6,15\nGrand Total,5,7,9,21\n",
    "preamble and trailing commas": """
        "Data Source","Indicators",

        "Last Updated Date","2024-06-28",

        "Country Name","Country Code","Indicator","2021","2022","2023",
        "a","AAA","GDP","1","2","3",
        "b","BBB","GDP","4","5","6",
        """,
    "annotated years": "name,2021 [YR2021],2022 [YR2022],2023 [YR2023]\na,1,2,3\nb,4,5,6\n",
    "numbered columns": "id,d_1,d_2,d_3\na,1,2,3\nb,4,5,6\n",
    "two rows of totals": "Sum,shop,2021,2022,2023\n6,a,1,2,3\n15,b,4,5,6\n"
    "21,Total,5,7,9\n10.5,Average,2.5,3.5,4.5\n",
    "a launch date beside years": "shop,launch date,2021,2022,2023\n"
    "a,2019-01-15,1,2,3\nb,2019-02-15,4,5,6\n",
    "row numbers beside years": ",shop,2021,2022,2023\n0,a,1,2,3\n1,b,4,5,6\n",
    "a flag beside each year": "shop,Y2021,Y2021F,Y2022,Y2022F,Y2023\na,1,A,2,E,3\nb,4,A,5,A,6\n",
    "dates of publication": "updated,geo,TIME_PERIOD,OBS_VALUE\n"
    + "".join(f"2024-03-1{n // 3},{'ab'[n // 3]},{2021 + n % 3},{n + 1}\n" for n in range(6)),
    "each group named once": """
        shop,year,units
        a,2021,1
        ,2022,2
        ,2023,3
        a Total,,6
        b,2021,4
        ,2022,5
        ,2023,6
        b Total,,15
        Grand Total,,21
        """,
    "metadata under the names": """
        ,a,b
        Data Type,FLOW,FLOW
        Frequency,Year,Year
        Collection Month,1,1
        2021,1,4
        2022,2,5
        2023,3,6
        """,
    "plain numbers across": "id,1,2,3\na,1,2,3\nb,4,5,6\n",
}


@pytest.mark.parametrize("text", TWO_SERIES.values(), ids=TWO_SERIES)
def test_two_series_read_the_same_in_any_layout(read, text):
    assert values(read(text)) == {"a": [1, 2, 3], "b": [4, 5, 6]}


def test_numbered_series_beside_a_date_are_not_taken_for_periods(read):
    dataset = read("date,s1,s2,s3,2001\n2024-01,1,2,3,4\n2024-02,5,6,7,8\n2024-03,1,1,1,1\n")
    assert values(dataset)["s2"] == [2, 6, 1]


def test_a_lone_column_counts_its_lines_as_periods(read):
    assert only(read("units\n5\n7\n\n9\n", gaps="missing")) == [5, 7, None, 9]


def test_ids_are_kept_as_written(read):
    text = "d,id,y\n" + "".join(f"2024-0{m},{i},{m}\n" for i in ("007", "7", "NA") for m in (1, 2))
    assert list(read(text).panel.ids) == ["007", "7", "NA"]


def test_one_id_in_two_unicode_spellings_is_one_series(read):
    text = "d,id,y\n2024-01,S\u00e3o P,1\n2024-02,Sa\u0303o\u00a0P,2\n"
    assert values(read(text, series="id")) == {"São P": [1, 2]}


def test_ids_that_would_join_to_the_same_text_stay_apart(read):
    text = "d,a,b,y\n" + "".join(f"2024-0{m},{i},1\n" for i in ("x/y,z", "x,y/z") for m in (1, 2))
    dataset = read(text, series=["a", "b"])
    assert len(set(dataset.panel.ids)) == 2
    assert list(dataset.keys["a"]) == ["x", "x/y"]


def test_names_match_whatever_their_case_and_spacing(read):
    text = rows(["2024-01", "2024-02"], header=" DATE , Units  Sold ")
    assert only(read(text, time="date", target="units sold")) == [1, 2]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("date,units\n2024-01,1\n2024-02,2\n", {"target": "unit"}, 'Did you mean "units"'),
        ("date,y,y\n2024-01,1,3\n2024-02,2,4\n", {"target": "y"}, 'several columns named "y"'),
        ("date,units\n2024-01,1\n2024-02,1,234\n2024-03,3\n", {}, "line 3 has more cells"),
        ('date,y,note\n2024-01,1,"a\n2024-02,2,b\n2024-03,3,c\n', {}, "line 2: a quote is opened"),
        (
            'date,y,note\n2024-01,1,"a\nb"\n2024-02,oops,c\n2024-03,3,\n',
            {"target": "y"},
            "line 4: y",
        ),
        ("date,id,y\n2024-01,a,1\n2024-02,,2\n", {"series": "id"}, "line 3: id is empty"),
        ("id,2024-01,2024-13,2024-03\na,1,2,3\n", {}, '"2024-13" is not a date'),
        (
            "d,id,a,b\n" + "".join(f"2024-0{m},{i},1.{m},2.{m}\n" for m in (1, 2) for i in "xy"),
            {},
            "`target`",
        ),
        ("name,size\nx,1.5\ny,2.5\n", {}, "no column of dates"),
        ("date,units\n", {}, "no rows"),
        ("date,a,date,b\n2023-01,1,2024-01,3\n2023-02,2,2024-02,4\n", {}, "side by side"),
        ("day,old\n1,5\n2,6\n\nday,new\n1,7\n2,8\n", {}, 'line 5: a second table.*"new"'),
        ("d,y\n2024-01,1\n2024-02,2\n2024-03,3\n,5\n", {}, "line 5: d is empty"),
        ("month\n2024-01\n2024-02\n", {}, "no column of numbers"),
        ("p,y\n2023/24,\nNov,1\nDec,2\nJan,3\n", {}, "fiscal year"),
        ("year,Nov,Dec,Jan\n2022,1,2,3\n2023,4,5,6\n", {}, "fiscal year"),
        ("", {}, "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", {}, "sales.csv"),
        (b"PAR1 cut off", {}, "Parquet"),
        (b"PK\x03\x04 cut off", {}, "cannot be unpacked"),
        (gzip.compress(b"date,units\n" * 50)[:-9], {}, "cannot be unpacked"),
        ('{"date": "2024-01", "y": 1}\n{"date": \n', {}, "line 2: this is not a JSON object"),
        ("@attribute id string\n@data\na:1,2\nb\n", {}, "line 4"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(read, text, keys, message):
    with pytest.raises(InputError, match=message):
        read(text, **keys)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("word", ["Almería", "März", "12 €", "Ñ"])
def test_a_lone_accent_far_into_a_file_is_read_rightly(word, encoding):
    text = "2024-01,north,1\n" * 20_000 + f"2024-01,{word},1\n"
    assert as_utf8("sales.csv", text.encode(encoding), None, []) == text.encode()


def test_an_encoding_that_is_not_detected_can_be_named(read):
    data = "d,id,y\n2024-01,Москва,1\n2024-02,Москва,2\n".encode("cp1251")
    assert list(read(data, source={"encoding": "cp1251"}, series="id").panel.ids) == ["Москва"]
    with pytest.raises(InputError, match="line 2: this is not utf-8"):
        read(data, source={"encoding": "utf-8"})


def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"data/{name}.csv", text)
    return stream.getvalue()


def test_a_zip_of_several_tables_needs_a_member(read):
    data = zipped(a=rows(["2024-01", "2024-02"]), b=rows(["2024-01", "2024-02"], [8, 9]))
    with pytest.raises(InputError, match=r"data/a\.csv.*source\.member"):
        read(data, "sales.zip")
    assert only(read(data, "sales.zip", source={"member": "b.csv"})) == [8, 9]


@pytest.mark.parametrize(
    "pack", [lambda text: gzip.compress(text.encode()), lambda text: zipped(a=text)]
)
def test_an_archive_that_unpacks_beyond_the_limit_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(archives, "UNPACKED_LIMIT", 1000)
    assert len(only(read(pack(rows(range(100)))))) == 100
    with pytest.raises(InputError, match="more than the limit"):
        read(pack(rows(range(1000))))


def test_a_glob_of_yearly_files_is_one_table(read, tmp_path):
    (tmp_path / "2023.csv").write_text(rows(["2023-11", "2023-12"]))
    (tmp_path / "2024.csv").write_text("UNITS,Date\n3,2024-01\n4,2024-02\n")
    assert only(read(tmp_path / "*.csv")) == [1, 2, 3, 4]
    (tmp_path / "2024.csv").write_text("units,date\n3,2024-01\n?!,2024-02\n")
    with pytest.raises(InputError, match=r"2024\.csv, line 3"):
        read(tmp_path / "*.csv")


def test_a_glob_with_a_file_for_each_series_names_them_by_file(read, tmp_path):
    for name in ("north", "south"):
        (tmp_path / f"{name}.csv").write_text(rows(["2024-01", "2024-02"]))
    assert values(read(tmp_path / "*.csv")) == {"north": [1, 2], "south": [1, 2]}


def test_a_test_file_continues_each_ragged_series(read, tmp_path):
    (tmp_path / "test.csv").write_text("V1,V2,V3\nb,30,40\na,5,6\n")
    source = {"test": tmp_path / "test.csv"}
    train = "V1,V2,V3,V4,V5\na,1,2,3,4\nb,10,20,,\n"
    dataset = read(train, source=source, align="end")
    assert values(dataset) == {"a": [1, 2, 3, 4, 5, 6], "b": [None, None, 10, 20, 30, 40]}
    assert (dataset.test, dataset.horizon) == (2, 2)
    with pytest.raises(InputError, match=r"backtest\.align: end"):
        read(train, source=source)


def test_a_dated_test_file_sets_the_test(read, tmp_path):
    (tmp_path / "test.csv").write_text(rows(["2024-04", "2024-05"], [4, 5]))
    dataset = read(rows(["2024-01", "2024-02", "2024-03"]), source={"test": tmp_path / "test.csv"})
    assert (only(dataset), dataset.test) == ([1, 2, 3, 4, 5], 2)


def test_tsf_series_keep_their_own_starts(read):
    text = """
        @attribute name string
        @attribute start date
        @frequency quarterly
        @horizon 2
        @data
        a:2020-01-01 00-00-00:1,?,3
        b:2001-07-01 00-00-00:4,5
        """
    dataset = read(text, "x.tsf", align="end")
    assert values(dataset) == {"a": [1, None, 3], "b": [None, 4, 5]}
    assert (times(dataset, 1)[1:], dataset.horizon) == (["2001-07-01", "2001-10-01"], 2)


def test_parquet_keeps_its_index_and_types(read, tmp_path):
    index = pd.period_range("2024-01", periods=3, freq="M", name="month")
    pd.DataFrame({"units": pd.array([1, None, 3], "Int64")}, index).to_parquet(tmp_path / "a.pq")
    dataset = read(tmp_path / "a.pq")
    assert (only(dataset), times(dataset)[0]) == ([1, None, 3], "2024-01-01")


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_the_one_sheet_with_a_table_is_found_and_two_need_a_choice(read):
    table = [["day", "rate"], [date(2024, 1, 1), 1.234], [date(2024, 1, 2), 987]]
    dataset = read(workbook(Data=table), "a.xlsx")
    assert only(dataset) == [1.234, 987]
    with pytest.raises(InputError, match=r'"A", "B".*source\.sheet'):
        read(workbook(A=table, B=table), "a.xlsx")
    assert only(read(workbook(A=table, B=table), "a.xlsx", source={"sheet": "b"})) == [1.234, 987]


def test_text_cells_that_may_be_thousands_are_not_guessed(read):
    table = [["day", "units"], [date(2024, 1, 1), "1.234"], [date(2024, 1, 2), "12.500"]]
    with pytest.raises(InputError, match=r"sheet Data, row 2.*\n.*source\.decimal"):
        read(workbook(Data=table), "a.xlsx")


def test_a_merged_id_belongs_to_all_its_rows(read):
    table = [["shop", "year", "y"], ["a", 2022, 1], [None, 2023, 2], ["b", 2022, 3], ["b", 2023, 4]]
    assert values(read(workbook("A2:A3", Data=table), "a.xlsx")) == {"a": [1, 2], "b": [3, 4]}


@pytest.mark.parametrize("cell", ["Z300000", "XFD1048576"])
def test_a_stray_cell_far_from_the_table_is_refused(read, cell):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=[["year", "y"], [2022, 1], [2023, 2]])))
    book["Data"][cell] = "x"
    book.save(stream := io.BytesIO())
    with pytest.raises(InputError, match=r"sheet Data.*\nDelete the stray cells"):
        read(stream.getvalue(), "a.xlsx")


def test_a_bare_month_13_is_left_out_only_on_request(read):
    text = "id,YYYYMM,y\n" + "".join(f"a,{202300 + month},{month}\n" for month in range(1, 14))
    with pytest.raises(InputError, match=r"line 14.*\n.*`freq` to monthly"):
        read(text)
    assert only(read(text, freq="monthly")) == list(range(1, 13))


def test_a_pivot_table_loses_its_subtotals_and_keeps_its_groups(read):
    text = """
        Region,Item,2021,2022,2023,Grand Total
        North,a,1,2,3,6
        ,b,3,4,5,12
        North Total,,4,6,8,18
        South,a,5,6,7,18
        South Total,,5,6,7,18
        Grand Total,,9,12,15,36
        """
    dataset = read(text)
    assert values(dataset) == {"North/a": [1, 2, 3], "North/b": [3, 4, 5], "South/a": [5, 6, 7]}
    assert "3 rows of totals" in notes(dataset)


def test_repeated_names_take_their_group_from_the_row_above(read):
    text = ",North,,South,\nMonth,Units,Price,Units,Price\n2024-01,1,2,3,4\n2024-02,5,6,7,8\n"
    assert values(read(text))["South Units"] == [3, 7]


def test_a_sparse_label_in_the_first_column_is_not_filled_down(read):
    text = "event,id,d,y\nfair,a,2024-01,1\n,a,2024-02,2\n,b,2024-01,3\n,b,2024-02,4\n"
    dataset = read(text, series="id", known="event")
    assert dataset.panel.known["event"].tolist()[0][0] == 0
    assert pd.isna(dataset.panel.known["event"]).sum() == 3


def test_dropped_rows_are_counted_in_the_notes(read):
    said = notes(read(ONE_SERIES["titles and footnotes"]))
    assert "header is at sales.csv, line 4" in said
    assert "1 blank row" in said
    assert '2 rows without a date, such as "Total" at sales.csv, line 10' in said


def test_ids_are_found_among_many_columns_of_codes_and_labels(read):
    dimensions = list(itertools.product("ab", repeat=5))
    lines = [
        f"{','.join(f'{code},{code.upper()}' for code in codes)},{year},{len(codes) + year % 7},ok"
        for codes in dimensions
        for year in (2021, 2022, 2023)
    ]
    header = ",".join(f"{name},{name}_label" for name in "pqrsu") + ",TIME_PERIOD,OBS_VALUE,STATUS"
    dataset = read("\n".join([header, *lines]))
    assert (list(dataset.keys), dataset.panel.values.shape) == (list("pqrsu"), (32, 3))


def test_a_constant_column_among_series_is_a_series(read):
    assert values(read("d,s1,s2,s3\n2024-01,1,0,3\n2024-02,2,0,4\n"))["s2"] == [0, 0]


def test_empty_cells_of_a_grid_follow_gaps_and_future_rows_stay(read):
    text = "d,a,b,price\n2024-01,1,,5\n2024-02,,2,6\n2024-03,3,,7\n2024-04,,,8\n"
    dataset = read(text, known="price", gaps="zero", ahead=1)
    assert values(dataset) == {"a": [1, 0, 3, None], "b": [None, 2, 0, None]}
    assert list(dataset.panel.known["price"][:, -1]) == [8, 8]


def test_labels_that_repeat_under_headings_take_the_heading_as_an_id(read):
    text = ";2024M01;2024M02\nNorth;;\n Food;1;2\n Fuel;3;4\nSouth;;\n Food;5;6\nSource: us;;\n"
    assert values(read(text)) == {"North/Food": [1, 2], "North/Fuel": [3, 4], "South/Food": [5, 6]}


def test_series_named_like_months_are_not_taken_for_periods(read):
    assert values(read("date,Jan,May,April\n2024-01,1,2,3\n2024-02,4,5,6\n"))["May"] == [2, 5]


@pytest.mark.parametrize(("second", "expected"), [("2.5", 2.5), ('"NA"', None), ("null", None)])
def test_json_lines_may_mix_types_and_keep_their_offsets(read, second, expected):
    cells = zip((1, 2, 3), ("1", second, "3"), strict=True)
    text = "".join(f'{{"t": "2024-01-0{day}T00:00:00+09:00", "y": {y}}}\n' for day, y in cells)
    dataset = read(text, "a.jsonl")
    assert (only(dataset), times(dataset)[0]) == ([1, expected, 3], "2024-01-01")
