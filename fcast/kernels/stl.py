"""STL, the seasonal-trend decomposition by loess of Cleveland and others (1990), and MSTL."""

import math
from collections.abc import Sequence

import numpy as np

from fcast.kernels.jit import Floats, inner, kernel

_PASSES = 2


def stl(y: Floats, season: int, window: int = 11) -> tuple[Floats, Floats]:
    """The seasonal part and the trend of a series with no gaps and at least two cycles.

    Each phase is smoothed by a local constant over `window` cycles, an odd number. The other
    settings are those of R's `stl`, without robustness weights.
    """
    if season < 2 or len(y) < 2 * season:
        raise ValueError(f"{len(y)} values are not two cycles of a season of {season}")
    trend_window = math.ceil(1.5 * season / (1 - 1.5 / window)) | 1
    seasonal, trend = np.zeros((2, len(y)))
    _decompose(np.array(y, np.float64), season, window, trend_window, seasonal, trend)
    return seasonal, trend


def mstl(y: Floats, seasons: Sequence[int]) -> Floats:
    """A row for each of the rising `seasons`: its part, estimated with the others taken out."""
    parts = np.zeros((len(seasons), len(y)))
    for _ in range(2 if len(seasons) > 1 else 1):
        for row, season in enumerate(seasons):
            parts[row] = 0
            parts[row], _ = stl(y - parts.sum(axis=0), season, window=11 + 4 * row)
    return parts


@inner
def _local_fit(y: Floats, at: int, window: int, linear: bool) -> float:
    """The tricube-weighted constant or line through the `window` points nearest to `at`."""
    n = len(y)
    first = max(min(at - window // 2, n - window), 0)
    stop = min(first + window, n)
    reach = max(at - first, stop - 1 - at) + max(window - n, 0) // 2
    total = sum_x = sum_xx = sum_y = sum_xy = 0.0
    near = y[first:stop]
    for i in range(len(near)):
        x = float(first + i - at)
        distance = abs(x) / reach
        weight = max(1 - distance * distance * distance, 0.0)
        weight = weight * weight * weight
        total += weight
        sum_x += weight * x
        sum_xx += weight * x * x
        sum_y += weight * near[i]
        sum_xy += weight * x * near[i]
    mean_x, mean_y = sum_x / total, sum_y / total
    spread = sum_xx / total - mean_x * mean_x
    if linear and spread > 1e-6 * (n - 1) * (n - 1):
        return mean_y - mean_x * (sum_xy / total - mean_x * mean_y) / spread
    return mean_y


@inner
def _loess(y: Floats, window: int, linear: bool, out: Floats) -> None:
    """Fit at points a tenth of a window apart, and join them with straight lines."""
    jump, last = (window + 9) // 10, len(y) - 1
    for left in range(-jump, last, jump):
        right = min(left + jump, last)
        out[right] = _local_fit(y, right, window, linear)
        for t in range(max(left + 1, 0), right):
            out[t] = out[left] + (out[right] - out[left]) * (t - left) / (right - left)


@inner
def _moving_average(y: Floats, length: int) -> Floats:
    means = np.empty(len(y) - length + 1)
    total = 0.0
    for t in range(len(y)):
        total += y[t]
        if t >= length - 1:
            means[t - length + 1] = total / length
            total -= y[t - length + 1]
    return means


@inner
def _smooth_phases(y: Floats, trend: Floats, season: int, window: int) -> Floats:
    """Each phase of the detrended series smoothed alone, and carried one cycle past both ends."""
    cycles = np.empty(len(y) + 2 * season)
    for phase in range(season):
        count = (len(y) - phase - 1) // season + 1
        values, smooth = np.empty(count), np.empty(count + 2)
        for i in range(count):
            values[i] = y[phase + i * season] - trend[phase + i * season]
        _loess(values, window, False, smooth[1:])
        for end in range(-1, count + 1, count + 1):
            smooth[end + 1] = _local_fit(values, end, window, False)
        for i in range(count + 2):
            cycles[phase + i * season] = smooth[i]
    return cycles


@kernel("void(f8[::1], i8, i8, i8, f8[::1], f8[::1])")
def _decompose(
    y: Floats, season: int, window: int, trend_window: int, seasonal: Floats, trend: Floats
) -> None:
    rest = np.empty(len(y))
    for _ in range(_PASSES):
        cycles = _smooth_phases(y, trend, season, window)
        drift = _moving_average(_moving_average(_moving_average(cycles, season), season), 3)
        _loess(drift, (season + 1) | 1, True, rest)
        for t in range(len(y)):
            seasonal[t] = cycles[season + t] - rest[t]
            rest[t] = y[t] - seasonal[t]
        _loess(rest, trend_window, True, trend)
