"""How often to difference: seasonal strength for D, then the KPSS test for d."""

import math
from collections.abc import Callable

import numpy as np

from fcast.kernels.stl import stl
from fcast.models.arima.estimate import Differencing
from fcast.models.arima.sample import bridged
from fcast.panel import Floats
from fcast.spec.models.arima import AutoArima

# Both are those of R's auto.arima: the test's 5% point, and Wang, Smith and Hyndman's measure.
_KPSS_LIMIT = 0.463
_STRONG_SEASON = 0.64
_ROUNDING = 1e-9


def choose_differencing(y: Floats, season: int, options: AutoArima) -> Differencing:
    """The options' own d and D where they give them. A constant leaves room for one in all."""
    room = 1 if options.constant else math.inf
    fewest_in_a_phase = np.bincount(np.flatnonzero(~np.isnan(y)) % season, minlength=season).min()
    y = bridged(y)
    flat = _ROUNDING * np.ptp(y)

    def is_seasonal(y: Floats) -> bool:
        return 1 < season < len(y) / 2 and seasonal_strength(y, season) > _STRONG_SEASON

    def wanders(y: Floats) -> bool:
        return len(y) > 3 and kpss(y) > _KPSS_LIMIT

    def count(y: Floats, lag: int, most: float, needs_one: Callable[[Floats], bool]) -> int:
        if most > 0 and np.ptp(y) > flat and needs_one(y):
            return 1 + count(y[lag:] - y[:-lag], lag, most - 1, needs_one)
        return 0

    d, D = options.d, options.D
    if D is None:
        most = min(options.max_D, room - (d or 0), fewest_in_a_phase - 1)
        D = count(y, season, most, is_seasonal)
    if d is None:
        d = count(Differencing(0, D, season).apply(y), 1, min(options.max_d, room - D), wanders)
    return Differencing(d, D, season)


def seasonal_strength(y: Floats, season: int) -> float:
    """The share of the detrended series' variance that STL's seasonal part explains."""
    seasonal, trend = stl(y, season)
    detrended = y - trend
    spread = detrended.std()
    if spread <= _ROUNDING * np.ptp(y):
        return 0.0
    return float(1 - ((detrended - seasonal).std() / spread) ** 2)


def kpss(y: Floats) -> float:
    """The statistic against a stationary level, with Bartlett weights on 3 sqrt(n) / 13 lags."""
    n, errors = len(y), y - y.mean()
    lags = int(3 * np.sqrt(n) / 13)
    long_run = errors @ errors
    for lag in range(1, lags + 1):
        long_run += 2 * (1 - lag / (lags + 1)) * (errors[lag:] @ errors[:-lag])
    sums = errors.cumsum()
    return float(sums @ sums / (n * long_run))
