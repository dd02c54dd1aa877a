"""One XGBoost over the 500 store series, against mlforecast."""

import cProfile
import pstats
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks import harness
from fcast.backtest import backtest
from fcast.data.fetch import fetch
from fcast.data.prepare import prepare
from fcast.models.protocol import Setup
from fcast.schedule import rolling
from fcast.spec.dataset import DataOptions
from fcast.spec.load import load_spec
from fcast.spec.models.catalog import parse_model
from fcast.wrappers.build import build

HORIZON, TEST = 28, 84
TREES = {
    "type": "xgboost",
    "scope": "global",
    "lags": [1, 2, 3, 4, 5, 6, 7, 14, 21, 28, 364],
    "calendar": ["weekday", "month"],
    "n_estimators": 200,
    "max_depth": 6,
    "learning_rate": 0.1,
}
VARIANTS = {
    # Chosen on two earlier runs of three windows: the 84 days before the test, and a year before.
    "fcast, z-scores of the latest 365 windows": TREES | {"recent": 365, "scale": "standard"},
    "fcast, its default sample of 250,000 windows": TREES,
    "fcast, every window": TREES | {"max_windows": None},
}


def training_share(reading: dict[str, Any], model: dict[str, Any]) -> float:
    """The share of a profiled backtest that is spent in XGBoost's own binning and training."""
    options = DataOptions.model_validate(reading)
    panel = prepare(options, "calendar").panel
    built, schedule = build(parse_model(model)), rolling(panel.n_periods, HORIZON, HORIZON, HORIZON)
    with threadpool_limits(1), cProfile.Profile() as profile:
        backtest(built, panel, schedule, Setup(HORIZON))
    calls = pstats.Stats(profile).stats
    seconds = {(Path(file).name, name): row[3] for (file, _, name), row in calls.items()}
    return seconds["boosting.py", "train"] / seconds["backtest.py", "backtest"]


def main() -> None:
    stores = 1 if harness.options(__doc__).parse_args().quick else 10
    (archive,) = fetch(load_spec(harness.ROOT / "configs" / "store_demand.yaml").datasets[0])
    reading = {
        "source": {"path": archive, "member": "train.csv"},
        "where": {"store": list(range(1, stores + 1))},
        "time": "date",
        "target": "sales",
        "series": ["store", "item"],
        "diagnostics": False,
    }
    theirs = harness.peer("pooled.py", archive, stores)
    rows = [
        {
            "": "mlforecast, every window",
            "sMAPE": f"{theirs.answer['smape']:.2f}",
            "fit and predict": f"{theirs.answer['seconds']:.1f} s",
            "whole process": f"{theirs.seconds:.1f} s",
            "peak RAM": f"{theirs.peak_mib:.0f} MiB",
        }
    ]
    windows = {"test": TEST, "horizon": HORIZON, "train_scores": False}
    spec = {"datasets": [reading], "backtest": windows, "metrics": "smape"}
    with harness.workspace() as folder:
        for label, model in VARIANTS.items():
            run = harness.fcast("evaluate", spec | {"models": [model]}, folder=folder)
            seconds = run.model_seconds("xgboost")
            rows.append(
                {
                    "": label,
                    "sMAPE": f"{run.table('metrics')['smape'].item():.2f}",
                    "fit and predict": f"{seconds:.1f} s",
                    "whole process": f"{run.seconds:.1f} s",
                    "peak RAM": f"{run.peak_mib:.0f} MiB",
                    "the job's peak RAM": f"{run.table('memory')['peak_rss_mib'].item():.0f} MiB",
                    "share of mlforecast's time": f"{seconds / theirs.answer['seconds']:.0%}",
                    "inside XGBoost's training": f"{training_share(reading, model):.0%}",
                }
            )
    harness.print_table(
        "Global XGBoost",
        f"{50 * stores} daily store series; 200 trees of depth 6 at rate 0.1 on lags 1 to 7, 14, "
        "21, 28 and 364, weekday and month; three refitted windows of 28 days, on one core. fcast "
        "scales each series and mlforecast, by default, does not. Our first two rows train on "
        "fewer windows than mlforecast; the last is like for like. Peak RAM is of all processes "
        "together. The last column is from a profile of the last window.",
        rows,
    )


if __name__ == "__main__":
    main()
