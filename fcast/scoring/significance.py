"""Whether a difference in accuracy is more than chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy import special

from fcast.panel import Floats
from fcast.scoring.summary import Evidence, Gain, Interval, Ranks, defined
from fcast.scoring.uncertainty import ALPHA, FEWEST_UNITS, Design, Estimate, Spread

# Two scores this close, relative to their size, differ by rounding alone.
_ROUNDING = 1e-7
_MOST_BATCHES = 1000
_STRONG = 0.01


@dataclass(frozen=True)
class Contrast:
    """How much larger one mean loss is than another: as a log ratio, or else as a difference."""

    gap: float
    spread: Spread
    logarithmic: bool

    @classmethod
    def of(cls, losses: Floats, others: Floats, design: Design, is_error: bool) -> Self:
        ours, theirs = float(losses.mean()), float(others.mean())
        if math.isclose(ours, theirs, rel_tol=_ROUNDING):
            return cls(0, design.spread(losses - others), False)
        if is_error and min(ours, theirs) > _ROUNDING * max(ours, theirs):
            return cls(
                math.log(ours / theirs), design.spread(losses / ours - others / theirs), True
            )
        return cls(ours - theirs, design.spread(losses - others), False)

    def p_value(self, models: int = 2) -> float:
        return self.spread.p_value(self.gap, models)


def diebold_mariano(differences: Floats, horizon: int) -> tuple[float, float]:
    """The statistic and its two-sided p-value, with Harvey, Leybourne and Newbold's correction.

    Where the autocovariances sum to no variance, the horizon is taken as 1, as R's dm.test does.
    """
    count, mean = len(differences), float(differences.mean())
    centred, lags = differences - mean, range(horizon)
    covariances = np.array([centred[lag:] @ centred[: count - lag] for lag in lags]) / count
    variance = covariances[0] + 2 * covariances[1:].sum()
    if variance <= 0 and horizon > 1:
        return diebold_mariano(differences, 1)
    if variance <= 0:
        return (math.copysign(math.inf, mean), 0.0) if mean else (0.0, 1.0)
    correction = (count + 1 - 2 * horizon + horizon * (horizon - 1) / count) / count
    statistic = mean * math.sqrt(correction * count / variance)
    return statistic, 2 * float(special.stdtr(count - 1, -abs(statistic)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment. statsmodels' own runs the garbage collector, for 0.1 s a call."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p_value), 1.0) for p_value in adjusted[np.argsort(order)]]


def confidence_set(losses: Floats, design: Design, seed: int) -> Floats:
    """Each model's p-value for belonging to the model confidence set. `losses` has a row each."""
    from arch.bootstrap import MCS

    means = losses.mean(axis=1, keepdims=True)
    block = max(design.block(row - losses[means.argmin()]) for row in losses)
    if design.units == "series" and design.count > _MOST_BATCHES:
        # Sums over batches of independent series have the same spread, and are quicker to draw.
        batches = np.arange(design.count) % _MOST_BATCHES
        sums = np.array([np.bincount(batches, row) for row in losses - means])
        losses = means + sums * _MOST_BATCHES / design.count
    # The procedure divides by the variance of each difference, which is 0 between twins.
    noise = np.random.default_rng(seed).standard_normal(losses.shape)
    noise -= noise.mean(axis=1, keepdims=True)
    jittered = losses + noise * _ROUNDING * (np.abs(means) + _ROUNDING)
    procedure = MCS(jittered.T, ALPHA, block_size=block, bootstrap="circular", seed=seed)
    procedure.compute()
    return np.asarray(procedure.pvalues.sort_index(), float)[:, 0]


def _pseudo_values(estimates: Sequence[Estimate]) -> tuple[Floats, Floats] | None:
    """The losses and the classic losses, by model and unit, if every model has them."""
    if any(estimate.pseudo is None for estimate in estimates):
        return None
    return np.array([e.losses for e in estimates]), np.array([e.classic_losses for e in estimates])


