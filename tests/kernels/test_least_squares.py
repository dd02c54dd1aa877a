import numpy as np
import pytest
from scipy.optimize import least_squares

from fcast.kernels.jit import inner, kernel
from fcast.kernels.least_squares import forward_differences, minimise

TIMES = np.linspace(0, 4, 40)
Y = 2 * np.exp(-1.3 * TIMES) + 0.5 + np.random.default_rng(0).normal(0, 0.02, 40)


@inner
def decay_errors(x, data, errors):
    times, y = data
    for t in range(len(y)):
        errors[t] = x[0] * np.exp(-x[1] * times[t]) + x[2] - y[t]


@inner
def decay_slopes(x, data, errors, jacobian):
    forward_differences(decay_errors, x, data, errors, jacobian)


@kernel("f8(f8[::1], f8[::1], f8[::1], f8[::1], f8[::1])")
def fit_decay(times, y, x, lower, upper):
    return minimise(decay_errors, decay_slopes, (times, y), x, lower, upper, len(y), 1e-12, 100)


@pytest.mark.parametrize("upper", [[np.inf] * 3, [np.inf, 1.0, np.inf], [1.5, 1.0, 0.3]])
def test_minimum_within_bounds_equals_scipys(upper):
    x, lower = np.array([1.0, 0.2, 0.0]), np.full(3, -np.inf)
    oracle = least_squares(
        lambda x: x[0] * np.exp(-x[1] * TIMES) + x[2] - Y, x, bounds=(lower, upper), ftol=1e-14
    )
    total = fit_decay(TIMES, Y, x, lower, np.array(upper))
    assert total == pytest.approx(2 * oracle.cost, rel=1e-6)
    assert x == pytest.approx(oracle.x, abs=1e-4)


def test_rejected_start_gives_infinity_and_stays_put():
    x = np.array([1.0, -1e6, 0.0])
    assert fit_decay(TIMES, Y, x, np.full(3, -np.inf), np.full(3, np.inf)) == np.inf
    assert x.tolist() == [1.0, -1e6, 0.0]
