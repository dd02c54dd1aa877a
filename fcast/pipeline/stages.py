"""The stages. Each is skipped where the results folder already holds its work.

Diagnostics, scoring and reporting are imported only when they run, so that skipping them does
not cost the seconds that pandas, statsmodels and matplotlib take to load.
"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fcast import cache, store
from fcast.backtest import backtest
from fcast.data.fetch import fetch
from fcast.errors import InputError
from fcast.models.baselines import SeasonalNaive
from fcast.models.protocol import Setup
from fcast.outcome import Trial
from fcast.pipeline import manifest
from fcast.pipeline.fitting import Entry, Runner
from fcast.pipeline.settings import ModelStatus, Observer, Report, Settings, Stage
from fcast.pipeline.task import Task, make_task
from fcast.results import LAST_GOOD, Draft, drafting
from fcast.spec.base import suggestion
from fcast.spec.experiment import Experiment
from fcast.spec.models.baselines import SeasonalNaiveOptions

if TYPE_CHECKING:
    from fcast.scoring.evaluate import Evaluation

_COMPARISON: tuple[Stage, ...] = ("prepare", "fit", "evaluate", "report")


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
            stages = Stages(experiment, tasks, draft, runner)
            report = stages.forecast() if until == "forecast" else stages.compare(until)
            stages.publish(report)
            return report


@dataclass
class Stages:
    experiment: Experiment
    tasks: Sequence[Task]
    draft: Draft
    runner: Runner

    def compare(self, until: Stage) -> Report:
        """Stages after `until` are kept while they are current, and dropped once they are not."""
        draft, wanted = self.draft, _COMPARISON[: _COMPARISON.index(until) + 1]
        (draft.folder / "spec.yaml").write_text(self._spec, "utf-8")
        draft.record("spec", "")
        # The fits go first, so that the diagnostics are made while they run.
        for stage in ("fit", "prepare", *_COMPARISON[2:]) if "fit" in wanted else _COMPARISON:
            key = self._key(stage)
            redo = stage == "fit" and stage in wanted and self._has_fits_to_do()
            if not redo and draft.keep(stage, key):
                continue
            if stage not in wanted:
                break
            draft.record(stage, key, **getattr(self, f"_{stage}")())
        report = Report()
        if "fit" in wanted:
            report.statuses = [ModelStatus(**fields) for fields in draft.stages["fit"]["models"]]
        if "evaluate" in wanted:
            report.summary = self._summary()
        return report

    def forecast(self) -> Report:
        from fcast.pipeline.future import Forecaster

        settings = self.runner.settings
        report = Report()
        if settings.refit:
            self.compare("prepare" if settings.only else "evaluate")
        else:
            # The comparison stands as it was, since the saved models came from it.
            for stage in ("spec", *_COMPARISON, "refit"):
                self.draft.keep(stage)
        Forecaster(self.draft, self.runner, self._key("forecast")).run(
            self.tasks, self._summary(), report
        )
        return report

    def publish(self, report: Report) -> None:
        draft, out = self.draft, self.draft.out
        if "forecast" not in draft.stages:
            for stage in ("refit", "forecast"):
                draft.keep(stage, self._key("forecast"))
        draft.publish(self._manifest if self.runner.settings.refit else draft.previous)
        report.datasets = [manifest.describe(task) for task in self.tasks]
        report.files = [out / name for stage in draft.stages.values() for name in stage["files"]]
        if LAST_GOOD in draft.stages:
            self.runner.observer.note(f"The last good run is kept in {out / LAST_GOOD}.")

    def _key(self, stage: Stage) -> str:
        """A name for everything that a stage's files depend on."""
        data = [(task.name, task.prepared.key, task.schedule.training) for task in self.tasks]
        if stage == "prepare":
            return store.digest(data)
        jobs = [(entry.title, [shard.key for shard in entry.shards]) for entry in self._entries]
        if stage == "fit":
            return store.digest(jobs)
        if stage == "forecast":
            return store.digest(data, jobs)
        code = store.source_digest(store.PACKAGE)
        return store.digest(data, self._spec, self.draft.stages["fit"], code)

    def _prepare(self) -> dict[str, Any]:
        self.runner.observer.step("writing diagnostics")
        shutil.copytree(self._diagnosed, self.draft.folder, dirs_exist_ok=True)
        return {}

    def _fit(self) -> dict[str, Any]:
        runner, settings = self.runner, self.runner.settings
        runner.observer.step("fitting")
        planned, included = list(self._entries), []
        for entry in planned:
            chosen = not settings.only or entry.model.label in settings.only
            finished = not (chosen and settings.force) and runner.adopt(entry)
            if chosen or finished:
                included.append(entry)
            else:
                entry.discard()
        diagnosed = self.draft.earlier("prepare").get("key") == self._key("prepare")
        runner.run(included, meanwhile=lambda: diagnosed or self._diagnosed)
        statuses = [entry.status() for entry in included]
        failed = any(status.failed for status in statuses)
        return {
            "failed": failed,
            "complete": len(included) == len(planned) and not failed,
            "models": [asdict(status) for status in statuses],
        }

    def _evaluate(self) -> dict[str, Any]:
        self.runner.observer.step("scoring")
        from fcast.scoring.evaluate import evaluate

        self._evaluation = evaluate(self._trials, self.experiment, self.draft.folder)
        return {}

    def _report(self) -> dict[str, Any]:
        self.runner.observer.step("writing the report")
        from fcast.report.write import write_report

        folder = self.draft.folder
        write_report(self._evaluation, self._trials, self.experiment, self._manifest, folder)
        return {}

    def _has_fits_to_do(self) -> bool:
        return self.runner.settings.force or not self.draft.earlier("fit").get("complete")

    def _summary(self) -> dict[str, Any] | None:
        if "evaluate" not in self.draft.stages:
            return None
        return dict(json.loads((self.draft.folder / "summary.json").read_bytes()))

    @cached_property
    def _diagnosed(self) -> Path:
        """A folder with the diagnostics of each dataset's training part."""
        aside = self.runner.scratch / "diagnosed"
        aside.mkdir()
        for task in self.tasks:
            if task.options.diagnostics:
                from fcast.data.diagnostics import write_diagnostics

                folder = aside / "diagnostics" / store.slug(task.name)
                folder.mkdir(parents=True)
                columns = task.schedule.training
                training = task.dataset.panel.between(columns.start, columns.stop)
                write_diagnostics(task.name, training, task.dataset.target, folder)
        return aside

    @cached_property
    def _spec(self) -> str:
        return manifest.resolved_spec(self.experiment, self.tasks)

    @cached_property
    def _manifest(self) -> dict[str, Any]:
        return manifest.manifest(self.experiment, self.tasks)

    @cached_property
    def _entries(self) -> list[Entry]:
        return [
            Entry(task, model, task.plan(model, self.runner.scratch), self.draft)
            for task in self.tasks
            for model in task.models
        ]

    @cached_property
    def _trials(self) -> list[Trial]:
        fitted = {(m["dataset"], m["model"]) for m in self.draft.stages["fit"]["models"]}
        entries = [e for e in self._entries if (e.task.name, e.model.label) in fitted]
        by_task = [(task, [e for e in entries if e.task is task]) for task in self.tasks]
        return [_trial(task, own) for task, own in by_task if own]

    @cached_property
    def _evaluation(self) -> "Evaluation":
        """Scored again, aside, where the tables were finished but the report was not."""
        from fcast.scoring.evaluate import evaluate

        aside = self.runner.scratch / "scores"
        aside.mkdir()
        return evaluate(self._trials, self.experiment, aside)


def _trial(task: Task, entries: Sequence[Entry]) -> Trial:
    model, panel = SeasonalNaive(SeasonalNaiveOptions()), task.dataset.panel
    baseline = backtest(model, panel, task.schedule, Setup(), bounds=task.bounds).points
    outcomes = [entry.outcome for entry in entries]
    align, levels = task.backtest.align, task.backtest.levels
    return Trial(task.name, task.dataset, task.schedule, align, levels, outcomes, baseline)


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
