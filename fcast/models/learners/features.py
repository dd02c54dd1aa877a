"""The one table of features that every learner reads: a row for each window."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fcast.errors import ModelError
from fcast.models.learners import dates
from fcast.models.learners.lags import choose_lags
from fcast.models.learners.windows import Scaler, Windows, scaled
from fcast.models.protocol import Setup
from fcast.models.regressors import Regressors
from fcast.panel import Floats, Future, Ints, Panel
from fcast.spec.models.learners import CalendarPart, LearnerOptions, Statistic

Table = NDArray[np.floating[Any]]

_MOST_INDICATORS = 100


@dataclass(frozen=True)
class Column:
    """A feature other than the series' own past: an array that broadcasts over series and periods.

    With `labels`, it holds positions among them, and enters as an indicator of each.
    """

    name: str
    values: NDArray[Any]
    labels: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [f"{self.name}={label}" for label in self.labels] or [self.name]

    def at(self, rows: Ints, columns: Ints) -> NDArray[Any]:
        height, width = self.values.shape
        values = self.values[rows % height, columns % width, None]
        return np.asarray(values == np.arange(len(self.labels))) if self.labels else values


@dataclass(frozen=True)
class Features:
    """The lags, oldest first; then rolling statistics; then the `Column`s of the period forecast.

    With `indicators`, calendar parts and static categories are spread over a column a level.
    Trees do better with the plain codes.
    """

    lags: Ints
    rolling: Sequence[tuple[Statistic, int]]
    scaler: Scaler
    calendar: Sequence[CalendarPart]
    holidays: str | None
    regressors: Regressors
    static: Sequence[Column]
    indicators: bool

    @classmethod
    def fit(cls, options: LearnerOptions, history: Panel, setup: Setup, indicators: bool) -> Self:
        scaler = Scaler.fit(options.scaling, history)
        scores = scaled(history.values, scaler.means[:, None], scaler.units[:, None])
        static = history.static if options.static is None else options.static
        return cls(
            lags=choose_lags(options, scores, history.season)[::-1],
            rolling=[(of, span) for span in options.rolling for of in options.rolling_statistics],
            scaler=scaler,
            calendar=options.calendar,
            holidays=options.holidays,
            regressors=Regressors.fit(history, setup, options.covariates),
            static=_attributes(history, list(static), indicators) if options.pooled else [],
            indicators=indicators,
        )

    @property
    def reach(self) -> int:
        """How many periods a window looks back."""
        return max([int(self.lags[0]), *(span for _, span in self.rolling)])

    @property
    def differ_by_step(self) -> bool:
        """Whether a later step has inputs that do not follow from the first step's."""
        return bool(self.holidays or self.regressors.columns)

    def names(self, context: Sequence[Column]) -> list[str]:
        return [
            *(f"lag {lag}" for lag in self.lags),
            *(f"{statistic} of last {span}" for statistic, span in self.rolling),
            *(name for column in context for name in column.names),
        ]

    def context(self, history: Panel, future: Future | None = None) -> list[Column]:
        """What is known of each period of the history, and then of the future."""
        columns = self._dated(history, future) if self.calendar or self.holidays else []
        matrix = self.regressors.matrix(history, future)
        columns += [Column(name, matrix[..., at]) for at, name in enumerate(self.regressors.names)]
        return [*columns, *self.static]

    def table(
        self, windows: Windows, context: Sequence[Column], step: int = 0
    ) -> tuple[Table, Floats, Floats]:
        """The inputs for the period `step` after each window's first, with its centre and unit."""
        centres, units = self.scaler.of(windows)
        parts = [scaled(windows.back(self.lags), centres, units)]
        for statistic, span in self.rolling:
            values = scaled(windows.last(span), centres, units)
            parts.append(getattr(values, statistic)(axis=1, keepdims=True))
        parts += [column.at(windows.rows, windows.columns + step) for column in context]
        return np.hstack(parts), centres, units

    def _dated(self, history: Panel, future: Future | None) -> list[Column]:
        times = np.hstack([history.times, future.times]) if future else history.times
        columns = []
        for part in self.calendar:
            count = dates.calendar_levels(part, history.season) if self.indicators else 0
            first = 0 if part == "hour" else 1
            labels = [str(first + level) for level in range(count)]
            columns.append(Column(part, dates.calendar_codes(part, times, history.season), labels))
        if self.holidays:
            counts = dates.holiday_counts(self.holidays, times, history.frequency)
            columns += [Column(name, values) for name, values in counts.items()]
        return columns


def _attributes(history: Panel, names: Sequence[str], indicators: bool) -> list[Column]:
    """The static attributes that tell series apart. A missing number takes the mean."""
    columns = []
    for name in names:
        if name not in history.static:
            known = ", ".join(history.static) or "none"
            raise ModelError(f"`static` names {name}, but the dataset's attributes are: {known}")
        values = history.static[name][:, None]
        present = values[~np.isnan(values)]
        if not present.size or not np.ptp(present):
            continue
        if name not in history.categories:
            columns.append(Column(name, np.nan_to_num((values - present.mean()) / present.std())))
        elif not indicators:
            columns.append(Column(name, np.nan_to_num(values, nan=-1)))
        else:
            columns.append(_commonest(name, values, history.categories[name]))
    return columns


def _commonest(name: str, codes: Floats, labels: Sequence[str]) -> Column:
    """Indicators of the commonest categories, so that an id cannot make the table enormous."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(labels))
    kept = np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]
    positions = np.full(len(labels) + 1, -1)
    positions[kept] = np.arange(len(kept))
    return Column(
        name, positions[np.nan_to_num(codes, nan=-1).astype(int)], [labels[i] for i in kept]
    )
