import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fcast.outcome import Finding, Outcome
from fcast.schedule import random
from fcast.scoring import parquet_tables
from fcast.scoring.evaluate import evaluate
from tests.helpers import seasonal_values
from tests.trials import actuals, experiment_of, noisy, outcome_of, trial_of, with_models

DEFAULTS = ["mase", "rmse", "mae", "smape", "bias", "peak_similarity"]
FIXED = ["dataset", "model", "split", "status", "n_series", "n_points"]


@pytest.fixture
def trial():
    """Three series over 17 test periods, one of them missing; `picky` fails the last series."""
    values = seasonal_values(3, 60)
    values[0, 50] = np.nan
    keys = {"region": np.array(["N", "N", "=S"]), "model": np.array(["x", "y", "z"])}
    trial = trial_of(values, 17, 4, keys=keys)
    points = np.nan_to_num(actuals(trial), nan=100) + 2
    points[:, trial.schedule.columns < 0] = np.nan
    picky = points.copy()
    picky[2] = np.nan
    findings = [Finding("order", "arima", "(1,0,0)", "s0"), Finding("weight", "a", 0.5)]
    return with_models(
        trial,
        outcome_of("whole", points, train=values[:, :43] - 1, findings=findings),
        outcome_of("picky", picky),
        Outcome("broken", "lstm", "tensorflow", "failed", "no library"),
    )


def tables(trials, folder, *names, **keys):
    evaluate(trials, experiment_of(**keys), folder)
    readers = {"csv": pd.read_csv, "parquet": pd.read_parquet}
    found = [readers[name.split(".")[1]](folder / name) for name in names]
    return found[0] if len(found) == 1 else found


def test_metrics_has_a_row_for_each_model_and_split_on_its_own_points(trial, tmp_path):
    metrics = tables([trial], tmp_path, "metrics.csv")
    assert list(metrics) == FIXED + DEFAULTS
    assert metrics[FIXED[1:]].to_numpy().tolist() == [
        ["whole", "test", "ok", 3, 50],
        ["whole", "train", "ok", 3, 129],
        ["picky", "test", "partial", 2, 33],
        ["broken", "test", "failed", 0, 0],
    ]
    assert metrics["bias"].tolist() == pytest.approx([2, -1, 2, np.nan], nan_ok=True)


def test_cost_tables_have_their_columns_and_a_row_for_a_failed_model(trial, tmp_path):
    latency, memory = tables([trial], tmp_path, "latency.csv", "memory.csv")
    assert ",".join(latency) == (
        "dataset,model,engine,n_fits,fit_ms,fit_ms_me,predict_ms,predict_ms_me,cpu_s,startup_s"
    )
    assert ",".join(memory) == "dataset,model,peak_rss_mib,baseline_rss_mib,model_kb"
    assert latency.loc[0, ["fit_ms", "fit_ms_me"]].tolist() == pytest.approx(
        [0.5, 0.0098], rel=1e-3
    )
    assert memory["peak_rss_mib"].isna().tolist() == [False, False, True]


def test_series_table_keeps_the_ids_and_says_why_a_series_failed(trial, tmp_path):
    series = tables([trial], tmp_path, "series.parquet").set_index(["model", "series"])
    assert len(series) == 9
    assert series.loc[("whole", "s2"), ["region", "id_model"]].tolist() == ["=S", "z"]
    assert series.loc[("whole", "s2"), "mae"] == pytest.approx(2)
    assert series.loc[("picky", "s2"), "failure"] == "too short"
    assert series.loc["broken", "failure"].tolist() == ["no library"] * 3


def test_undefined_values_are_empty_counted_and_explained(tmp_path):
    trial = trial_of([[5, 5, 5, 5, 6, 0], [1, 2, 3, 4, 5, 6]], 2, season=1)
    trial = with_models(trial, m=actuals(trial) + 1)
    series = tables([trial], tmp_path, "series.parquet", metrics=["mase", "mape"])
    assert series["mase"].isna().tolist() == [True, False]
    assert series["undefined"][0] == (
        "mase: training is too short, or has no change from season to season; "
        "mape: 1 point left out where the actual is 0"
    )
    (dataset,) = json.loads((tmp_path / "summary.json").read_text())["datasets"]
    undefined = dataset["leaderboard"][0]["test"]["undefined"]
    assert (undefined["mase"]["series"], undefined["mape"]["points"]) == (1, 1)


