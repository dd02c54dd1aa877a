"""Smoothing the size of demands apart from how often they come. Gaps count for nothing."""

import numpy as np

from fcast.kernels.jit import Floats, kernel


@kernel("void(f8[:, ::1], f8, f8, b1, f8[:, ::1])")
def demand_rates(
    values: Floats, size_weight: float, timing_weight: float, every_period: bool, rates: Floats
) -> None:
    """Fill each column of `rates` with the expected demand, given the values through that column.

    Croston divides the smoothed size by the smoothed interval, which changes only at a demand.
    TSB multiplies it by the probability of a demand, which is smoothed `every_period`.
    Each smoothing starts at its first value.
    """
    for row in range(len(values)):
        size = timing = rate = np.nan
        waited = 0.0
        for t in range(values.shape[1]):
            value = values[row, t]
            if not np.isnan(value):
                waited += 1
                if every_period or value > 0:
                    seen = (1.0 if value > 0 else 0.0) if every_period else waited
                    timing = seen if np.isnan(timing) else timing + timing_weight * (seen - timing)
                if value > 0:
                    size = value if np.isnan(size) else size + size_weight * (value - size)
                    waited = 0.0
                rate = 0.0 if np.isnan(size) else size * timing if every_period else size / timing
            rates[row, t] = rate
