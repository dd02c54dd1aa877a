"""100,000 series from file to report, many origins, and a second core."""

import os
import zipfile
from pathlib import Path

import pandas as pd

from benchmarks import harness
from benchmarks.simulated import monthly_sales
from fcast.data.fetch import fetch
from fcast.spec.load import load_spec

COLUMNS = {"time": "ds", "target": "y", "series": "unique_id"}
M3 = harness.ROOT / "configs" / "m3.yaml"


def many_series(folder: Path, largest: int, sample: int) -> None:
    rows, runs = [], {}
    for size in (sample, largest // 10, largest):
        monthly_sales(size).to_csv(folder / f"{size}.csv", index=False)
        spec = {
            "datasets": [{"source": {"path": folder / f"{size}.csv"}, **COLUMNS}],
            "backtest": {"test": 12, "horizon": 12, "train_scores": False},
            "models": ["seasonal_naive", "ets", "theta"],
        }
        runs[size] = harness.fcast("run", spec, folder=folder)
    theirs = harness.peer("scale.py", "panel", folder / f"{sample}.csv", os.cpu_count()).answer
    for size in (largest // 10, largest):
        run, scaled = runs[size], theirs["seconds"] * size / sample
        rows.append(
            {
                "series": f"{size:,}",
                "fcast": f"{run.seconds:.1f} s",
                "peak RAM, all processes": f"{run.peak_mib:,.0f} MiB",
                "statsforecast, scaled": f"{scaled:,.0f} s",
                "ratio": f"{scaled / run.seconds:.1f}x",
            }
        )
    ours = runs[sample].table("metrics").set_index("model").loc["ets", "mase"]
    harness.print_table(
        "Many series",
        "Simulated monthly series of 100 points through seasonal_naive, ets and theta, with one "
        "window of 12, on all cores. Ours is the whole `fcast run`, from a CSV file to the report. "
        f"statsforecast with utilsforecast reads, forecasts and scores {sample:,} series, imports "
        f"apart, and is scaled up. On those, ETS has a MASE of {ours:.3f} here and "
        f"{theirs['ets_mase']:.3f} there. Ten times the series cost "
        f"{runs[largest].seconds / runs[largest // 10].seconds:.1f} times the time.",
        rows,
    )


def many_origins(folder: Path) -> None:
    (archive,) = fetch(load_spec(harness.ROOT / "configs" / "store_demand.yaml").datasets[0])
    with zipfile.ZipFile(archive) as files:
        sales = pd.read_csv(files.open("train.csv"), parse_dates=["date"])
    ids = sales["store"] * 100 + sales["item"]
    path = folder / "stores.parquet"
    pd.DataFrame({"unique_id": ids, "ds": sales["date"], "y": sales["sales"]}).to_parquet(path)
    spec = {
        "datasets": [{"source": {"path": path}, **COLUMNS, "diagnostics": False}],
        "backtest": {"test": 365, "horizon": 7, "stride": 1, "train_scores": False},
        "models": ["seasonal_naive"],
    }
    run = harness.fcast("evaluate", spec, folder=folder)
    theirs = harness.peer("scale.py", "origins", path)
    ours, cross_validation = run.model_seconds("seasonal_naive"), theirs.answer["seconds"]
    startup = run.table("latency")["startup_s"].sum()
    harness.print_table(
        "Many origins",
        "seasonal_naive on the 500 store series from 365 origins at horizon 7, on one core, "
        "against statsforecast's `cross_validation`. Our whole process also scores and "
        "writes the tables.",
        [
            {
                "time": name,
                "fcast": f"{mine:.2f} s",
                "statsforecast": f"{other:.2f} s",
                "ratio": f"{other / mine:.1f}x",
            }
            for name, mine, other in [
                ("backtest", ours, cross_validation),
                ("backtest, with our worker's start", ours + startup, cross_validation),
                ("whole process", run.seconds, theirs.seconds),
            ]
        ],
    )


def second_core(folder: Path, arguments: list[str]) -> None:
    one, two = (harness.fcast("run", M3, "--jobs", n, *arguments, folder=folder) for n in (1, 2))
    harness.print_table(
        "A second core",
        "`fcast run configs/m3.yaml` with an empty job cache.",
        [
            {
                "one job": f"{one.seconds:.1f} s",
                "two jobs": f"{two.seconds:.1f} s",
                "ratio": f"{one.seconds / two.seconds:.2f}x",
            }
        ],
    )


def main() -> None:
    quick = harness.options(__doc__).parse_args().quick
    with harness.workspace() as folder:
        many_series(folder, *((2000, 40) if quick else (100_000, 600)))
        many_origins(folder)
        second_core(folder, ["--only", "theta,seasonal_naive"] if quick else [])


if __name__ == "__main__":
    main()
