"""Exponential smoothing in state space form (Hyndman, Koehler, Ord and Snyder, 2008).

With base = level + phi slope, the forecast is base + index, or base index under a multiplicative
season. Its error e, which is 0 in a gap, then corrects the states:

    level = base + alpha u
    slope = phi slope + alpha beta u
    index = index + (1 - alpha) gamma v

where u = v = e, or u = e / index and v = e / base under a multiplicative season. Written so, each
weight lies between 0 and 1 whatever the others are. The kind of error changes the likelihood and
the variances alone. A model without a trend or a season holds those weights and states at 0.
"""

from typing import NamedTuple

import numpy as np

from fcast.kernels.jit import Floats, Ints, inner, kernel
from fcast.kernels.least_squares import minimise

# A row of parameters: the weights, then the states before the first period, the indices last.
ALPHA, BETA, GAMMA, PHI, LEVEL, SLOPE, INDICES = range(7)
# The rows of a trace, which has a column for each period.
_FORECAST, _BASE, _INDEX, _OLD_SLOPE = range(4)

_ITERATIONS = 100
_LIKELIHOOD_TOLERANCE = 2e-3


class _Problem(NamedTuple):
    y: Floats
    parameters: Floats
    relative_error: bool
    multiplicative: bool
    trace: Floats


@inner
def _smooth(y: Floats, parameters: Floats, multiplicative: bool, trace: Floats) -> None:
    """Fill `trace`, whose columns may run on past the end of `y`."""
    alpha, phi = parameters[ALPHA], parameters[PHI]
    beta, gamma = alpha * parameters[BETA], (1 - alpha) * parameters[GAMMA]
    level, slope = parameters[LEVEL], parameters[SLOPE]
    season, length = len(parameters) - INDICES, trace.shape[1]
    for t in range(min(season, length)):
        trace[_INDEX, t] = parameters[INDICES + t]
    for t in range(length):
        base, index = level + phi * slope, trace[_INDEX, t]
        forecast = base * index if multiplicative else base + index
        trace[_FORECAST, t], trace[_BASE, t], trace[_OLD_SLOPE, t] = forecast, base, slope
        level, slope = base, phi * slope
        if t < len(y) and not np.isnan(y[t]):
            u = y[t] / index - base if multiplicative else y[t] - index - base
            level += alpha * u
            slope += beta * u
            if gamma:
                index += gamma * (y[t] / base - index if multiplicative else u)
        if t + season < length:
            trace[_INDEX, t + season] = index


@inner
def _geometric_mean(y: Floats, forecasts: Floats) -> float:
    """Of the forecasts of the values present; NaN unless all are positive."""
    logs, product, count = 0.0, 1.0, 0
    for t in range(len(y)):
        if not np.isnan(y[t]):
            if forecasts[t] <= 0:
                return np.nan
            product *= forecasts[t]
            count += 1
            # A logarithm for each period would cost more than the whole recursion.
            if not 1e-100 < product < 1e100:
                logs, product = logs + np.log(product), 1.0
    return float(np.exp((logs + np.log(product)) / count))


@inner
def _residuals(x: Floats, problem: _Problem, errors: Floats) -> None:
    """Errors whose sum of squares S gives the log-likelihood -n/2 (log(2 pi S / n) + 1)."""
    y, parameters, relative_error, multiplicative, trace = problem
    for i in range(len(x)):
        parameters[i] = x[i]
    _smooth(y, parameters, multiplicative, trace)
    forecasts = trace[_FORECAST]
    typical = _geometric_mean(y, forecasts) if relative_error else 1.0
    for t in range(len(y)):
        weight = typical / forecasts[t] if relative_error else 1.0
        errors[t] = 0.0 if np.isnan(y[t]) else (y[t] - forecasts[t]) * weight


@inner
def _forecast_slopes(problem: _Problem, jacobian: Floats) -> None:
    """The derivatives of the forecasts, carried through the recursion for all parameters."""
    y, parameters, _, multiplicative, trace = problem
    alpha, phi = parameters[ALPHA], parameters[PHI]
    beta, gamma = alpha * parameters[BETA], (1 - alpha) * parameters[GAMMA]
    size, season = len(jacobian), len(parameters) - INDICES
    states = np.zeros((2 + season, size))
    for state in range(size - LEVEL):
        states[state, LEVEL + state] = 1.0
    row = 2
    for t in range(len(y)):
        base, index = trace[_BASE, t], trace[_INDEX, t]
        by_base, by_index = (index, base) if multiplicative else (1.0, 1.0)
        u = v = u_base = u_index = v_base = v_index = 0.0
        if not np.isnan(y[t]):
            u = v = y[t] - trace[_FORECAST, t]
            u_base = u_index = v_base = v_index = -1.0
            if multiplicative:
                u, u_index = u / index, -y[t] / (index * index)
                v, v_base = v / base, -y[t] / (base * base)
        # Damping is the only weight that acts before the forecast.
        states[1, PHI] += trace[_OLD_SLOPE, t] / phi
        for i in range(size):
            d_slope, d_index = phi * states[1, i], states[row, i]
            d_base = states[0, i] + d_slope
            jacobian[i, t] = by_base * d_base + by_index * d_index
            d_u = u_base * d_base + u_index * d_index
            states[0, i] = d_base + alpha * d_u
            states[1, i] = d_slope + beta * d_u
            states[row, i] = d_index + gamma * (v_base * d_base + v_index * d_index)
        states[0, ALPHA] += u
        states[1, ALPHA] += parameters[BETA] * u
        states[1, BETA] += alpha * u
        states[row, ALPHA] -= parameters[GAMMA] * v
        states[row, GAMMA] += (1 - alpha) * v
        row = row + 1 if row <= season else 2


