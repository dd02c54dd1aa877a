import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fcast import archive
from fcast.errors import ModelError
from fcast.models.protocol import Setup
from fcast.spec.models.catalog import parse_model
from tests.helpers import ROOT, fcast, forecast_of, model_of, panel_of, seasonal_values

PANEL = panel_of(seasonal_values(2), 12)
LAST = "class Mine:\n    def forecast(self, y, steps):\n        return [y[-1]] * steps\n"


@pytest.fixture
def own(tmp_path):
    def options(source, file="mine.py", **more):
        (tmp_path / file).write_text(source)
        return {"type": "python", "class": f"{tmp_path / file}:Mine", **more}

    return options


def test_the_docs_example_runs_and_an_edit_to_it_refits(workspace):
    page = (ROOT / "docs" / "own-model.md").read_text()
    code, spec = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("python", "yaml"))
    Path("spec.yaml").write_text(spec)

    def forecasts(source):
        Path("seasonal_median.py").write_text(source)
        fcast("evaluate", "spec.yaml", "--set", "datasets.wineind.diagnostics=false")
        frame = pd.read_parquet("results/spec/forecasts.parquet")
        return frame.loc[frame["model"] == "median", "forecast"].to_numpy()

    first = forecasts(code)
    np.testing.assert_allclose(forecasts(code.replace("+ self", "+ 7 + self")), first + 7)
    assert len(first) == 36
    assert not Path("__pycache__").exists()


def test_a_regressor_gets_the_same_features_as_the_built_in_learners():
    shared = {"lags": 12, "calendar": "month", "scope": "global"}
    ridge = {"type": "python", "class": "sklearn.linear_model.Ridge", "params": {"alpha": 3}}
    expected = forecast_of({"type": "linear", "alpha": 3, **shared}, PANEL, 4).points
    np.testing.assert_allclose(forecast_of(ridge | shared, PANEL, 4).points, expected)


def test_a_forecaster_gets_filled_values_and_aligned_covariates(own):
    source = """
class Mine:
    def fit(self, y, X):
        self.line = __import__("numpy").polyfit(X[:, 0], y, 1)
    def forecast(self, y, steps, X):
        return self.line[0] * X[len(y):, 0] + self.line[1]
    def explain(self):
        return {"slope": self.line[0], "kind": "line"}
"""
    price = np.array([9, 1, 2, 2, 5, 3, 8, 4.0])
    values = np.where(np.isin(np.arange(8), [0, 3]), np.nan, 10 + 2 * price)
    panel = panel_of(values, known={"price": price})
    np.testing.assert_allclose(forecast_of(own(source), panel, 2).points, [[26, 18]])
    findings = model_of(own(source)).fit(panel, Setup()).explain()
    assert [type(finding.value) for finding in findings] == [float, str]


def test_one_step_is_a_forecast_from_each_origin(own):
    one_step = model_of(own(LAST)).fit(PANEL, Setup()).one_step(PANEL)
    np.testing.assert_array_equal(one_step[:, 1:], PANEL.values[:, :-1])


@pytest.mark.parametrize("state", ["y[:3] * 2", "StandardScaler().fit(y[:, None])"])
def test_a_forecaster_is_saved_with_what_it_learnt(own, tmp_path, state):
    source = f"""
from sklearn.preprocessing import StandardScaler
class Mine:
    def fit(self, y):
        self.state = {state}
    def forecast(self, y, steps):
        return getattr(self.state, "mean_", self.state)[:1]
"""
    history, future = PANEL.between(0, 70), PANEL.future(69, 1)
    fitted = model_of(own(source)).fit(history, Setup())
    archive.save(fitted, tmp_path / "saved")
    loaded = archive.load(tmp_path / "saved", own_code=True).forecast(history, future).points
    assert np.isfinite(loaded).all()
    np.testing.assert_array_equal(loaded, fitted.forecast(history, future).points)


def test_a_file_named_like_an_installed_module_is_still_the_one_loaded(own):
    points = forecast_of(own(LAST, file="statistics.py"), PANEL).points
    np.testing.assert_array_equal(points[:, 0], PANEL.values[:, -2])


def test_files_that_the_class_imports_are_watched_and_others_are_not(own, tmp_path):
    (tmp_path / "near.py").write_text("import far")
    for name in ("far", "unrelated"):
        (tmp_path / f"{name}.py").touch()
    files = parse_model(own(f"import numpy\nfrom near import x\n{LAST}")).files()
    assert [file.name for file in files] == ["far.py", "mine.py", "near.py"]


def test_a_forecast_of_the_wrong_length_fails_its_series(own):
    forecast = forecast_of(own(LAST.replace(" * steps", "")), PANEL, 3)
    assert forecast.failures[0] == "`forecast` gave 1 values for 3 steps"


@pytest.mark.parametrize(
    ("source", "more", "message"),
    [
        ("class Mine(", {}, r"SyntaxError.*line 1"),
        ("class Other: ...", {}, "has no class Mine"),
        ("class Mine: ...", {}, r"needs `forecast\(y, steps\)`"),
        (LAST.replace("y, steps", "steps"), {}, "must take the history"),
        (LAST, {"params": {"window": 3}}, "`params` do not suit Mine"),
        (LAST, {"covariates": "price"}, "cannot use covariates"),
        (LAST, {"scope": "global"}, "`scope` is for regressors"),
    ],
)
def test_a_class_that_cannot_serve_is_refused_before_any_fit(own, source, more, message):
    with pytest.raises(ModelError, match=message):
        model_of(own(source, **more))
