"""One metric on one sample: its value, its parts, and what each period or series adds to it."""

import math
from functools import cached_property

import numpy as np

from fcast.metrics.formulas import FORMULAS, Term
from fcast.metrics.sample import Sample
from fcast.panel import Floats, Ints
from fcast.spec.metrics import MetricOptions

Z_95 = 1.959964


class _Windows:
    """The stretches that are scored apart: the distinct random windows, or the test as a whole."""

    def __init__(self, sample: Sample) -> None:
        self._shape = sample.periods.shape
        self.drawn = sample.draws is not None
        self.counts: Floats = np.ones(1)
        if sample.draws is not None:
            distinct, counts = np.unique(sample.draws, axis=0, return_counts=True)
            self.counts = counts.astype(float)
            self._ends = np.s_[:, distinct[:, 0], distinct[:, 1] - 1]

    def totals(self, term: Term) -> Floats:
        """By series and window."""
        if self.drawn:
            return term.cumsum(axis=2, dtype=float)[self._ends]
        totals: Floats = term.sum(axis=(1, 2), dtype=float)[:, None]
        return totals

    def weigh(self, weights: Floats, term: Term) -> Floats:
        """By origin and step: the sum over series of a term, times its windows' weights."""
        if self.drawn:
            at_ends = np.zeros((len(weights), *self._shape))
            at_ends[self._ends] = weights
            weighed: Floats = (at_ends[..., ::-1].cumsum(axis=2)[..., ::-1] * term).sum(axis=0)
        else:
            weighed = np.einsum("s,soh->oh", np.broadcast_to(weights[:, 0], len(term)), term)
        return weighed


class Score:
    """A cell is the metric on one window of one series, or of all series where it is pooled.

    The value is the mean over series of each one's mean over windows, without undefined cells.
    """

    def __init__(self, metric: MetricOptions, sample: Sample) -> None:
        self.metric = metric
        self._formula = formula = FORMULAS[metric.type]
        offered = sample.summed(metric.lead_time) if metric.lead_time else sample
        self.sample = offered.only(formula.usable(offered)) if formula.usable else offered
        self.left_out: Ints = offered.counts - self.sample.counts
        self._windows = _Windows(sample)
        self._pooled = metric.aggregate == "pooled"
        with np.errstate(all="ignore"):
            terms = formula.terms(self.sample, metric)
            # The terms of a smooth metric are few, and are needed again for its gradient.
            self._terms = list(terms) if formula.smooth else []
            self._totals = np.array([self._windows.totals(term) for term in self._terms or terms])
        self._sums = self._totals.sum(axis=1, keepdims=True) if self._pooled else self._totals
        self._cells = self._combine(self._sums)
        self._rows = self._over_windows(self._cells)
        self.value = float(mean_of_defined(self._rows))

    @property
    def by_series(self) -> Floats:
        return self._over_windows(self._combine(self._totals)) if self._pooled else self._rows

    def by_group(self, groups: Ints) -> Floats:
        """The metric within each group of series. `groups` numbers them from 0."""
        if self._pooled:
            sums = np.zeros((len(self._totals), groups.max() + 1, self._totals.shape[2]))
            np.add.at(sums.swapaxes(0, 1), groups, self._totals.swapaxes(0, 1))
            return self._over_windows(self._combine(sums))
        with np.errstate(invalid="ignore"):
            totals = np.bincount(groups, np.nan_to_num(self._rows))
            means: Floats = totals / np.bincount(groups, ~np.isnan(self._rows))
        return means

    @property
    def margin(self) -> float:
        """z * s / sqrt(N) over the N random windows, as if they were independent."""
        values = np.repeat(mean_of_defined(self._cells.T), self._windows.counts.astype(int))
        return margin_of_error(values[~np.isnan(values)])

    def influence_by_series(self) -> Floats:
        """How far the value moves with the weight on each series, to first order."""
        if self._pooled:
            return np.asarray((self._gradient * self._totals).sum(axis=(0, 2)))
        defined = max(int(np.count_nonzero(~np.isnan(self._rows))), 1)
        return np.nan_to_num(self._rows - self.value) / defined

    def influence_by_point(self) -> Floats:
        """The same for each origin and step, in all series at once."""
        present, windows = self.sample.present, self._windows
        influence = np.sum(list(map(windows.weigh, self._gradient, self._terms)), axis=0)
        if windows.drawn:
            # A window's own weight is spread over its points.
            sizes = windows.totals(present)
            sizes = sizes.sum(axis=0, keepdims=True) if self._pooled else sizes
            departures = self._weights * np.nan_to_num(self._cells - self._rows[:, None])
            influence += windows.weigh(departures / np.maximum(sizes, 1), present)
        return np.asarray(influence)

    def reweighted(self, weights: Floats) -> Floats:
        """The value under each of several weightings, given by replicate, series, origin, step."""
        with np.errstate(all="ignore"):
            terms = self._formula.terms(self.sample, self.metric)
            sums = np.array([np.einsum("bsoh,soh->bs", weights, term) for term in terms])
        return mean_of_defined(
            self._combine(sums.sum(axis=2, keepdims=True) if self._pooled else sums)
        )

    @cached_property
    def _weights(self) -> Floats:
        """Each cell's share of the value."""
        counts = self._windows.counts * ~np.isnan(self._cells)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return np.asarray(shares / max(shares.sum(), 1))

    @cached_property
    def _gradient(self) -> Floats:
        """Of the value in each sum, by the complex step, which is exact to rounding."""
        step = 1e-40
        nudges = 1j * step * np.eye(len(self._sums))[..., None, None]
        with np.errstate(all="ignore"):
            slopes = np.array([self._formula.combine(*(self._sums + n)).imag for n in nudges])
            return np.where(np.isfinite(slopes), slopes / step * self._weights, 0)

    def _combine(self, sums: Floats) -> Floats:
        with np.errstate(all="ignore"):
            cells = self._formula.combine(*sums)
        return np.where(np.isfinite(cells), cells, np.nan)

    def _over_windows(self, cells: Floats) -> Floats:
        return mean_of_defined(cells, self._windows.counts)


def mean_of_defined(values: Floats, weights: Floats | float = 1.0) -> Floats:
    """The mean along the last axis, without NaN; NaN where nothing is left."""
    defined = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        total = np.sum(values * weights, axis=-1, where=defined)
        return np.asarray(total / np.sum(defined * weights, axis=-1))


def margin_of_error(values: Floats) -> float:
    """Half the width of the 95% interval for the mean of independent values."""
    if len(values) < 2:
        return math.nan
    return float(Z_95 * values.std(ddof=1) / math.sqrt(len(values)))
