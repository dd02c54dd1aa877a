"""Filling gaps for models that need a complete history."""

import numpy as np

from fcast.panel import Floats


def carry_forward(values: Floats, season: int = 1) -> Floats:
    """Fill each gap along the last axis with the latest value a whole number of seasons before.

    No value depends on a later one, so a history's filling never changes as it grows, and
    one-step errors are honest. A gap with nothing before it stays NaN.
    """
    missing = np.isnan(values)
    if not missing.any():
        return values
    latest = np.where(missing, 0, np.arange(values.shape[-1]))
    for phase in range(min(season, values.shape[-1])):
        latest[..., phase] = phase
        same_phase = latest[..., phase::season]
        np.maximum.accumulate(same_phase, axis=-1, out=same_phase)
    return np.take_along_axis(values, latest, axis=-1)


def shifted(values: Floats, lag: int) -> Floats:
    """Each column's value `lag` columns before; NaN where there is none."""
    result = np.full(values.shape, np.nan)
    if lag < values.shape[-1]:
        result[..., lag:] = values[..., : values.shape[-1] - lag]
    return result
