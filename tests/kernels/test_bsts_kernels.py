import itertools

import numba
import numpy as np
import pytest
from scipy import stats
from statsmodels.tsa.statespace.structural import UnobservedComponents

from fcast.kernels.bsts_gibbs import predict, sample
from fcast.kernels.bsts_states import draw_states, kalman_filter
from fcast.models.structural import bsts_components as parts
from fcast.models.structural.bsts_components import Structure

PERIODS = 40


@numba.njit
def state_draws(system, variances, y, random, count):
    filtered = kalman_filter(system, variances, y)
    return [draw_states(system, variances, filtered, y, random)[0] for _ in range(count)]


def gappy_series():
    random = np.random.default_rng(0)
    y = np.cumsum(random.normal(0, 0.2, PERIODS)) + random.normal(0, 0.5, PERIODS)
    y[[5, 20, 21, -1]] = np.nan
    return y, random.normal(size=(PERIODS, 2))


def draws_of(structure, y, x, inclusion, count):
    blocks, static = structure.blocks(x), structure.static(x)
    priors = parts.priors_of(blocks, structure.order, static.shape[1], inclusion)
    names, owners = parts.components_of(blocks)
    draws = np.empty((count, len(priors.scales) + structure.order + static.shape[1]))
    system, moments = parts.system_of(blocks, len(y)), np.zeros((2, len(y), len(names)))
    sample(system, priors, y, static, owners, 200, np.random.default_rng(1), draws, moments)
    return draws


def likelihood(y, covariance):
    seen = ~np.isnan(y)
    inner = covariance[..., seen, :][..., seen]
    squares = np.linalg.solve(inner, y[seen]) @ y[seen]
    return np.exp(-(squares + np.linalg.slogdet(inner)[1]) / 2)


def half_normal_grid(scale, count):
    return stats.halfnorm.ppf((np.arange(count) + 0.5) / count, scale=scale)


WALK = np.minimum.outer(np.arange(PERIODS), np.arange(PERIODS))


@pytest.mark.parametrize("seasonal", ["dummy", "trigonometric"])
def test_state_draws_match_the_statsmodels_smoother_when_variances_are_fixed(seasonal):
    y, x = gappy_series()
    season = 6 if seasonal == "dummy" else 7
    blocks = Structure("linear", seasonal, season, 3, 0, {}, PERIODS).blocks(x)
    system, variances = parts.system_of(blocks, PERIODS), np.array([0.25, 0.04, 0.001, 0.01])
    shape = {"seasonal": 6} if seasonal == "dummy" else {"freq_seasonal": [{"period": 7}]}
    reference = UnobservedComponents(y, "local linear trend", **shape)
    reference.ssm.initialize_known(np.zeros(len(system.initial)), np.diag(system.initial))
    smoothed = reference.smooth(variances)
    deviations = np.sqrt(np.diagonal(smoothed.smoothed_state_cov))

    draws = np.array(state_draws(system, variances, y, np.random.default_rng(1), 10_000))
    assert np.abs((draws.mean(axis=0) - smoothed.smoothed_state.T) / deviations).max() < 0.04
    assert draws.var(axis=0) == pytest.approx(deviations**2, rel=0.06)
    means, spreads = predict(system, variances, y)
    assert means == pytest.approx(smoothed.forecasts[0])
    assert spreads == pytest.approx(smoothed.forecasts_error_cov[0, 0])


def test_variances_and_inclusion_match_the_posterior_found_by_quadrature():
    y, x = gappy_series()
    y = y + 0.1 * x[:, 0]
    noise, level = np.meshgrid(half_normal_grid(1, 60), half_normal_grid(0.3, 30))
    base = 25 + np.multiply.outer(noise**2, np.eye(PERIODS)) + np.multiply.outer(level**2, WALK)
    choices = np.array(list(itertools.product([0, 1], repeat=2)))
    weights = np.array(
        [likelihood(y, base + x * c @ x.T) * np.prod(np.where(c, 0.3, 0.7)) for c in choices]
    )
    weights /= weights.sum()

    draws = draws_of(Structure("level", "none", 1, 0, 0, {}, PERIODS), y, x, 0.3, 20_000)
    expected = [np.sum(weights * noise), np.sum(weights * level)]
    assert np.sqrt(draws[:, :2]).mean(axis=0) == pytest.approx(expected, rel=0.03)
    inclusion = weights.sum(axis=(1, 2)) @ choices
    assert 0.2 < inclusion[0] < 0.8
    assert (draws[:, 2:] != 0).mean(axis=0) == pytest.approx(inclusion, abs=0.02)


def test_inclusion_of_a_drifting_coefficient_matches_the_posterior_found_by_quadrature():
    y, x = gappy_series()
    x = x[:, :1]
    y = y + 0.25 * x[:, 0]
    noise, drift = np.meshgrid(half_normal_grid(1, 60), half_normal_grid(0.03, 20))
    base = 25 + np.multiply.outer(noise**2, np.eye(PERIODS))
    regression = x @ x.T * (1 + np.multiply.outer(drift**2, WALK))
    odds = likelihood(y, base + regression).sum() / likelihood(y, base).sum()

    draws = draws_of(Structure("none", "none", 1, 0, 0, {"x": 0}, PERIODS), y, x, 0.5, 20_000)
    assert 0.1 < odds < 9
    assert np.mean(draws[:, 1] > 0) == pytest.approx(odds / (1 + odds), abs=0.02)


def test_an_autoregression_matches_the_posterior_found_by_quadrature():
    y, x = gappy_series()
    noise, shock = np.meshgrid(half_normal_grid(1, 24), half_normal_grid(0.5, 24))
    lags = np.subtract.outer(np.arange(PERIODS), np.arange(PERIODS))
    slab = np.linspace(-1, 1, 41)[1:] - 0.025
    coefficients, priors = np.append(0, slab), np.append(1, 0.05 * stats.norm.pdf(slab, 0, 0.5))
    weights = []
    for coefficient, prior in zip(coefficients, priors, strict=True):
        first, *later = np.tril(coefficient ** np.abs(lags)).T
        covariance = np.multiply.outer(shock**2, np.transpose(later) @ later)
        covariance += 25 + np.outer(first, first) / 4 + np.multiply.outer(noise**2, np.eye(PERIODS))
        weights.append(prior * likelihood(y, covariance))
    weights = np.array(weights) / np.sum(weights)

    draws = draws_of(Structure("none", "none", 1, 0, 1, {}, PERIODS), y, x[:, :0], 1.0, 40_000)
    expected = [np.sum(weights * noise), np.sum(weights * shock)]
    assert np.sqrt(draws[:, :2]).mean(axis=0) == pytest.approx(expected, rel=0.03)
    assert np.mean(draws[:, 2] == 0) == pytest.approx(weights[0].sum(), abs=0.02)
