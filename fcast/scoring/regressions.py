"""What got worse between two results folders, beyond a tolerance and beyond noise."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pyarrow.parquet as pq

from fcast import wording
from fcast.errors import InputError
from fcast.panel import Floats
from fcast.results import open_results
from fcast.scoring.significance import Contrast
from fcast.scoring.uncertainty import ALPHA, Design

Json = dict[str, Any]
Result = Literal["regression", "improved", "unchanged", "within noise", "not gated", "new"]

# Less than these is the scheduler's and the allocator's doing, whatever the percentage.
_LEAST_MS = 100
_LEAST_MIB = 20


@dataclass(frozen=True)
class Tolerances:
    """In percent."""

    accuracy: float
    latency: float
    memory: float


@dataclass(frozen=True)
class Check:
    measure: str
    old: str
    new: str
    result: Result
    change: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Json
    datasets: dict[str, Json]

    def losses(self, dataset: str, model: str, metric: str) -> Floats:
        wanted = [("dataset", "=", dataset), ("model", "=", model), ("metric", "=", metric)]
        table = pq.read_table(self.folder / "losses.parquet", columns=["loss"], filters=wanted)
        losses: Floats = table["loss"].to_numpy()
        return losses


def open_run(folder: Path) -> Run:
    manifest = open_results(folder)
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
        pq.read_schema(folder / "losses.parquet")
    except (OSError, ValueError):
        raise InputError(
            f"{folder} has no readable summary.json and losses.parquet. "
            "Run `fcast evaluate` for it, and keep both files with manifest.json."
        ) from None
    return Run(folder, manifest, {dataset["name"]: dataset for dataset in summary["datasets"]})


def compare_runs(
    old: Run, new: Run, metrics: Sequence[str], tolerances: Tolerances
) -> dict[tuple[str, str], list[Check]]:
    """The checks under each dataset and model."""
    if not old.datasets.keys() & new.datasets.keys():
        raise InputError(
            f"{old.folder} and {new.folder} share no dataset, so they cannot be compared: one has "
            f"{wording.listed(list(old.datasets))}, the other {wording.listed(list(new.datasets))}."
        )
    checks: dict[tuple[str, str], list[Check]] = {}
    for name in old.datasets | new.datasets:
        before, after = _entries(old, name), _entries(new, name)
        if name in old.datasets and name in new.datasets:
            _require_same_test(old, new, name)
        for model in before | after:
            found = checks[name, model] = list(_status(before.get(model), after.get(model)))
            if "test" in before.get(model, {}) and "test" in after.get(model, {}):
                for label in metrics or [old.datasets[name]["ranked_by"]]:
                    found.append(_accuracy(old, new, name, model, label, tolerances.accuracy))
                found.extend(_costs(before[model]["costs"], after[model]["costs"], tolerances))
    return checks


def _entries(run: Run, name: str) -> dict[str, Json]:
    """A failed model's entry is its failure."""
    dataset = run.datasets.get(name, {"failures": [], "leaderboard": []})
    entries = {entry["model"]: entry for entry in dataset["leaderboard"]}
    return entries | {f["model"]: f for f in dataset["failures"] if f["model"] not in entries}


def _require_same_test(old: Run, new: Run, name: str) -> None:
    both = f"{old.folder} and {new.folder}"
    if old.manifest["data"][name]["checksum"] != new.manifest["data"][name]["checksum"]:
        raise InputError(
            f"{both} ran on different data for {name}, so their scores cannot be compared. "
            "Run the old spec on the new data."
        )
    if len({run.datasets[name]["protocol"]["fingerprint"] for run in (old, new)}) > 1:
        raise InputError(
            f"{both} were tested on different origins or steps of {name}, so their scores cannot "
            "be compared. Give both the same `backtest`."
        )


def _status(old: Json | None, new: Json | None) -> Iterator[Check]:
    before, after = (entry["status"] if entry else "missing" for entry in (old, new))
    if new is None and "test" not in (old or {}):
        yield Check("status", before, after, "not gated", note="it had no scores before")
    elif new is None or "test" not in new:
        yield Check("status", before, after, "regression", note=new["reason"] if new else "")
    elif old is None or "test" not in old:
        yield Check("status", before, after, "improved" if old else "new")
    elif (had := old["test"]["n_points"]) != (has := new["test"]["n_points"]):
        result: Result = "regression" if has < had else "improved"
        yield Check("points forecast", f"{had:,}", f"{has:,}", result, _change(had, has))


