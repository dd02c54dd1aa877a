"""Jobs that apply a results folder's saved models to newer data."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from fcast import archive, store
from fcast.errors import InputError
from fcast.jobs.job import SavedOn
from fcast.jobs.plan import Planned
from fcast.panel import Ints, Panel
from fcast.pipeline.fitting import model_place
from fcast.pipeline.prepared import SavedPanel
from fcast.pipeline.task import Task
from fcast.spec.models.base import ModelOptions


def plan_saved(
    task: Task, model: ModelOptions, results: Path, scratch: Path
) -> Iterator[tuple[Planned, Ints]]:
    """Each saved shard's job, with the panel's row for each of its series (-1 where it has none).

    A fit to all the data is preferred to the backtest's last one.
    """
    places = [results / model_place(task.name, model.label, kind) for kind in ("refit", "backtest")]
    shards = next(filter(None, (sorted(place.glob("*/fitted_on.json")) for place in places)), None)
    if not shards:
        raise InputError(
            f"{task.name}: there is no saved {model.label} to apply. Leave out --no-refit, or "
            "point --out at the results that hold it."
        )
    panel = task.panel_for(model, scratch).panel
    for folder in (path.parent for path in shards):
        on: SavedOn = archive.load(folder / "fitted_on")
        _check_same_task(on, task, panel)
        rows, starts = _locate(on, panel)
        first = max(int((starts - on.starts).min()), 0)
        saved = SavedPanel.of(_as_fitted(panel, on, rows, starts, first), scratch)
        schedule = replace(task.schedule, origins=task.schedule.origins - first, window=None)
        job = replace(task.job(model, saved), schedule=schedule, saved=str(folder / "model"))
        yield Planned(job, store.digest(str(folder)), seconds=0, memory=0), rows


def _check_same_task(on: SavedOn, task: Task, panel: Panel) -> None:
    was, now = on.setup, task.setup
    lost = sorted(set(on.covariates) - {*panel.known, *panel.past, *panel.static})
    differences = {
        f"a horizon of at most {was.horizon}": now.horizon > was.horizon,
        f"a delay of {was.delay}": now.delay != was.delay,
        "other interval levels": now.probabilities not in ((), was.probabilities),
        f"{on.frequency} data of season {on.season}": (on.frequency, on.season)
        != (panel.frequency, panel.season),
        f"data with the covariates {', '.join(lost)}": bool(lost),
    }
    for what, differs in differences.items():
        if differs:
            raise InputError(
                f"{task.name}: the saved model was fitted for {what}. Leave out --no-refit."
            )


def _locate(on: SavedOn, panel: Panel) -> tuple[Ints, Ints]:
    """Each saved series' row and first column now. The row is -1 if either is not in the data."""
    positions = {series: row for row, series in enumerate(panel.ids.tolist())}
    rows = np.array([positions.get(series, -1) for series in on.ids.tolist()])
    matches = np.broadcast_to(panel.times, panel.values.shape)[rows] == on.began[:, None]
    found = (rows >= 0) & matches.any(axis=1)
    # Where the calendar is padded with a series' first time, its last copy is the real one.
    columns = panel.n_periods - 1 - matches[:, ::-1].argmax(axis=1)
    return np.where(found, rows, -1), np.where(found, columns, panel.n_periods - 1 + on.starts)


def _as_fitted(panel: Panel, on: SavedOn, rows: Ints, starts: Ints, first: int) -> Panel:
    """The series in the saved order, each from the period where its training history began."""
    taken = panel.take(rows)
    values = np.where(np.arange(panel.n_periods) >= starts[:, None], taken.values, np.nan)
    values[rows < 0] = np.nan
    trimmed = replace(taken, ids=on.ids, values=values, starts=starts)
    return trimmed.between(first, panel.n_periods, on.setup.delay)
