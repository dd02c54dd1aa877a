"""What the backtests leave behind, and all that scoring and reporting may read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fcast.dataset import Dataset
from fcast.panel import Floats, Times
from fcast.schedule import Schedule

Status = Literal["ok", "partial", "failed", "timeout", "memory"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a fit found, such as Finding("inclusion_probability", "price", 0.97).

    `series` is filled in for a one-series model, and is empty for a pooled one.
    """

    kind: str
    term: str
    value: float | str
    series: str = ""


@dataclass(frozen=True)
class Curve:
    """A fitted shape to draw: a component over time, or a smooth over a covariate."""

    name: str
    x: Times
    y: Floats
    lower: Floats | None = None
    upper: Floats | None = None
    series: str = ""


@dataclass(frozen=True)
class Costs:
    """`fit_s` and `predict_s` hold a time for each origin and shard that made such a call.

    For a local model each is the mean over that call's series. `beside` is the most jobs that
    ran on the same machine at once, this one apart.
    """

    fit_s: Floats
    predict_s: Floats
    n_fits: int
    cpu_s: float
    startup_s: float
    peak_rss_mib: float
    baseline_rss_mib: float
    model_kb: float
    machines: Sequence[str] = ()
    beside: int = 0


@dataclass(frozen=True)
class Outcome:
    """One model's backtest on one dataset. The arrays are None unless it is ok or partial.

    `points` is by series, origin and step, and `quantiles` adds an axis for the trial's
    `probabilities`. `train` holds the first fit's one-step forecasts of the schedule's training
    columns. A failed series is NaN throughout, with its reason in `failures` under its row.
    """

    model: str
    type: str
    engine: str
    status: Status
    reason: str = ""
    points: Floats | None = None
    quantiles: Floats | None = None
    train: Floats | None = None
    failures: Mapping[int, str] = field(default_factory=dict)
    costs: Costs | None = None
    findings: Sequence[Finding] = ()
    curves: Sequence[Curve] = ()


@dataclass(frozen=True)
class Trial:
    """Every model's outcome on one dataset.

    `baseline` is the seasonal naive's points, present whether or not the spec lists that model,
    and NaN where it cannot forecast.
    """

    name: str
    dataset: Dataset
    schedule: Schedule
    align: Literal["calendar", "end"]
    levels: Sequence[float]
    outcomes: Sequence[Outcome]
    baseline: Floats

    @property
    def probabilities(self) -> tuple[float, ...]:
        return probabilities_of(self.levels)


def probabilities_of(levels: Sequence[float]) -> tuple[float, ...]:
    """The ends of central intervals, rising: levels 80 and 95 give 0.025, 0.1, 0.9, 0.975."""
    return tuple(sorted((100 + side * level) / 200 for level in levels for side in (-1, 1)))