def test_forecasts_has_a_row_for_each_point_however_it_is_cut(trial, tmp_path, monkeypatch):
    forecasts = tables([trial], tmp_path, "forecasts.parquet")
    assert ",".join(forecasts) == "dataset,model,series,origin,step,time,actual,forecast"
    assert forecasts["model"].value_counts().to_dict() == {"whole": 51, "picky": 34}
    row = forecasts.iloc[17 + 5]
    assert (row["series"], row["step"]) == ("s1", 2)
    assert (row["origin"], row["time"]) == (pd.Timestamp("2003-11"), pd.Timestamp("2004-01"))
    assert row["forecast"] == row["actual"] + 2 == trial.dataset.panel.values[1, 48] + 2
    monkeypatch.setattr(parquet_tables, "_PIECE_ROWS", 1)
    pd.testing.assert_frame_equal(tables([trial], tmp_path, "forecasts.parquet"), forecasts)


def test_levels_add_interval_columns_and_metrics(tmp_path):
    trial = trial_of(levels=[95, 80])
    points = actuals(trial) + 1.5
    trial = with_models(
        trial, outcome_of("m", points, quantiles=points[..., None] + [-2, -1, 1, 2])
    )
    metrics, forecasts = tables([trial], tmp_path, "metrics.csv", "forecasts.parquet")
    assert list(forecasts)[-4:] == ["lo_80", "hi_80", "lo_95", "hi_95"]
    assert (forecasts["hi_95"] - forecasts["forecast"]).to_numpy() == pytest.approx(2)
    columns = ["coverage_80", "coverage_95", "interval_width_80", "interval_width_95"]
    assert metrics.loc[0, columns].tolist() == pytest.approx([0, 100, 2, 4])
    assert metrics.loc[0, "wql"] > 0


def test_tolerance_brings_the_precision_beside_it(trial, tmp_path):
    asked = ["peak_similarity", {"type": "peak_similarity", "tolerance": 1, "name": "near"}]
    metrics = tables([trial], tmp_path, "metrics.csv", metrics=asked)
    assert list(metrics)[6:] == ["peak_similarity", "near", "near_precision"]


def test_random_windows_add_margins_of_error(tmp_path):
    trial = trial_of(schedule=random(120, 52, 52, 200, seed=1))
    trial = with_models(trial, m=noisy(trial, 1))
    metrics = tables([trial], tmp_path, "metrics.csv", metrics=["mae"])
    assert list(metrics) == [*FIXED, "mae", "mae_me"]
    assert 0 < metrics.loc[0, "mae_me"] < 0.1


def test_groups_and_findings_are_tidy_and_stay_text(trial, tmp_path):
    groups, findings = tables([trial], tmp_path, "groups.csv", "findings.csv")
    regions = groups[(groups["model"] == "whole") & (groups["by"] == "region")]
    assert regions[["group", "n_series", "n_points"]].to_numpy().tolist() == [
        ["'=S", 1, 17],
        ["N", 2, 33],
    ]
    assert ",".join(findings) == "dataset,model,series,kind,term,value"
    assert findings["value"].tolist() == ["(1,0,0)", "0.5"]


def test_datasets_with_dates_and_with_period_numbers_share_the_tables(trial, tmp_path):
    panel = replace(trial.dataset.panel, times=np.arange(60)[None])
    numbered = replace(trial, name="numbered", dataset=replace(trial.dataset, panel=panel, keys={}))
    forecasts, series = tables([trial, numbered], tmp_path, "forecasts.parquet", "series.parquet")
    assert forecasts.groupby("dataset")["time"].first().tolist() == ["43", "2003-08-01 00:00:00"]
    assert series["region"].isna().sum() == 9


def test_trial_of_failures_alone_still_gives_every_table(trial, tmp_path):
    failed = replace(trial, outcomes=trial.outcomes[2:])
    metrics, forecasts = tables([failed], tmp_path, "metrics.csv", "forecasts.parquet")
    assert (list(metrics), len(forecasts.columns), len(forecasts)) == (FIXED + DEFAULTS, 8, 0)
    assert json.loads((tmp_path / "summary.json").read_text())["datasets"][0]["recommended"] is None
