"""A forecast of the real future for every series, as future.csv and a chart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from fcast import store
from fcast.backtest import backtest
from fcast.models.baselines import Naive
from fcast.outcome import Outcome
from fcast.panel import Bools, Floats, Ints
from fcast.pipeline.task import Task
from fcast.report.future import draw_future
from fcast.scoring.samples import interval_columns
from fcast.spec.models.baselines import NaiveOptions
from fcast.tables import write_csv

FALLBACK = "naive (fallback)"


@dataclass(frozen=True)
class Prediction:
    """Every series' forecast: by series and step, and `quantiles` by probability too."""

    task: Task
    model: str
    points: Floats
    quantiles: Floats
    fell_back: Bools

    @classmethod
    def of(cls, task: Task, outcome: Outcome, rows: Ints) -> Self:
        """The model's forecasts, over the naive one for each series that it could not serve."""
        assert outcome.points is not None
        panel, schedule = task.dataset.panel, replace(task.schedule, window=None)
        naive = backtest(Naive(NaiveOptions()), panel, schedule, task.setup, bounds=task.bounds)
        points = naive.points[:, 0]
        quantiles = (
            np.empty((*points.shape, 0)) if naive.quantiles is None else naive.quantiles[:, 0]
        )
        served = (rows >= 0) & ~np.isnan(outcome.points).any(axis=(1, 2))
        points[rows[served]] = outcome.points[served, 0]
        if outcome.quantiles is not None:
            quantiles[rows[served]] = outcome.quantiles[served, 0]
        fell_back = np.ones(panel.n_series, bool)
        fell_back[rows[served]] = False
        return cls(task, outcome.model, points, quantiles, fell_back)

    def describe(self) -> dict[str, Any]:
        n_series, horizon = self.points.shape
        return {
            "dataset": self.task.name,
            "model": self.model,
            "n_series": n_series,
            "n_fallbacks": int(self.fell_back.sum()),
            "horizon": horizon,
        }


def write_predictions(predictions: Sequence[Prediction], folder: Path) -> None:
    write_csv(_table(predictions), folder / "future.csv")
    (folder / "figures").mkdir(exist_ok=True)
    for prediction in predictions:
        task, panel = prediction.task, prediction.task.dataset.panel
        name = f"future-{store.slug(task.name)}-{store.slug(prediction.model)}.png"
        draw_future(
            task.name,
            panel.between(0, int(task.schedule.origins[0]) + 1),
            panel.times[:, task.schedule.columns[0]],
            prediction.points,
            prediction.quantiles if task.backtest.levels else None,
            task.backtest.levels,
            prediction.model,
            folder / "figures" / name,
        )


def _table(predictions: Sequence[Prediction]) -> pd.DataFrame:
    """Datasets may differ in their id columns and levels, so each part is joined by itself."""
    parts = zip(*map(_columns, predictions), strict=True)
    frames = [pd.concat(map(pd.DataFrame, part), ignore_index=True) for part in parts]
    return pd.concat(frames, axis="columns")


def _columns(prediction: Prediction) -> tuple[dict[str, Any], dict[str, Any]]:
    """The columns that name a prediction's rows, and those that hold its numbers."""
    task, (_, horizon) = prediction.task, prediction.points.shape
    panel = task.dataset.panel
    times = np.broadcast_to(panel.times[:, task.schedule.columns[0]], prediction.points.shape)
    ends = interval_columns(prediction.quantiles, task.backtest.levels)
    numbers = {name: grid.ravel() for name, grid in {"forecast": prediction.points, **ends}.items()}
    names = {
        "dataset": task.name,
        "model": np.where(prediction.fell_back, FALLBACK, prediction.model).repeat(horizon),
        "series": panel.ids.repeat(horizon),
        "time": pd.Series(times.ravel()).astype(str),
    }
    ids = task.dataset.id_columns([*names, *numbers])
    return names | {name: labels.repeat(horizon) for name, labels in ids.items()}, numbers
