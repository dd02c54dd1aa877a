"""One model, plus a second that forecasts its one-step errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fcast.models.protocol import Fitted, Setup
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Ints, Panel
from fcast.spec.models.composite import HybridOptions
from fcast.wrappers.build import build
from fcast.wrappers.parts import failures_of, findings_of


@dataclass(frozen=True)
class HybridFit:
    """Residuals begin `warm_up` periods into each series, once the base model can forecast."""

    base: Fitted
    residual: Fitted
    warm_up: Ints

    def forecast(self, history: Panel, future: Future) -> Forecast:
        residuals = _residuals(history, self.base.one_step(history), self.warm_up)
        parts = {
            "base": self.base.forecast(history, future),
            "residual": self.residual.forecast(residuals, future),
        }
        points = parts["base"].points + parts["residual"].points
        return Forecast(points, failures=failures_of(parts))

    def one_step(self, history: Panel) -> Floats:
        base = self.base.one_step(history)
        return base + self.residual.one_step(_residuals(history, base, self.warm_up))

    def explain(self) -> Sequence[Finding | Curve]:
        return findings_of({"base": self.base, "residual": self.residual})


class Hybrid:
    def __init__(self, options: HybridOptions) -> None:
        self.base, self.residual = build(options.base), build(options.residual)

    def fit(self, history: Panel, setup: Setup) -> HybridFit:
        base = self.base.fit(history, setup)
        one_step = base.one_step(history)
        first = np.argmax(~np.isnan(history.values - one_step), axis=1)
        warm_up = np.maximum(first - history.starts, 0)
        residual = self.residual.fit(_residuals(history, one_step, warm_up), setup)
        return HybridFit(base, residual, warm_up)


def _residuals(history: Panel, one_step: Floats, warm_up: Ints) -> Panel:
    return replace(history, values=history.values - one_step, starts=history.starts + warm_up)
