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
    source = np.where(missing, 0, np.arange(values.shape[-1]))
    for phase in range(min(season, values.shape[-1])):
        source[..., phase] = phase
        same_phase = source[..., phase::season]
        np.maximum.accumulate(same_phase, axis=-1, out=same_phase)
    return np.take_along_axis(values, source, axis=-1)


def latest(values: Floats, count: int, season: int = 1) -> Floats:
    """The last `count` columns of `carry_forward`, reading further back only for rows with gaps."""
    tail = np.full((len(values), count), np.nan)
    present = min(count, values.shape[1])
    tail[:, -present:] = values[:, -present:]
    gappy = np.isnan(tail).any(axis=1)
    if gappy.any():
        tail[gappy, -present:] = carry_forward(values[gappy], season)[:, -present:]
    return tail


def row_means(values: Floats, axis: int | tuple[int, ...] = 1) -> Floats:
    """The mean of the values present; NaN, and no warning, where there is none."""
    counts = np.count_nonzero(~np.isnan(values), axis=axis)
    means: Floats = np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)
    return means


def shifted(values: Floats, lag: int) -> Floats:
    """Each column's value `lag` columns before; NaN where there is none."""
    result = np.full(values.shape, np.nan)
    if lag < values.shape[-1]:
        result[..., lag:] = values[..., : values.shape[-1] - lag]
    return result
