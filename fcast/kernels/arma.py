"""The algebra of a stationary seasonal ARMA process whose shocks have unit variance.

    w[t] = ar[0] w[t-1] + ar[1] w[t-2] + ... + e[t] + ma[0] e[t-1] + ma[1] e[t-2] + ...

A `shape` is (p, q, P, Q, season), and `coefficients` holds those four factors' in that order.
"""

import numpy as np

from fcast.kernels.jit import Floats, inner

Shape = tuple[int, int, int, int, int]


@inner
def polynomials(coefficients: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """`ar` and `ma`, each the product of its plain and seasonal factors."""
    p, q, seasonal_p, seasonal_q, season = shape
    ar, ma = np.zeros(p + season * seasonal_p), np.zeros(q + season * seasonal_q)
    for product, sign, plain, n_plain, seasonal, n_seasonal in (
        (ar, -1.0, 0, p, p + q, seasonal_p),
        (ma, 1.0, p, q, p + q + seasonal_p, seasonal_q),
    ):
        for i in range(n_plain):
            product[i] = coefficients[plain + i]
        for j in range(n_seasonal):
            lag, weight = (j + 1) * season, coefficients[seasonal + j]
            product[lag - 1] += weight
            for i in range(n_plain):
                product[lag + i] += sign * weight * coefficients[plain + i]
    return ar, ma


@inner
def autocovariances(ar: Floats, ma: Floats) -> Floats:
    """At lags 0 to max(p, q): the autoregression's, convolved with the moving average's."""
    q, count = len(ma), max(len(ar), len(ma)) + 1
    pure = _autoregression_autocovariances(ar, count + q)
    moving, result = np.zeros(q + 1), np.zeros(count)
    moving[0] = 1.0
    for i in range(q):
        if ma[i] != 0:
            moving[i + 1] += ma[i]
            for j in range(i, q):
                moving[j - i] += ma[i] * ma[j]
    for shift in range(-q, q + 1):
        weight = moving[abs(shift)]
        if weight != 0:
            for lag in range(count):
                result[lag] += weight * pure[abs(lag + shift)]
    return result


@inner
def _autoregression_autocovariances(ar: Floats, count: int) -> Floats:
    """Levinson-Durbin run backwards gives the best predictor of each order, oldest lag first.

    The autocovariance at a lag is that order's prediction from the autocovariances before it.
    """
    p = len(ar)
    predictors, result = np.empty((p + 1, p)), np.empty(count)
    for i in range(p):
        predictors[p, i] = ar[p - 1 - i]
    result[0] = 1.0
    for order in range(p, 0, -1):
        partial = predictors[order, 0]
        growth = 1 / (1 - partial * partial)
        result[0] *= growth
        for i in range(order - 1):
            mirrored = predictors[order, np.uint64(order - 1 - i)]
            predictors[order - 1, i] = (predictors[order, i + 1] + partial * mirrored) * growth
    for lag in range(1, count):
        order, total = min(lag, p), 0.0
        for i in range(order):
            total += predictors[order, i] * result[np.uint64(lag - order + i)]
        result[lag] = total
    return result
