"""A dataset with its backtest settled: every default filled in, and every model checked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fcast import schedule as schedules
from fcast.backtest import Bounds
from fcast.data.calendars import usual_horizon
from fcast.dataset import Dataset
from fcast.errors import InputError
from fcast.jobs.job import Job
from fcast.jobs.plan import Planned, plan
from fcast.models.protocol import Setup
from fcast.outcome import probabilities_of
from fcast.pipeline.prepared import Prepared, SavedPanel, prepared
from fcast.schedule import Schedule
from fcast.spec.backtest import BacktestOptions
from fcast.spec.base import suggestion
from fcast.spec.experiment import DatasetOptions, Experiment, supplied_columns
from fcast.spec.models.base import CovariateOptions, ModelOptions

_MOST_SERIES_WITH_TRAIN_SCORES = 1000
MOST_FORECASTS = 500_000_000


@dataclass(frozen=True)
class Task:
    options: DatasetOptions
    models: Sequence[ModelOptions]
    prepared: Prepared
    backtest: BacktestOptions
    schedule: Schedule
    setup: Setup
    scored: bool = True

    @property
    def name(self) -> str:
        return self.options.name

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @property
    def bounds(self) -> Bounds:
        given = self.options.bounds
        floor, ceiling = (given.min, given.max) if given else self.dataset.bounds
        if given and floor is None:
            floor = -math.inf
        return floor, math.inf if ceiling is None else ceiling

    def job(self, model: ModelOptions, saved: SavedPanel) -> Job:
        """One job for the whole of a panel."""
        return Job(
            options=model,
            panel=str(saved.stem),
            rows=(0, saved.panel.n_series),
            schedule=self.schedule,
            setup=self.setup,
            bounds=self.bounds,
            train=self.scored and bool(self.backtest.train_scores),
            scored=self.scored,
        )

    def panel_for(self, model: ModelOptions, scratch: Path) -> SavedPanel:
        """Only a model that reads a ready-made forecast sees its column."""
        saved = self.prepared.saved
        if columns := supplied_columns([model]):
            known = {**saved.panel.known, **{name: self.dataset.supplied[name] for name in columns}}
            return SavedPanel.of(replace(saved.panel, known=known), scratch)
        return saved

    def plan(self, model: ModelOptions, scratch: Path) -> list[Planned]:
        saved = self.panel_for(model, scratch)
        return plan(self.job(model, saved), saved.panel, saved.checksum)


def make_task(experiment: Experiment, options: DatasetOptions, scratch: Path) -> Task:
    models, given = experiment.models_of(options), experiment.backtest_of(options)
    data = prepared(options, given.align, supplied_columns(models), scratch)
    try:
        backtest, schedule = _settled(given, data.dataset, experiment.seed)
        check_size(data.dataset, schedule, "Raise `stride`, or lower `test` or `horizon`.")
        for model in models:
            _check_covariates(model, data.dataset)
    except InputError as error:
        raise InputError(f"{options.name}: {error}") from error
    probabilities = probabilities_of(backtest.levels)
    aligned = backtest.align == "calendar"
    setup = Setup(schedule.horizon, schedule.delay, experiment.seed, probabilities, aligned)
    return Task(options, models, data, backtest, schedule, setup)


def _settled(
    given: BacktestOptions, dataset: Dataset, seed: int
) -> tuple[BacktestOptions, Schedule]:
    panel = dataset.panel
    history = panel.n_periods
    if given.align == "end":
        history -= int(np.median(panel.starts))
    horizon = given.horizon or dataset.horizon or usual_horizon(panel)
    test = given.test_periods(history)
    if test is None:
        test = dataset.test or min(3 * horizon, history * 3 // 10)
    delay = dataset.delay if given.delay is None else given.delay
    if delay < dataset.delay:
        raise InputError(
            f"a period's value is known only {dataset.delay} periods later, so a delay of {delay} "
            "would use the future. Raise `backtest.delay`, or leave it out."
        )

    refit = {"always": 1, "never": 0}[given.refit] if isinstance(given.refit, str) else given.refit
    stride = None
    if given.random:
        horizon = given.horizon or test
        schedule = schedules.random(panel.n_periods, test, horizon, given.random, seed, delay=delay)
    else:
        stride = given.stride or horizon
        schedule = schedules.rolling(panel.n_periods, test, horizon, stride, delay=delay)
    settled = {"test": test, "horizon": horizon, "stride": stride, "delay": delay}
    if given.train_scores is None:
        settled["train_scores"] = panel.n_series <= _MOST_SERIES_WITH_TRAIN_SCORES
    return given.model_copy(update=settled), replace(schedule, refit=refit, window=given.window)


def check_size(dataset: Dataset, schedule: Schedule, mend: str) -> None:
    count = dataset.panel.n_series * len(schedule.origins) * schedule.horizon
    if count > MOST_FORECASTS:
        raise InputError(
            f"each model is asked for {count:,} forecasts, and the limit is "
            f"{MOST_FORECASTS:,}. {mend}"
        )


def _check_covariates(model: ModelOptions, dataset: Dataset) -> None:
    declared = [*dataset.panel.known, *dataset.panel.past]
    for part in model.walk():
        for name in (part.covariates or ()) if isinstance(part, CovariateOptions) else ():
            if name not in declared:
                mend = suggestion(name, declared) if declared else "list it in `known` or `past`."
                raise InputError(f"{model.label} uses {name}, which is not a covariate; {mend}")
