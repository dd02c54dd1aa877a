from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fcast.cli.init import init
from fcast.data.prepare import prepare
from fcast.errors import InputError
from fcast.spec.load import load_spec
from tests.data.tables import only, rows, times
from tests.helpers import ROOT, fcast, seasonal_values, table, write_sales

pytestmark = pytest.mark.usefixtures("workspace")


def initialised(file, **flags):
    """The spec that init writes, and the dataset that it reads."""
    init(Path(file), **flags)
    (path,) = Path().glob("*.yaml")
    spec = load_spec(path)
    return spec, prepare(spec.datasets[0].reading(), spec.backtest.align)


@pytest.mark.parametrize(
    ("name", "series", "shape", "span", "measure", "expected"),
    [
        ("STP-20221119194100222.csv", None, (1, 127), "2012-03 2022-09", np.sum, 1343.2),
        ("tabela1737.csv", None, (1, 127), "2012-03 2022-09", np.sum, 61.92),
        ("series-200223.csv", None, (1, 421), "1988-01 2023-01", np.nansum, 837.8),
        ("multiTimeline.csv", "diet: (Worldwide)", (3, 168), "2004-01 2017-12", np.sum, 8340),
        (
            "CONSUMO-HIDROCARBUROS-2024-12.xlsx",
            "Gas licuado de petróleo",
            (23, 300),
            "2000-01 2024-12",
            lambda y: y.mean().round(),
            318_487,
        ),
        (
            "01_01.01.01.xlsx",
            "INDUSTRIA MANUFACTURERA",
            (15, 140),
            "1990-01 2024-10",
            lambda y: y[[0, -1]],
            [618_483.78, 2_216_250.85],
        ),
        (
            "base_de_datos_anh.glpmi.csv",
            None,
            (1, 21),
            "2024-01 2025-09",
            lambda y: y[0],
            41_377.98,
        ),
        ("sample.tsf", "T295", (299, 156), "2010-07 2013-06", lambda y: y[0], 10.879),
        (
            "australia_tourism.csv",
            "Adelaide/South Australia/Business",
            (304, 80),
            "1998-01 2017-10",
            lambda y: y[0],
            135.078,
        ),
    ],
)
def test_a_published_export_needs_no_flag(mirror, name, series, shape, span, measure, expected):
    _, dataset = initialised(mirror / "exports" / name)
    panel = dataset.panel
    assert panel.values.shape == shape
    assert f"{times(dataset)[0][:7]} {times(dataset)[-1][:7]}" == span
    row = list(panel.ids).index(series) if series else 0
    assert measure(panel.values[row]) == pytest.approx(expected, abs=0.005)


def test_m4_hourly_gives_the_organisers_seasonal_naive_scores(mirror):
    fcast(
        "evaluate",
        ROOT / "configs/m4_hourly.yaml",
        "--only",
        "seasonal_naive",
        "--out",
        "m4",
        "--set",
        "datasets.m4_hourly.diagnostics=false",
    )
    scores = table("metrics.csv", "m4").iloc[0]
    assert (scores["n_points"], scores["smape"].round(3), scores["mase"].round(3)) == (
        414 * 48,
        13.912,
        1.193,
    )


def test_three_years_of_months_get_a_test_long_enough_for_a_verdict():
    months = pd.period_range("2021-01", periods=36, freq="M")
    Path("sales.csv").write_text(rows(months))
    spec, _ = initialised("sales.csv")
    assert (spec.backtest.horizon, spec.backtest.test) == (3, 10)


def test_a_spec_is_never_overwritten_unasked():
    write_sales("sales.csv", seasonal_values(2))
    Path("sales.yaml").write_text("mine")
    assert "--force" in fcast("init", "sales.csv", status=2).stderr
    assert Path("sales.yaml").read_text() == "mine"
    done = fcast("init", "sales.csv", "--force")
    assert "monthly, season 12" in done.stderr
    assert load_spec(Path("sales.yaml")).datasets[0].series == ["store"]


def test_an_example_is_copied_and_a_misspelt_one_is_named():
    init(example="m4_hourly")
    assert Path("m4_hourly.yaml").read_text() == (ROOT / "configs/m4_hourly.yaml").read_text()
    with pytest.raises(InputError, match="quickstart"):
        init(example="quikstart")


