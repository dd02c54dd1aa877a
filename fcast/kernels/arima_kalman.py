"""The Kalman filter of an ARIMA process, with gaps and an exact diffuse start.

At time t the state is the last values of y that differencing needs, then the differenced series'
w[t] and its next predictions. Each lives in the slot of its time modulo the state's size, so a
step moves nothing. One matrix holds the state's covariance and, to its right, a column of means
for each series filtered, so that one operation on rows updates them all.
"""

import numpy as np

from fcast.kernels.arma import Shape, autocovariances, polynomials
from fcast.kernels.jit import Floats, inner, kernel

_RESOLVED = 1e-7


@inner
def _shock_responses(ar: Floats, ma: Floats) -> Floats:
    """How far a unit shock moves w, from its own period to max(p, q) periods on."""
    responses = np.zeros(max(len(ar), len(ma)) + 1)
    responses[0] = 1.0
    for lag in range(1, len(responses)):
        total = ma[lag - 1] if lag <= len(ma) else 0.0
        for j in range(min(lag, len(ar))):
            total += ar[j] * responses[lag - 1 - j]
        responses[lag] = total
    return responses


@inner
def _stationary_state(covariances: Floats, responses: Floats, size: int, n_means: int) -> Floats:
    """A prediction one step further ahead lacks one more shock."""
    state = np.zeros((size, size + n_means))
    for i in range(len(responses)):
        for j in range(i, len(responses)):
            state[i, j] = state[j, i] = (
                state[i - 1, j - 1] - responses[i - 1] * responses[j - 1] if i else covariances[j]
            )
    return state


@inner
def _recur(state: Floats, slot: int, kept: float, weights: Floats) -> None:
    """Make a slot `kept` times itself, plus `weights` times the slots before it."""
    size, width = state.shape
    for j in range(width):
        state[slot, j] *= kept
    for lag in range(len(weights)):
        if weights[lag] != 0:
            # An index below zero wraps around, as the slots do.
            weight, earlier = weights[lag], slot - 1 - lag
            for j in range(width):
                state[slot, j] += weight * state[earlier, j]
    variance = kept * state[slot, slot]
    for lag in range(len(weights)):
        variance += weights[lag] * state[slot, slot - 1 - lag + (size if slot <= lag else 0)]
    for j in range(size):
        state[j, slot] = state[slot, j]
    state[slot, slot] = variance


@inner
def _subtract_outer(matrix: Floats, left: Floats, right: Floats) -> None:
    for i in range(len(matrix)):
        weight = left[i]
        if weight != 0:
            for j in range(len(right)):
                matrix[i, j] -= weight * right[j]


@kernel("f8(f8[:, ::1], f8[::1], UniTuple(i8, 5), f8[::1], f8[:, ::1], f8[::1])")
def kalman(
    columns: Floats,
    coefficients: Floats,
    shape: Shape,
    integration: Floats,
    predictions: Floats,
    variances: Floats,
) -> float:
    """Predict each period of each row of `columns` from the periods before it.

    y[t] = w[t] + integration[0] y[t-1] + ... A NaN in the last row is a gap in every row, so
    forecasts are the predictions of gaps at the end. `variances` are in units of the shocks',
    and infinite where the values so far do not yet fix the level and season. Those periods'
    share of the log-determinant is returned; it is zero unless gaps fall among them.
    """
    ar, ma = polynomials(coefficients, shape)
    responses = _shock_responses(ar, ma)
    ahead, unknown = len(responses), len(integration)
    size = ahead + unknown
    state = _stationary_state(autocovariances(ar, ma), responses, size, len(columns))
    diffuse = np.zeros((size, size))
    for slot in range(ahead, size):
        diffuse[slot, slot] = 1.0
    gain, surprise, spread = np.zeros(size), np.zeros(size + len(columns)), np.zeros(size)
    log_determinant = 0.0
    for t in range(len(variances)):
        now = t % size
        _recur(state, now, 1.0, integration)
        if unknown:
            _recur(diffuse, now, 1.0, integration)
        vague = unknown > 0 and diffuse[now, now] > _RESOLVED
        variances[t] = np.inf if vague else state[now, now]
        for row in range(len(columns)):
            predictions[row, t] = state[now, size + row]
            surprise[size + row] = predictions[row, t] - columns[row, t]
        if not np.isnan(surprise[len(surprise) - 1]):
            source = diffuse if vague else state
            for slot in range(size):
                gain[slot], surprise[slot] = source[now, slot] / source[now, now], state[now, slot]
            _subtract_outer(state, gain, surprise)
            if vague:
                for slot in range(size):
                    surprise[slot], spread[slot] = state[slot, now], diffuse[now, slot]
                log_determinant += np.log(diffuse[now, now])
                _subtract_outer(state, surprise, gain)
                _subtract_outer(diffuse, gain, spread)
                unknown -= 1
            # Exact zeros, where rounding leaves dust, let later updates skip the values seen.
            for slot in range(size):
                state[slot, now] = state[now, slot] = 0.0
        newest = (t + ahead) % size
        _recur(state, newest, 0.0, ar)
        if unknown:
            _recur(diffuse, newest, 0.0, ar)
        slot = now
        for step in range(size):
            slot = slot + 1 if slot + 1 < size else 0
            spread[slot] = responses[step] if step < ahead else 0.0
            gain[slot] = -spread[slot]
        _subtract_outer(state, gain, spread)
    return log_determinant
