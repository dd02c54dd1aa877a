"""Windows of a panel, and the scale that makes windows of different series alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fcast.models.gaps import row_means
from fcast.panel import Floats, Ints, Panel
from fcast.spec.models.learners import Scale

_SHORTEST_LEVEL = 4
_LEAST_LEVEL = 0.05


@dataclass(frozen=True)
class Windows:
    """Places to forecast from: window i ends just before `columns[i]` of series `rows[i]`.

    `values` has its gaps filled, and `firsts` is the column of each series' first value.
    """

    values: Floats
    firsts: Ints
    season: int
    rows: Ints
    columns: Ints

    def back(self, lags: Ints) -> Floats:
        """By window and lag. Before a series began, its first season is repeated."""
        firsts, columns = self.firsts[self.rows, None], self.columns[:, None]
        places = columns - lags
        if (columns - firsts).min() < lags.max():
            cycle = np.where(columns - firsts >= self.season, self.season, 1)
            places = np.where(places < firsts, firsts + (places - firsts) % cycle, places)
        values: Floats = self.values.take(places + self.rows[:, None] * self.values.shape[1])
        return values

    def last(self, count: int) -> Floats:
        return self.back(np.arange(1, count + 1))


@dataclass(frozen=True)
class Scaler:
    """Each series' training mean, and its unit: 0 if it never varied, NaN if it had no values."""

    kind: Scale
    means: Floats
    units: Floats

    @classmethod
    def fit(cls, kind: Scale, history: Panel) -> Self:
        values = history.values
        means = row_means(values)
        units = np.sqrt(row_means((values - means[:, None]) ** 2))
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        if kind == "level":
            units = row_means(np.abs(values))
        elif kind == "change":
            changes = row_means(np.abs(values[:, history.season :] - values[:, : -history.season]))
            units = np.where(changes > 0, changes, units)
        return cls(kind, means, units * varies)

    def of(self, windows: Windows) -> tuple[Floats, Floats]:
        """Each window's centre and unit, as columns: a value is centre + unit * scaled value."""
        units = self.units[windows.rows, None]
        if self.kind == "standard":
            return self.means[windows.rows, None], units
        recent = windows.last(max(windows.season, _SHORTEST_LEVEL))
        if self.kind == "level":
            # A window of zeros, or nearly, would blow up whatever follows it.
            levels = np.maximum(np.abs(recent).mean(axis=1, keepdims=True), _LEAST_LEVEL * units)
            units = np.where(units > 0, levels, units)
        return recent.mean(axis=1, keepdims=True), units


def scaled(values: Floats, centres: Floats, units: Floats) -> Floats:
    return (values - centres) / np.where(units > 0, units, 1.0)
