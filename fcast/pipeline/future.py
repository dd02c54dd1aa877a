"""Forecasting the real future: the backtest's jobs, from one origin at the end of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fcast import store
from fcast.backtest import backtest
from fcast.errors import InputError
from fcast.models.baselines import Naive
from fcast.panel import Bools, Floats, Ints
from fcast.pipeline.fitting import Entry, Runner
from fcast.pipeline.prepared import prepared
from fcast.pipeline.saved import plan_saved
from fcast.pipeline.settings import Report
from fcast.pipeline.task import Task
from fcast.report.future import draw_future
from fcast.results import Draft
from fcast.schedule import Schedule
from fcast.scoring.samples import interval_columns
from fcast.spec.experiment import supplied_columns
from fcast.spec.models.base import CovariateOptions, ModelOptions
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


@dataclass(frozen=True)
class Forecaster:
    draft: Draft
    runner: Runner
    key: str

    def run(self, tasks: Sequence[Task], summary: dict[str, Any] | None, report: Report) -> None:
        self.runner.observer.step("forecasting")
        planned = []
        for task in tasks:
            models = self._chosen(task, summary)
            ahead = self._ahead(task) if models else task
            planned += [self._plan(ahead, model) for model in models]
        self.runner.run([entry for entry, _ in planned])
        report.statuses = [entry.status() for entry, _ in planned if entry.outcome.points is None]
        predictions = [
            _prediction(entry, rows) for entry, rows in planned if entry.outcome.points is not None
        ]
        if self.runner.settings.refit:
            self.draft.record("refit", self.key)
        else:
            for entry, _ in planned:
                if entry.outcome.points is not None:
                    entry.discard()
        self._write(predictions)
        self.draft.record("forecast", self.key, failed=bool(report.statuses))
        report.forecasts = [_summary(prediction) for prediction in predictions]

    def _chosen(self, task: Task, summary: dict[str, Any] | None) -> list[ModelOptions]:
        names = self.runner.settings.only or [self._recommended(task, summary or {})]
        return [model for model in task.models if model.label in names]

    def _recommended(self, task: Task, summary: dict[str, Any]) -> str:
        """A supplied forecast may win the comparison, but fcast cannot carry it on."""
        found = (dataset for dataset in summary.get("datasets", ()) if dataset["name"] == task.name)
        standings: dict[str, Any] = next(found, {"recommended": None, "leaderboard": []})
        able = {model.label for model in task.models if not supplied_columns([model])}
        best = standings["recommended"]
        others = [
            e["model"] for e in standings["leaderboard"] if e["rank"] and not e["over_budget"]
        ]
        name: str | None = next((name for name in [best, *others] if name in able), None)
        if best is None or name is None:
            raise InputError(
                f"{task.name}: no model of the spec is recommended; `fcast run` shows why. "
                "Name one with --only."
            )
        if name != best:
            self.runner.observer.note(f"{task.name}: {best} won, and {name} is the best to run.")
        return name

    def _ahead(self, task: Task) -> Task:
        """The same task on a panel that runs on into the future."""
        horizon, delay = self.runner.settings.horizon or task.schedule.horizon, task.schedule.delay
        columns, scratch = supplied_columns(task.models), self.runner.scratch
        data = prepared(task.options, task.backtest.align, columns, scratch, delay + horizon)
        origin = task.dataset.panel.n_periods - 1
        schedule = Schedule(
            np.array([origin]), np.array([horizon]), horizon, delay, window=task.schedule.window
        )
        setup = replace(task.setup, horizon=horizon)
        return replace(task, prepared=data, schedule=schedule, setup=setup, scored=False)

    def _plan(self, task: Task, model: ModelOptions) -> tuple[Entry, Ints]:
        """A model's entry, and the panel's row for each of its series: -1 where it is of no use."""
        runner, usable = self.runner, self._has_covariates(task, model)
        if runner.settings.refit:
            entry = Entry(task, model, task.plan(model, runner.scratch), self.draft, "refit")
            rows = np.arange(len(usable))
            if not runner.settings.force:
                runner.adopt(entry)
        else:
            shards, each = zip(
                *plan_saved(task, model, self.draft.folder, runner.scratch), strict=True
            )
            entry, rows = Entry(task, model, shards, self.draft, "applied"), np.concatenate(each)
        return entry, np.where(usable[rows], rows, -1)

    def _has_covariates(self, task: Task, model: ModelOptions) -> Bools:
        """Which series have the future values of the `known` covariates that a model uses."""
        panel, columns = task.dataset.panel, task.schedule.columns[0]
        users = [part for part in model.walk() if isinstance(part, CovariateOptions)]
        usable, problems = np.ones(panel.n_series, bool), []
        for name, values in panel.known.items():
            absent = np.isnan(values[:, columns])
            if absent.any() and any(u.covariates is None or name in u.covariates for u in users):
                lacking = absent.any(axis=1)
                usable &= ~lacking
                row = int(lacking.argmax())
                times = [panel.time_at(row, column) for column in columns[absent[row]]]
                span = times[0] if len(times) == 1 else f"{times[0]} to {times[-1]}"
                others = (
                    f" (and for {lacking.sum() - 1:,} more series)" if lacking.sum() > 1 else ""
                )
                problems.append(f"{name} of {panel.ids[row]} for {span}{others}")
        message = (
            f"{task.name}: {model.label} needs {'; '.join(problems)}. Add rows for those periods, "
            f"with {task.dataset.target} left empty."
        )
        if not usable.any():
            raise InputError(message)
        if problems:
            self.runner.observer.note(message)
        return usable

    def _write(self, predictions: Sequence[Prediction]) -> None:
        if not predictions:
            return
        write_csv(_table(predictions), self.draft.folder / "future.csv")
        (self.draft.folder / "figures").mkdir(exist_ok=True)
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
                self.draft.folder / "figures" / name,
            )


def _prediction(entry: Entry, rows: Ints) -> Prediction:
    """The model's forecasts, over the naive one for each series that it could not serve."""
    task, outcome = entry.task, entry.outcome
    assert outcome.points is not None
    panel, schedule = task.dataset.panel, replace(task.schedule, window=None)
    naive = backtest(Naive(NaiveOptions()), panel, schedule, task.setup, bounds=task.bounds)
    points = naive.points[:, 0]
    quantiles = np.empty((*points.shape, 0)) if naive.quantiles is None else naive.quantiles[:, 0]
    served = (rows >= 0) & ~np.isnan(outcome.points).any(axis=(1, 2))
    points[rows[served]] = outcome.points[served, 0]
    if outcome.quantiles is not None:
        quantiles[rows[served]] = outcome.quantiles[served, 0]
    fell_back = np.ones(panel.n_series, bool)
    fell_back[rows[served]] = False
    return Prediction(task, outcome.model, points, quantiles, fell_back)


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


def _summary(prediction: Prediction) -> dict[str, Any]:
    n_series, horizon = prediction.points.shape
    return {
        "dataset": prediction.task.name,
        "model": prediction.model,
        "n_series": n_series,
        "n_fallbacks": int(prediction.fell_back.sum()),
        "horizon": horizon,
    }
