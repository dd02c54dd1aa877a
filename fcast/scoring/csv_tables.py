"""The small result tables."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fcast.outcome import Trial
from fcast.scoring.assess import Assessment
from fcast.scoring.expense import expense_of
from fcast.scoring.summary import Split
from fcast.tables import write_csv

Row = dict[str, Any]

_LATENCY = ["n_fits", "fit_ms", "fit_ms_me", "predict_ms", "predict_ms_me", "cpu_s", "startup_s"]
_MEMORY = ["peak_rss_mib", "baseline_rss_mib", "model_kb"]
_FINDINGS = ["dataset", "model", "series", "kind", "term", "value"]


def labels_of(assessments: Sequence[Assessment]) -> list[str]:
    """The metrics of all the datasets, whose defaults may differ."""
    return list(dict.fromkeys(metric.label for one in assessments for metric in one.metrics))


def write_csv_tables(
    trials: Sequence[Trial], assessments: Sequence[Assessment], folder: Path
) -> None:
    labels = labels_of(assessments)
    drawn = any(trial.schedule.draws is not None for trial in trials)
    margins = [f"{label}_me" for label in labels if drawn and f"{label}_me" not in labels]
    scores = [row for pair in zip(trials, assessments, strict=True) for row in _scores(*pair)]
    costs = [row for trial in trials for row in _costs(trial)]
    groups = [row for assessment in assessments for row in _groups(assessment)]
    tables = {
        "metrics": (scores, ["split", "status", "n_series", "n_points", *labels, *margins]),
        "latency": (costs, ["engine", *_LATENCY]),
        "memory": (costs, _MEMORY),
        "groups": (groups, ["by", "group", "n_series", "n_points", *labels]),
    }
    for name, (rows, columns) in tables.items():
        # As objects, counts stay whole numbers beside the empty cells of a failed model.
        table = pd.DataFrame(rows, columns=["dataset", "model", *columns], dtype=object)
        write_csv(table, folder / f"{name}.csv")
    write_csv(_findings(trials), folder / "findings.csv")


def _scores(trial: Trial, assessment: Assessment) -> Iterator[Row]:
    for outcome in trial.outcomes:
        splits: dict[str, Split | None] = {"test": Split(0, 0, {})}
        if outcome.model in assessment.scorecards:
            entry = assessment.standings.entry(outcome.model)
            splits = {"test": entry.test, "train": entry.train}
        for name, split in splits.items():
            if split is not None:
                yield {
                    "dataset": trial.name,
                    "model": outcome.model,
                    "split": name,
                    "status": outcome.status,
                    "n_series": split.n_series,
                    "n_points": split.n_points,
                    **{f"{label}_me": margin for label, margin in split.margins.items()},
                    **split.scores,
                }


def _costs(trial: Trial) -> Iterator[Row]:
    for outcome in trial.outcomes:
        expense = expense_of(outcome, trial)
        figures = asdict(expense) if expense else {}
        yield {"dataset": trial.name, "model": outcome.model, "engine": outcome.engine} | {
            # Digits beyond these are the clock's noise.
            name: float(f"{value:.6g}") if isinstance(value, float) else value
            for name, value in figures.items()
        }


def _groups(assessment: Assessment) -> Iterator[Row]:
    for model, scorecard in assessment.scorecards.items():
        for column, grouping in assessment.groupings.items():
            table = {
                "dataset": assessment.standings.name,
                "model": model,
                "by": column,
                "group": grouping.names,
                "n_series": np.bincount(grouping.codes, scorecard.counts > 0).astype(int),
                "n_points": np.bincount(grouping.codes, scorecard.counts).astype(int),
            }
            table |= {label: card.by_group[column] for label, card in scorecard.cards.items()}
            yield from pd.DataFrame(table).to_dict("records")


def _findings(trials: Sequence[Trial]) -> pd.DataFrame:
    rows = [
        (trial.name, outcome.model, finding.series, finding.kind, finding.term, finding.value)
        for trial in trials
        for outcome in trial.outcomes
        for finding in outcome.findings
    ]
    return pd.DataFrame(rows, columns=_FINDINGS, dtype=object)
