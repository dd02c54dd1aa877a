"""Cutting a backtest into jobs, and naming each after everything that shapes its forecasts."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib import metadata
from itertools import pairwise
from pathlib import Path

import numpy as np

from fcast import store
from fcast.jobs import meter
from fcast.jobs.job import Job
from fcast.panel import Panel
from fcast.spec.models.base import ModelOptions

# A shard is long enough to dwarf a process's start, and short enough to lose little to a crash.
_SHARD_SECONDS = 20
_SHARD_CELLS = 4_000_000
_SHARD_SERIES = 25_000
_BYTES_A_CELL = 128

_SOURCES = (
    *("archive.py", "backtest.py", "panel.py", "schedule.py", "outcome.py", "metrics"),
    *("jobs/job.py", "jobs/worker.py", "kernels", "models", "spec/models", "wrappers"),
)
_DISTRIBUTIONS = {
    "chronos": ("chronos-forecasting", "torch", "transformers"),
    "keras": ("keras", "tensorflow-cpu", "tensorflow"),
    "sklearn": ("scikit-learn",),
    "tensorflow": ("keras", "tensorflow-cpu", "tensorflow"),
    "xgboost": ("xgboost-cpu", "xgboost"),
}


@dataclass(frozen=True, eq=False)
class Planned:
    """A job with its key, and rough guesses at its time and its bytes of memory.

    `sources` has the sha256 of each file of the user's code, as the key took it.
    """

    job: Job
    key: str
    seconds: float
    memory: int
    sources: Mapping[Path, str] = field(default_factory=dict)

    @property
    def was_edited(self) -> bool:
        """Whether the job may have run other code than its key stands for."""
        return not all(store.has_sha256(path, sha256) for path, sha256 in self.sources.items())


def plan(whole: Job, panel: Panel, checksum: str) -> list[Planned]:
    """Split a job into shards. The data and the model fix them, and the machine never does."""
    options, schedule = whole.options, whole.schedule
    n_origins = len(schedule.origins)
    n_fits = sum(map(schedule.refits_at, range(n_origins)))
    observed = panel.n_periods - float(np.mean(panel.starts))
    length = min(observed, schedule.window or observed)
    seconds = _fit_seconds(options) * length / 100 * (n_fits + n_origins / 50)
    columns = 1 + len(panel.known) + len(panel.past)
    outputs = n_origins * schedule.horizon * (1 + len(whole.setup.probabilities))
    cells = panel.n_periods * columns + outputs

    largest = max(1, int(min(_SHARD_SECONDS / seconds, _SHARD_CELLS / cells, _SHARD_SERIES)))
    n_shards = 1 if options.pooled else math.ceil(panel.n_series / largest)
    edges = [panel.n_series * shard // n_shards for shard in range(n_shards + 1)]
    libraries = max(part.implementation().mebibytes for part in options.walk())
    files = [path for part in options.walk() for path in part.files()]
    sources = {path: store.file_sha256(path) for path in files if path.is_file()}
    folders = store.source_digest(*(path for path in files if path not in sources))
    inputs = store.digest(_inputs(whole), checksum, list(sources.values()), folders)
    return [
        Planned(
            job=replace(whole, rows=(first, stop)),
            key=store.digest(inputs, first, stop),
            # Libraries that take more room also take longer to import.
            seconds=seconds * (stop - first) + libraries / 100,
            memory=libraries * meter.MIB + cells * (stop - first) * _BYTES_A_CELL,
            sources=sources,
        )
        for first, stop in pairwise(edges)
    ]


def versions(options: ModelOptions) -> dict[str, str]:
    """Of the installed libraries behind a model's forecasts."""
    libraries = {"numpy", "scipy", "numba"}
    for part in options.walk():
        libraries.update(part.implementation().libraries)
        libraries.update(() if part.tunes_whole_grid else ["optuna"])
    return dict(pair for library in sorted(libraries) for pair in _installed(library))


def code_digest() -> str:
    """Of the source that produces forecasts."""
    return store.source_digest(*(store.PACKAGE / source for source in _SOURCES))


def _inputs(job: Job) -> str:
    schedule = {key: np.asarray(value).tolist() for key, value in asdict(job.schedule).items()}
    return store.digest(
        job.options.model_dump(mode="json", exclude={"name"}),
        # A grid's order settles its ties, and the digest sorts keys.
        [list(part.tune) for part in job.options.walk()],
        schedule,
        asdict(job.setup),
        (job.bounds, job.train, job.scored),
        versions(job.options),
        code_digest(),
    )


def _fit_seconds(options: ModelOptions) -> float:
    once = options.implementation().seconds + sum(map(_fit_seconds, options.parts()))
    searched = 3 * options.n_candidates if options.tune else 0
    return max(once, 1e-6) * (1 + searched)


@cache
def _installed(library: str) -> tuple[tuple[str, str], ...]:
    def found() -> Iterator[tuple[str, str]]:
        for name in _DISTRIBUTIONS.get(library, (library,)):
            with suppress(metadata.PackageNotFoundError):
                yield name, metadata.version(name)

    return tuple(found())
