"""Long and several seasons around any model: MSTL takes them out, and they are added back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fcast.kernels.stl import mstl
from fcast.models.protocol import Failed, Fitted, Model, Setup
from fcast.models.seasonality import completed, count_present
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Panel


@dataclass(frozen=True)
class DecomposedFit:
    """`seasonal` is the seasons' sum over the training columns. After them, `cycles` repeat."""

    fitted: Fitted
    seasonal: Floats
    cycles: list[Floats]
    failures: Mapping[int, str]

    def forecast(self, history: Panel, future: Future) -> Forecast:
        seasonal = self._through(history.n_periods + future.steps)
        inner = self.fitted.forecast(_adjusted(history, seasonal), future)
        ahead = seasonal[:, history.n_periods :]
        quantiles = None if inner.quantiles is None else inner.quantiles + ahead[..., None]
        return Forecast(inner.points + ahead, quantiles, {**inner.failures, **self.failures})

    def one_step(self, history: Panel) -> Floats:
        seasonal = self._through(history.n_periods)
        return self.fitted.one_step(_adjusted(history, seasonal)) + seasonal

    def explain(self) -> Sequence[Finding | Curve]:
        return self.fitted.explain()

    def _through(self, stop: int) -> Floats:
        steps = np.arange(stop - self.seasonal.shape[1])
        later = np.zeros((len(self.seasonal), len(steps)))
        for cycle in self.cycles:
            later += cycle[:, steps % cycle.shape[1]]
        return np.hstack([self.seasonal[:, :stop], later])


class Decomposed:
    def __init__(self, model: Model, seasons: Sequence[int]) -> None:
        self.model = model
        self.seasons = sorted(set(seasons) - {1})

    def fit(self, history: Panel, setup: Setup) -> DecomposedFit:
        seasonal = np.full(history.values.shape, np.nan)
        cycles = [np.full((history.n_series, season), np.nan) for season in self.seasons]
        longest, failures = max(self.seasons, default=1), {}
        for row, count in enumerate(count_present(history.values).tolist()):
            if count < 2 * longest:
                failures[row] = f"too short: MSTL needs {2 * longest} values, and it has {count}"
                continue
            parts = mstl(completed(history.values[row], longest), self.seasons)
            seasonal[row, -parts.shape[1] :] = parts.sum(axis=0)
            for cycle, part in zip(cycles, parts, strict=True):
                cycle[row] = part[-cycle.shape[1] :]
        if len(failures) == history.n_series:
            return DecomposedFit(Failed(failures[0]), seasonal, cycles, failures)
        fitted = self.model.fit(_adjusted(history, seasonal), setup)
        return DecomposedFit(fitted, seasonal, cycles, failures)


def _adjusted(history: Panel, seasonal: Floats) -> Panel:
    return replace(history, values=history.values - seasonal[:, : history.n_periods], season=1)
