"""Getting each model's jobs into the results: from earlier work, or else by running them."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from fcast import cache, store
from fcast.jobs import merge
from fcast.jobs.job import LOG
from fcast.jobs.local import Batch, Finished, run_locally
from fcast.jobs.plan import Planned
from fcast.jobs.supervisor import Failure
from fcast.outcome import Outcome
from fcast.pipeline.settings import ModelStatus, Observer, Settings
from fcast.pipeline.task import Task
from fcast.results import LAST_GOOD, Draft
from fcast.spec.experiment import Limits
from fcast.spec.models.base import ModelOptions

_LISTED_FAILURES = 5


@dataclass(eq=False)
class Entry:
    """One model on one dataset. Its shards' folders lie under `place` in the results."""

    task: Task
    model: ModelOptions
    shards: Sequence[Planned]
    draft: Draft
    kind: str = "backtest"
    failure: Failure | None = None
    done: dict[str, float] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.task.name}: {self.model.label}"

    @property
    def place(self) -> Path:
        return model_place(self.task.name, self.model.label, self.kind)

    @property
    def folders(self) -> list[Path]:
        return [self.draft.folder / self.place / str(n) for n in range(len(self.shards))]

    @cached_property
    def outcome(self) -> Outcome:
        if self.failure:
            return merge.failed(self.model, self.failure)
        return merge.merge(self.model, self.folders)

    @property
    def failed(self) -> bool:
        return self.outcome.points is None

    def discard(self) -> None:
        shutil.rmtree(self.draft.folder / self.place, ignore_errors=True)

    def status(self) -> ModelStatus:
        outcome, ids = self.outcome, self.task.dataset.panel.ids
        listed = sorted(outcome.failures)[:_LISTED_FAILURES]
        logs = sorted((self.draft.folder / self.place).glob(f"*/{LOG}"))
        kept = [log.relative_to(self.draft.folder).as_posix() for log in logs if log.stat().st_size]
        return ModelStatus(
            dataset=self.task.name,
            model=outcome.model,
            status=outcome.status,
            reason=outcome.reason,
            log=next(iter(kept), None),
            n_failed_series=len(outcome.failures),
            failed_series={str(ids[row]): outcome.failures[row] for row in listed},
        )


def model_place(dataset: str, model: str, kind: str) -> Path:
    return Path("models", store.slug(dataset), store.slug(model), kind)


@dataclass(frozen=True)
class Runner:
    settings: Settings
    limits: Limits
    scratch: Path
    observer: Observer

    def adopt(self, entry: Entry) -> bool:
        """Copy in the shards that are finished, and say whether all of them were."""
        out = entry.draft.out
        earlier = [root / entry.place for root in (out, out / LAST_GOOD)]
        for planned, folder in zip(entry.shards, entry.folders, strict=True):
            sources = [
                *(place / folder.name for place in earlier),
                cache.entry("jobs", planned.key),
            ]
            if any(cache.copy_if_intact(source, folder, planned.key) for source in sources):
                entry.done[planned.key] = 1
        return len(entry.done) == len(entry.shards)

    def run(self, entries: Sequence[Entry], meanwhile: Callable[[], object] = lambda: None) -> None:
        """Run the shards that are not done. Entries that share a job share its one run."""
        wanted: dict[str, list[tuple[Entry, Path]]] = defaultdict(list)
        jobs: dict[str, Planned] = {}
        for entry in entries:
            for planned, folder in zip(entry.shards, entry.folders, strict=True):
                if planned.key not in entry.done:
                    wanted[planned.key].append((entry, folder))
                    jobs[planned.key] = planned

        def progress(planned: Planned, step: str, share: float) -> None:
            for entry, _ in wanted[planned.key]:
                # Only `_collect` marks a shard as whole.
                entry.done[planned.key] = min(share, 0.99)
                overall = sum(entry.done.copy().values()) / len(entry.shards)
                self.observer.progress(entry.title, step, overall)

        if not jobs:
            return
        longest_first = sorted(jobs.values(), key=lambda planned: -planned.seconds)
        self.observer.jobs(0, len(jobs))
        batch = Batch(longest_first, self.scratch, self.limits, progress, meanwhile)
        with closing(self._finish(batch)) as ends:
            for done, (planned, failure) in enumerate(ends, start=1):
                self._collect(planned, failure, wanted[planned.key])
                self.observer.jobs(done, len(jobs))

    def _finish(self, batch: Batch) -> Finished:
        if self.settings.cluster:
            from fcast.jobs.cluster import run_on_cluster

            portable = [planned for planned in batch.jobs if planned.job.is_portable]
            address, note = self.settings.cluster, self.observer.note
            yield from run_on_cluster(replace(batch, jobs=portable), address, note)
            batch = replace(batch, jobs=[p for p in batch.jobs if not p.job.is_portable])
        if batch.jobs:
            yield from run_locally(batch, self.settings.jobs or _usable_cores())

    def _collect(
        self, planned: Planned, failure: Failure | None, wanted: Sequence[tuple[Entry, Path]]
    ) -> None:
        source = self.scratch / planned.key
        # A job keeps its log only if it failed, and failures are never cached.
        failed = failure or (source / LOG).exists()
        if reusable := not (failed or planned.job.saved or planned.was_edited):
            cache.seal(source, planned.key)
        for entry, folder in wanted:
            shutil.copytree(source, folder)
            entry.failure = entry.failure or failure
            entry.done[planned.key] = 1
            if all(entry.done.get(shard.key) == 1 for shard in entry.shards):
                self.observer.finished(
                    entry.title, entry.failure.status if entry.failure else "done"
                )
        if reusable:
            cache.publish(source, cache.entry("jobs", planned.key))


def _usable_cores() -> int:
    import joblib  # It knows of affinity and of containers' quotas.

    return int(joblib.cpu_count())
