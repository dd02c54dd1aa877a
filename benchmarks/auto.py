"""`auto` on the M3 and M4 hourly competitions, and its cost beside statsforecast's AutoETS."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks import harness, m3

PEER_STRIDE = 5


def scores(name: str, metrics: pd.DataFrame, seconds: float) -> dict[str, str]:
    return {
        "data": name,
        "series": f"{metrics['n_series'].sum():,}",
        "sMAPE": f"{m3.over_series(metrics, 'smape'):.2f}",
        "MASE": f"{m3.over_series(metrics, 'mase'):.3f}",
        "80% covers": f"{m3.over_series(metrics, 'coverage_80'):.1f}",
        "95% covers": f"{m3.over_series(metrics, 'coverage_95'):.1f}",
        "CPU": f"{seconds:.1f} s",
    }


def on_m3(kinds: Sequence[str], folder: Path) -> list[dict[str, str]]:
    run = m3.ours("auto", kinds, folder, levels=[80, 95])
    metrics, seconds = run.table("metrics"), run.table("latency").set_index("dataset")["cpu_s"]
    rows = [scores(name, part, seconds[name]) for name, part in metrics.groupby("dataset")]
    return [*rows, scores("M3, together", metrics, seconds.sum())]


def on_m4_hourly(folder: Path) -> dict[str, str]:
    spec = harness.ROOT / "configs" / "m4_hourly.yaml"
    changes = ["models=[auto]", "backtest.levels=[80, 95]", "metrics=[mase, smape, coverage]"]
    settings = [word for change in changes for word in ("--set", change)]
    run = harness.fcast("evaluate", spec, *settings, folder=folder)
    return scores("M4 hourly", run.table("metrics"), run.model_seconds("auto"))


def main() -> None:
    quick = harness.options(__doc__).parse_args().quick
    kinds = ["other"] if quick else m3.KINDS
    with harness.workspace() as folder:
        rows = on_m3(kinds, folder) + ([] if quick else [on_m4_hourly(folder)])
        peer = m3.theirs("AutoETS", kinds, folder, PEER_STRIDE).answer["seconds"] * PEER_STRIDE
    harness.print_table(
        "auto",
        "The competitions' own tests, through `fcast evaluate`; scores are means over the series. "
        "CPU is fit and predict with intervals, start-up apart. On the same M3 series "
        f"statsforecast's AutoETS alone takes {peer:.0f} s, timed on one series in {PEER_STRIDE} "
        "and scaled.",
        rows,
    )


if __name__ == "__main__":
    main()
