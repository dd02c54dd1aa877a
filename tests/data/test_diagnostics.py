import numpy as np
import pandas as pd
import pytest

from fcast.data.diagnostics import write_diagnostics
from tests.helpers import panel_of, seasonal_values


def test_a_random_walk_is_stationary_only_once_differenced(tmp_path):
    walk = np.random.default_rng(1).normal(size=1500).cumsum()
    write_diagnostics("walk", panel_of(walk), "y", tmp_path)
    verdicts = pd.read_csv(tmp_path / "stationarity.csv").groupby("form")["verdict"].agg(set)
    assert verdicts.to_dict() == {"level": {"not stationary"}, "differenced": {"stationary"}}
    first_lags = pd.read_csv(tmp_path / "correlations.csv").query("lag == 1")["acf"]
    np.testing.assert_allclose(first_lags, [1, 0], atol=0.15)


def test_three_series_stand_for_a_panel_and_their_names_stay_text(tmp_path):
    values = seasonal_values(5) * np.arange(1, 6)[:, None]
    ids = np.array(["=1+1", "b", "$\\bad{$", "d", "../東京"])
    write_diagnostics("shops", panel_of(values, 12, ids=ids), "y", tmp_path)
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert list(summary["series"]) == ["all series", "../東京", "$\\bad{$", "'=1+1"]
    np.testing.assert_allclose(summary["mean"], [values.mean(), *values[::-2].mean(axis=1)])
    season = pd.read_csv(tmp_path / "decomposition.csv")["season"].tail(12)
    assert np.ptp(season) == pytest.approx(20, rel=0.15)
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        "largest_series",
        "middle_series",
        "smallest_series",
    }


@pytest.mark.parametrize(
    "values",
    [[7] * 30, [3], [1, *[np.nan] * 20, 2, np.nan], range(30), [0] * 29 + [1e150], [np.nan] * 3],
    ids=["constant", "one value", "gappy", "a line", "one spike", "empty"],
)
def test_an_awkward_series_never_fails_the_diagnostics(tmp_path, values):
    write_diagnostics("odd", panel_of(list(values), 12), "y", tmp_path)
    assert (tmp_path / "summary.csv").exists()
