import json

import numpy as np
import pytest
from scipy import signal, stats
from scipy.special import expit

from fcast import archive
from fcast.errors import ModelError
from fcast.models.protocol import Setup
from fcast.models.structural.gam import GamModel
from fcast.outcome import Curve
from fcast.spec.models.structural import Gam
from tests.helpers import forecast_of, panel_of
from tests.models.gam_cases import CASES, REFERENCE, simulate


def fit(panel, **options):
    return GamModel(Gam(**options)).fit(panel, Setup())


def found(fitted, kind):
    return {finding.term: finding.value for finding in fitted.findings if finding.kind == kind}


def study_panel(link):
    rows = simulate(link)
    return panel_of(rows["y"], season=6, known=dict(rows.filter(regex="^x").items()))


@pytest.mark.parametrize(("basis", "link", "method"), CASES)
def test_fitted_values_errors_and_tests_match_mgcv(basis, link, method):
    mgcv = json.loads(REFERENCE.read_text())[f"{basis} {link} {method}"]
    panel = study_panel(link)
    fitted = fit(panel, basis=basis, link=link, method=method)
    assert fitted.one_step(panel)[0] == pytest.approx(mgcv["fitted"], abs=0.02 * panel.y.std())
    assert list(found(fitted, "edf").values()) == pytest.approx(mgcv["edf"], abs=0.1)
    p_values = list(found(fitted, "p_value").values())
    assert p_values == pytest.approx(mgcv["p_value"], rel=0.05, abs=0.002)
    design = fitted.terms.design(panel, None, slice(None)) - fitted.centres
    assert np.linalg.norm(design @ fitted.root, axis=1) == pytest.approx(mgcv["errors"], rel=0.05)


@pytest.mark.parametrize("basis", ["spline", "gp"])
def test_p_values_are_about_uniform_on_pure_noise(basis):
    random = np.random.default_rng(1)
    p_values = []
    for _ in range(300):
        y, x = random.normal(size=(2, 150))
        fitted = fit(panel_of(y, season=6, known={"x": x}), basis=basis)
        p_values.append(list(found(fitted, "p_value").values()))
    for term in np.transpose(p_values):
        assert stats.kstest(term, "uniform").statistic < 0.12
        assert 0.02 <= np.mean(term < 0.05) <= 0.09


@pytest.mark.parametrize("link", ["identity", "logit"])
def test_90_percent_intervals_cover_about_90_percent(link):
    random = np.random.default_rng(2)
    inside = []
    for _ in range(100):
        x = random.normal(size=130)
        signal = np.sin(x) + 0.5 * np.cos(np.arange(130) * np.pi / 3)
        share = random.binomial(200, expit(signal - 2)) / 200
        y = share if link == "logit" else signal + random.normal(0, 0.5, 130)
        panel, options = panel_of(y, season=6, known={"x": x}), {"type": "gam", "link": link}
        lower, upper = forecast_of(options, panel, 10, probabilities=(0.05, 0.95)).quantiles[0].T
        inside += list((lower <= y[-10:]) & (y[-10:] <= upper))
    assert 0.86 < np.mean(inside) < 0.94


def test_logit_keeps_a_falling_share_and_its_intervals_inside_0_and_1():
    y = np.clip(np.linspace(0.9, -0.3, 80) + np.random.default_rng(3).normal(0, 0.03, 80), 0, 1)
    options = {"type": "gam", "link": "logit"}
    forecast = forecast_of(options, panel_of(y), 15, probabilities=(0.025, 0.975))
    assert np.all((forecast.points >= 0) & (forecast.points < 0.02))
    assert np.all((forecast.quantiles >= 0) & (forecast.quantiles <= 1))


@pytest.mark.parametrize("share", [0.0, 0.25, 1.0])
def test_logit_forecasts_a_constant_share(share):
    panel = panel_of(np.full(40, share), season=6, known={"x": np.sin(np.arange(40))})
    forecast = forecast_of({"type": "gam", "link": "logit"}, panel, 3, probabilities=(0.1, 0.9))
    assert forecast.points == pytest.approx(share, abs=1e-4)
    assert forecast.quantiles == pytest.approx(share, abs=1e-3)


