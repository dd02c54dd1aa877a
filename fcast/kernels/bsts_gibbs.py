"""The Gibbs sampler of a structural model with regressors, for a standardised series.

A draw's parameters are one row: the variances, the AR coefficients, the regression coefficients.
An AR component comes first in the system: its coefficients are T's first weights, and its lags
the first states. Drifting coefficients come last, a state each. A variance of 0 leaves one out.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from fcast.kernels.bsts_selection import draw_coefficients
from fcast.kernels.bsts_states import (
    FIXED,
    NOISE,
    Filtered,
    System,
    draw_states,
    kalman_filter,
    whiten,
)
from fcast.kernels.jit import Floats, Ints, inner, kernel

SLAB = 1.0
"""The prior deviation of the coefficient of a standardised regressor that is in the model."""
_AR_SLAB = 0.5
# Metropolis moves in a sweep, and the share of them that trade with an AR component.
_LEAPS, _TRADES = 2, 0.2
# A series that the model fits exactly would otherwise drive the variances below rounding error.
_LEAST_VARIANCE = 1e-10


class Priors(NamedTuple):
    """Each deviation is half-normal with its scale; the rest are probabilities of inclusion."""

    scales: Floats
    variances: Floats
    lags: Floats
    regressors: Floats


_VECTOR, _MATRIX = types.float64[::1], types.float64[:, ::1]
_POSITIONS, _WHOLES = types.uint64[::1], types.int64[::1]
_SYSTEM = types.NamedTuple([_POSITIONS, _POSITIONS, _VECTOR, _MATRIX, _WHOLES, _VECTOR], System)
_PRIORS = types.NamedUniTuple(_VECTOR, 4, Priors)


@inner
def _less_regression(y: Floats, x: Floats, coefficients: Floats) -> Floats:
    rest = np.zeros(len(y))
    for t in range(len(y)):
        rest[t] = y[t]
        for j in range(len(coefficients)):
            rest[t] -= x[t, j] * coefficients[j]
    return rest


@inner
def _copy(source: Floats, target: Floats) -> None:
    """Slice assignment takes seconds to compile."""
    for i in range(len(source)):
        target[i] = source[i]


@inner
def _included(system: System, variances: Floats) -> System:
    """The system without the drifting coefficients that are left out."""
    rows, columns, weights, loadings, drivers, initial = system
    kept, size = np.zeros(len(drivers), np.int64), 0
    for i in range(len(drivers)):
        if drivers[i] == FIXED or variances[drivers[i]] > 0:
            kept[size] = i
            size += 1
    if size == len(drivers):
        return system
    # Their part of T is an identity, so it only needs to be cut shorter.
    entries = len(weights) - len(drivers) + size
    smaller = System(
        rows[:entries],
        columns[:entries],
        weights[:entries],
        np.zeros((len(loadings), size)),
        np.zeros(size, np.int64),
        np.zeros(size),
    )
    for i in range(size):
        smaller.drivers[i], smaller.initial[i] = drivers[kept[i]], initial[kept[i]]
        for t in range(len(loadings)):
            smaller.loadings[t, i] = loadings[t, kept[i]]
    return smaller


@inner
def _propose(
    old: float, scale: float, inclusion: float, random: np.random.Generator
) -> tuple[float, float]:
    """Another variance, and the log of the prior and proposal's part in the Metropolis ratio."""
    # One that may be 0 is offered that on half of its turns, and comes back from its prior.
    if old == 0:
        return (scale * random.standard_normal()) ** 2, math.log(inclusion / (1 - inclusion) / 2)
    if inclusion < 1 and random.random() < 0.5:
        return 0.0, -math.log(inclusion / (1 - inclusion) / 2)
    # Both short and long steps: the data pin some variances down and say little of others.
    step = random.standard_normal() * (0.7 if random.random() < 0.3 else 3.0)
    new = old * math.exp(step)
    return new, step / 2 - (new - old) / (2 * scale**2) if new > _LEAST_VARIANCE else -math.inf


@inner
def _trade(variances: Floats, scales: Floats, j: int, random: np.random.Generator) -> float:
    """Move variance between the noise and a part that can mimic it, by turning their deviations.

    Returns the log of the prior's part in the Metropolis ratio.
    """
    noise, total = variances[NOISE], variances[NOISE] + variances[j]
    angle = math.acos(math.sqrt(noise / total)) + 0.5 * random.standard_normal()
    variances[NOISE], variances[j] = total * math.cos(angle) ** 2, total * math.sin(angle) ** 2
    if min(variances[NOISE], variances[j]) <= _LEAST_VARIANCE:
        return -math.inf
    ratio: float = (noise - variances[NOISE]) * (1 / scales[NOISE] ** 2 - 1 / scales[j] ** 2) / 2
    return ratio


@inner
def _leap(
    system: System,
    priors: Priors,
    variances: Floats,
    sweep: int,
    y: Floats,
    random: np.random.Generator,
) -> Filtered:
    """Metropolis moves of variances in turn, with the states integrated out; returns the filter.

    Given the states a small variance is all but fixed, so Gibbs draws alone would barely move it.
    """
    filtered = kalman_filter(_included(system, variances), variances, y)
    proposal = np.zeros(len(variances))
    for turn in range(sweep * _LEAPS, (sweep + 1) * _LEAPS):
        j = turn % len(variances)
        _copy(variances, proposal)
        if len(priors.lags) and random.random() < _TRADES:
            ratio = _trade(proposal, priors.scales, system.drivers[0], random)
        else:
            proposal[j], ratio = _propose(
                variances[j], priors.scales[j], priors.variances[j], random
            )
        moved = kalman_filter(_included(system, proposal), proposal, y)
        if math.log(random.random()) < moved.log_likelihood - filtered.log_likelihood + ratio:
            filtered = moved
            _copy(proposal, variances)
    return filtered


