"""The large result tables, written a piece at a time so that none is ever whole in memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fcast.outcome import Outcome, Trial
from fcast.panel import Ints
from fcast.scoring.assess import Assessment
from fcast.scoring.csv_tables import labels_of
from fcast.scoring.samples import interval_columns
from fcast.scoring.scorecard import Scorecard, why_undefined
from fcast.spec.metrics import MetricOptions
from fcast.wording import counted

Piece = dict[str, Any]

_TEXT = pa.dictionary(pa.int32(), pa.string())
_NAMES = {"dataset": _TEXT, "model": _TEXT, "series": _TEXT}
_PIECE_ROWS = 1_000_000


def write_parquet_tables(
    trials: Sequence[Trial], assessments: Sequence[Assessment], folder: Path
) -> None:
    _write_series(trials, assessments, folder / "series.parquet")
    _write_forecasts(trials, folder / "forecasts.parquet")
    # What `fcast compare` needs to tell a change in a score from noise.
    types = {"dataset": _TEXT, "model": _TEXT, "metric": _TEXT, "loss": pa.float64()}
    _write(folder / "losses.parquet", types, (p for one in assessments for p in _losses(one)))


def _write(path: Path, types: Mapping[str, Any], pieces: Iterable[Piece]) -> None:
    """A column that a piece lacks is empty in it, and a single text fills its column."""
    schema = pa.schema(types)
    repeating = [name for name, kind in types.items() if kind != pa.float64()]
    # Without Arrow's own schema, readers get plain text columns rather than categories.
    with pq.ParquetWriter(
        path, schema, store_schema=False, use_dictionary=repeating, write_statistics=False
    ) as writer:
        for piece in pieces:
            rows = next(len(values) for values in piece.values() if not isinstance(values, str))
            columns = [_column(piece.get(name), kind, rows) for name, kind in types.items()]
            writer.write_table(pa.table(columns, schema=schema))


def _column(values: Any, kind: Any, rows: int) -> Any:
    if values is None:
        return pa.nulls(rows, kind)
    if isinstance(values, str):
        return _coded(np.zeros(rows, np.int64), [values])
    if isinstance(values, np.ndarray):
        values = pa.array(values, from_pandas=True)
    return values.cast(kind)


def _coded(codes: Ints, texts: Any) -> Any:
    return pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(texts, pa.string()))


def _write_series(trials: Sequence[Trial], assessments: Sequence[Assessment], path: Path) -> None:
    scores = dict.fromkeys(labels_of(assessments), pa.float64())
    own = {"n_points": pa.int64(), **scores, "failure": pa.string(), "undefined": pa.string()}
    keys = {trial.name: trial.dataset.id_columns(_NAMES | own) for trial in trials}
    pieces = (
        {"dataset": trial.name, "model": outcome.model, "series": trial.dataset.panel.ids}
        | keys[trial.name]
        | _series_scores(outcome, assessment)
        for trial, assessment in zip(trials, assessments, strict=True)
        for outcome in trial.outcomes
    )
    ids = {name: pa.string() for columns in keys.values() for name in columns}
    _write(path, _NAMES | ids | own, pieces)


def _series_scores(outcome: Outcome, assessment: Assessment) -> Piece:
    count = assessment.standings.protocol.n_series
    if (scorecard := assessment.scorecards.get(outcome.model)) is None:
        return {"n_points": np.zeros(count, np.int64), "failure": outcome.reason or outcome.status}
    failures, undefined = np.full(count, None), _undefined(scorecard, assessment.metrics)
    failures[list(outcome.failures)] = list(outcome.failures.values())
    undefined[list(outcome.failures)] = None
    scores = {label: card.by_series for label, card in scorecard.cards.items()}
    return {"n_points": scorecard.counts, **scores, "failure": failures, "undefined": undefined}


def _undefined(scorecard: Scorecard, metrics: Sequence[MetricOptions]) -> Any:
    """For each series, which metrics lack a value or some points, and why."""
    notes = np.full(len(scorecard.counts), "", object)
    for metric in metrics:
        card, reason = scorecard.cards[metric.label], why_undefined(metric)
        absent = np.isnan(card.by_series)
        notes[absent] += f"; {metric.label}: {reason}"
        for count in np.unique(card.left_out[~absent & (card.left_out > 0)]):
            note = f"; {metric.label}: {counted(count, 'point')} left out where {reason}"
            notes[~absent & (card.left_out == count)] += note
    notes[scorecard.counts == 0] = "; no point to score"
    return np.array([note[2:] or None for note in notes], object)


def _write_forecasts(trials: Sequence[Trial], path: Path) -> None:
    kinds = {trial.dataset.panel.times.dtype for trial in trials}
    # Where one dataset has dates and another has period numbers, only text holds both.
    time = pa.from_numpy_dtype(kinds.pop()) if len(kinds) == 1 else pa.string()
    levels = sorted({level for trial in trials for level in trial.levels})
    values = ["actual", "forecast", *(f"{end}_{at:g}" for at in levels for end in ("lo", "hi"))]
    types = _NAMES | {"origin": time, "step": pa.int32(), "time": time}
    pieces = (piece for trial in trials for o in trial.outcomes for piece in _forecasts(trial, o))
    _write(path, types | dict.fromkeys(values, pa.float64()), pieces)


def _forecasts(trial: Trial, outcome: Outcome) -> Iterator[Piece]:
    """A row for each point that was forecast."""
    if outcome.points is None:
        return
    schedule, panel = trial.schedule, trial.dataset.panel
    columns = schedule.columns
    stride = max(_PIECE_ROWS // columns.size, 1)
    for first in range(0, panel.n_series, stride):
        rows = slice(first, first + stride)
        part = panel.take(rows)
        made = np.isfinite(outcome.points[rows]) & (columns >= 0)
        grids: dict[str, Any] = {
            "series": np.arange(part.n_series)[:, None, None],
            "origin": part.times[:, schedule.origins, None],
            "step": np.arange(1, schedule.horizon + 1, dtype=np.int32),
            "time": part.times[:, columns],
            "actual": part.values[:, columns],
            "forecast": outcome.points[rows],
        }
        if outcome.quantiles is not None:
            grids |= interval_columns(outcome.quantiles[rows], trial.levels)
        piece = {name: np.broadcast_to(grid, made.shape)[made] for name, grid in grids.items()}
        names = {"dataset": trial.name, "model": outcome.model}
        yield piece | names | {"series": _coded(piece["series"], part.ids)}


def _losses(assessment: Assessment) -> Iterator[Piece]:
    for model, scorecard in assessment.scorecards.items():
        for label, card in scorecard.cards.items():
            if (losses := card.estimate.losses) is not None:
                name = assessment.standings.name
                yield {"dataset": name, "model": model, "metric": label, "loss": losses}
