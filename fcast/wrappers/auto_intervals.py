"""A committee's intervals: shaped by its statistical members, and sized by its own errors.

Models' own intervals are too narrow, as they take the model and its parameters for certain, and
one short series has too few errors to say by how much. So the errors of all series are pooled,
each in units of the deviation that the members foretold for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from fcast.models.gaps import latest, row_means
from fcast.models.protocol import Setup
from fcast.panel import Floats, Forecast, Panel

ONE_DEVIATION = NormalDist().cdf(1)

_HALF_CREDIBLE_WINDOWS = 5
_DEGREES_OF_FREEDOM = 4


def credence(windows: float) -> float:
    """How far the evidence of so many held-out windows outweighs a default."""
    return windows / (windows + _HALF_CREDIBLE_WINDOWS)


def deviations(parts: Sequence[Forecast]) -> Floats:
    """The mean over the members that give a quantile, which is at `ONE_DEVIATION`."""
    given = [part.quantiles[..., 0] - part.points for part in parts if part.quantiles is not None]
    return row_means(np.stack(given), axis=0) if given else np.full(parts[0].points.shape, np.nan)


@dataclass(frozen=True)
class Calibration:
    """A quantile is the point plus its entry in `scores` times deviation times step^`growth`."""

    scores: Floats
    growth: float

    @classmethod
    def untested(cls, probabilities: Sequence[float]) -> Self:
        """Forecast errors have heavy tails: these are Student's quantiles, to first order."""
        normal = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
        return cls(normal * (1 + (normal**2 + 1) / (4 * _DEGREES_OF_FREEDOM)), 0.0)

    @classmethod
    def fit(cls, errors: Floats, foretold: Floats, setup: Setup) -> Self:
        """From held-out errors and their deviations, by series, origin and step."""
        default = cls.untested(setup.probabilities)
        ratios = (np.abs(errors) / np.where(foretold > 0, foretold, np.nan)).reshape(
            -1, setup.horizon
        )
        if np.isnan(ratios).all():
            return default
        share = credence(np.count_nonzero(~np.isnan(ratios)) / setup.horizon)
        steps = setup.delay + np.arange(1.0, setup.horizon + 1)
        growth = share * _growth(ratios, steps)
        signed = 2 * np.array(setup.probabilities) - 1
        seen = np.sign(signed) * np.nanquantile(ratios / steps**growth, np.abs(signed))
        return cls(share * seen + (1 - share) * default.scores / np.mean(steps**growth), growth)

    def quantiles(self, points: Floats, parts: Sequence[Forecast], history: Panel) -> Floats:
        steps = np.arange(1.0, points.shape[1] + 1)
        spreads = deviations(parts)
        unknown = np.isnan(spreads).any(axis=1)
        spreads[unknown] = _typical_change(history.values[unknown])[:, None] * np.sqrt(steps)
        return points[..., None] + (spreads * steps**self.growth)[..., None] * self.scores


def _growth(ratios: Floats, steps: Floats) -> float:
    """The power of the step by which errors outgrow their deviations."""
    sizes = row_means(np.minimum(ratios, np.nanquantile(ratios, 0.95)), axis=0)
    usable = sizes > 0
    if usable.sum() < 2:
        return 0.0
    slope, _ = np.polyfit(np.log(steps[usable]), np.log(sizes[usable]), 1)
    return float(np.clip(slope, -0.5, 0.5))


def _typical_change(values: Floats) -> Floats:
    """For series too short for any member. With no change to go by, it is the value's own size."""
    changes = np.sqrt(row_means(np.diff(values) ** 2))
    return np.where(np.isnan(changes), np.abs(latest(values, 1)[:, 0]), changes)
