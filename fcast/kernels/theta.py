"""The Theta models in the state space form of Fiorucci and others (2016).

The forecast of period t is

    level + share ((1 - alpha)^(t-1) intercept + (1 - (1 - alpha)^t) / alpha slope)

where the level is simply smoothed and `share` is 1 - 1 / theta. The line is the least-squares one
through the training values or, in a dynamic model, through the periods before t. A gap or a future
period takes its own forecast as its value.
"""

from typing import NamedTuple

import numpy as np

from fcast.kernels.jit import Floats, Ints, inner, kernel
from fcast.kernels.least_squares import forward_differences, minimise

# A row of parameters. The first three can be estimated; the line is a static model's.
ALPHA, LEVEL, SHARE, INTERCEPT, SLOPE = range(5)

# A dynamic line means little until it has seen this many periods.
SETTLING = 3
_TOLERANCE = 1e-6
_ITERATIONS = 50


class _Problem(NamedTuple):
    y: Floats
    parameters: Floats
    dynamic: bool


@inner
def _smooth(problem: _Problem, forecasts: Floats) -> None:
    """Fill `forecasts`, which may run on past the end of the series."""
    y, parameters, dynamic = problem
    alpha, level, share = parameters[ALPHA], parameters[LEVEL], parameters[SHARE]
    intercept, slope = (0.0, 0.0) if dynamic else (parameters[INTERCEPT], parameters[SLOPE])
    left, lag, total, weighted_total = 1.0, 1.0, 0.0, 0.0
    for t in range(len(forecasts)):
        forecasts[t] = level + share * (left * intercept + lag * slope)
        value = y[t] if t < len(y) and not np.isnan(y[t]) else forecasts[t]
        level += alpha * (value - level)
        # Arithmetic on subnormal numbers is slow, so the start is forgotten outright.
        left, lag = (1 - alpha) * left if left > 1e-30 else 0.0, 1 + (1 - alpha) * lag
        if dynamic:
            n = t + 1.0
            total, weighted_total = total + value, weighted_total + n * value
            slope = 6 * (2 * weighted_total - (n + 1) * total) / (n * (n * n - 1)) if t else 0.0
            intercept = total / n - slope * (n + 1) / 2


@inner
def _residuals(x: Floats, problem: _Problem, errors: Floats) -> None:
    y, parameters, dynamic = problem
    for i in range(len(x)):
        parameters[i] = x[i]
    _smooth(problem, errors)
    for t in range(len(y)):
        errors[t] = 0.0 if np.isnan(y[t]) or (dynamic and t < SETTLING) else y[t] - errors[t]


@inner
def _slopes(x: Floats, problem: _Problem, errors: Floats, jacobian: Floats) -> None:
    forward_differences(_residuals, x, problem, errors, jacobian)


@kernel("void(f8[:, ::1], i8[::1], b1, f8[::1], f8[::1], f8[:, ::1])")
def estimate(
    values: Floats,
    firsts: Ints,
    dynamic: bool,
    lower: Floats,
    upper: Floats,
    parameters: Floats,
) -> None:
    """Move as many of each series' `parameters` as have bounds to the least sum of squares."""
    x = np.empty(len(lower))
    for row in range(len(values)):
        y = values[row, firsts[row] :]
        for i in range(len(x)):
            x[i] = parameters[row, i]
        problem = _Problem(y, parameters[row], dynamic)
        minimise(_residuals, _slopes, problem, x, lower, upper, len(y), _TOLERANCE, _ITERATIONS)
        for i in range(len(x)):
            parameters[row, i] = x[i]


@kernel("void(f8[:, ::1], i8[::1], b1, f8[:, ::1], f8[:, ::1])")
def project(
    values: Floats, firsts: Ints, dynamic: bool, parameters: Floats, forecasts: Floats
) -> None:
    """Fill `forecasts` from where each series' errors count, through its end and beyond."""
    for row in range(len(values)):
        problem = _Problem(values[row, firsts[row] :], parameters[row], dynamic)
        _smooth(problem, forecasts[row, firsts[row] :])
        for t in range(firsts[row], min(firsts[row] + dynamic * SETTLING, forecasts.shape[1])):
            forecasts[row, t] = np.nan
