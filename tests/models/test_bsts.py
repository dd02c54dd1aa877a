import numpy as np
import pytest
from scipy import signal, stats

from fcast import archive
from fcast.errors import ModelError
from fcast.models.protocol import Setup
from fcast.models.structural.bsts import BstsModel, effective_sample_size, mixture_quantiles
from fcast.outcome import Curve
from fcast.spec.models.structural import Bsts
from tests.helpers import forecast_of, panel_of, seasonal_values


def fit(panel, **options):
    return BstsModel(Bsts(**{"draws": 500} | options)).fit(panel, Setup())


def found(fitted, kind):
    return {finding.term: finding.value for finding in fitted.findings if finding.kind == kind}


def test_90_percent_intervals_cover_85_to_95_percent_of_simulated_futures():
    random = np.random.default_rng(0)
    inside = []
    for _ in range(200):
        slope, level, season, noise, x = random.normal(size=(5, 106))
        y = np.cumsum(np.cumsum(0.01 * slope) + 0.2 * level) + 0.5 * noise + 0.5 * x
        y += signal.lfilter([0.1], np.ones(6), season) + np.cos(np.arange(106) * np.pi / 3)
        panel = panel_of(y, season=6, known={"x": x})
        options = {"type": "bsts", "draws": 100, "burn": 100}
        lower, upper = forecast_of(options, panel, 6, probabilities=(0.05, 0.95)).quantiles[0].T
        inside.append((lower <= y[-6:]) & (y[-6:] <= upper))
    assert 0.85 <= np.mean(inside) <= 0.95
    assert np.mean(inside, axis=0) == pytest.approx(0.9, abs=0.06)


def test_sparse_ar_finds_the_lags_that_matter():
    y = signal.lfilter([1], [1, -0.5, 0, 0, 0.4], np.random.default_rng(1).normal(size=500))
    fitted = fit(panel_of(y), trend="none", ar=5, draws=1000)
    included = np.array(list(found(fitted, "inclusion_probability").values()))
    assert included[[0, 3]].min() > 0.9
    assert included[[1, 2, 4]].mean() < 0.3
    assert found(fitted, "coefficient")["ar lag 4"] == pytest.approx(-0.4, abs=0.12)


def test_a_coefficient_is_reported_in_the_datas_units():
    price, idle, noise = np.random.default_rng(2).normal(size=(3, 150))
    fitted = fit(panel_of(500 - 40 * price + 5 * noise, known={"price": 10 * price, "idle": idle}))
    assert found(fitted, "coefficient")["price"] == pytest.approx(-4, abs=0.15)
    assert found(fitted, "standard_deviation")["noise"] == pytest.approx(5, abs=0.8)
    assert found(fitted, "inclusion_probability")["idle"] < 0.1


def test_without_the_spike_every_regressor_is_always_in():
    y, idle = np.random.default_rng(3).normal(size=(2, 60))
    for dynamic in (False, True):
        fitted = fit(panel_of(y, known={"idle": idle}), spike_and_slab=False, dynamic=dynamic)
        assert found(fitted, "inclusion_probability") == {"idle": 1}


def test_dynamic_regression_follows_a_coefficient_that_changes_sign():
    x, idle, noise = np.random.default_rng(4).normal(size=(3, 210))
    y = np.linspace(-2, 2, 210) * x + 0.3 * noise
    panel = panel_of(y, known={"idle": idle, "x": x})

    def error(dynamic):
        forecast = forecast_of({"type": "bsts", "draws": 300, "dynamic": dynamic}, panel, 10)
        return np.abs(forecast.points[0] - y[-10:]).mean()

    assert max(error(True), error(["x"])) < error(False) / 3


def test_dynamic_must_name_a_covariate_in_use():
    with pytest.raises(ModelError, match="names prize, and the covariates are: price"):
        fit(panel_of(np.arange(20), known={"price": np.arange(20) % 3}), dynamic="prize")


@pytest.mark.parametrize("seasonal", ["dummy", "trigonometric"])
def test_a_season_is_forecast_through_gaps_without_filling(seasonal):
    y = np.tile([1.0, 5, 2, 8, 3, 4], 12) + 0.1 * np.arange(72)
    gappy = np.where(np.isin(np.arange(72), [7, 8, 30, 64, 65]), np.nan, y)
    options = {"type": "bsts", "seasonal": seasonal, "draws": 100}
    assert forecast_of(options, panel_of(gappy, 6), 6).points[0] == pytest.approx(y[-6:], abs=0.01)


@pytest.mark.parametrize(
    ("periods", "season", "chosen"),
    [(30, 12, "dummy"), (20, 12, "none"), (110, 52, "trigonometric")],
)
def test_an_automatic_season_reports_its_choice(periods, season, chosen):
    fitted = fit(panel_of(seasonal_values(1, periods, season), season), draws=20, burn=0)
    assert found(fitted, "structure") == {"season": chosen}


def test_a_season_that_was_asked_for_is_never_dropped():
    with pytest.raises(ModelError, match="season of 12"):
        fit(panel_of(np.arange(12), season=12), seasonal="dummy")


def test_components_add_up_to_the_series_less_its_noise():
    x = np.random.default_rng(5).normal(size=72)
    y = seasonal_values()[0] + 5 * x
    curves = [c for c in fit(panel_of(y, 12, known={"x": x})).explain() if isinstance(c, Curve)]
    assert [curve.name for curve in curves] == ["trend", "season", "regression"]
    assert np.std(y - sum(curve.y for curve in curves)) < 2
    assert curves[0].y == pytest.approx(100 + 0.3 * np.arange(72), abs=2)


def test_effective_sample_size_matches_theory_for_an_autoregression():
    noise = np.random.default_rng(6).normal(size=100_000)
    chain = signal.lfilter([1], [1, -0.8], noise)
    assert effective_sample_size(chain) == pytest.approx(100_000 * 0.2 / 1.8, rel=0.1)
    assert effective_sample_size(noise) == pytest.approx(100_000, rel=0.05)


def test_mixture_quantiles_invert_the_mixtures_distribution():
    means, deviations = np.array([[0.0], [5.0]]), np.array([[1.0], [0.2]])
    quantiles = mixture_quantiles(means, deviations, [0.1, 0.8])
    assert stats.norm.cdf(quantiles, means, deviations).mean(axis=0) == pytest.approx([0.1, 0.8])


@pytest.mark.parametrize("periods", [400, 2000])
def test_saved_state_does_not_grow_with_the_history(periods, tmp_path):
    fitted = fit(panel_of(seasonal_values(1, periods, 6), season=6), draws=400, burn=0)
    assert archive.save(fitted, tmp_path / "bsts") < 20_000
