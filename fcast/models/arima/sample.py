"""A training series under one differencing: what can be estimated from it, and what cannot."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fcast.errors import ModelError
from fcast.models.arima.design import Design
from fcast.models.arima.estimate import Differencing, Estimate, Order, Terms
from fcast.models.protocol import Setup, require_observations
from fcast.panel import Floats, Ints, Panel
from fcast.spec.models.arima import Arima, AutoArima

# A row this much shorter than it was, once the rows before it are taken out, is rounding error.
_VANISHED = 1e-11


@dataclass(frozen=True)
class Sample:
    """`rows` holds the regressors and then y, from the first value of y to its last.

    `free` is the rows without what the differencing removes, and without gaps. Regressors that
    say nothing new there are left out of the design. `exact` says that y is no different.
    """

    differencing: Differencing
    design: Design
    rows: Floats
    free: Floats
    count: int
    exact: bool

    @classmethod
    def of(cls, history: Panel, design: Design, differencing: Differencing, constant: bool) -> Self:
        if constant:
            design = replace(design, constant="drift" if differencing.lost else "mean")
        needed = differencing.lost + len(design.names) + 1
        require_observations(history.y, needed, "ARIMA with these differences and regressors")
        seen = np.flatnonzero(~np.isnan(history.y))
        rows = np.vstack([design.rows(history), history.values])[:, seen[0] : seen[-1] + 1]
        if len(seen) == rows.shape[1]:
            free = differencing.apply(rows)
        else:
            free = _across_gaps(rows, seen - seen[0], differencing)
        *kept, noisy = _independent(free, np.sqrt(np.nansum(rows**2, axis=1)))
        count, chosen = len(seen) - differencing.lost, [*kept, True]
        return cls(differencing, design.keeping(kept), rows[chosen], free[chosen], count, not noisy)

    @property
    def n_gaps(self) -> int:
        return int(self.rows.shape[1]) - self.count - self.differencing.lost

    def without_constant(self) -> Self:
        design = replace(self.design, constant=None)
        return replace(self, design=design, rows=self.rows[1:], free=self.free[1:])

    def values_needed(self, terms: Terms) -> int:
        """After differencing: one for each parameter, and a pair at the longest seasonal lag."""
        return max(sum(terms) + len(self.rows), max(terms[2:]) * self.differencing.season + 1)

    def least_squares(self) -> Floats:
        """The slopes that would be best if the errors had no ARMA terms."""
        lengths = np.linalg.norm(self.free[:-1], axis=1)
        slopes: Floats = np.linalg.lstsq(self.free[:-1].T / lengths, self.free[-1])[0] / lengths
        return slopes

    def exact_estimate(self, terms: Terms) -> Estimate:
        """With no errors to model, any coefficients would do: they are zero."""
        order, slopes = Order(terms, self.differencing), self.least_squares()
        return Estimate(order, self.design, np.zeros(sum(terms)), slopes, 0.0, math.inf, self.count)


def given_order(options: Arima, history: Panel, setup: Setup) -> tuple[Sample, Terms]:
    """The sample and the terms that an `arima` asks for."""
    order = Order.of(options.order, options.seasonal_order, history.season)
    differencing = order.differencing
    constant = differencing.lost == 0 if options.constant is None else options.constant
    require_observations(history.y, differencing.lost + sum(order.terms) + 1, f"ARIMA{order}")
    sample = Sample.of(history, Design.of(options, history, setup), differencing, constant)
    needed = differencing.lost + sample.values_needed(order.terms)
    require_observations(history.y, needed, f"ARIMA{order}")
    return sample, order.terms


def season_of(options: AutoArima, history: Panel) -> int:
    """The season that an `auto_arima` searches at; 1 for none."""
    season = (options.season or history.season) if options.seasonal else 1
    if options.D and season < 2:
        raise ModelError("`D` needs a season, and the dataset has none. Set `season`")
    return season


def bridged(y: Floats) -> Floats:
    """Gaps crossed by straight lines. That looks ahead, so it is for use within a fit alone."""
    seen = np.flatnonzero(~np.isnan(y))
    return np.interp(np.arange(len(y)), seen, y[seen])


def _across_gaps(rows: Floats, seen: Ints, differencing: Differencing) -> Floats:
    """The columns that are `seen`, less their best fit by the paths that differencing removes."""
    time, phases = seen / rows.shape[1], np.arange(1, differencing.season)[:, None]
    paths = [time**power for power in range(differencing.d + differencing.D)]
    for power in range(differencing.D):
        paths.extend(time**power * (seen % differencing.season == phases))
    basis = np.reshape(paths, (len(paths), len(seen))).T
    weights, _, rank, _ = np.linalg.lstsq(basis, rows[:, seen].T)
    if rank < differencing.lost:
        raise ModelError(
            f"some positions in the season of {differencing.season} have too few values for a "
            "seasonal difference. Set D to 0 or, if those periods never occur, use `gaps: ignore`"
        )
    free: Floats = rows[:, seen] - (basis @ weights).T
    return free


def _independent(rows: Floats, sizes: Floats) -> list[bool]:
    """Whether each row adds to those before it, by modified Gram-Schmidt."""
    rows, flags = rows.copy(), []
    for position, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        square = row @ row
        flags.append(bool(square > (_VANISHED * size) ** 2))
        if flags[-1]:
            later = rows[position + 1 :]
            later -= np.outer(later @ row / square, row)
    return flags
