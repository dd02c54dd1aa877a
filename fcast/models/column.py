"""Scoring a forecast that came with the data. Its job sees the column as known ahead."""

from collections.abc import Sequence
from dataclasses import dataclass

from fcast.models.protocol import Setup, explained
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.spec.models.baselines import ColumnOptions


@dataclass(frozen=True)
class ColumnFit:
    column: str

    def forecast(self, history: Panel, future: Future) -> Forecast:
        points = future.known[self.column]
        return explained(Forecast(points), f"the column {self.column} is empty for some periods")

    def one_step(self, history: Panel) -> Floats:
        return history.known[self.column]

    def explain(self) -> Sequence[Finding]:
        return ()


@dataclass(frozen=True)
class Column:
    options: ColumnOptions

    def fit(self, history: Panel, setup: Setup) -> ColumnFit:
        return ColumnFit(self.options.column)
