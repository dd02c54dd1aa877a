"""The exact Gaussian likelihood of a regression with ARIMA errors, and its maximum.

`columns` has a row for each regressor, and y last. With the regression and the variance
concentrated out, -2 log L = n log(2 pi e S / n), where S is the sum of squares of the
standardised innovations times the n-th root of their covariance's determinant.

Gaps come in one of two forms, which give the same likelihood. As NaN in y, they need the Kalman
filter, at O(r^2) a period. Or each is filled with anything and has an indicator among the first
`n_filled` rows, at O(r) a period and gap; the indicators' cross-products join the determinant.
"""

import numpy as np

from fcast.kernels.arima_kalman import kalman
from fcast.kernels.arma import Shape, autocovariances, polynomials
from fcast.kernels.jit import Floats, inner, kernel
from fcast.kernels.least_squares import forward_differences, minimise

Problem = tuple[Floats, int, Shape, Floats, Floats]
"""The columns, `n_filled`, the shape, the integration, and room for the slopes and the root."""

# tanh(5) is 0.9999: nearer to a unit root, the autocovariances keep too few digits.
_EDGE = 5.0
_ITERATIONS = 100
_SETTLED = 1e-14
# Left to decay, a row would reach the subnormal numbers, which are slow.
_FADED = 1e-100