def evidence_against(ranked: Sequence[Estimate], design: Design, seed: int) -> list[Evidence]:
    """For each model, the best first; nothing where the scores cannot be tested."""
    if len(ranked) < 2 or (found := _pseudo_values(ranked)) is None:
        return []
    losses, classic = found
    contrasts = [Contrast.of(row, losses[0], design, ranked[0].scale.is_error) for row in losses]
    # Any model might have come first, so Holm's adjustment counts every pair.
    pairs = combinations(classic, 2)
    tests = [diebold_mariano(worse - better, design.reach) for better, worse in pairs]
    statistics = [None, *(defined(statistic) for statistic, _ in tests)]
    adjusted = [1.0, *holm([p_value for _, p_value in tests])]
    memberships = confidence_set(classic, design, seed)
    return [
        Evidence(
            contrast.p_value(len(ranked)), statistics[at], adjusted[at], float(memberships[at])
        )
        for at, contrast in enumerate(contrasts)
    ]


def told_apart(evidence: Evidence | None) -> bool:
    """The bootstrap allows for a short test, and the other two for the number of models.

    A few huge errors blunt those two, so a strong bootstrap result needs only one of them.
    """
    if evidence is None or evidence.bootstrap_p >= ALPHA:
        return False
    deciding = min if evidence.bootstrap_p < _STRONG else max
    return deciding(evidence.dm_holm_p, evidence.mcs_p) < ALPHA


def gains(ours: Sequence[Estimate], reference: Estimate, design: Design) -> list[Gain]:
    """Each error's reduction from the reference's, allowing for the number of models tried."""
    percents = [_reduction(estimate.value, reference.value) for estimate in ours]
    if (found := _pseudo_values([reference, *ours])) is None:
        return [Gain(Interval(percent)) for percent in percents]
    losses, classic = found
    contrasts = [Contrast.of(row, losses[0], design, is_error=True) for row in losses[1:]]
    tests = [diebold_mariano(row - classic[0], design.reach) for row in classic[1:]]
    adjusted = holm([p_value for _, p_value in tests])
    distinct = 1 + sum(contrast.gap != 0 for contrast in contrasts)
    drawn = [contrast.p_value(distinct) for contrast in contrasts]
    return list(map(_gain, percents, contrasts, map(max, drawn, adjusted)))


def _reduction(error: float, reference: float) -> float | None:
    return defined(100 * (1 - error / reference)) if reference > 0 else None


def _gain(percent: float | None, contrast: Contrast, p_value: float) -> Gain:
    gap, margin = contrast.gap, min(contrast.spread.margin, 50)
    clear = p_value < ALPHA
    ends = [
        _reduction(math.exp(gap + side * margin), 1) for side in (1, -1) if contrast.logarithmic
    ]
    return Gain(Interval(percent, *ends), better=clear and gap < 0, worse=clear and gap > 0)


def mean_ranks(losses: Floats) -> tuple[Floats, Ranks] | None:
    """From each model's loss on each series, over the series where all of them have one."""
    from scipy import stats

    complete = losses[:, ~np.isnan(losses).any(axis=0)]
    models, count = complete.shape
    if models < 2 or count < FEWEST_UNITS:
        return None
    ranks = stats.rankdata(complete, axis=0)
    # Friedman's statistic in the form that allows for ties. SciPy's own refuses two models.
    centred = ranks - (models + 1) / 2
    statistic = (models - 1) * np.sum(centred.sum(axis=1) ** 2) / (np.sum(centred**2) or 1)
    studentized = stats.studentized_range.ppf(1 - ALPHA, models, np.inf)
    critical = studentized * math.sqrt(models * (models + 1) / (12 * count))
    p_value = float(stats.chi2.sf(statistic, models - 1))
    return ranks.mean(axis=1), Ranks(count, p_value, float(critical))
