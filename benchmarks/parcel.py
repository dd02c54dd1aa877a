"""BSTS against pybuc, the GAM against R's mgcv, and tracking events against reading them."""

from pathlib import Path
from sys import executable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks import harness
from fcast.data import simulated

PERIODS, SEASON, REGRESSORS, DRAWS = 260, 6, 9, 2000


def write_series(path: Path, count: int, periods: int) -> None:
    """Simulated: a wandering level, a season, and nine regressors of which one has an effect."""
    frames = []
    for series in range(count):
        random = np.random.default_rng(series)
        time, x = np.arange(PERIODS + 1), random.normal(size=(REGRESSORS, PERIODS + 1))
        y = random.normal(0, 0.1, len(time)).cumsum() + np.cos(2 * np.pi * time / SEASON)
        y += np.sin(x[0]) + random.normal(0, 0.5, len(time))
        regressors = {f"x{j}": values for j, values in enumerate(x)}
        frames.append(
            pd.DataFrame({"series": series, "time": time, "y": y, **regressors})[:periods]
        )
    pd.concat(frames).to_csv(path, index=False)


def run_models(folder: Path, count: int, models: list[dict[str, object]]) -> harness.Run:
    """Fit to the first 260 points of each series, which are written out for the peers as well."""
    write_series(folder / "ours.csv", count, PERIODS + 1)
    write_series(folder / "peers.csv", count, PERIODS)
    dataset = {"name": "simulated", "source": {"path": folder / "ours.csv"}, "diagnostics": False}
    roles = {"time": "time", "target": "y", "series": "series", "season": SEASON}
    spec = {
        "datasets": [dataset | roles | {"known": [f"x{j}" for j in range(REGRESSORS)]}],
        "backtest": {"test": 1, "horizon": 1},
        "models": models,
    }
    return harness.fcast("evaluate", spec, "--jobs", 1, folder=folder)


def row(work: str, run: harness.Run, model: str, peer: str, seconds: float) -> dict[str, object]:
    ours = float(run.table("latency").set_index("model").loc[model, "fit_ms"])
    theirs = 1000 * seconds
    return {
        "work": work,
        "fcast, ms a fit": f"{ours:,.0f}",
        "peer": peer,
        "peer, ms a fit": f"{theirs:,.0f}",
        "times faster": f"{theirs / ours:.1f}",
    }


def models(folder: Path, count: int) -> None:
    gams = [("gp", "reml"), ("spline", "reml"), ("spline", "gcv")]
    listed = [{"type": "gam", "name": f"{b}_{m}", "basis": b, "method": m} for b, m in gams]
    run = run_models(folder, count, [{"type": "bsts", "draws": DRAWS, "burn": 0}, *listed])
    pybuc = harness.peer("pybuc_bsts.py", folder / "peers.csv", DRAWS).answer["seconds"]
    rows = [row(f"BSTS, {DRAWS:,} draws", run, "bsts", "pybuc", pybuc / count)]
    for basis, method in gams:
        arguments = folder / "peers.csv", basis, "identity", method
        mgcv = harness.peer("mgcv_gam.R", *arguments, python="Rscript").answer["seconds"]
        work = f"GAM, {basis}, {method.upper()}"
        rows.append(row(work, run, f"{basis}_{method}", "mgcv", mgcv / count))
    harness.print_table(
        "BSTS and GAM",
        f"Means over {count} simulated series of {PERIODS} points with a season of {SEASON} and "
        f"{REGRESSORS} regressors, on one thread, start-up and compilation apart. BSTS has a "
        "linear trend, a dummy season and static regression, with spike and slab in fcast alone. "
        "The GAM has 11 smooths, and fcast's time includes their p-values.",
        rows,
    )


def tracking(folder: Path, parcels_a_day: float) -> None:
    paths = folder / "shipments.csv", folder / "events.csv"
    tables = simulated.simulate(parcels_a_day=parcels_a_day)
    for table, path in zip(tables, paths, strict=True):
        named = table.assign(shipment="P" + table["shipment"].astype(str))
        plain = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.Table.from_pandas(named), path, plain)
    options = {"id": "shipment", "due": "due", "shipped": "ship_date", "by": "shipped"}
    options |= {"chain": simulated.CHAIN, "events": {"source": {"path": paths[1]}}}
    dataset = {"name": "simulated", "source": {"path": paths[0]}, "series": ["region", "service"]}
    spec = {
        "datasets": [dataset | {"tracking": options, "diagnostics": False}],
        "models": ["naive"],
    }
    ours = harness.fcast("prepare", spec, folder=folder)
    timings = {"`fcast prepare`": ours} | {
        f"`pandas.read_csv`, {engine} engine": harness.peer(
            "read_tables.py", *paths, engine, python=executable
        )
        for engine in ("c", "pyarrow")
    }
    harness.print_table(
        "Tracking events",
        f"{len(tables[1]):,} simulated events of {len(tables[0]):,} shipments, in two CSV files "
        "with text ids. fcast reads, joins and checks them and builds the late shares and nine "
        "covariates; pandas only reads them and parses the timestamps. Whole processes are timed.",
        [
            {
                "work": work,
                "seconds": f"{timed.seconds:.1f}",
                "peak MiB": f"{timed.peak_mib:,.0f}",
                "fcast's time over it": f"{ours.seconds / timed.seconds:.2f}",
            }
            for work, timed in timings.items()
        ],
    )


if __name__ == "__main__":
    quick = harness.options(__doc__).parse_args().quick
    with harness.workspace() as folder:
        models(folder, 1 if quick else 5)
        tracking(folder, 5 if quick else 123)