@inner
def _coefficients(x: Floats, shape: Shape) -> Floats:
    """Read tanh(x) as each factor's partial autocorrelations: stationary and invertible."""
    coefficients = np.zeros(len(x))
    first = 0
    for factor in range(4):
        for order in range(shape[factor]):
            coefficients[first + order] = partial = np.tanh(x[first + order])
            # Levinson's step; a moving average's polynomial has the opposite signs.
            weight = partial if factor % 2 else -partial
            for j in range((order + 1) // 2):
                near, far = coefficients[first + j], coefficients[first + order - 1 - j]
                coefficients[first + j] = near + weight * far
                coefficients[first + order - 1 - j] = far + weight * near
        first += shape[factor]
    return coefficients


@inner
def _chandrasekhar(
    columns: Floats, coefficients: Floats, shape: Shape, innovations: Floats, variances: Floats
) -> None:
    """The innovations of complete, stationary rows, at O(r) a period for r = max(p, q).

    From a stationary start the state's covariance changes by rank one, along `change`. With the
    autoregression taken out of the rows beforehand, what is left of the recursions is
        reflection = change[0] / variance
        gain, change = gain - reflection change[1:], change[1:] - reflection gain
    After r negligible reflections in a row, all of `change` is spent and the gain is final.
    """
    ar, ma = polynomials(coefficients, shape)
    covariances = autocovariances(ar, ma)
    n, reach = len(variances), len(covariances) - 1
    variance, gain, change = covariances[0], np.zeros(reach), np.zeros(n + reach + 1)
    for i in range(reach):
        gain[i] = change[i] = covariances[i + 1]
    for row in range(len(columns)):
        for t in range(n):
            innovations[row, t] = columns[row, t]
    for j in range(len(ar)):
        if ar[j] != 0:
            for i in range(j, reach):
                gain[i] -= ar[j] * covariances[i - j]
                change[i] -= ar[j] * covariances[i - j] if i > j else 0.0
            for row in range(len(columns)):
                for t in range(n - j - 1):
                    innovations[row, np.uint64(t + j + 1)] -= ar[j] * columns[row, t]
    quiet = 0
    for t in range(n):
        variances[t] = variance
        precision, span = 1 / variance, min(reach, n - 1 - t)
        for row in range(len(columns)):
            surprise = innovations[row, t] * precision
            if abs(surprise) > _FADED:
                for i in range(span):
                    innovations[row, np.uint64(t + 1 + i)] -= surprise * gain[i]
        if quiet < reach:
            reflection = change[t] * precision
            variance -= reflection * change[t]
            quiet = quiet + 1 if abs(reflection) < _SETTLED else 0
            for i in range(span):
                later = np.uint64(t + 1 + i)
                gain[i], change[later] = (
                    gain[i] - reflection * change[later],
                    change[later] - reflection * gain[i],
                )


@inner
def _standardise(innovations: Floats, variances: Floats) -> tuple[float, int]:
    """Scale to unit variance; return the sum of the finite variances' logarithms, and the count."""
    count, log_product, product = 0, 0.0, 1.0
    for t in range(len(variances)):
        if variances[t] != np.inf:
            count += 1
            product *= variances[t]
            # One logarithm serves many periods.
            if product > 1e100:
                log_product, product = log_product + np.log(product), 1.0
    for t in range(len(variances)):
        variances[t] = 1 / np.sqrt(variances[t])
    for row in range(len(innovations)):
        for t in range(len(variances)):
            innovations[row, t] *= variances[t]
    return log_product + np.log(product), count


@inner
def _regress(rows: Floats, n_filled: int, slopes: Floats) -> float:
    """Leave in the last row its residuals on the others, by modified Gram-Schmidt.

    Return the log-determinant of the first `n_filled` rows' cross-products.
    """
    last, n = len(rows) - 1, rows.shape[1]
    shares, log_determinant = np.empty((last + 1, last + 1)), 0.0
    for i in range(last):
        for j in range(i, last + 1):
            total = 0.0
            for t in range(n):
                total += rows[i, t] * rows[j, t]
            share = shares[i, j] = total / shares[i, i] if j > i else total
            if j > i:
                for t in range(n):
                    rows[j, t] -= share * rows[i, t]
        if i < n_filled:
            log_determinant += np.log(shares[i, i])
    for i in range(last - 1, n_filled - 1, -1):
        slopes[i] = shares[i, last]
        for j in range(i + 1, last):
            slopes[i] -= shares[i, j] * slopes[j]
    return log_determinant


@inner
def _residuals(x: Floats, problem: Problem, errors: Floats) -> None:
    columns, n_filled, shape, integration, found = problem
    last, n = len(columns) - 1, len(errors)
    coefficients = _coefficients(x, shape)
    innovations, variances, diffuse = np.empty((last + 1, n)), np.empty(n), 0.0
    if _has_gaps(columns[last]):
        diffuse = kalman(columns, coefficients, shape, integration, innovations, variances)
        for t in range(n):
            seen = not np.isnan(columns[last, t])
            variances[t] = variances[t] if seen else np.inf
            for row in range(last + 1):
                innovations[row, t] = columns[row, t] - innovations[row, t] if seen else 0.0
    else:
        _chandrasekhar(columns, coefficients, shape, innovations, variances)
    log_determinant, count = _standardise(innovations, variances)
    log_determinant += diffuse + _regress(innovations, n_filled, found)
    found[last] = np.exp(log_determinant / (count - n_filled))
    scale = np.sqrt(found[last])
    for t in range(n):
        errors[t] = innovations[last, t] * scale


@inner
def _has_gaps(y: Floats) -> bool:
    total = 0.0
    for t in range(len(y)):
        total += y[t]
    return bool(np.isnan(total))


@inner
def _jacobian(x: Floats, problem: Problem, errors: Floats, jacobian: Floats) -> None:
    """With the slopes held at their best, which keeps the gradient and spares their rows."""
    columns, n_filled, shape, integration, found = problem
    last, n = len(columns) - 1, len(errors)
    fewer = np.empty((n_filled + 1, n))
    for row in range(n_filled + 1):
        for t in range(n):
            fewer[row, t] = columns[row if row < n_filled else last, t]
    for row in range(n_filled, last):
        for t in range(n):
            fewer[n_filled, t] -= found[row] * columns[row, t]
    held = (fewer, n_filled, shape, integration, found)
    forward_differences(_residuals, x, held, errors, jacobian)


@kernel("Tuple((f8, f8, f8[::1], f8[::1]))(f8[:, ::1], i8, UniTuple(i8, 5), f8[::1], f8[::1], f8)")
def maximise(
    columns: Floats, n_filled: int, shape: Shape, integration: Floats, x: Floats, tolerance: float
) -> tuple[float, float, Floats, Floats]:
    """Move `x` to a maximum. Return S, the plain sum of squares, the coefficients and slopes.

    Columns without NaN come differenced, and `integration` serves the others.
    An infinite `tolerance` leaves `x` where it is.
    """
    last, n = len(columns) - 1, columns.shape[1]
    lower, upper, found = np.empty(len(x)), np.empty(len(x)), np.empty(last + 1)
    for i in range(len(x)):
        lower[i], upper[i] = -_EDGE, _EDGE
    problem = (columns, n_filled, shape, integration, found)
    total = minimise(_residuals, _jacobian, problem, x, lower, upper, n, tolerance, _ITERATIONS)
    _residuals(x, problem, np.empty(n))
    return total, total / found[last], _coefficients(x, shape), found[n_filled:last]
