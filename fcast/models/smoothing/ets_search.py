"""Maximum likelihood for one form of exponential smoothing, over a whole panel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fcast.kernels import ets as kernel
from fcast.kernels.ets import ALPHA, BETA, GAMMA, INDICES, LEVEL, PHI, SLOPE
from fcast.models.gaps import row_means
from fcast.models.seasonality import count_present, repeated, seasonal_indices, straight_lines
from fcast.models.smoothing.ets_forms import Form
from fcast.panel import Floats, Ints, Rows

# Alpha, beta, gamma and phi. The likelihood often has several maxima, hence several starts.
_LOWER = (1e-4, 1e-4, 1e-4, 0.8)
_UPPER = (0.9999, 0.9999, 0.9999, 0.98)
_START = (0.5, 0.01, 0.05, 0.95)
_OTHER_STARTS = ((0.01, 0.01, 0.01, 0.97), (0.8, 0.5, 0.5, 0.9), (0.1, 0.9, 0.1, 0.85))
# From here, with no slope or season, forecasts of positive values stay positive.
_SAFE_START = (0.9, 0.0, 0.0, 0.9)
# A search's cost grows with the season's square. Longer ones keep the decomposition's indices.
_LONGEST_ESTIMATED_SEASON = 60
# In units of the series' scale: fits closer than this differ by rounding alone.
_LEAST_VARIANCE = 1e-20


@dataclass(frozen=True)
class Estimates:
    """One form, fitted to some `rows` of a scaled panel."""

    form: Form
    rows: Ints
    parameters: Floats
    variance: Floats
    log_likelihood: Floats
    weight: Floats

    def take(self, which: Rows) -> Self:
        arrays = {name: value[which] for name, value in vars(self).items() if name != "form"}
        return replace(self, **arrays)

    def project(
        self, values: Floats, firsts: Ints, steps: int, columns: int, spread: bool
    ) -> tuple[Floats, Floats]:
        """The last `columns` of the forecasts through `steps` more periods, and their variances."""
        forecasts = np.full((len(self.rows), columns), np.nan)
        variances = np.empty((len(self.rows), steps if spread else 0))
        kinds = self.form.error == "M", self.form.seasonal == "M"
        where = values, firsts.copy(), self.rows.copy()
        fit = self.parameters.copy(), self.variance.copy()
        kernel.project(*where, *kinds, *fit, steps, forecasts, variances)
        return forecasts, variances


class Search:
    """`given` holds alpha, beta, gamma and phi, or None for those to estimate.

    In a short series the likelihood's highest point is often a level that never moves or a trend
    that chases noise, and forecasts badly. A `restrained` search stays away from both.
    """

    def __init__(
        self,
        values: Floats,
        firsts: Ints,
        season: int,
        given: Sequence[float | None],
        restrained: bool,
    ) -> None:
        self.values, self.firsts, self.season = values, firsts, season
        self.given, self.restrained = given, restrained
        self.counts = count_present(values)
        self.positive = ~(values <= 0).any(axis=1)
        self.states: dict[str, tuple[Floats, Floats]] = {}

    def fit(self, form: Form) -> Estimates:
        """The estimates for each series that can have the form."""
        possible = self.counts >= form.fewest_values(self.season)
        rows = np.flatnonzero(possible & (self.positive | (not form.needs_positive)))
        if not len(rows):
            return Estimates(form, rows, *np.empty((4, 0)))
        parameters, squares = self._best_of_starts(form, rows)
        counts = self.counts[rows]
        mean_square = np.maximum(squares[:, 0] / counts, _LEAST_VARIANCE)
        log_likelihood = -counts / 2 * (np.log(2 * np.pi * mean_square) + 1)
        variance = squares[:, 1] / (counts - form.n_parameters(self.season))
        return Estimates(form, rows, parameters, variance, log_likelihood, np.ones(len(rows)))

    def _best_of_starts(self, form: Form, rows: Ints) -> tuple[Floats, Floats]:
        if form.seasonal not in self.states:
            self.states[form.seasonal] = self._first_states(form.seasonal)
        flat, sloped = self.states[form.seasonal]
        states = flat if form.trend == "N" else sloped
        parameters, squares = self._climb(form, rows, _START, states)
        stuck = np.flatnonzero(np.isinf(squares[:, 0]))
        if len(stuck):
            plain = flat.copy()
            plain[:, INDICES - LEVEL :] = form.seasonal == "M"
            plain[rows, 0] = self.values[rows, self.firsts[rows]]
            parameters[stuck], squares[stuck] = self._climb(form, rows[stuck], _SAFE_START, plain)
        for weights in () if self.restrained else _OTHER_STARTS:
            other, its_squares = self._climb(form, rows, weights, states)
            # The margin keeps rounding from choosing between two ends at the same maximum.
            better = its_squares[:, 0] < squares[:, 0] * (1 - 1e-6)
            parameters[better], squares[better] = other[better], its_squares[better]
        return parameters, squares

    def _climb(
        self, form: Form, rows: Ints, weights: Sequence[float], states: Floats
    ) -> tuple[Floats, Floats]:
        lower, upper = self._bounds(form, rows)
        parameters = np.hstack([np.clip(weights, lower[:, :LEVEL], upper[:, :LEVEL]), states[rows]])
        squares = np.empty((len(rows), 2))
        kinds = form.error == "M", form.seasonal == "M"
        kernel.estimate(self.values, self.firsts, rows, *kinds, lower, upper, parameters, squares)
        return parameters, squares

    def _bounds(self, form: Form, rows: Ints) -> tuple[Floats, Floats]:
        estimated = form.seasonal != "N" and self.season <= _LONGEST_ESTIMATED_SEASON
        shape = len(rows), INDICES + (self.season if estimated else 0)
        lower, upper = np.full(shape, -np.inf), np.full(shape, np.inf)
        lower[:, :LEVEL], upper[:, :LEVEL] = _LOWER, _UPPER
        if self.restrained:
            # The level remembers at most a tenth of a history; the trend at least two cycles.
            lower[:, ALPHA] = np.minimum(10 / self.counts[rows], 0.3)
            upper[:, BETA] = min(0.5 / self.season, 0.1)
        held = {place: value for place, value in enumerate(self.given) if value is not None}
        if form.trend == "N":
            held |= {BETA: 0.0, SLOPE: 0.0}
        if form.trend != "Ad":
            held[PHI] = 1.0
        if form.seasonal == "N":
            held[GAMMA] = 0.0
        for place, value in held.items():
            lower[:, place] = upper[:, place] = value
        return lower, upper

    def _first_states(self, seasonal: str) -> tuple[Floats, Floats]:
        """Level, slope and indices from a decomposition: with no slope, and with one."""
        season = self.season if seasonal != "N" else 1
        columns = self.firsts[:, None] + np.arange(max(10, season))
        padded = np.pad(self.values, ((0, 0), (0, columns.shape[1])), constant_values=np.nan)
        head = np.take_along_axis(padded, columns, axis=1)
        indices = np.zeros((len(head), 1))
        if seasonal != "N":
            by_column = seasonal_indices(self.values, season, seasonal == "M")
            indices = np.take_along_axis(by_column, columns[:, :season] % season, axis=1)
            pattern = repeated(indices, head.shape[1])
            head = head / np.maximum(pattern, 1e-9) if seasonal == "M" else head - pattern
        flat = np.column_stack([row_means(head), np.zeros(len(head)), indices])
        return flat, np.column_stack([*straight_lines(head), indices])
