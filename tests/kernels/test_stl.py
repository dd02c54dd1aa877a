import math

import numpy as np
import pytest
from statsmodels.tsa.seasonal import STL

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


def test_two_seasons_are_told_apart():
    t = np.arange(840)
    daily, weekly = np.sin(2 * np.pi * t / 24), 2 * np.cos(2 * np.pi * t / 168)
    parts = mstl(10 + 0.01 * t + daily + weekly, [24, 168])
    assert parts == pytest.approx(np.array([daily, weekly]), abs=0.1)
