"""From the folders of a model's shards to its one outcome."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fcast import archive
from fcast.jobs.job import JobResult
from fcast.jobs.supervisor import Failure
from fcast.outcome import Costs, Finding, Outcome
from fcast.panel import Floats
from fcast.spec.models.base import ModelOptions


def engine_of(options: ModelOptions) -> str:
    leaves = [part for part in options.walk() if not part.parts()]
    return "+".join(dict.fromkeys(leaf.implementation().engine for leaf in leaves))


def failed(options: ModelOptions, failure: Failure) -> Outcome:
    return Outcome(options.label, options.type, engine_of(options), failure.status, failure.reason)


def merge(options: ModelOptions, folders: Sequence[Path]) -> Outcome:
    results: list[JobResult] = [archive.load(folder / "result") for folder in folders]
    failures: dict[int, str] = {}
    n_series = 0
    for result in results:
        failures |= {n_series + row: reason for row, reason in result.failures.items()}
        n_series += len(result.points)
    if len(failures) == n_series:
        ((reason, _),) = Counter(failures.values()).most_common(1)
        return failed(options, Failure("failed", reason))
    return Outcome(
        model=options.label,
        type=options.type,
        engine=engine_of(options),
        status="partial" if failures else "ok",
        points=_joined([result.points for result in results]),
        quantiles=_joined([result.quantiles for result in results]),
        train=_joined([result.train for result in results]),
        failures=failures,
        costs=_total([result.costs for result in results]),
        findings=[Finding(*fields) for result in results for fields in result.findings],
        curves=results[0].curves,
    )


def _joined(arrays: Sequence[Floats | None]) -> Floats | None:
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present else None


def _total(shards: Sequence[Costs]) -> Costs:
    """Shards need not run together, so RAM is their maximum; times and sizes add up."""
    return Costs(
        fit_s=np.concatenate([costs.fit_s for costs in shards]),
        predict_s=np.concatenate([costs.predict_s for costs in shards]),
        n_fits=sum(costs.n_fits for costs in shards),
        cpu_s=sum(costs.cpu_s for costs in shards),
        startup_s=sum(costs.startup_s for costs in shards),
        peak_rss_mib=max(costs.peak_rss_mib for costs in shards),
        baseline_rss_mib=max(costs.baseline_rss_mib for costs in shards),
        model_kb=sum(costs.model_kb for costs in shards),
        machines=sorted({machine for costs in shards for machine in costs.machines}),
        beside=max(costs.beside for costs in shards),
    )
