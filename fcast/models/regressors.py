"""Covariates as a numeric matrix that holds only what an origin could know."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fcast.errors import ModelError
from fcast.models.gaps import carry_forward
from fcast.models.protocol import Setup
from fcast.panel import Floats, Future, Panel


@dataclass(frozen=True)
class Regressor:
    """A covariate `lag` periods back, or the indicator of its `category`, with training moments."""

    covariate: str
    lag: int
    category: str | None
    mean: float = 0.0
    deviation: float = 1.0

    @property
    def name(self) -> str:
        label = self.covariate if self.category is None else f"{self.covariate}={self.category}"
        return f"{label} lag {self.lag}" if self.lag else label

    def raw(self, history: Panel, future: Future | None) -> Floats:
        """Its value for each column of the history and the future; NaN before the first one."""
        width = history.n_periods + (future.steps if future else 0)
        if self.lag:
            seen = history.past[self.covariate]
        else:
            ahead = [future.known[self.covariate]] if future else []
            seen = np.hstack([history.known[self.covariate], *ahead])
        if seen.shape[1] + self.lag < width:
            raise ModelError(f"{self.covariate} is known only {self.lag} periods ahead")
        values = np.full((history.n_series, width), np.nan)
        values[:, self.lag :] = carry_forward(seen)[:, : max(width - self.lag, 0)]
        if self.category is None:
            return values
        labels = list(history.categories[self.covariate])
        code = labels.index(self.category) if self.category in labels else -1
        return np.where(np.isnan(values), np.nan, values == code)


@dataclass(frozen=True)
class Regressors:
    """Standardised covariates, chosen and scaled on a training history.

    A `past` covariate enters at the lag of the horizon: the shortest that every step can know.
    Categories become indicators, less the first. Columns that never vary are left out.
    """

    columns: Sequence[Regressor]

    @classmethod
    def fit(cls, history: Panel, setup: Setup, names: Sequence[str] | None) -> Self:
        """Take the named covariates, or all of the panel's where `names` is None."""
        columns = []
        for name in [*history.known, *history.past] if names is None else names:
            lag = setup.horizon if name in history.past else 0
            for category in _categories(history, name):
                values = Regressor(name, lag, category).raw(history, None)
                values = values[~np.isnan(values)]
                if values.size and np.ptp(values) > 0:
                    moments = float(values.mean()), float(values.std())
                    columns.append(Regressor(name, lag, category, *moments))
        return cls(columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def matrix(self, history: Panel, future: Future | None = None) -> Floats:
        """By series, period (the history's, then the future's) and regressor.

        A gap takes the last value before it, or else the training mean.
        """
        width = history.n_periods + (future.steps if future else 0)
        matrix = np.empty((history.n_series, width, len(self.columns)))
        for position, column in enumerate(self.columns):
            standard = (column.raw(history, future) - column.mean) / column.deviation
            matrix[..., position] = np.nan_to_num(standard)
        return matrix


def _categories(history: Panel, name: str) -> Sequence[str | None]:
    if name not in history.categories:
        return [None]
    codes = {**history.known, **history.past}[name]
    seen = np.unique(codes[~np.isnan(codes)]).astype(int)
    return sorted(history.categories[name][code] for code in seen)[1:]
