"""What a results folder says about how it came to be: spec.yaml and manifest.json."""

import platform
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import yaml

import fcast
from fcast.jobs import meter, plan
from fcast.pipeline.task import Task
from fcast.results import FORMAT_VERSION
from fcast.spec.experiment import Experiment


class _Dumper(yaml.SafeDumper):
    """Quotes every string that starts like a number, which YAML's versions read differently."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = "'" if text[:1] in "0123456789+-." else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def resolved_spec(experiment: Experiment, tasks: Sequence[Task]) -> str:
    """The spec with its defaults filled in, which runs the same experiment again."""
    written = experiment.as_written()
    for dataset, task in zip(written["datasets"], tasks, strict=True):
        dataset["season"] = task.dataset.panel.season
        dataset["backtest"] = task.backtest.as_written()
    return yaml.dump(written, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def describe(task: Task) -> dict[str, Any]:
    panel, schedule = task.dataset.panel, task.schedule
    return {
        "name": task.name,
        "target": task.dataset.target,
        "checksum": task.prepared.saved.checksum,
        "sources": task.prepared.sources,
        "simulated": task.dataset.simulated,
        "n_series": panel.n_series,
        "n_periods": panel.n_periods,
        "frequency": panel.frequency,
        "season": panel.season,
        "test": task.backtest.test,
        "horizon": schedule.horizon,
        "delay": schedule.delay,
        "n_origins": len(schedule.origins),
        "notes": [note.text for note in task.dataset.notes],
    }


def manifest(experiment: Experiment, tasks: Sequence[Task]) -> dict[str, Any]:
    versions = {"python": platform.python_version(), "pandas": metadata.version("pandas")}
    for task in tasks:
        for model in task.models:
            versions |= plan.versions(model)
    return {
        "format_version": FORMAT_VERSION,
        "name": experiment.name,
        "fcast": fcast.__version__,
        "command": "fcast run spec.yaml",
        "seed": experiment.seed,
        "versions": {"fcast": fcast.__version__, **dict(sorted(versions.items()))},
        "machine": meter.machine(),
        "peak_rss_method": meter.METHOD,
        "data": {task.name: describe(task) for task in tasks},
    }
