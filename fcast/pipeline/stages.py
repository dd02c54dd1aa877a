"""One command on one spec: read the data, draft the results, and publish them."""

from collections.abc import Sequence

from fcast import cache
from fcast.data.fetch import fetch
from fcast.errors import InputError
from fcast.pipeline import manifest
from fcast.pipeline.comparison import Comparison
from fcast.pipeline.fitting import Runner
from fcast.pipeline.settings import Observer, Report, Settings, Stage
from fcast.pipeline.task import Task, make_task
from fcast.results import LAST_GOOD, drafting
from fcast.spec.base import suggestion
from fcast.spec.experiment import Experiment


def run(experiment: Experiment, until: Stage, settings: Settings, observer: Observer) -> Report:
    """Run the stages up to `until`. The results folder changes only once they have all ended."""
    _check_only(experiment, settings.only)
    if until == "fetch":
        observer.step("fetching")
        return Report([path for dataset in experiment.datasets for path in fetch(dataset)])
    with cache.scratch() as scratch:
        tasks = []
        for options in experiment.datasets:
            observer.step(f"reading {options.name}")
            tasks.append(make_task(experiment, options, scratch))
            observer.dataset(manifest.describe(tasks[-1]))
        _check_metrics(experiment, tasks)
        observer.step(f"opening {settings.out}")
        with drafting(settings.out) as draft:
            runner = Runner(settings, experiment.limits, scratch, observer)
            report = _publish(Comparison(experiment, tasks, draft, runner), until)
    report.datasets = [manifest.describe(task) for task in tasks]
    report.files = draft.published
    if LAST_GOOD in draft.stages:
        observer.note(f"The last good run is kept in {settings.out / LAST_GOOD}.")
    return report


def _publish(comparison: Comparison, until: Stage) -> Report:
    draft = comparison.draft
    if until == "forecast":
        from fcast.pipeline.future import forecast  # A finished comparison is spared pandas.

        report = forecast(comparison)
    else:
        report = comparison.advance(until)
        for stage in ("refit", "forecast"):
            draft.keep(stage, comparison.key("forecast"))
    # Applying a saved model leaves the account of the run that fitted it as it was.
    draft.publish(comparison.manifest if comparison.runner.settings.refit else draft.previous)
    return report


def _check_only(experiment: Experiment, only: Sequence[str]) -> None:
    names = [
        model.label for dataset in experiment.datasets for model in experiment.models_of(dataset)
    ]
    for name in only:
        if name not in names:
            raise InputError(f"--only: the spec has no model {name}; {suggestion(name, names)}")


def _check_metrics(experiment: Experiment, tasks: Sequence[Task]) -> None:
    for metric in experiment.metrics or ():
        obstacles = [metric.obstacle(task.schedule.horizon, task.backtest.levels) for task in tasks]
        if all(obstacles):
            raise InputError(str(obstacles[0]))
