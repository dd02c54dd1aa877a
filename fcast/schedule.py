"""Where a backtest's origins fall, and how far each one is forecast."""

from dataclasses import dataclass

import numpy as np

from fcast.errors import InputError
from fcast.panel import Floats, Ints


@dataclass(frozen=True)
class Schedule:
    """An origin is the last column that a forecast may use.

    Its steps are the `lengths` columns after origin + `delay`. Every `refit`-th origin fits anew
    (0: the first alone), on the last `window` columns. Where windows are drawn at random, `draws`
    has a row for each: its origin's position in `origins`, and its length.
    """

    origins: Ints
    lengths: Ints
    horizon: int
    delay: int = 0
    refit: int = 1
    window: int | None = None
    draws: Ints | None = None

    def refits_at(self, position: int) -> bool:
        return position % self.refit == 0 if self.refit else position == 0

    def first_column(self, origin: int) -> int:
        """Where the training history of a fit at `origin` begins."""
        return max(origin + 1 - self.window, 0) if self.window else 0

    @property
    def training(self) -> slice:
        """The columns of the first fit."""
        origin = int(self.origins[0])
        return slice(self.first_column(origin), origin + 1)

    @property
    def columns(self) -> Ints:
        """The column forecast by each origin and step; -1 past an origin's length."""
        steps = np.arange(self.horizon)
        columns = self.origins[:, None] + self.delay + 1 + steps
        return np.where(steps < self.lengths[:, None], columns, -1)

    def actuals(self, values: Floats) -> Floats:
        """`values` by series, origin and step; NaN past an origin's length."""
        columns = self.columns
        return np.where(columns >= 0, values[:, columns], np.nan)


def rolling(
    n_periods: int,
    test: int,
    horizon: int,
    stride: int,
    *,
    delay: int = 0,
    refit: int = 1,
    window: int | None = None,
) -> Schedule:
    """Origins `stride` apart whose steps cover the last `test` periods."""
    first = _first_test_column(n_periods, test, delay)
    firsts = np.arange(first, n_periods, min(stride, n_periods))
    lengths = np.minimum(n_periods - firsts, horizon)
    return Schedule(firsts - 1 - delay, lengths, horizon, delay, refit, window)


def random(
    n_periods: int,
    test: int,
    horizon: int,
    count: int,
    seed: int,
    *,
    delay: int = 0,
) -> Schedule:
    """`count` windows of random origin and length. Windows that share an origin share its fit."""
    generator = np.random.default_rng(seed)
    drawn = generator.integers(_first_test_column(n_periods, test, delay), n_periods, count)
    spans = generator.integers(1, np.minimum(n_periods - drawn, horizon), endpoint=True)
    firsts, positions = np.unique(drawn, return_inverse=True)
    lengths = np.zeros_like(firsts)
    np.maximum.at(lengths, positions, spans)
    draws = np.column_stack([positions, spans])
    return Schedule(firsts - 1 - delay, lengths, horizon, delay, draws=draws)


def _first_test_column(n_periods: int, test: int, delay: int) -> int:
    if test < 1:
        raise InputError(
            f"the test has no periods, as the data has only {n_periods}. Raise `backtest.test`."
        )
    if n_periods - test - delay < 1:
        lag = f" and a delay of {delay}" if delay else ""
        raise InputError(
            f"a test of {test} periods{lag} leaves none of the {n_periods} to train on. "
            "Lower `backtest.test`."
        )
    return n_periods - test