@inner
def _slopes(x: Floats, problem: _Problem, errors: Floats, jacobian: Floats) -> None:
    """Turn the forecasts' derivatives into the residuals'."""
    y, _, relative_error, _, trace = problem
    _forecast_slopes(problem, jacobian)
    forecasts = trace[_FORECAST]
    typical = _geometric_mean(y, forecasts) if relative_error else 1.0
    direct, through_mean = np.zeros(len(y)), np.zeros(len(y))
    count = 0
    for t in range(len(y)):
        if not np.isnan(y[t]):
            count += 1
            through_mean[t] = 1 / forecasts[t] if relative_error else 0.0
            direct[t] = (
                -typical * y[t] * through_mean[t] * through_mean[t] if relative_error else -1
            )
    for i in range(len(x)):
        shift = 0.0
        for t in range(len(y)):
            shift += jacobian[i, t] * through_mean[t]
        shift /= count
        for t in range(len(y)):
            jacobian[i, t] = direct[t] * jacobian[i, t] + shift * errors[t]


@kernel(
    "void(f8[:, ::1], i8[::1], i8[::1], b1, b1, f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1])"
)
def estimate(
    values: Floats,
    firsts: Ints,
    rows: Ints,
    relative_error: bool,
    multiplicative: bool,
    lower: Floats,
    upper: Floats,
    parameters: Floats,
    squares: Floats,
) -> None:
    """Move the `parameters` of some `rows` to a maximum of the likelihood.

    Only as many as have bounds are moved. `squares` gets the likelihood's sum of squares, which
    is infinite where the start is impossible, and that of the model's own innovations.
    """
    for i in range(len(rows)):
        y = values[rows[i], firsts[rows[i]] :]
        problem = _Problem(y, parameters[i], relative_error, multiplicative, np.empty((4, len(y))))
        x = np.empty(lower.shape[1])
        for j in range(len(x)):
            x[j] = parameters[i, j]
        tolerance = 2 * _LIKELIHOOD_TOLERANCE / len(y)
        total = minimise(
            _residuals, _slopes, problem, x, lower[i], upper[i], len(y), tolerance, _ITERATIONS
        )
        _residuals(x, problem, np.empty(len(y)))
        typical = _geometric_mean(y, problem.trace[_FORECAST]) if relative_error else 1.0
        squares[i, 0], squares[i, 1] = total, total / (typical * typical)


@inner
def _forecast_variances(
    problem: _Problem, variance: float, first_unseen: int, variances: Floats
) -> None:
    """Add up what each innovation since `first_unseen` passes on to the later periods.

    This is exact, but for a multiplicative season with additive errors or beyond one cycle,
    where it holds to first order.
    """
    _, parameters, relative_error, multiplicative, trace = problem
    alpha, phi = parameters[ALPHA], parameters[PHI]
    season, length = len(parameters) - INDICES, trace.shape[1]
    passed_on = np.zeros(length)
    for t in range(first_unseen, length):
        own = variance
        if relative_error:
            own *= trace[_FORECAST, t] * trace[_FORECAST, t] + passed_on[t]
        if t >= length - len(variances):
            variances[t - length + len(variances)] = own + passed_on[t]
        damped_steps = 0.0
        for later in range(t + 1, length):
            damped_steps = phi * (1 + damped_steps)
            by_base = alpha * (1 + parameters[BETA] * damped_steps)
            by_index = 0.0 if (later - t) % season else (1 - alpha) * parameters[GAMMA]
            if multiplicative:
                by_base *= trace[_INDEX, later] / trace[_INDEX, t]
                by_index *= trace[_BASE, later] / trace[_BASE, t]
            passed_on[later] += (by_base + by_index) * (by_base + by_index) * own


@kernel(
    "void(f8[:, ::1], i8[::1], i8[::1], b1, b1, f8[:, ::1], f8[::1], i8, f8[:, ::1], f8[:, ::1])"
)
def project(
    values: Floats,
    firsts: Ints,
    rows: Ints,
    relative_error: bool,
    multiplicative: bool,
    parameters: Floats,
    variance: Floats,
    steps: int,
    forecasts: Floats,
    variances: Floats,
) -> None:
    """Smooth some `rows` and run on for `steps` periods.

    `forecasts` and `variances` get the last periods, as many as they have columns.
    """
    for i in range(len(rows)):
        y = values[rows[i], firsts[rows[i]] :]
        trace = np.empty((4, len(y) + steps))
        _smooth(y, parameters[i], multiplicative, trace)
        for back in range(1, min(forecasts.shape[1], trace.shape[1]) + 1):
            forecasts[i, -back] = trace[_FORECAST, -back]
        if variances.shape[1]:
            first_unseen = len(y)
            while first_unseen and np.isnan(y[first_unseen - 1]):
                first_unseen -= 1
            problem = _Problem(y, parameters[i], relative_error, multiplicative, trace)
            _forecast_variances(problem, variance[i], first_unseen, variances[i])
