"""A random panel, written in a random dialect, reads back as itself."""

import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
from babel.dates import format_date
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

IDS = ["007", "NA", "São Paulo", "a, b; c", 'the "big" one', "=1+1", "x|y", "May", "2020"]
DATES = {
    "D": [
        "yyyy-MM-dd",
        "dd/MM/yyyy",
        "M/d/yyyy",
        "dd.MM.yy",
        "yyyyMMdd",
        "d MMM yyyy",
        "MMMM d, yyyy",
    ],
    "W-MON": ["yyyy-MM-dd", "dd-MM-yyyy", "iso week"],
    "MS": [
        "yyyy-MM",
        "MMM-yy",
        "yyyyMMM",
        "yyyyMM",
        "MM/yyyy",
        "MMMM yyyy",
        "yyyy'M'MM",
        "dd/MM/yyyy",
    ],
    "QS": ["yyyy 'Q'Q", "QQQ yyyy", "QQQQ yyyy", "yyyy-MM-dd"],
    "YS": ["yyyy"],
}
MARKS = [("", "."), (",", "."), (".", ","), ("", ","), (" ", ","), ("'", ".")]


@st.composite
def panels(draw):
    freq = draw(st.sampled_from(list(DATES)))
    count = draw(st.integers(26, 40))
    times = pd.date_range(f"{draw(st.integers(1985, 2002))}-03-15", periods=count, freq=freq)
    ids = sorted(
        draw(st.sets(st.sampled_from(IDS[:-2] if freq == "YS" else IDS), min_size=2, max_size=4))
    )
    generator = np.random.default_rng(draw(st.integers(0, 2**16)))
    values = generator.normal(500, 4000, (len(ids), count)).round(2)
    values[:, 1:-1][generator.random((len(ids), count - 2)) < 0.05] = np.nan
    return freq, pd.DataFrame(values, index=ids, columns=times)


@st.composite
def tables(draw, freq, panel):
    """The panel as rows of text, in one layout and one way of writing dates and numbers."""
    pattern, language = (
        draw(st.sampled_from(DATES[freq])),
        draw(st.sampled_from(["en", "es", "pt"])),
    )
    times = [
        time.strftime("%G-W%V") if pattern == "iso week" else format_date(time, pattern, language)
        for time in panel.columns
    ]
    (group, decimal), unit = (
        draw(st.sampled_from(MARKS)),
        draw(st.sampled_from(["{}", "${}", "{} €", "{}%"])),
    )
    missing = draw(st.sampled_from(["", "NA", "-", "..", "n/a"]))
    marks = str.maketrans({",": group, ".": decimal})
    cells = panel.map(
        lambda v: missing if np.isnan(v) else unit.format(f"{v:,.2f}".translate(marks))
    )
    by_series = dict(zip(cells.index, cells.to_numpy().tolist(), strict=True))
    layout = draw(st.sampled_from(["long", "a column a series", "a row a series"]))
    if layout == "long":
        header = ["date", "store", "sales"]
        body = [
            [t, name, v] for name, row in by_series.items() for t, v in zip(times, row, strict=True)
        ]
    elif layout == "a column a series":
        header, body = (
            ["date", *by_series],
            [list(row) for row in zip(times, *by_series.values(), strict=True)],
        )
    else:
        header, body = ["store", *times], [[name, *row] for name, row in by_series.items()]
    if pattern != "dd.MM.yy" and draw(st.booleans()):
        np.random.default_rng(0).shuffle(body)
    return header, body


@st.composite
def files(draw, header, body):
    kind = draw(st.sampled_from(["csv", "csv", "csv", "csv.gz", "xlsx", "jsonl", "parquet"]))
    if kind == "jsonl":
        return kind, "\n".join(
            json.dumps(dict(zip(header, row, strict=True))) for row in body
        ).encode()
    if kind == "parquet":
        return kind, pd.DataFrame(body, columns=header).to_parquet()
    titles = draw(
        st.sampled_from([[], [["Sales report"], []], [["Sales, by store"], ["All units"]]])
    )
    footer = draw(st.sampled_from([[], [[], ["Source: the tills; provisional, in part"]]]))
    pad = draw(st.sampled_from(["{}", " {} "]))
    lines = [*titles, *([pad.format(cell) for cell in row] for row in [header, *body]), *footer]
    if kind == "xlsx":
        pd.DataFrame([dict(enumerate(line)) for line in lines]).replace({"=1+1": " =1+1"}).to_excel(
            book := io.BytesIO(), header=False, index=False
        )
        return kind, book.getvalue()
    csv.writer(
        text := io.StringIO(),
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(lines)
    data = text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"])))
    return kind, gzip.compress(data) if kind == "csv.gz" else data


@settings(max_examples=100, phases=[Phase.generate])
@given(data=st.data())
def test_a_panel_reads_back_from_any_dialect(read, data):
    freq, expected = data.draw(panels())
    kind, content = data.draw(files(*data.draw(tables(freq, expected))))
    panel = read(content, f"sales.{kind}").panel
    assert list(panel.ids) == list(expected.index)
    assert list(panel.times[0]) == list(expected.columns.to_numpy())
    np.testing.assert_array_equal(panel.values, expected.to_numpy())
