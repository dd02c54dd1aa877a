"""Confidence intervals that respect the dependence between forecast errors.

A score is rewritten as the mean of pseudo-values, one for each unit: a period with all its series,
or a whole series where the series are unrelated. The circular block bootstrap of a mean has a
known variance, so nothing is drawn, and 100,000 series cost no more to resample than one.
"""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import special

from fcast.metrics.formulas import FORMULAS, Scale, scale_of
from fcast.metrics.score import Score
from fcast.outcome import Trial
from fcast.panel import Bools, Floats, Ints
from fcast.schedule import Schedule
from fcast.scoring.samples import evenly
from fcast.scoring.summary import Interval, defined

ALPHA = 0.05
FEWEST_UNITS = 10
_FEWEST_REACHES = 2.5
_REPLICATES = 200
_RESAMPLED_POINTS = 10_000


@dataclass(frozen=True)
class Spread:
    """A standard error, and the degrees of freedom that its blocks leave.

    It is `persistent` where the values hang together for two periods or more.
    """

    error: float
    freedom: float
    persistent: bool = False

    @property
    def margin(self) -> float:
        return float(special.stdtrit(self.freedom, 1 - ALPHA / 2)) * self.error

    def p_value(self, departure: float, models: int = 2) -> float:
        """Two-sided, for a true value of 0.

        Allowing for many models is left to the more powerful Diebold-Mariano test, except under
        persistence, where that one rejects too readily. Tukey's range then stands in for t.
        """
        if self.error == 0:
            return float(departure == 0)
        if self.persistent and models > 2:
            from scipy.stats import studentized_range

            ranged = math.sqrt(2) * abs(departure) / self.error
            return float(studentized_range.sf(ranged, models, self.freedom))
        return 2 * float(special.stdtr(self.freedom, -abs(departure) / self.error))


@dataclass(frozen=True)
class Design:
    """What is resampled. `reach` is the number of periods over which errors share a cause."""

    units: Literal["periods", "series"]
    count: int
    reach: int

    @property
    def needed(self) -> int:
        return max(FEWEST_UNITS, math.ceil(_FEWEST_REACHES * self.reach))

    @property
    def enough(self) -> bool:
        return self.count >= self.needed

    def memory(self, values: Floats) -> float:
        """How many units in a row carry the information of one."""
        if self.units == "series":
            return 1
        centred = values - values.mean()
        correlation = min(float(centred[1:] @ centred[:-1] / (centred @ centred or 1)), 0.99)
        return max(self.reach, (1 + correlation) / (1 - correlation))

    def block(self, values: Floats) -> int:
        """Long enough to hold the dependence, yet short enough to leave six blocks, or three."""
        if self.units == "series":
            return 1
        memory = self.memory(values)
        wanted = max(math.sqrt(self.count), 1.3 * memory, min(3 * memory, self.count / 6))
        return round(min(wanted, max(self.count / 3, self.reach)))

    def spread(self, values: Floats) -> Spread:
        """Of the mean of a value for each unit."""
        block, centred = self.block(values), values - values.mean()
        sums = np.convolve(np.concatenate([centred, centred[: block - 1]]), np.ones(block), "valid")
        # Dividing by count - block rather than by count undoes the bias from centring.
        variance = np.mean(sums**2) / block / (self.count - block)
        return Spread(math.sqrt(variance), self.count / block - 1, self.memory(values) >= 2)


@dataclass(frozen=True)
class Estimate:
    """A score, with pseudo-values whose mean it is. They are None where it cannot be tested."""

    value: float
    scale: Scale
    pseudo: Floats | None
    interval: Interval
    is_root: bool = False

    @property
    def loss(self) -> float:
        return float(self.scale.loss(self.value))

    @property
    def losses(self) -> Floats | None:
        """The pseudo-values of the distance from the best possible score."""
        if self.pseudo is None:
            return None
        return math.copysign(1, self.value - self.scale.best) * (self.pseudo - self.scale.best)

    @property
    def classic_losses(self) -> Floats | None:
        """The same, but before the root where there is one: for RMSE, the squared errors."""
        if self.pseudo is None or not self.is_root:
            return self.losses
        return self.value * (2 * self.pseudo - self.value)


