"""The shipped configs, against figures recomputed independently from the studies' data."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import ROOT, fcast


def scores(config, models, *changes):
    """The metrics of some of a config's models, by model and split."""
    settings = [part for change in changes for part in ("--set", change)]
    spec = ROOT / "configs" / f"{config}.yaml"
    fcast("evaluate", spec, "--out", "out", "--only", models, *settings)
    return pd.read_csv("out/metrics.csv").set_index(["model", "split"]).sort_index()


def test_naive_on_bolivian_lpg_scores_only_the_valid_months(mirror, workspace):
    naive = scores("bolivia_lpg", "naive", "datasets.lpg.diagnostics=false").loc["naive", "test"]
    assert (naive["n_points"], naive["mae"], round(naive["rmse"], 3)) == (42, 27.5, 44.223)


def test_baselines_on_brazil_give_the_checked_figures(mirror, workspace):
    found = scores("brazil_retail", "naive,moving_average", "datasets.brazil.diagnostics=false")
    expected = {
        ("naive", "train"): (4133, 0.578),
        ("moving_average", "train"): (4380, 0.473),
        ("naive", "test"): (5676, 0.660),
    }
    for row, (mse, r) in expected.items():
        assert (round(found.loc[row, "mse"]), round(found.loc[row, "r"], 3)) == (mse, r)
    assert found.loc["naive", "peak_similarity"].tolist() == [0, 0]
    peaks = found.loc["moving_average", "peak_similarity"]
    assert (round(peaks["train"], 3), round(peaks["test"], 3)) == (0.050, 0.037)


def test_brazils_published_naive_is_on_280_rows_and_its_r2_is_r_squared(mirror, workspace):
    changes = "datasets.brazil.diagnostics=false", "backtest.test=280"
    naive = scores("brazil_retail", "naive", *changes).loc["naive", "test"]
    assert round(naive["mse"]) == 5622
    np.testing.assert_allclose([naive["r"], naive["r"] ** 2], [0.663, 0.439], atol=5e-4)
    assert naive["r2"] == pytest.approx(0.324, abs=5e-4)


def test_britain_gives_the_checked_naive_and_beats_the_published_best(mirror, workspace):
    rmse = scores("uk_retail", "naive,ar,sarima", "datasets.britain.diagnostics=false")["rmse"]
    assert rmse["naive"].round().to_dict() == {"train": 4_244_192, "test": 5_224_021}
    assert rmse[:, "test"].min() <= 935_857


def test_britains_published_naive_is_on_78_months(mirror, workspace):
    changes = "datasets.britain.diagnostics=false", "backtest.test=78"
    assert round(scores("uk_retail", "naive", *changes).loc["naive", "test"]["rmse"]) == 5_211_767


def test_store_demands_single_window_gives_the_checked_figures(mirror, workspace):
    found = scores(
        "store_demand",
        "seasonal_naive,holt_winters,sarimax",
        "datasets.stores.diagnostics=false",
        "backtest.random=null",
        "models.holt_winters.engine=statsmodels",
    ).xs("test", level="split")
    assert found.loc["seasonal_naive", ["smape", "smape_log"]].tolist() == pytest.approx(
        [3.752, 0.932], abs=5e-4
    )
    assert found.loc["holt_winters", "smape_log"] == pytest.approx(1.36, abs=0.02)
    assert found.loc["sarimax", "smape_log"] == pytest.approx(0.848, abs=0.02)
    assert pd.read_csv("out/memory.csv").set_index("model").loc["sarimax", "model_kb"] < 20
