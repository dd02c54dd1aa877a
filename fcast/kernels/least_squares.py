"""Levenberg-Marquardt within bounds, for likelihoods written as a sum of squares.

A problem is two kernels and whatever `data` they share:

- `residuals(x, data, errors)` fills `errors`. One that is not finite rejects `x`.
- `slopes(x, data, errors, jacobian)` fills `jacobian[parameter, residual]`. It is only called
  right after `residuals` at the same `x`, so it may reuse what that left in `data`.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from fcast.kernels.jit import Floats, inlined, inner

Data = TypeVar("Data")

_FIRST_DAMPING = 1e-2
_MOST_DAMPING = 1e8
_DIFFERENCE = 1e-7


@inlined
def minimise(
    residuals: Callable[[Floats, Data, Floats], None],
    slopes: Callable[[Floats, Data, Floats, Floats], None],
    data: Data,
    x: Floats,
    lower: Floats,
    upper: Floats,
    n_residuals: int,
    tolerance: float,
    iterations: int,
) -> float:
    """Move `x` to a local minimum, and return its sum of squares; infinity if `x` is rejected.

    Each trial step solves (J'J + damping D) step = -J'e, with D the largest diagonal of J'J so
    far. The search ends when a step gains, and was expected to gain, less than the share
    `tolerance` of the sum. The last call of `residuals` may have been at a rejected point.
    """
    size = len(x)
    errors, jacobian = np.empty(n_residuals), np.empty((size, n_residuals))
    curvature, factor = np.empty((size, size)), np.empty((size, size))
    gradient, scale, trial = np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        trial[i], scale[i] = x[i], 1e-30
    best, expected, damping, growth = np.inf, np.inf, _FIRST_DAMPING, 2.0
    for _ in range(iterations + 1):
        residuals(trial, data, errors)
        total = _dot(errors, errors)
        gain = best - total
        if gain > 0:
            for i in range(size):
                x[i] = trial[i]
            best = total
            if size == 0 or max(gain, expected) <= tolerance * best:
                break
            if expected < np.inf:
                # Nielsen's rule: the better the gain was foretold, the less damping.
                miss = 2 * gain / expected - 1
                damping, growth = damping * max(0.1, 1 - miss * miss * miss), 2.0
            slopes(x, data, errors, jacobian)
            _normal_equations(jacobian, errors, curvature, gradient, scale)
        elif best == np.inf or damping > _MOST_DAMPING or 0 <= expected <= tolerance * best:
            break
        else:
            damping, growth = max(damping, 1e-4) * growth, 2 * growth
        expected = _propose(x, lower, upper, curvature, gradient, scale, damping, factor, trial)
    return best


@inlined
def forward_differences(
    residuals: Callable[[Floats, Data, Floats], None],
    x: Floats,
    data: Data,
    errors: Floats,
    jacobian: Floats,
) -> None:
    """The `slopes` of a problem without derivatives, whose parameters are of order one."""
    for i in range(len(x)):
        kept, row = x[i], jacobian[i]
        x[i] = kept + _DIFFERENCE
        residuals(x, data, row)
        x[i] = kept
        for t in range(len(errors)):
            row[t] = (row[t] - errors[t]) / _DIFFERENCE


@inner
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for t in range(len(left)):
        total += left[t] * right[t]
    return total


@inner
def _normal_equations(
    jacobian: Floats, errors: Floats, curvature: Floats, gradient: Floats, scale: Floats
) -> None:
    for i in range(len(gradient)):
        for j in range(i + 1):
            total = 0.0
            for t in range(len(errors)):
                total += jacobian[i, t] * jacobian[j, t]
            curvature[i, j] = curvature[j, i] = total
        gradient[i] = _dot(jacobian[i], errors)
        scale[i] = max(scale[i], curvature[i, i])


@inner
def _propose(
    x: Floats,
    lower: Floats,
    upper: Floats,
    curvature: Floats,
    gradient: Floats,
    scale: Floats,
    damping: float,
    factor: Floats,
    trial: Floats,
) -> float:
    """Fill `trial` with the damped step's end, and return the gain that is expected of it.

    A parameter that the step would take out of bounds is pinned to its bound, and the others are
    solved for again: merely clipping it would leave them aimed at a point out of reach.
    """
    size = len(x)
    step, pinned = np.empty(size), np.empty(size)
    for i in range(size):
        pressing = x[i] <= lower[i] if gradient[i] > 0 else x[i] >= upper[i]
        pinned[i] = 0.0 if pressing else np.nan
    settled = False
    while not settled:
        _solve(curvature, gradient, scale, damping, pinned, factor, step)
        settled = True
        for i in range(size):
            end = x[i] + step[i]
            trial[i] = min(max(end, lower[i]), upper[i])
            if np.isnan(pinned[i]) and (end < lower[i] or end > upper[i]):
                pinned[i], settled = trial[i] - x[i], False
    expected = 0.0
    for i in range(size):
        expected -= step[i] * (2 * gradient[i] + _dot(curvature[i], step))
    return expected


@inner
def _solve(
    curvature: Floats,
    gradient: Floats,
    scale: Floats,
    damping: float,
    pinned: Floats,
    factor: Floats,
    step: Floats,
) -> None:
    """Solve the damped equations by Cholesky, for the parameters whose `pinned` step is NaN.

    `factor` holds the inverses of its diagonal. Zero there cuts a pinned parameter out.
    """
    size = len(step)
    for i in range(size):
        pivot, target = curvature[i, i] + damping * scale[i], -gradient[i]
        for j in range(size):
            if not np.isnan(pinned[j]):
                target -= curvature[i, j] * pinned[j]
        for j in range(i):
            entry = curvature[i, j]
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            entry *= factor[j, j]
            factor[i, j] = entry
            pivot -= entry * entry
            target -= entry * step[j]
        factor[i, i] = 1 / np.sqrt(pivot) if np.isnan(pinned[i]) and pivot > 0 else 0.0
        step[i] = target * factor[i, i]
    for i in range(size - 1, -1, -1):
        step[i] *= factor[i, i]
        for j in range(i):
            step[j] -= factor[i, j] * step[i]
        if not np.isnan(pinned[i]):
            step[i] = pinned[i]