@dataclass(frozen=True)
class Resampler:
    """`members` lists the rows or columns of the panel that are the units."""

    design: Design
    members: Ints
    seed: int

    @classmethod
    def of(cls, trial: Trial, present: Bools, seed: int) -> Self:
        series = np.flatnonzero(present.any(axis=(1, 2)))
        if trial.align == "end" and len(series) >= FEWEST_UNITS:
            return cls(Design("series", len(series), 1), series, seed)
        periods = np.unique(trial.schedule.columns[present.any(axis=0)])
        return cls(Design("periods", len(periods), _reach(trial.schedule)), periods, seed)

    def estimate(self, score: Score) -> Estimate:
        value, scale = score.value, scale_of(score.metric)
        # R² on a window of two or three points has tails too heavy for any interval.
        wild = score.metric.type == "r2" and score.sample.draws is not None
        if math.isnan(value) or wild or not self.design.enough:
            return Estimate(value, scale, None, Interval(defined(value)))
        by_series = self.design.units == "series"
        formula = FORMULAS[score.metric.type]
        if formula.smooth or (by_series and score.metric.aggregate == "mean"):
            pseudo = value + self.design.count * self._influence(score)
            interval = _interval(value, self.design.spread(pseudo), scale)
            return Estimate(value, scale, pseudo, interval, formula.is_root)
        return Estimate(value, scale, None, _interval(value, self._drawn_spread(score), scale))

    def _influence(self, score: Score) -> Floats:
        if self.design.units == "series":
            return score.influence_by_series()[self.members]
        periods = score.sample.periods
        inside = periods >= 0
        by_period = np.bincount(periods[inside], score.influence_by_point()[inside])
        return np.asarray(by_period[self.members], float)

    def _drawn_spread(self, score: Score) -> Spread:
        """For a metric that moves in jumps: real draws, on as many series as is quick."""
        sample, design = score.sample, self.design
        rows = np.flatnonzero(sample.counts)
        rows = evenly(rows, max(_RESAMPLED_POINTS // sample.periods.size, FEWEST_UNITS))
        part = Score(score.metric, sample.take(rows))
        count = len(rows) if design.units == "series" else design.count
        block = design.block(np.zeros(count))
        starts = np.random.default_rng(self.seed).integers(
            count, size=(_REPLICATES, count // block)
        )
        drawn = (starts[..., None] + np.arange(block)).reshape(_REPLICATES, -1) % count
        times = np.array([np.bincount(units, minlength=count) for units in drawn], float)
        if design.units == "series":
            weights = times[:, :, None, None]
        else:
            weights = times[:, None, np.searchsorted(self.members, sample.periods) % count]
        values = part.reweighted(weights)
        values = values[~np.isnan(values)]
        return Spread(float(values.std()) if len(values) else 0.0, count / block - 1)


def _reach(schedule: Schedule) -> int:
    """The horizon and the delay; for random windows, the horizon with the same mean step."""
    lengths = schedule.lengths.max() if schedule.draws is None else schedule.draws[:, 1].mean()
    return math.ceil(float(lengths)) + schedule.delay


def _interval(value: float, spread: Spread, scale: Scale) -> Interval:
    """Symmetric in the logarithm of the distance to each bound, as scores are skewed near one."""
    below, above = value - scale.least, scale.most - value
    if spread.error <= 1e-12 * abs(value) or min(below, above) <= 0:
        return Interval(value)
    if math.isinf(below) and math.isinf(above):
        return Interval(value, value - spread.margin, value + spread.margin)
    stretch = min(spread.margin * (1 / below + 1 / above), 50)
    factors = np.exp([-stretch, stretch])
    if math.isinf(above):
        ends = scale.least + below * factors
    elif math.isinf(below):
        ends = scale.most - above / factors
    else:
        ends = scale.least + (below + above) * below * factors / (below * factors + above)
    return Interval(value, float(ends[0]), float(ends[1]))