def _column(run: Run, name: str, label: str) -> Json:
    columns = {column["label"]: column for column in run.datasets[name]["metrics"]}
    if label not in columns:
        raise InputError(
            f"{run.folder} has no {label} for {name}. Add it to `metrics` and run `fcast evaluate`,"
            f" or give --metric one of {', '.join(columns)}."
        )
    column: Json = columns[label]
    return column


def _accuracy(old: Run, new: Run, name: str, model: str, label: str, tolerance: float) -> Check:
    column = _column(old, name, label)
    if column["definition"] != _column(new, name, label)["definition"]:
        raise InputError(
            f"{label} is defined differently in {old.folder} and {new.folder}. "
            "Give both the same `metrics`, and run `fcast evaluate`."
        )
    tests = [_entries(run, name)[model]["test"] for run in (old, new)]
    values = [test["scores"][label] for test in tests]
    shown = (column["title"], wording.number(values[0]), wording.number(values[1]))
    if tests[0]["n_points"] != tests[1]["n_points"]:
        return Check(*shown, "not gated", note="scored on different points")
    if None in values:
        lost = values[0] is not None
        return Check(*shown, "regression" if lost else "not gated", note="undefined")
    before, after = (abs(value - column["best"]) for value in values)
    protocol = old.datasets[name]["protocol"]
    design = Design(protocol["resampled"], protocol["n_units"], protocol["reach"])
    clear, note = True, "no test of noise is possible here"
    if _result(before, after, tolerance, clear) == "unchanged":
        return Check(*shown, "unchanged", _change(*values))
    theirs, ours = (run.losses(name, model, label) for run in (old, new))
    if len(theirs) == len(ours) == design.count:
        # One-sided, as the direction of the change is known.
        p_value = Contrast.of(ours, theirs, design, column["better"] == "lower").p_value() / 2
        clear, note = p_value < ALPHA, wording.p_value(p_value)
    return Check(*shown, _result(before, after, tolerance, clear), _change(*values), note)


def _costs(old: Json | None, new: Json | None, tolerances: Tolerances) -> Iterator[Check]:
    if old is None or new is None:
        return
    if old["machines"] != new["machines"] or old["beside"] != new["beside"]:
        differs = "machine" if old["machines"] != new["machines"] else "number of jobs at once"
        shown = [wording.duration(costs["latency_ms"]) for costs in (old, new)]
        yield Check("costs", shown[0], shown[1], "not gated", note=f"the {differs} differs")
        return
    yield _latency("fit", "n_fits", old, new, tolerances.latency)
    yield _latency("predict", "n_predictions", old, new, tolerances.latency)
    before, after = old["peak_rss_mib"], new["peak_rss_mib"]
    result = _result(before, after, tolerances.memory, abs(after - before) > _LEAST_MIB)
    yield Check(
        "peak RAM", wording.memory(before), wording.memory(after), result, _change(before, after)
    )


def _latency(stage: str, calls: str, old: Json, new: Json, tolerance: float) -> Check:
    """On the time of all calls together, which stays comparable when a model's scope changes."""
    before, after = ((costs[f"{stage}_ms"] or 0) * costs[calls] for costs in (old, new))
    # A single timing has no margin of error, and is taken to be good to a factor of two.
    margins = [
        min(before, after) if (margin := costs[f"{stage}_ms_me"]) is None else margin * costs[calls]
        for costs in (old, new)
    ]
    # Start-up is the same work in both runs, so it shows how much busier the machine was.
    busier = new["startup_s"] / old["startup_s"] if old["startup_s"] else 1
    noise = max(math.hypot(*margins), _LEAST_MS) + before * abs(busier - 1)
    result = _result(before, after, tolerance, abs(after - before) > noise)
    shown = (wording.duration(before), wording.duration(after))
    return Check(f"{stage} time", *shown, result, _change(before, after))


def _result(before: float, after: float, tolerance: float, beyond_noise: bool) -> Result:
    if max(before, after) <= min(before, after) * (1 + tolerance / 100) * (1 + 1e-9):
        return "unchanged"
    if not beyond_noise:
        return "within noise"
    return "regression" if after > before else "improved"


def _change(before: float, after: float) -> float | None:
    return 100 * (after - before) / abs(before) if before else None
