"""The evaluate stage: from trials to the result tables and summary.json."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fcast.outcome import Trial
from fcast.scoring.assess import Assessment, assess
from fcast.scoring.csv_tables import write_csv_tables
from fcast.scoring.parquet_tables import write_parquet_tables
from fcast.spec.experiment import Experiment


@dataclass(frozen=True)
class Evaluation:
    """An assessment for each trial, in their order."""

    assessments: list[Assessment]


def evaluate(trials: Sequence[Trial], experiment: Experiment, folder: Path) -> Evaluation:
    assessments = [
        assess(
            trial,
            experiment.metrics,
            experiment.budget,
            prefer_cheapest=experiment.prefer == "cheapest",
            seed=experiment.seed,
        )
        for trial in trials
    ]
    write_csv_tables(trials, assessments, folder)
    write_parquet_tables(trials, assessments, folder)
    summary = {"name": experiment.name, "datasets": [asdict(one.standings) for one in assessments]}
    (folder / "summary.json").write_text(json.dumps(summary, indent=1, allow_nan=False), "utf-8")
    return Evaluation(assessments)
