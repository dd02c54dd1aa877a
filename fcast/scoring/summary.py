"""What an evaluation concludes. summary.json is these classes as they stand; None is undefined."""

import math
from dataclasses import dataclass, field
from typing import Literal

from fcast.outcome import Status


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class Interval:
    """A value with its 95% confidence interval, which is absent where it would mislead."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Column:
    """A metric. The nearer a score is to `best`, the better."""

    label: str
    title: str
    best: float
    better: str
    definition: str


@dataclass(frozen=True)
class Undefined:
    """How many series have no value of a metric, and how many points it counted out."""

    series: int
    points: int
    reason: str


@dataclass(frozen=True)
class Split:
    """A model's scores on its own points. `margins` are those of random windows."""

    n_series: int
    n_points: int
    scores: dict[str, float | None]
    margins: dict[str, float | None] = field(default_factory=dict)
    undefined: dict[str, Undefined] = field(default_factory=dict)


@dataclass(frozen=True)
class Expense:
    """The columns of latency.csv and memory.csv, and the times for one series in any scope."""

    n_fits: int
    fit_ms: float | None
    fit_ms_me: float | None
    predict_ms: float | None
    predict_ms_me: float | None
    cpu_s: float
    startup_s: float
    peak_rss_mib: float
    baseline_rss_mib: float
    model_kb: float
    n_predictions: int
    latency_ms: float
    predict_latency_ms: float
    machines: list[str]
    beside: int


@dataclass(frozen=True)
class Evidence:
    """The p-values against a model being as accurate as the best one."""

    bootstrap_p: float
    dm_statistic: float | None
    dm_holm_p: float
    mcs_p: float


@dataclass(frozen=True)
class Gain:
    """By how many percent a model's error is below another's, and whether that is beyond chance."""

    percent: Interval = Interval()
    better: bool = False
    worse: bool = False


@dataclass(frozen=True)
class Entry:
    """A row of the leaderboard. `scores` are on the points that all ranked models share.

    `skill` is the gain over the seasonal naive. `lean` is the bias in percent of the actuals.
    """

    model: str
    type: str
    engine: str
    status: Status
    test: Split
    train: Split | None
    costs: Expense | None
    rank: int | None = None
    scores: dict[str, Interval] = field(default_factory=dict)
    skill: Gain = Gain()
    evidence: Evidence | None = None
    mean_rank: float | None = None
    lean: Interval = Interval()
    runs: Literal["high", "low"] | None = None
    imitates: bool = False
    over_budget: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Failure:
    """A model that failed, or the series of a partial one that failed for one kind of reason."""

    model: str
    status: Status
    reason: str
    n_series: int
    series: list[str]


@dataclass(frozen=True)
class Ranks:
    """Friedman's test on the ranks within series, and Nemenyi's critical difference."""

    n_series: int
    friedman_p: float
    critical_difference: float


@dataclass(frozen=True)
class Verdict:
    """`conclusive` is false where the test is too short to tell any two models apart."""

    headline: str = ""
    sentences: list[str] = field(default_factory=list)
    conclusive: bool = False
    most_accurate: str | None = None
    ties: list[str] = field(default_factory=list)
    cheapest: str | None = None
    recommended: str | None = None
    other_winners: dict[str, str] = field(default_factory=dict)
    beat_baseline: list[str] = field(default_factory=list)
    imitators: list[str] = field(default_factory=list)
    run_high: list[str] = field(default_factory=list)
    run_low: list[str] = field(default_factory=list)
    gain_over_supplied: dict[str, Gain] = field(default_factory=dict)


@dataclass(frozen=True)
class Protocol:
    """The test. `fingerprint` changes with the points that it holds."""

    n_series: int
    n_points: int
    n_origins: int
    horizon: int
    random_windows: int | None
    resampled: Literal["periods", "series"]
    n_units: int
    reach: int
    fingerprint: str


@dataclass(frozen=True)
class Standings:
    """One dataset's results. `skill_metric` is the first metric that is an error."""

    name: str
    target: str
    simulated: bool
    protocol: Protocol
    metrics: list[Column]
    ranked_by: str
    skill_metric: Column
    baseline: str
    shared_series: int
    shared_points: int
    leaderboard: list[Entry]
    failures: list[Failure]
    ranks: Ranks | None = None
    verdict: Verdict = Verdict()
    recommended: str | None = None

    def column(self, label: str) -> Column:
        return next(column for column in self.metrics if column.label == label)

    def entry(self, model: str) -> Entry:
        return next(entry for entry in self.leaderboard if entry.model == model)

    @property
    def metrics_in_order(self) -> list[Column]:
        """The one that ranks comes first."""
        return sorted(self.metrics, key=lambda column: column.label != self.ranked_by)

    @property
    def ranked(self) -> list[Entry]:
        return [entry for entry in self.leaderboard if entry.rank]