def test_ids_are_found_though_the_time_and_target_are_given():
    write_sales("sales.csv", seasonal_values(2))
    assert initialised("sales.csv", time=["date"], target=["units"])[1].panel.n_series == 2


@pytest.mark.parametrize("name", ["a: b", "#1", "null", "1e3", "[x]", "it's", "010", "a\x7fb"])
def test_any_column_name_survives_the_spec(name):
    Path("sales.csv").write_text(rows(range(2000, 2020), header=f"year,{name}"))
    assert initialised("sales.csv")[0].datasets[0].target == [name]


def transactions():
    generator = np.random.default_rng(0)
    seconds = np.sort(generator.integers(0, 120 * 86_400, 900))
    return pd.DataFrame(
        {
            "Order ID": range(900),
            "Order Date": pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s"),
            "Customer": generator.integers(0, 200, 900),
            "Product": generator.choice(list("abc"), 900),
            "Quantity Ordered": generator.integers(1, 5, 900),
            "Price Each": generator.choice([1.5, 2.25], 900),
        }
    )


@pytest.mark.parametrize("pattern", ["%Y-%m-%d %H:%M:%S", "%Y-%m-%d"])
def test_transactions_are_summed_by_day(pattern):
    frame = transactions()
    frame.to_csv("orders.csv", index=False, date_format=pattern)
    _, dataset = initialised("orders.csv")
    assert only(dataset) == list(frame.resample("D", on="Order Date")["Quantity Ordered"].sum())


def test_transactions_are_summed_by_the_series_and_period_asked_for():
    frame = transactions()
    frame.to_csv("orders.csv", index=False)
    _, dataset = initialised("orders.csv", series=["product"], freq="weekly")
    weekly = frame.groupby("Product").resample("W", on="Order Date")["Quantity Ordered"].sum()
    np.testing.assert_array_equal(dataset.panel.values[:, 1:], weekly.unstack().to_numpy()[:, 1:17])


def test_a_longer_freq_resamples_regular_rows():
    Path("sales.csv").write_text(rows(pd.date_range("2024-01-01", "2024-06-30").date, [1] * 182))
    assert only(initialised("sales.csv", freq="monthly")[1]) == [31, 29, 31, 30, 31, 30]


@pytest.mark.parametrize("copies", [1, 30])
def test_copied_rows_are_reported_and_not_summed(copies):
    header, *lines = rows(pd.date_range("2024-01-01", periods=30).date).splitlines()
    Path("sales.csv").write_text("\n".join([header, *lines, *lines[:copies]]))
    with pytest.raises(InputError, match=r"(?s)two rows.*--set"):
        init(Path("sales.csv"))
    assert only(initialised("sales.csv", settings=["duplicates=last"])[1]) == list(range(1, 31))


def test_a_file_that_reads_two_ways_is_settled_by_set():
    Path("sales.csv").write_text(rows([f"{day:02}/09/2018" for day in range(1, 13)]))
    with pytest.raises(InputError, match=r"(?s)date_format.*--set"):
        init(Path("sales.csv"))
    _, dataset = initialised("sales.csv", settings=["date_format=%d/%m/%Y"])
    assert dataset.panel.frequency == "daily"


def test_sparse_counts_get_zeros_and_models_for_sparse_demand():
    days = pd.date_range("2024-01-01", periods=200)[np.random.default_rng(0).random(200) < 0.3]
    Path("parts.csv").write_text(rows(days.date, np.arange(len(days)) % 3 + 1))
    spec, _ = initialised("parts.csv")
    assert spec.datasets[0].gaps == "zero"
    assert "croston" in [model.type for model in spec.models]


def test_a_flag_may_list_columns_whose_own_names_hold_no_comma():
    months = [f"{2020 + month // 12},{month % 12 + 1}" for month in range(30)]
    Path("sales.csv").write_text(rows(months, header='a,b,"oil, gas"'))
    spec, dataset = initialised("sales.csv", time=["a,b"], target=["oil, gas"])
    assert (spec.datasets[0].time, only(dataset)) == (["a", "b"], list(range(1, 31)))
