"""How often to difference: seasonal strength for D, then the KPSS test for d."""

import numpy as np

from fcast.kernels.stl import stl
from fcast.models.arima import Differencing
from fcast.panel import Floats
from fcast.spec.models.arima import AutoArima

# Both are those of R's auto.arima: the test's 5% point, and Wang, Smith and Hyndman's measure.
_KPSS_LIMIT = 0.463
_STRONG_SEASON = 0.64
_ROUNDING = 1e-9


def choose_differencing(y: Floats, season: int, options: AutoArima) -> Differencing:
    """The options' own d and D where they give them. Gaps are bridged for the tests alone."""
    seen = np.flatnonzero(~np.isnan(y))
    every_phase = np.bincount(seen % season, minlength=season).min()
    y = np.interp(np.arange(len(y)), seen, y[seen])
    flat = _ROUNDING * np.ptp(y)
    room = 1 if options.constant else options.max_d + options.max_D + (options.d or 0)

    D = options.D or 0
    y = Differencing(0, D, season).apply(y)
    if options.D is None and season > 1:
        most = min(options.max_D, room - (options.d or 0), every_phase - 1)
        while D < most and len(y) > 2 * season and np.ptp(y) > flat:
            if seasonal_strength(y, season) <= _STRONG_SEASON:
                break
            y, D = y[season:] - y[:-season], D + 1

    if options.d is not None:
        return Differencing(options.d, D, season)
    d, most = 0, min(options.max_d, 1 - D) if options.constant else options.max_d
    while d < most and len(y) > 3 and np.ptp(y) > flat and kpss(y) > _KPSS_LIMIT:
        y, d = np.diff(y), d + 1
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