def test_logit_names_a_value_that_is_no_share():
    with pytest.raises(ModelError, match=r"2000-03-01 has 1\.5"):
        fit(panel_of([0.1, 0.2, 1.5, 0.1, 0.3, 0.2]), link="logit")


def test_several_seasons_need_not_be_whole_numbers():
    time = np.arange(400)
    y = np.sin(2 * np.pi * time / 7) + 2 * np.cos(2 * np.pi * time / 30.4)
    forecast = forecast_of({"type": "gam", "seasons": [7, 30.4]}, panel_of(y), 20)
    assert forecast.points[0] == pytest.approx(y[-20:], abs=0.02)


def test_gaps_do_not_shift_the_season():
    y = np.tile([1.0, 5, 2, 8, 3, 4], 12)
    gappy = np.where(np.isin(np.arange(72), [7, 8, 30, 64, 65]), np.nan, y)
    forecast = forecast_of({"type": "gam"}, panel_of(gappy, season=6), 6)
    assert forecast.points[0] == pytest.approx(y[-6:], abs=1e-3)


def test_a_covariate_given_twice_is_shared_between_the_copies():
    random = np.random.default_rng(4)
    x = random.normal(size=80)
    panel = panel_of(3 * x + random.normal(0, 0.1, 80), known={"a": x, "b": x})
    assert forecast_of({"type": "gam"}, panel, 5).points[0] == pytest.approx(3 * x[-5:], abs=0.2)


def test_less_than_a_season_is_refused_with_the_mend():
    with pytest.raises(ModelError, match=r"seasons: \[\]"):
        fit(panel_of(np.arange(10), season=12))


def test_a_smooth_is_drawn_in_the_covariates_own_units():
    random = np.random.default_rng(5)
    price = random.uniform(10, 20, 200)
    fitted = fit(panel_of((price - 15) ** 2 + random.normal(0, 1, 200), known={"price": price}))
    curves = {curve.name: curve for curve in fitted.explain() if isinstance(curve, Curve)}
    smooth = curves["price"]
    assert smooth.x[np.argmin(smooth.y)] == pytest.approx(15, abs=0.5)
    assert np.all((smooth.lower < smooth.y) & (smooth.y < smooth.upper))
    assert curves["time"].x[0] == np.datetime64("2000-01-01")


@pytest.mark.parametrize("periods", [200, 2000])
def test_saved_state_does_not_grow_with_the_history(periods, tmp_path):
    y, x = np.random.default_rng(6).normal(size=(2, periods))
    fitted = fit(panel_of(y, season=6, known={"x": x}), basis="gp")
    assert archive.save(fitted, tmp_path / "gam") < 12_000


def test_intervals_allow_for_a_trend_that_goes_on_bending():
    random = np.random.default_rng(7)
    inside = []
    for _ in range(150):
        y = random.normal(0, 0.05, 120).cumsum().cumsum() + random.normal(size=120)
        options = {"type": "gam", "trend_k": 30}
        lower, upper = forecast_of(options, panel_of(y), 20, probabilities=(0.05, 0.95)).quantiles[
            0, -1
        ]
        inside.append(lower <= y[-1] <= upper)
    assert 0.82 < np.mean(inside) < 0.97


def test_intervals_allow_for_autocorrelated_errors():
    shocks = np.random.default_rng(8).normal(size=(300, 80))
    values = signal.lfilter([1], [1, -0.7], shocks)
    options = {"type": "gam", "trend": "linear"}
    ends = forecast_of(options, panel_of(values), 30, probabilities=(0.05, 0.95)).quantiles[:, -1]
    # Taken as independent, they cover 68%. So short a history understates their correlation.
    assert np.mean((ends[:, 0] <= values[:, -1]) & (values[:, -1] <= ends[:, 1])) > 0.8


def test_a_yearly_season_of_weeks_does_not_slip_over_decades():
    y = np.sin(2 * np.pi * np.arange(1500) * 7 / 365.25)
    points = forecast_of("gam", panel_of(y, 52, frequency="weekly"), 52).points[0]
    np.testing.assert_allclose(points, y[-52:], atol=0.02)
