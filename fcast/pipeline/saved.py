"""Jobs that apply a results folder's saved models to newer data."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from fcast import archive, store
from fcast.errors import InputError
from fcast.jobs.job import SavedOn, options_digest
from fcast.jobs.plan import Planned
from fcast.panel import Ints, Panel
from fcast.pipeline.fitting import model_place
from fcast.pipeline.prepared import SavedPanel
from fcast.pipeline.task import Task
from fcast.results import LAST_GOOD, SUMMARY, changed_files, open_results, read_summary
from fcast.spec.models.base import ModelOptions

_FITTED_ON = "*/fitted_on.json"


@dataclass(frozen=True)
class SavedRun:
    """The results folder that holds the saved models."""

    folder: Path

    @classmethod
    def within(cls, out: Path) -> Self:
        """`prepare` on newer data sets the models aside, with the run that they came from."""
        for folder in (out, out / LAST_GOOD):
            if any(folder.glob(f"models/*/*/*/{_FITTED_ON}")):
                return cls(folder)
        raise _nothing_saved(f"{out}: there is no saved model")

    def summary(self) -> dict[str, Any] | None:
        self._check_intact(Path(SUMMARY))
        return read_summary(self.folder)

    def refitted(self, task: Task) -> list[str]:
        """The models that the last `fcast forecast` fitted to all the data."""
        places = {
            model.label: model_place(task.name, model.label, "refit") for model in task.models
        }
        return [name for name, place in places.items() if (self.folder / place).exists()]

    def plan(self, task: Task, model: ModelOptions, scratch: Path) -> list[tuple[Planned, Ints]]:
        """Each saved shard's job, with the panel's row for each of its series: -1 for none."""
        panel, jobs = task.panel_for(model, scratch).panel, []
        fitted_to = open_results(self.folder)["data"].get(task.name, {}).get("target")
        for shard in self._shards(task, model):
            on: SavedOn = archive.load(shard / "fitted_on")
            _check_same_task(on, fitted_to, task, model, panel)
            rows, starts = _locate(on, panel)
            first = max(int((starts - on.starts).min()), 0)
            saved = SavedPanel.of(_as_fitted(panel, on, rows, starts, first), scratch)
            schedule = replace(task.schedule, origins=task.schedule.origins - first, window=None)
            job = replace(task.job(model, saved), schedule=schedule, saved=str(shard / "model"))
            jobs.append((Planned(job, store.digest(str(shard)), seconds=0, memory=0), rows))
        if all((rows < 0).all() for _, rows in jobs):
            raise InputError(
                f"{task.name}: the saved {model.label} needs its series from where their training "
                "began, and the data has none that far back. Leave out --no-refit."
            )
        return jobs

    def _shards(self, task: Task, model: ModelOptions) -> list[Path]:
        """A fit to all the data is preferred to the backtest's last one."""
        for kind in ("refit", "backtest"):
            place = model_place(task.name, model.label, kind)
            self._check_intact(place)
            if found := sorted((self.folder / place).glob(_FITTED_ON)):
                return [path.parent for path in found]
        raise _nothing_saved(f"{task.name}: there is no saved {model.label}")

    def _check_intact(self, place: Path) -> None:
        if changed := changed_files(self.folder, place):
            raise InputError(
                f"{changed[0]} is missing, or is not as fcast wrote it. Restore it, or leave out "
                "--no-refit."
            )


def _nothing_saved(what: str) -> InputError:
    return InputError(
        f"{what} to apply. Leave out --no-refit, or point --out at the results that hold it."
    )


def _check_same_task(
    on: SavedOn, target: str | None, task: Task, model: ModelOptions, panel: Panel
) -> None:
    was, now = on.setup, task.setup
    lost = sorted(set(on.covariates) - {*panel.known, *panel.past, *panel.static})
    differences = {
        f"the target {target}": target != task.dataset.target,
        "other options than the spec now gives it": on.options != options_digest(model),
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
                f"{task.name}: the saved {model.label} was fitted for {what}. Leave out --no-refit."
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
