"""Every command, model type and input format, on a small and a large simulated input."""

import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks import harness
from benchmarks.simulated import monthly_sales
from fcast.spec.models.catalog import model_types

COLUMNS = {"time": "ds", "target": "y", "series": "unique_id"}
ONE_WINDOW = {"test": 12, "horizon": 12, "train_scores": False}
REQUIRED: dict[str, dict[str, Any]] = {
    "chronos": {"model": "amazon/chronos-bolt-tiny"},
    "column": {"column": "plan"},
    "ensemble": {"members": ["ets", "theta"]},
    "hybrid": {"base": "holt_winters", "residual": "xgboost"},
    "python": {"class": "sklearn.linear_model.Ridge"},
}


def _write_tsf(frame: pd.DataFrame, path: Path) -> None:
    header = "@attribute name string\n@attribute start_timestamp date\n@frequency monthly\n@data\n"
    start = f"{frame['ds'].iloc[0]} 00-00-00"
    series = frame.groupby("unique_id")["y"]
    rows = (f"{name}:{start}:{','.join(map(str, values))}\n" for name, values in series)
    path.write_text(header + "".join(rows))


def _wide(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.pivot(index="unique_id", columns="ds", values="y")


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "long.csv": lambda frame, path: frame.to_csv(path, index=False),
    "long.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "long.csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    "decimal-commas.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "row-a-series.csv": lambda frame, path: _wide(frame).to_csv(path),
    "column-a-series.csv": lambda frame, path: _wide(frame).T.to_csv(path),
    "long.parquet": lambda frame, path: frame.to_parquet(path),
    "long.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "row-a-series.xlsx": lambda frame, path: _wide(frame).to_excel(path),
    "series.tsf": _write_tsf,
}


def formats(folder: Path, sizes: tuple[int, int]) -> None:
    rows = [{"file": name} for name in WRITERS]
    for size in sizes:
        frame = monthly_sales(size, seed=1)
        for row, (name, write) in zip(rows, WRITERS.items(), strict=True):
            write(frame, folder / name)
            dataset = {"source": {"path": folder / name}, "diagnostics": False}
            run = harness.fcast(
                "prepare", {"datasets": [dataset], "models": "naive"}, folder=folder
            )
            row[f"{len(frame):,} values"] = f"{run.seconds:.2f} s, {run.peak_mib:.0f} MiB"
    method = "`fcast prepare` without diagnostics, with the columns left for it to find."
    harness.print_table("Every format", method, rows)


def commands(folder: Path, sizes: tuple[int, int]) -> None:
    rows: dict[str, dict[str, str]] = {}
    for size in sizes:
        data, spec, out = (folder / f"sales{size}{end}" for end in (".csv", ".yaml", ""))
        monthly_sales(size, seed=2).to_csv(data, index=False)
        shared = [spec, "--out", out, "--set", "models=[seasonal_naive, theta]"]
        stages = ("fetch", "prepare", "fit", "evaluate", "report", "run", "forecast")
        lines: list[list[object]] = [
            *(["--help"], ["models"], ["schema"], ["init", data]),
            *([stage, *shared] for stage in stages),
            *(["compare", out, out], ["cache"]),
        ]
        environment = harness.empty_cache(folder / f"cache{size}")
        for line in lines:
            done = harness.timed([*harness.FCAST, *line], environment, cwd=folder)
            row = rows.setdefault(str(line[0]), {"command": f"`{line[0]}`"})
            row[f"{size:,} series"] = f"{done.seconds:.2f} s"
    method = (
        "In this order, with seasonal_naive and theta on three windows, so that each stage does "
        "only its own work and `run` finds everything finished."
    )
    harness.print_table("Every command", method, list(rows.values()))


def models(folder: Path, inputs: list[tuple[int, int]]) -> None:
    kinds = [k for k in sorted(model_types()) if k != "chronos" or importlib.util.find_spec(k)]
    rows = {kind: {"model": kind} for kind in kinds}
    for n_series, n_periods in inputs:
        frame = monthly_sales(n_series, n_periods, seed=3)
        frame.assign(plan=frame["y"].round(-1)).to_parquet(folder / "models.parquet")
        spec = {
            "datasets": {"source": {"path": folder / "models.parquet"}, **COLUMNS},
            "backtest": ONE_WINDOW,
            "models": [{"type": kind, **REQUIRED.get(kind, {})} for kind in kinds],
        }
        run = harness.fcast("evaluate", spec, folder=folder)
        for cost in run.table("latency").merge(run.table("memory")).itertuples():
            rows[cost.model] |= {
                f"{n_series} x {n_periods:,} points": f"{1000 * cost.cpu_s / n_series:,.2f} ms",
                "start-up": f"{cost.startup_s:.1f} s",
                "peak RAM": f"{cost.peak_rss_mib:.0f} MiB",
            }
    method = (
        "CPU time for each series to fit once and forecast 12 steps, at the default options. "
        "Start-up and RAM are those of the longer series. chronos is chronos-bolt-tiny."
    )
    harness.print_table("Every model", method, list(rows.values()))


def main() -> None:
    quick = harness.options(__doc__).parse_args().quick
    with harness.workspace() as folder:
        formats(folder, (3, 30) if quick else (3, 10_000))
        commands(folder, (3, 30) if quick else (3, 10_000))
        models(folder, [(2, 60)] if quick else [(10, 100), (2, 2000)])


if __name__ == "__main__":
    main()
