"""The stages of a comparison. Each is skipped where the results folder already holds its work.

Diagnostics, scoring and reporting are imported only when they run, so that skipping them does
not cost the seconds that pandas, statsmodels and matplotlib take to load.
"""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fcast import store
from fcast.backtest import backtest
from fcast.models.baselines import SeasonalNaive
from fcast.models.protocol import Setup
from fcast.outcome import Trial
from fcast.pipeline import manifest
from fcast.pipeline.fitting import Entry, Runner
from fcast.pipeline.settings import ModelStatus, Report, Stage
from fcast.pipeline.task import Task
from fcast.results import Draft, read_summary
from fcast.spec.experiment import Experiment
from fcast.spec.models.baselines import SeasonalNaiveOptions

if TYPE_CHECKING:
    from fcast.scoring.evaluate import Evaluation

STAGES: tuple[Stage, ...] = ("prepare", "fit", "evaluate", "report")


@dataclass
class Comparison:
    experiment: Experiment
    tasks: Sequence[Task]
    draft: Draft
    runner: Runner

    def advance(self, until: Stage) -> Report:
        """Stages after `until` are kept while they are current, and dropped once they are not."""
        stop = STAGES.index(until) + 1
        wanted, later = STAGES[:stop], STAGES[stop:]
        report = Report()
        (self.draft.folder / "spec.yaml").write_text(self._spec, "utf-8")
        self.draft.record("spec", "")
        # The fits go first, so that the diagnostics are made while they run.
        if "fit" in wanted:
            self._fit()
            report.statuses = self._statuses
        self._prepare()
        if "evaluate" in wanted:
            self._evaluate()
            report.summary = read_summary(self.draft.folder)
        if "report" in wanted:
            self._report()
        for stage in later:
            if not self._keep(stage):
                break
        return report

    def key(self, stage: Stage) -> str:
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

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return manifest.manifest(self.experiment, self.tasks)

    def _keep(self, stage: Stage) -> bool:
        return self.draft.keep(stage, self.key(stage))

    def _record(self, stage: Stage, **facts: Any) -> None:
        self.draft.record(stage, self.key(stage), **facts)

    def _prepare(self) -> None:
        if self._keep("prepare"):
            return
        self.runner.observer.step("writing diagnostics")
        shutil.copytree(self._diagnosed, self.draft.folder, dirs_exist_ok=True)
        self._record("prepare")

    def _fit(self) -> None:
        complete = self.draft.earlier("fit").get("complete")
        if complete and not self.runner.settings.force and self._keep("fit"):
            return
        self.runner.observer.step("fitting")
        entries = [entry for entry in self._entries if self._admit(entry)]
        diagnosed = self.draft.earlier("prepare").get("key") == self.key("prepare")
        self.runner.run(entries, meanwhile=lambda: diagnosed or self._diagnosed)
        if left_out := [entry.title for entry in self._entries if entry not in entries]:
            self.runner.observer.note(
                f"Left out, with no finished results for this data and spec: {', '.join(left_out)}."
            )
        statuses = [entry.status() for entry in entries]
        failed = any(status.failed for status in statuses)
        models = [asdict(status) for status in statuses]
        edited = any(shard.was_edited for entry in entries for shard in entry.shards)
        self._record(
            "fit", failed=failed, complete=not (failed or left_out or edited), models=models
        )

    def _admit(self, entry: Entry) -> bool:
        """Take in a model's finished jobs. One that `--only` leaves out must have them all."""
        settings = self.runner.settings
        chosen = not settings.only or entry.model.label in settings.only
        finished = not (chosen and settings.force) and self.runner.adopt(entry)
        if not (chosen or finished):
            entry.discard()
        return chosen or finished

    def _evaluate(self) -> None:
        if self._keep("evaluate"):
            return
        self.runner.observer.step("scoring")
        self._evaluation = self._score(self.draft.folder)
        self._record("evaluate")

    def _report(self) -> None:
        if self._keep("report"):
            return
        self.runner.observer.step("writing the report")
        from fcast.report.write import write_report

        folder = self.draft.folder
        write_report(self._evaluation, self._trials, self.experiment, self.manifest, folder)
        self._record("report")

    def _score(self, folder: Path) -> "Evaluation":
        from fcast.scoring.evaluate import evaluate

        return evaluate(self._trials, self.experiment, folder)

    @cached_property
    def _evaluation(self) -> "Evaluation":
        """Scored again, aside, where the tables were finished but the report was not."""
        aside = self.runner.scratch / "scores"
        aside.mkdir()
        return self._score(aside)

    @property
    def _statuses(self) -> list[ModelStatus]:
        return [ModelStatus(**fields) for fields in self.draft.stages["fit"]["models"]]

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
    def _entries(self) -> list[Entry]:
        return [
            Entry(task, model, task.plan(model, self.runner.scratch), self.draft)
            for task in self.tasks
            for model in task.models
        ]

    @cached_property
    def _trials(self) -> list[Trial]:
        fitted = {(status.dataset, status.model) for status in self._statuses}
        entries = [e for e in self._entries if (e.task.name, e.model.label) in fitted]
        by_task = [(task, [e for e in entries if e.task is task]) for task in self.tasks]
        return [_trial(task, own) for task, own in by_task if own]


def _trial(task: Task, entries: Sequence[Entry]) -> Trial:
    model, panel = SeasonalNaive(SeasonalNaiveOptions()), task.dataset.panel
    baseline = backtest(model, panel, task.schedule, Setup(), bounds=task.bounds).points
    outcomes = [entry.outcome for entry in entries]
    align, levels = task.backtest.align, task.backtest.levels
    return Trial(task.name, task.dataset, task.schedule, align, levels, outcomes, baseline)
