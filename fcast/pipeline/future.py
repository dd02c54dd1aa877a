"""Forecasting the real future: the backtest's jobs, from one origin at the end of the data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fcast.errors import InputError
from fcast.panel import Bools, Ints
from fcast.pipeline.comparison import STAGES, Comparison
from fcast.pipeline.fitting import Entry, Runner
from fcast.pipeline.predictions import Prediction, write_predictions
from fcast.pipeline.prepared import prepared
from fcast.pipeline.saved import SavedRun
from fcast.pipeline.settings import Observer, Report
from fcast.pipeline.task import Task, check_size
from fcast.schedule import Schedule
from fcast.spec.experiment import supplied_columns
from fcast.spec.models.base import CovariateOptions, ModelOptions

Rows = dict[Entry, Ints]
"""For each entry, the panel's row of each of its series: -1 where the forecast is of no use."""


def forecast(comparison: Comparison) -> Report:
    draft, runner = comparison.draft, comparison.runner
    report = Report()
    rows = _refit(comparison, report) if runner.settings.refit else _apply_saved(comparison)
    predictions = [
        Prediction.of(entry.task, entry.outcome, rows[entry]) for entry in rows if not entry.failed
    ]
    if predictions:
        write_predictions(predictions, draft.folder)
    failures = [entry.status() for entry in rows if entry.failed]
    draft.record("forecast", comparison.key("forecast"), failed=bool(failures))
    report.statuses += failures
    report.forecasts = [prediction.describe() for prediction in predictions]
    return report


def _refit(comparison: Comparison, report: Report) -> Rows:
    """Fit on all the data. Where the comparison must choose the model, its failures count too."""
    draft, runner, settings = comparison.draft, comparison.runner, comparison.runner.settings
    compared = comparison.advance("prepare" if settings.only else "evaluate")
    report.statuses += [status for status in compared.statuses if status.failed]
    runner.observer.step("forecasting")
    rows = {}
    for task in comparison.tasks:
        names = settings.only or [_recommended(task, compared.summary, runner.observer)]
        for ahead, model, usable in _chosen(task, names, runner):
            entry = Entry(ahead, model, ahead.plan(model, runner.scratch), draft, "refit")
            rows[entry] = np.where(usable, np.arange(len(usable)), -1)
            if not settings.force:
                runner.adopt(entry)
    runner.run(list(rows))
    draft.record("refit", comparison.key("forecast"), failed=any(entry.failed for entry in rows))
    return rows


def _apply_saved(comparison: Comparison) -> Rows:
    """Fit nothing, and leave the comparison as it was, since the saved models came from it."""
    draft, runner = comparison.draft, comparison.runner
    for stage in ("spec", *STAGES, "refit"):
        draft.carry(stage)
    runner.observer.step("forecasting")
    saved, rows = SavedRun.within(draft.out), {}
    for task in comparison.tasks:
        names = runner.settings.only or saved.refitted(task)
        names = names or [_recommended(task, saved.summary(), runner.observer)]
        for ahead, model, usable in _chosen(task, names, runner):
            shards, each = zip(*saved.plan(ahead, model, runner.scratch), strict=True)
            found = np.concatenate(each)
            rows[Entry(ahead, model, shards, draft, "applied")] = np.where(usable[found], found, -1)
    runner.run(list(rows))
    for entry in rows:
        if not entry.failed:
            entry.discard()
    return rows


def _recommended(task: Task, summary: dict[str, Any] | None, observer: Observer) -> str:
    """A supplied forecast may win the comparison, but fcast cannot carry it on."""
    datasets = summary["datasets"] if summary else ()
    standings: dict[str, Any] = next((each for each in datasets if each["name"] == task.name), {})
    best, leaderboard = standings.get("recommended"), standings.get("leaderboard", ())
    others = [each["model"] for each in leaderboard if each["rank"] and not each["over_budget"]]
    able = {model.label for model in task.models if not supplied_columns([model])}
    name: str | None = next((name for name in [best, *others] if name in able), None)
    if best is None or name is None:
        raise InputError(
            f"{task.name}: no model of the spec is recommended; `fcast run` shows why. "
            "Name one with --only."
        )
    if name != best:
        observer.note(f"{task.name}: {best} won, and {name} is the best to run.")
    return name


def _chosen(
    task: Task, names: Sequence[str], runner: Runner
) -> Iterator[tuple[Task, ModelOptions, Bools]]:
    """Each named model, with the task ahead of it and the series that it has covariates for."""
    if models := [model for model in task.models if model.label in names]:
        ahead = _ahead(task, runner)
        for model in models:
            yield ahead, model, _has_covariates(ahead, model, runner.observer)


def _ahead(task: Task, runner: Runner) -> Task:
    """The same task on a panel that runs on into the future."""
    horizon, delay = runner.settings.horizon or task.schedule.horizon, task.schedule.delay
    origins, lengths = np.array([task.dataset.panel.n_periods - 1]), np.array([horizon])
    schedule = Schedule(origins, lengths, horizon, delay, window=task.schedule.window)
    check_size(task.dataset, schedule, "Lower the horizon.")
    columns = supplied_columns(task.models)
    data = prepared(task.options, task.backtest.align, columns, runner.scratch, delay + horizon)
    setup = replace(task.setup, horizon=horizon)
    return replace(task, prepared=data, schedule=schedule, setup=setup, scored=False)


def _has_covariates(task: Task, model: ModelOptions, observer: Observer) -> Bools:
    """Which series have the future values of the `known` covariates that a model uses."""
    panel, columns = task.dataset.panel, task.schedule.columns[0]
    users = [part for part in model.walk() if isinstance(part, CovariateOptions)]
    usable, problems = np.ones(panel.n_series, bool), []
    for name, values in panel.known.items():
        absent = np.isnan(values[:, columns])
        if absent.any() and any(u.covariates is None or name in u.covariates for u in users):
            usable &= ~absent.any(axis=1)
            problems.append(f"{name} of {_whose_and_when(task, absent)}")
    message = (
        f"{task.name}: {model.label} needs {'; '.join(problems)}. Add rows for those periods, "
        f"with {task.dataset.target} left empty."
    )
    if not usable.any():
        raise InputError(message)
    if problems:
        observer.note(message)
    return usable


def _whose_and_when(task: Task, absent: Bools) -> str:
    panel, columns = task.dataset.panel, task.schedule.columns[0]
    row, *others = np.flatnonzero(absent.any(axis=1)).tolist()
    times = [panel.time_at(row, column) for column in columns[absent[row]]]
    span = times[0] if len(times) == 1 else f"{times[0]} to {times[-1]}"
    more = f" (and for {len(others):,} more series)" if others else ""
    return f"{panel.ids[row]} for {span}{more}"
