"""The sales and demand studies, each against a plain script on the same libraries."""

import sys
from pathlib import Path

from benchmarks import harness
from fcast.data.fetch import fetch
from fcast.spec.load import load_spec

CONFIGS = harness.ROOT / "configs"
WINDOWS = 1000


def both_sides(folder: Path, config: str, script: str, given: object, *changes: str):
    """Our run of a config, and a script's run on the same file. Each may use every core."""
    spec = CONFIGS / f"{config}.yaml"
    (source,) = fetch(load_spec(spec).datasets[0])
    ours = harness.fcast("run", spec, *changes, folder=folder)
    plain = harness.ROOT / "benchmarks" / "peers" / script
    return ours, harness.timed([sys.executable, plain, source, given], {"MPLBACKEND": "agg"})


def sales_study(folder: Path) -> None:
    ours, theirs = both_sides(folder, "bolivia_lpg", "sales_study.py", folder)
    latency = ours.table("latency").set_index("model")
    others = ",".join(latency.index.drop("sarima_pmdarima"))
    native = harness.fcast("run", CONFIGS / "bolivia_lpg.yaml", "--only", others, folder=folder)
    busy = (latency["cpu_s"] + latency["startup_s"]).nlargest(3)
    slowest = ", ".join(
        f"{name} {seconds:.1f} s ({latency.loc[name, 'startup_s']:.1f} s of it start-up)"
        for name, seconds in busy.items()
    )
    harness.print_table(
        "The sales study",
        "Wall time of `fcast run configs/bolivia_lpg.yaml` with an empty job cache, against a "
        "script that fits the same models once each, scores them and draws one figure. Both may "
        "use every core. The script's SARIMA is pmdarima's search, which the config runs as well "
        f"as its native one. Our slowest jobs: {slowest}.",
        [
            {
                "run": label,
                "fcast": f"{run.seconds:.1f} s",
                "plain script": f"{theirs.seconds:.1f} s",
                "ratio": f"{theirs.seconds / run.seconds:.2f}x",
            }
            for label, run in [("as shipped", ours), ("without sarima_pmdarima", native)]
        ],
    )


def demand_study(folder: Path, quick: bool) -> None:
    windows, sample = (3, 1) if quick else (WINDOWS, 10)
    fewer = "--set", f"backtest.random={windows}"
    ours, theirs = both_sides(folder, "store_demand", "demand_study.py", sample, *fewer)
    looping = theirs.answer["seconds"]
    scaled = theirs.seconds - looping + looping * windows / sample
    harness.print_table(
        "The demand study",
        f"Wall time of `fcast run configs/store_demand.yaml` over {windows:,} windows, against a "
        f"script that refits each library for each window, timed on {sample} and scaled up. Both "
        "may use every core.",
        [
            {
                "fcast": f"{ours.seconds:.1f} s",
                "plain script, scaled": f"{scaled:,.0f} s",
                "ratio": f"{scaled / ours.seconds:,.0f}x",
            }
        ],
    )
    table = ours.table("metrics").merge(ours.table("latency")).merge(ours.table("memory"))
    harness.print_table(
        "The demand study's models",
        "From the same run. Times are means for one call, with their 95% margins of error.",
        [
            {
                "model": row.model,
                "sMAPE of logs": f"{row.smape_log:.2f}",
                "sMAPE": f"{row.smape:.2f}",
                "bias": f"{row.bias:+.2f}",
                "fit": f"{row.fit_ms:.2f} ± {row.fit_ms_me:.2f} ms",
                "predict": f"{row.predict_ms:.2f} ± {row.predict_ms_me:.2f} ms",
                "peak RAM": f"{row.peak_rss_mib:.0f} MiB",
                "file": f"{row.model_kb:.1f} kB",
            }
            for row in table.itertuples()
        ],
    )


def main() -> None:
    quick = harness.options(__doc__).parse_args().quick
    with harness.workspace() as folder:
        sales_study(folder)
        demand_study(folder, quick)


if __name__ == "__main__":
    main()
