"""Forecasting with any regressor: training windows, and recursive or direct steps.

All of it is written for a panel. A local model is the case of one series.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

import numpy as np

from fcast.errors import ModelError
from fcast.models.gaps import carry_forward
from fcast.models.learners.features import Column, Features, Table
from fcast.models.learners.windows import Windows, scaled
from fcast.models.protocol import Fitted, Setup, explained
from fcast.models.seasonality import count_present
from fcast.outcome import Finding
from fcast.panel import Bools, Floats, Forecast, Future, Ints, Panel
from fcast.spec.models.learners import LearnerOptions

OptionsT = TypeVar("OptionsT", bound=LearnerOptions)

_FEWEST_WINDOWS = 3
_WILDEST = 1e12
_BLOCK_CELLS, _BLOCK_WINDOWS = 1 << 17, 2048
_MOST_FINDINGS = 15


@dataclass(frozen=True)
class Examples:
    """Scaled training windows, the latest last. `targets` has a column a step.

    A target plus its window's `offset` is proportional to the value itself, which is what a
    percentage error needs. The first `n_lags` inputs are the lags, oldest first.
    """

    inputs: Table
    targets: Table
    offsets: Table
    n_lags: int


class Estimator(Protocol):
    """A trained regressor that `fcast.archive` can save."""

    def predict(self, inputs: Table) -> Table:
        """By window and output."""
        ...

    def explain(self, names: Sequence[str]) -> list[Finding]: ...


class Learner(ABC, Generic[OptionsT]):
    """The adapter of a regressor. A subclass says how to `train` it, and what it can take."""

    outputs: ClassVar[Literal["one", "several", "ragged"]] = "several"
    """How many steps one estimator learns. With `ragged`, some of a window's may be NaN."""
    indicators: ClassVar[bool] = True
    prefers_direct: ClassVar[bool] = False
    precision: ClassVar[type[np.floating]] = np.float64

    def __init__(self, options: OptionsT) -> None:
        self.options = options

    @abstractmethod
    def train(self, examples: Examples, seed: int) -> Estimator: ...

    def fit(self, history: Panel, setup: Setup) -> Fitted:
        features = Features.fit(self.options, history, setup, self.indicators)
        context = features.context(history)
        usual = "direct" if self.prefers_direct and not features.differ_by_step else "recursive"
        direct = (self.options.strategy or usual) == "direct"
        steps = np.arange(setup.steps if direct else 1)
        windows = self._training_windows(history, features, len(steps), setup.seed)
        present = ~np.isnan(_ahead(history.values, windows, steps))
        if present.sum(axis=0).min() < _FEWEST_WINDOWS:
            raise ModelError(_too_short(history, features.reach, len(steps)))
        estimators = [
            self.train(self._examples(history, features, context, chosen, group), setup.seed)
            for group, chosen in self._lessons(windows, present, features)
        ]
        return Learned(features, estimators, direct, features.names(context))

    def _training_windows(
        self, history: Panel, features: Features, steps: int, seed: int
    ) -> Windows:
        """Windows with a value among their `steps`, in order of time."""
        shortest = 1 if self.options.pad else features.reach
        seen = np.cumsum(~np.isnan(history.values), axis=1, dtype=np.int32)
        columns = np.arange(1, history.n_periods)
        usable = seen[:, np.minimum(columns + steps, history.n_periods) - 1] > seen[:, :-1]
        usable &= columns >= _firsts(history)[:, None] + shortest
        if history.n_series > 1 and (varies := features.scaler.units > 0).any():
            usable &= varies[:, None]
        if self.options.recent:
            usable &= np.cumsum(usable[:, ::-1], axis=1)[:, ::-1] <= self.options.recent
        places = np.flatnonzero(usable.T)
        if self.options.max_windows and len(places) > self.options.max_windows:
            generator = np.random.default_rng(seed)
            places = np.sort(generator.choice(places, self.options.max_windows, replace=False))
        return _windows(history, places % history.n_series, places // history.n_series + 1)

    def _lessons(
        self, windows: Windows, present: Bools, features: Features
    ) -> Iterator[tuple[Ints, Windows]]:
        """The steps of each estimator, and its windows: all steps at once where that can be."""
        steps = np.arange(present.shape[1])
        if self.outputs != "one" and not features.differ_by_step:
            usable = present.sum(axis=1) >= (1 if self.outputs == "ragged" else len(steps))
            if usable.mean() >= 0.5:
                yield steps, _take(windows, usable)
                return
        for step in steps:
            yield steps[step : step + 1], _take(windows, present[:, step])

    def _examples(
        self,
        history: Panel,
        features: Features,
        context: Sequence[Column],
        windows: Windows,
        steps: Ints,
    ) -> Examples:
        count, width = len(windows.rows), len(features.names(context))
        inputs, targets, offsets = (
            np.empty((count, columns), self.precision) for columns in (width, len(steps), 1)
        )
        for block in _blocks(count, width):
            some = _take(windows, block)
            inputs[block], centres, units = features.table(some, context, steps[0])
            targets[block] = scaled(_ahead(history.values, some, steps), centres, units)
            offsets[block] = -scaled(np.zeros(1), centres, units)
        return Examples(inputs, targets, offsets, len(features.lags))


@dataclass(frozen=True)
class Learned:
    """One estimator, whose forecasts are fed back; or, if `direct`, outputs for every step."""

    features: Features
    estimators: Sequence[Estimator]
    direct: bool
    names: Sequence[str]

    def forecast(self, history: Panel, future: Future) -> Forecast:
        context = self.features.context(history, future)
        rows = np.flatnonzero(~np.isnan(self.features.scaler.units))
        windows = _windows(history, rows, np.full(len(rows), history.n_periods), future.steps)
        points = np.full((history.n_series, future.steps), np.nan)
        points[rows] = self._path(windows, context, future.steps)
        unseen = np.flatnonzero(np.isnan(self.features.scaler.units)).tolist()
        failures = dict.fromkeys(unseen, "too short: it had no value to train on")
        return explained(Forecast(points, failures=failures), "its forecasts grew without bound")

    def one_step(self, history: Panel) -> Floats:
        # A series too short for a whole window is still forecast, from a padded one.
        lengths = history.n_periods - _firsts(history)
        shortest = np.where(lengths > self.features.reach, self.features.reach, 1)
        ready = np.arange(history.n_periods) >= (_firsts(history) + shortest)[:, None]
        ready &= ~np.isnan(self.features.scaler.units[:, None])
        rows, columns = np.nonzero(ready)
        windows, context = _windows(history, rows, columns), self.features.context(history)
        points = np.full(history.values.shape, np.nan)
        points[ready] = self._predict(windows, context)[:, 0]
        return points

    def explain(self) -> list[Finding]:
        lags = self.features.lags[::-1]
        whole = len(lags) > 3 and len(lags) == lags[-1]
        listed = f"1 to {lags[-1]}" if whole else ", ".join(map(str, lags))
        return [Finding("chosen", "lags", listed), *self.estimators[0].explain(self.names)]

    def _path(self, windows: Windows, context: Sequence[Column], steps: int) -> Floats:
        if self.direct:
            used = range(min(len(self.estimators), steps))
            return np.hstack([self._predict(windows, context, step) for step in used])[:, :steps]
        for _ in range(steps):
            windows.values[windows.rows, windows.columns] = self._predict(windows, context)[:, 0]
            windows = replace(windows, columns=windows.columns + 1)
        return windows.values[windows.rows, -steps:]

    def _predict(self, windows: Windows, context: Sequence[Column], step: int = 0) -> Floats:
        parts = []
        for block in _blocks(len(windows.rows), len(self.names)):
            inputs, centres, units = self.features.table(_take(windows, block), context, step)
            # Forecasts that are fed back can run away, and libraries refuse what they then become.
            wild = ~(np.abs(inputs) < _WILDEST).all(axis=1, keepdims=True)
            outputs = self.estimators[step].predict(np.where(wild, 0, inputs))
            parts.append(np.where(wild, np.nan, centres + units * outputs))
        return np.vstack(parts) if parts else np.empty((0, 1))


def library_options(options: LearnerOptions, *apart_from: str) -> dict[str, Any]:
    """The options that are a learner's own, which carry the names that its library gives them."""
    return options.model_dump(exclude={*LearnerOptions.model_fields, *apart_from})


def strongest(kind: str, names: Sequence[str], values: Table) -> list[Finding]:
    """The features whose values are furthest from 0, as findings."""
    order = np.argsort(-np.abs(values), kind="stable")[:_MOST_FINDINGS]
    return [Finding(kind, names[at], float(values[at])) for at in order if values[at]]


def _firsts(history: Panel) -> Ints:
    present = ~np.isnan(history.values)
    return np.where(present.any(axis=1), present.argmax(axis=1), history.n_periods)


def _windows(history: Panel, rows: Ints, columns: Ints, room: int = 0) -> Windows:
    """Windows on a filled copy of the history, with `room` after it for forecasts."""
    values = np.hstack([carry_forward(history.values), np.zeros((history.n_series, room))])
    return Windows(np.ascontiguousarray(values), _firsts(history), history.season, rows, columns)


def _take(windows: Windows, some: slice | Bools) -> Windows:
    return replace(windows, rows=windows.rows[some], columns=windows.columns[some])


def _ahead(values: Floats, windows: Windows, steps: Ints) -> Floats:
    """What came `steps` after each window; NaN in a gap and past the end."""
    columns = windows.columns[:, None] + steps
    last = values.shape[1] - 1
    return np.where(columns > last, np.nan, values[windows.rows[:, None], columns.clip(max=last)])


def _blocks(count: int, width: int) -> list[slice]:
    """Runs of windows small enough that their working arrays stay in the processor's cache."""
    size = min(_BLOCK_CELLS // width + 1, _BLOCK_WINDOWS)
    return [slice(first, first + size) for first in range(0, count, size)]


def _too_short(history: Panel, reach: int, steps: int) -> str:
    longest = count_present(history.values).max()
    ahead = f" and {steps} ahead. Set `strategy: recursive`" if steps > 1 else ""
    return (
        f"too short: {longest} values leave fewer than {_FEWEST_WINDOWS} training windows "
        f"that look {reach} back{ahead}"
    )
