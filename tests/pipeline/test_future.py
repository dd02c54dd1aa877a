from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import fcast, seasonal_values, table, write_sales, write_spec

pytestmark = pytest.mark.usefixtures("workspace")


def test_the_recommended_model_forecasts_every_series_and_a_new_one_falls_back():
    values = np.tile([10.0, 50, 20], (3, 12)) + np.random.default_rng(0).normal(0, 0.1, (3, 36))
    values[2, :-2] = np.nan
    backtest = {"horizon": 3, "levels": [80, 95]}
    spec = write_spec(["naive", "seasonal_naive"], values, dataset={"season": 3}, backtest=backtest)

    done = fcast("forecast", spec, "--horizon", "2")

    future = table("future.csv")
    assert list(future) == [
        *("dataset", "model", "series", "time", "store", "forecast"),
        *("lo_80", "hi_80", "lo_95", "hi_95"),
    ]
    assert future["time"].tolist() == ["2003-01-01", "2003-02-01"] * 3
    assert future["model"].tolist() == ["seasonal_naive"] * 4 + ["naive (fallback)"] * 2
    expected = [*values[0, -3:-1], *values[1, -3:-1], values[2, -1], values[2, -1]]
    np.testing.assert_allclose(future["forecast"], expected)
    assert (np.diff(future[["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]])[:4] > 0).all()
    assert "could not serve 1" in done.stdout
    assert list(Path("results/spec/figures").glob("future-*.png"))


def test_known_covariates_come_from_rows_with_no_target_and_absent_ones_are_named():
    promo = np.random.default_rng(0).integers(0, 2, 60)
    spec = write_spec(["linear"], [10 + 5 * promo], dataset={"known": ["promo"]})
    sales = pd.read_csv("sales.csv").assign(promo=promo)
    ahead = pd.DataFrame({"date": ["2005-01-01", "2005-02-01"], "store": "s0", "promo": [0, 1]})
    pd.concat([sales, ahead]).to_csv("sales.csv", index=False)

    refused = fcast("forecast", spec, "--only", "linear", "--horizon", "4", status=2)
    assert "promo of s0 for 2005-03-01 to 2005-04-01" in refused.stderr
    fcast("forecast", spec, "--only", "linear", "--horizon", "2")
    np.testing.assert_allclose(table("future.csv")["forecast"], [10, 15], atol=0.3)


@pytest.mark.parametrize("backtest", [{}, {"window": 20}, {"align": "end"}])
def test_no_refit_applies_the_saved_slopes_to_newer_data(backtest):
    line = np.arange(40.0)
    spec = write_spec(["drift"], {"b": line, "c": 2 * line}, backtest={"horizon": 2, **backtest})
    fcast("fit", spec)
    jumped = np.append(line, 100)
    write_sales("sales.csv", {"a": jumped, "c": 2 * jumped})

    fcast("forecast", spec, "--only", "drift", "--no-refit")

    future = table("future.csv")
    assert future["model"].tolist() == ["naive (fallback)"] * 2 + ["drift"] * 2
    assert future["forecast"].tolist() == [100, 100, 202, 204]
    assert list(Path("results/spec/models").rglob("model.json"))


def test_no_refit_says_why_it_cannot_serve():
    spec = write_spec(["drift"], seasonal_values(1))
    arguments = "forecast", spec, "--only", "drift", "--no-refit"
    assert "no saved model" in fcast(*arguments, status=2).stderr
    fcast("fit", spec)
    assert "horizon of at most 12" in fcast(*arguments, "--horizon", "13", status=2).stderr