@inner
def _draw_variances(
    system: System,
    variances: Floats,
    scales: Floats,
    y: Floats,
    states: Floats,
    shocks: Floats,
    random: np.random.Generator,
) -> None:
    """Draw each from its inverse gamma under a flat prior, and accept by the half-normal one."""
    loadings, drivers = system.loadings, system.drivers
    periods, size = states.shape
    squares, counts = np.zeros(len(variances)), np.zeros(len(variances))
    for t in range(periods):
        error = y[t]
        for i in range(size):
            error -= loadings[t, i] * states[t, i]
        if not math.isnan(error):
            squares[NOISE] += error * error
            counts[NOISE] += 1
    for i in range(size):
        if drivers[i] != FIXED:
            counts[drivers[i]] += periods - 1
            for t in range(1, periods):
                squares[drivers[i]] += shocks[t, i] ** 2
    for j in range(len(variances)):
        if not counts[j]:
            continue
        new = squares[j] / (2 * random.standard_gamma((counts[j] - 1) / 2))
        gain = (variances[j] - new) / (2 * scales[j] ** 2)
        if new > _LEAST_VARIANCE and math.log(random.random()) < gain:
            variances[j] = new


@inner
def _is_stationary(coefficients: Floats) -> bool:
    """Whether every partial autocorrelation, by Levinson-Durbin run backwards, is inside ±1."""
    current, shorter = np.zeros(len(coefficients)), np.zeros(len(coefficients))
    _copy(coefficients, current)
    for last in range(len(current) - 1, -1, -1):
        partial = current[last]
        if abs(partial) >= 1:
            return False
        for j in range(last):
            shorter[j] = (current[j] + partial * current[last - 1 - j]) / (1 - partial * partial)
        _copy(shorter, current)
    return True


@inner
def _draw_ar(
    ar: Floats, variance: float, priors: Floats, states: Floats, random: np.random.Generator
) -> None:
    """Regress the AR component on its lags, and keep the draw if it is stationary."""
    order, deviation = len(ar), math.sqrt(variance)
    table = np.zeros((len(states) - 1, order + 1))
    for t in range(len(table)):
        for j in range(order):
            table[t, j] = states[t, j] / deviation
        table[t, order] = states[t + 1, 0] / deviation
    drawn = draw_coefficients(table, ar, priors, _AR_SLAB, random)
    if _is_stationary(drawn):
        _copy(drawn, ar)


@inner
def _record(
    loadings: Floats, owners: Ints, states: Floats, x: Floats, coefficients: Floats, moments: Floats
) -> None:
    """Add each component's path, and its square, to `moments`. The regression is the last."""
    count = moments.shape[2]
    path = np.zeros(count)
    for t in range(len(states)):
        for i in range(states.shape[1]):
            path[owners[i]] += loadings[t, i] * states[t, i]
        for j in range(len(coefficients)):
            path[count - 1] += x[t, j] * coefficients[j]
        for part in range(count):
            moments[0, t, part] += path[part]
            moments[1, t, part] += path[part] ** 2
            path[part] = 0.0


@kernel(
    (
        *(_SYSTEM, _PRIORS, _VECTOR, _MATRIX, _WHOLES, types.int64, types.npy_rng),
        *(_MATRIX, types.float64[:, :, ::1]),
    )
)
def sample(
    system: System,
    priors: Priors,
    y: Floats,
    x: Floats,
    owners: Ints,
    burn: int,
    random: np.random.Generator,
    draws: Floats,
    moments: Floats,
) -> None:
    """Fill the rows of `draws`, and sum over them the `moments` of each period's components.

    `owners` gives the component that each state adds to. A sweep draws the regression with the
    states integrated out, so that a trend cannot hold on to what a regressor would explain; then
    the states; then the variances and the AR coefficients given the states.
    """
    periods, count = x.shape
    n_variances, order = len(priors.scales), len(priors.lags)
    variances, ar, coefficients = np.zeros(n_variances), np.zeros(order), np.zeros(count)
    for j in range(n_variances):
        variances[j] = (priors.scales[j] / 2) ** 2
    table = np.zeros((periods, count + 1))
    for t in range(periods):
        _copy(x[t], table[t])
        table[t, count] = y[t]

    rest = _less_regression(y, x, coefficients)
    for sweep in range(burn + len(draws)):
        _copy(ar, system.weights)
        filtered = _leap(system, priors, variances, sweep, rest, random)
        active = _included(system, variances)
        if count:
            errors = whiten(active, filtered, y, table)
            coefficients = draw_coefficients(errors, coefficients, priors.regressors, SLAB, random)
            rest = _less_regression(y, x, coefficients)
        states, shocks = draw_states(active, variances, filtered, rest, random)
        _draw_variances(active, variances, priors.scales, rest, states, shocks, random)
        if order:
            _draw_ar(ar, variances[system.drivers[0]], priors.lags, states, random)
        if sweep >= burn:
            row = draws[sweep - burn]
            _copy(variances, row)
            _copy(ar, row[n_variances:])
            _copy(coefficients, row[n_variances + order :])
            _record(active.loadings, owners, states, x, coefficients, moments)


@kernel((_SYSTEM, _VECTOR, _VECTOR))
def predict(system: System, variances: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each period given those before it."""
    filtered = kalman_filter(_included(system, variances), variances, y)
    return filtered.means, filtered.spreads
