"""Filtering and drawing the states of a structural model.

    y[t] = loadings[t] · state[t] + noise,        state[t + 1] = T state[t] + shocks

The noise and the shocks are independent Gaussians. A NaN in y is a period that was not observed.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcast.kernels.jit import Floats, Ints, inlined, inner

NOISE = 0
"""The position of the observation noise among a model's variances."""
FIXED = -1
"""The driver of a state that takes no shocks."""


class System(NamedTuple):
    """T is sparse: it holds `weights` at `rows` and `columns`.

    `drivers` gives the position of the variance of each state's shock. The states begin
    independent, with mean 0 and the variances in `initial`.
    """

    # Unsigned, so that indexing by them needs no test for a negative position.
    rows: NDArray[np.uint64]
    columns: NDArray[np.uint64]
    weights: Floats
    loadings: Floats
    drivers: Ints
    initial: Floats


class Filtered(NamedTuple):
    """Each period's mean and variance given the periods before, and its Kalman gain."""

    means: Floats
    spreads: Floats
    gains: Floats
    log_likelihood: float


@inner
def kalman_filter(system: System, variances: Floats, y: Floats) -> Filtered:
    """With P the state's covariance and z the loadings: spread = z'Pz + noise, gain = Pz / spread.

    An observation adds gain * error to the state and takes Pz gain' from P. Then P becomes
    T P T' plus the shocks' variances.
    """
    rows, columns, weights, loadings, drivers, initial = system
    periods, size = loadings.shape
    means, spreads, gains = np.zeros(periods), np.zeros(periods), np.zeros((periods, size))
    state, moved, reach = np.zeros(size), np.zeros(size), np.zeros(size)
    covariance, half = np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        covariance[i, i] = initial[i]
    deviance = 0.0
    for t in range(periods):
        mean, spread = 0.0, variances[NOISE]
        for i in range(size):
            total = 0.0
            for j in range(size):
                total += covariance[i, j] * loadings[t, j]
            reach[i] = total
            mean += loadings[t, i] * state[i]
            spread += loadings[t, i] * total
        means[t], spreads[t] = mean, spread
        if not math.isnan(y[t]):
            error = y[t] - mean
            deviance += math.log(spread) + error * error / spread
            for i in range(size):
                gain = gains[t, i] = reach[i] / spread
                state[i] += gain * error
                for j in range(size):
                    covariance[i, j] -= gain * reach[j]
        _advance(rows, columns, weights, state, moved)
        _multiply(rows, columns, weights, covariance, half)
        for i in range(size):
            for j in range(i):
                half[i, j], half[j, i] = half[j, i], half[i, j]
        _multiply(rows, columns, weights, half, covariance)
        for i in range(size):
            if drivers[i] != FIXED:
                covariance[i, i] += variances[drivers[i]]
    return Filtered(means, spreads, gains, -deviance / 2)


@inner
def whiten(system: System, filtered: Filtered, y: Floats, table: Floats) -> Floats:
    """Each column's standardised one-step errors, were it filtered in place of y; 0 at gaps.

    Least squares on these is regression with the states integrated out.
    """
    rows, columns, weights, loadings, _, _ = system
    spreads, gains = filtered.spreads, filtered.gains
    (periods, size), width = loadings.shape, table.shape[1]
    errors = np.zeros((periods, width))
    predicted, updated = np.zeros((size, width)), np.zeros((size, width))
    for t in range(periods):
        if not math.isnan(y[t]):
            for k in range(width):
                errors[t, k] = table[t, k]
            for i in range(size):
                loading = loadings[t, i]
                if loading:
                    for k in range(width):
                        errors[t, k] -= loading * predicted[i, k]
        for i in range(size):
            gain = gains[t, i]
            for k in range(width):
                updated[i, k] = predicted[i, k] + gain * errors[t, k]
        _multiply(rows, columns, weights, updated, predicted)
        deviation = math.sqrt(spreads[t])
        for k in range(width):
            errors[t, k] /= deviation
    return errors


@inner
def draw_states(
    system: System, variances: Floats, filtered: Filtered, y: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """A draw of the states given y, and of the shocks that led to them (row 0: the first state).

    This is Durbin and Koopman's simulation smoother: draw shocks from the prior, then add the
    smoothed shocks of the difference between y and the series that they would have made.
    """
    rows, columns, weights, loadings, drivers, initial = system
    spreads, gains = filtered.spreads, filtered.gains
    periods, size = loadings.shape
    deviations = np.zeros((2, size))  # Of the first state, and of later shocks.
    for i in range(size):
        deviations[0, i] = math.sqrt(initial[i])
        deviations[1, i] = 0.0 if drivers[i] == FIXED else math.sqrt(variances[drivers[i]])
    noise = math.sqrt(variances[NOISE])
    shocks, errors = np.zeros((periods, size)), np.zeros(periods)
    state, moved = np.zeros(size), np.zeros(size)
    for t in range(periods):
        error = y[t] - noise * random.standard_normal()
        for i in range(size):
            if deviations[min(t, 1), i]:
                shocks[t, i] = deviations[min(t, 1), i] * random.standard_normal()
            state[i] += shocks[t, i]
            error -= loadings[t, i] * state[i]
        errors[t] = 0.0 if math.isnan(error) else error
        for i in range(size):
            state[i] += gains[t, i] * errors[t]
        _advance(rows, columns, weights, state, moved)

    pull = np.zeros(size)  # The gradient of the later periods' log-likelihood in the state.
    for t in range(periods - 1, -1, -1):
        _advance(columns, rows, weights, pull, moved)
        surprise = errors[t] / spreads[t]
        for i in range(size):
            surprise -= gains[t, i] * pull[i]
        for i in range(size):
            pull[i] += loadings[t, i] * surprise
            shocks[t, i] += deviations[min(t, 1), i] ** 2 * pull[i]
    return _accumulate(system, shocks), shocks


@inner
def _accumulate(system: System, shocks: Floats) -> Floats:
    """The states that these shocks lead to."""
    rows, columns, weights, _, _, _ = system
    periods, size = shocks.shape
    states = np.zeros((periods, size))
    for t in range(periods):
        for i in range(size):
            states[t, i] = shocks[t, i]
        for entry in range(len(weights) if t else 0):
            states[t, rows[entry]] += weights[entry] * states[t - 1, columns[entry]]
    return states


@inlined
def _advance(
    rows: NDArray[np.uint64],
    columns: NDArray[np.uint64],
    weights: Floats,
    state: Floats,
    scratch: Floats,
) -> None:
    """state = T state."""
    for i in range(len(state)):
        scratch[i], state[i] = state[i], 0.0
    for entry in range(len(weights)):
        state[rows[entry]] += weights[entry] * scratch[columns[entry]]


@inlined
def _multiply(
    rows: NDArray[np.uint64],
    columns: NDArray[np.uint64],
    weights: Floats,
    matrix: Floats,
    product: Floats,
) -> None:
    """product = T matrix."""
    height, width = matrix.shape
    for i in range(height):
        for j in range(width):
            product[i, j] = 0.0
    for entry in range(len(weights)):
        row, column, weight = rows[entry], columns[entry], weights[entry]
        for j in range(width):
            product[row, j] += weight * matrix[column, j]
