"""What models see and return: arrays with a row for each series and a column for each period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Labels = NDArray[np.str_]
Times = NDArray[Any]
"""datetime64[s] on the local clock, or int64 period numbers."""

Frequency = Literal[
    "subhourly", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly", "other"
]
Rows = slice | Ints | Bools


@dataclass(frozen=True)
class Future:
    """The periods after an origin. It has no field for the target, so the target cannot leak."""

    times: Times
    known: Mapping[str, Floats] = field(default_factory=dict)

    @property
    def steps(self) -> int:
        return int(self.times.shape[1])

    def take(self, rows: Rows) -> Self:
        return replace(self, times=_take_times(self.times, rows), known=_index(self.known, rows))


@dataclass(frozen=True)
class Panel:
    """Series side by side. Arrays may be read-only views: never write to them.

    `values` is NaN where a period is missing and before `starts`, each series' first column.
    `times` has one row where all series share a calendar, and otherwise one for each series.
    `known` covariates have the shape of `values`. `past` ones run `delay` columns further in a
    history, because they are seen sooner than the target. `static` ones have a value a series.
    A covariate named in `categories` holds positions in its list of labels.
    """

    ids: Labels
    values: Floats
    starts: Ints
    times: Times
    season: int = 1
    frequency: Frequency = "other"
    known: Mapping[str, Floats] = field(default_factory=dict)
    past: Mapping[str, Floats] = field(default_factory=dict)
    static: Mapping[str, Floats] = field(default_factory=dict)
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def n_series(self) -> int:
        return int(self.values.shape[0])

    @property
    def n_periods(self) -> int:
        return int(self.values.shape[1])

    @property
    def y(self) -> Floats:
        """The values of a panel of one series."""
        return self.values.reshape(self.n_periods)

    def time_at(self, row: int, column: int) -> str:
        """One period as a message would name it."""
        time = self.times[row if len(self.times) > 1 else 0, column]
        return str(time).removesuffix("T00:00:00")

    def take(self, rows: Rows) -> Self:
        """Some of the series."""
        return replace(
            self,
            ids=self.ids[rows],
            values=self.values[rows],
            starts=self.starts[rows],
            times=_take_times(self.times, rows),
            known=_index(self.known, rows),
            past=_index(self.past, rows),
            static=_index(self.static, rows),
        )

    def between(self, first: int, stop: int, delay: int = 0) -> Self:
        """What is known of the columns from `first` when `stop` - 1 is the origin."""
        return replace(
            self,
            values=self.values[:, first:stop],
            starts=np.maximum(self.starts - first, 0),
            times=self.times[:, first:stop],
            known=_index(self.known, np.s_[:, first:stop]),
            past=_index(self.past, np.s_[:, first : stop + delay]),
        )

    def series(self, row: int, delay: int = 0) -> Self:
        """One series, from its own first period."""
        alone = self.take(slice(row, row + 1))
        start = int(self.starts[row])
        return alone.between(start, self.n_periods, delay) if start else alone

    def future(self, origin: int, steps: int) -> Future:
        """What is known ahead of time about the `steps` columns after `origin`."""
        columns = np.s_[:, origin + 1 : origin + 1 + steps]
        return Future(self.times[columns], _index(self.known, columns))

    def with_values(self, values: Floats) -> Self:
        return replace(self, values=values)


@dataclass(frozen=True)
class Forecast:
    """`points` by series and step; `quantiles` by series, step and probability.

    A series that could not be forecast is NaN, and `failures` holds the reason under its row.
    """

    points: Floats
    quantiles: Floats | None = None
    failures: Mapping[int, str] = field(default_factory=dict)


def _index(arrays: Mapping[str, Floats], index: Any) -> dict[str, Floats]:
    return {name: array[index] for name, array in arrays.items()}


def _take_times(times: Times, rows: Rows) -> Times:
    return times if len(times) == 1 else times[rows]
