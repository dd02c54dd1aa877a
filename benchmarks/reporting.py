"""Scoring and reporting against fitting on M3, and `compare` between runs of one spec."""

import subprocess

from benchmarks import harness

CONFIGS = harness.ROOT / "configs"
GATED = "seasonal_naive,ses,arima,decision_tree"


def later(run, *arguments):
    """Another command with the same cache."""
    cache = {"FCAST_CACHE": str(run.out.parent / "cache")}
    return harness.timed([*harness.FCAST, *arguments], cache)


def stages(quick, folder):
    spec, only = CONFIGS / "m3.yaml", ["--only", "seasonal_naive,ets"] if quick else []
    run = harness.fcast("prepare", spec, folder=folder)
    fit, report = (later(run, stage, spec, "--out", run.out, *only) for stage in ("fit", "report"))
    rows = [
        {"stages": name, "seconds": f"{done.seconds:.1f}", "peak MiB": f"{done.peak_mib:.0f}"}
        for name, done in (("fit", fit), ("evaluate and report", report))
    ]
    size = (run.out / "report.html").stat().st_size / 1e6
    method = (
        "`fcast fit configs/m3.yaml` on prepared data, then `fcast report`, each on the wall clock "
        f"with its start-up. report.html has {size:.1f} MB."
    )
    harness.print_table("Scoring and reporting on M3", method, rows)


def gate(repeats, folder):
    spec = CONFIGS / "quickstart.yaml"
    first = harness.fcast("evaluate", spec, "--only", GATED, folder=folder)

    def passes(*changes):
        out = folder / "again"
        later(first, "evaluate", spec, "--only", GATED, "--force", "--out", out, *changes)
        command = [*harness.FCAST, "compare", first.out, out]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if not done.stdout:
            raise RuntimeError(f"compare refused the runs:\n{done.stderr}")
        return done.returncode == 0

    same = sum(passes() for _ in range(repeats))
    worse = passes("--set", "models.arima.transform=[diff, diff, diff]")
    rows = [
        {"new run": "the same spec", "passed": f"{same} of {repeats}"},
        {"new run": "arima differenced three times over", "passed": f"{worse:d} of 1"},
    ]
    method = f"`fcast compare` of `--force` runs of the quick start, with `--only {GATED}`."
    harness.print_table("The CI gate", method, rows)


def main():
    quick = harness.options(__doc__).parse_args().quick
    with harness.workspace() as folder:
        stages(quick, folder)
        gate(1 if quick else 10, folder)


if __name__ == "__main__":
    main()
