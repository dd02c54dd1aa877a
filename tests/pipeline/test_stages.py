import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import fcast, fitted_models, seasonal_values, table, write_sales, write_spec

pytestmark = pytest.mark.usefixtures("workspace")
OUT = Path("results/spec")


def test_run_writes_the_documented_files_and_a_second_run_changes_none():
    spec = write_spec(["naive", "seasonal_naive"], dataset={"diagnostics": True})
    first = fcast("run", spec)
    assert fitted_models(first) == ["naive", "seasonal_naive"]
    assert "\x1b" not in first.stdout + first.stderr
    assert max(map(len, first.stdout.splitlines())) <= 80
    written = {path.name for path in OUT.iterdir()}
    assert written >= {"metrics.csv", "latency.csv", "memory.csv", "series.parquet", "spec.yaml"}
    assert written >= {"forecasts.parquet", "report.html", "report.md", "figures", "models"}
    before = (OUT / "manifest.json").read_text()

    second = fcast("run", spec)
    assert (fitted_models(second), second.stdout) == ([], first.stdout)
    fcast("prepare", spec)
    assert (OUT / "manifest.json").read_text() == before

    again = fcast("evaluate", OUT / "spec.yaml", "--out", "again", "--json")
    assert fitted_models(again) == []
    assert json.loads(again.stdout)["datasets"][0]["recommended"]
    pd.testing.assert_frame_equal(table("metrics.csv", "again"), table("metrics.csv"))


def test_only_what_an_edit_touches_is_fitted_again():
    spec = write_spec(["naive", "moving_average"])
    fcast("fit", spec)

    def refits(*arguments):
        return fitted_models(fcast("fit", spec, *arguments))

    assert refits("--set", "metrics=[wape]", "--set", "models.naive.name=last") == []
    assert refits("--set", "models.moving_average.window=6") == ["moving_average"]
    assert refits("--only", "naive", "--force") == ["naive"]
    write_sales("sales.csv", seasonal_values(3) + np.eye(3, 72))
    assert refits() == ["moving_average", "naive"]


def test_only_keeps_the_others_results_even_without_the_cache(workspace):
    spec = write_spec(["naive", "mean", "drift"])
    fcast("fit", spec, "--only", "naive")
    shutil.rmtree(workspace.parent / "cache" / "jobs")
    assert fitted_models(fcast("evaluate", spec, "--only", "drift")) == ["drift"]
    assert sorted(table("metrics.csv")["model"]) == ["drift", "naive"]
    assert "did you mean mean" in fcast("fit", spec, "--only", "maen", status=2).stderr


def test_a_report_of_other_data_never_stays_as_current():
    spec = write_spec(["naive"])
    fcast("evaluate", spec)
    scores = (OUT / "metrics.csv").read_text()
    write_sales("sales.csv", seasonal_values(3, seed=5))
    fcast("prepare", spec)
    assert not (OUT / "metrics.csv").exists()
    assert (OUT / "last_good" / "metrics.csv").read_text() == scores


def test_one_short_series_makes_a_model_partial_and_strict_makes_that_a_failure():
    values = seasonal_values(3, 60)
    values[2, :-3] = np.nan
    spec = write_spec(["seasonal_naive"], values)
    assert "s2: too short" in fcast("evaluate", spec).stderr
    assert table("metrics.csv")[["status", "n_series"]].values.tolist() == [["partial", 2]]
    fcast("evaluate", spec, "--strict", status=1)


def test_a_supplied_forecast_is_scored_and_stays_out_of_other_models():
    spec = write_spec([{"type": "column", "column": "plan"}, "linear"], seasonal_values(1))
    sales = pd.read_csv("sales.csv")
    sales.assign(plan=sales["units"] + 2).to_csv("sales.csv", index=False)
    fcast("evaluate", spec)
    errors = table("metrics.csv").set_index("model")["mae"]
    assert errors["column"] == pytest.approx(2)
    assert errors["linear"] > 1


def test_several_specs_share_a_parent_folder_and_names_stay_inside_it():
    specs = write_spec(["naive"], name="One.v2"), write_spec([{"type": "mean", "name": "../../x"}])
    Path("spec.yaml").write_text(Path("spec.yaml").read_text() + "name: ../two\n")
    fcast("fit", *specs, "--out", "all")
    assert sorted(path.name[:3] for path in Path("all").iterdir()) == ["One", "two"]
    assert Path("all/One.v2/manifest.json").exists()
    assert sorted(path.name for path in Path().iterdir() if path.is_dir()) == ["all"]


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("backtest.test=500", "leaves none"),
        ("models=[{type: linear, covariates: [price]}]", "price, which is not a covariate"),
        ("metrics=[coverage]", "levels"),
    ],
)
def test_what_cannot_work_is_refused_before_any_fit(override, expected):
    done = fcast("run", write_spec(["naive"]), "--set", override, status=2)
    assert expected in done.stderr
    assert not Path("results").exists()
