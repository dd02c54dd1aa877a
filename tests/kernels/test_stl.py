import math

import numpy as np
import pytest
from statsmodels.tsa.seasonal import MSTL, STL

from fcast.kernels.stl import mstl, stl


@pytest.mark.parametrize(
    ("n", "season", "window"), [(8, 4, 11), (25, 12, 11), (126, 12, 11), (200, 7, 7), (700, 24, 15)]
)
def test_parts_equal_statsmodels(n, season, window):
    y = np.random.default_rng(n).normal(size=n).cumsum() + 3 * np.sin(np.arange(n) % season)
    windows = {
        "seasonal": window,
        "trend": math.ceil(1.5 * season / (1 - 1.5 / window)) | 1,
        "low_pass": (season + 1) | 1,
    }
    jumps = {f"{part}_jump": math.ceil(length / 10) for part, length in windows.items()}
    oracle = STL(y, season, seasonal_deg=0, **windows, **jumps).fit(inner_iter=2)
    seasonal, trend = stl(y, season, window)
    assert seasonal == pytest.approx(oracle.seasonal, abs=1e-8)
    assert trend == pytest.approx(oracle.trend, abs=1e-8)


def test_two_seasons_equal_statsmodels():
    y = np.random.default_rng(0).normal(size=120).cumsum()
    settings = {"seasonal_deg": 0, "seasonal_jump": 2, "inner_iter": 2}
    oracle = MSTL(y, periods=[3, 4], stl_kwargs=settings).fit()
    assert mstl(y, [3, 4]) == pytest.approx(oracle.seasonal.T, abs=1e-8)
