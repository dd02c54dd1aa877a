"""How often the intervals cover the truth, and how often the verdict errs, on simulated errors."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.signal import lfilter

from benchmarks import harness
from fcast.dataset import Dataset
from fcast.metrics.score import Score, mean_of_defined
from fcast.outcome import Trial
from fcast.panel import Panel
from fcast.schedule import random, rolling
from fcast.scoring.samples import Samples
from fcast.scoring.significance import Contrast, evidence_against, gains, told_apart
from fcast.scoring.uncertainty import ALPHA, Resampler
from fcast.spec.metrics import MetricOptions

METRICS = ("mae", "rmse", "smape", "bias", "r2", "peak_similarity")
MAE = MetricOptions(type="mae")
WORSE = 1.5
"""A clearly worse model's errors are this many times as large."""
_BURN_IN = 30


@dataclass(frozen=True)
class Scenario:
    """Errors follow an AR(1). Half of their variance is common to all models.

    In a calendar panel, half of each part is a shock that all series share. Over a horizon, an
    error is the sum of the steps' errors since the origin.
    """

    name: str
    points: int
    series: int = 1
    horizon: int = 1
    stride: int | None = None
    correlation: float = 0.3
    align: str = "calendar"
    windows: int | None = None

    @cached_property
    def schedule(self):
        periods = _BURN_IN + self.points
        if self.windows:
            return random(periods, self.points, self.horizon, self.windows, seed=0)
        return rolling(periods, self.points, self.horizon, self.stride or self.horizon)

    def noise(self, generator):
        shape = (self.series, _BURN_IN + self.points)
        shocks = generator.standard_normal(shape)
        if self.series > 1 and self.align == "calendar":
            shocks = (shocks + generator.standard_normal(shape[1])) / math.sqrt(2)
        return lfilter([1], [1, -self.correlation], shocks)

    def draw(self, generator, sizes):
        """A resampler, and a sample for each model, whose errors have the given relative sizes."""
        values = 100 + 3 * self.noise(generator)
        ids, starts = np.arange(self.series).astype(str), np.zeros(self.series, int)
        panel = Panel(ids, values, starts, np.arange(values.shape[1])[None])
        actual = self.schedule.actuals(values)
        samples = Samples(Trial("", Dataset(panel, ""), self.schedule, self.align, (), (), actual))
        common = self.noise(generator)
        errors = (self.schedule.actuals(common + self.noise(generator)) for _ in sizes)
        forecasts = [
            actual + size * e.cumsum(axis=2) for size, e in zip(sizes, errors, strict=True)
        ]
        return Resampler.of(samples.trial, samples.present, 0), list(map(samples.test, forecasts))


SCENARIOS = (
    Scenario("one series, 200 points", 200),
    Scenario("20 series with a common shock, 200 points", 200, series=20),
    Scenario("one series, 40 points", 40),
    Scenario("20 series with a common shock, 40 points", 40, series=20),
    Scenario("one series, 10 points", 10),
    Scenario("one series, 200 points, autocorrelation 0.8", 200, correlation=0.8),
    Scenario("one series, 3 windows of 12 steps", 36, horizon=12),
    Scenario("20 series with a common shock, 8 windows of 7 steps", 56, series=20, horizon=7),
    Scenario("one series, 200 overlapping windows of 6 steps", 200, horizon=6, stride=1),
    Scenario("one series, 1,000 random windows in 52 points", 52, horizon=52, windows=1000),
    Scenario("40 unrelated series, one window of 12 steps", 12, 40, 12, align="end"),
)


def coverage(scenario, runs, metrics=METRICS, seed=0):
    """The percent of intervals that hold the truth, which is the mean score over all the runs."""
    generator = np.random.default_rng(seed)
    options = [MetricOptions(type=name) for name in metrics]
    found = {name: [] for name in (*metrics, "skill")}
    for _ in range(runs):
        resampler, (model, baseline) = scenario.draw(generator, (1, WORSE))
        for metric in options:
            found[metric.type].append(resampler.estimate(Score(metric, model)).interval)
        ours, theirs = (resampler.estimate(Score(MAE, sample)) for sample in (model, baseline))
        found["skill"].append(gains([ours], theirs, resampler.design)[0].percent)
    shares = {}
    for name, intervals in found.items():
        value, low, high = np.array([(one.value, one.low, one.high) for one in intervals], float).T
        truth = 100 * (1 - 1 / WORSE) if name == "skill" else np.nanmean(value)
        covered = (low <= truth) & (truth <= high)
        shares[name] = 100 * mean_of_defined(np.where(np.isnan(low), np.nan, covered))
    return shares


def called_different(scenario, runs, sizes, seed=1):
    """The percent of runs in which the verdict calls some model worse than the most accurate."""
    generator, calls = np.random.default_rng(seed), 0
    for _ in range(runs):
        resampler, samples = scenario.draw(generator, sizes)
        design = resampler.design
        estimates = [resampler.estimate(Score(MAE, sample)) for sample in samples]
        best, *others = ranked = sorted(estimates, key=lambda estimate: estimate.loss)
        # The verdict needs this quick test to reject too, so the slow ones can wait for it.
        if any(Contrast.of(o.losses, best.losses, design, True).p_value() < ALPHA for o in others):
            calls += any(map(told_apart, evidence_against(ranked, design, seed)))
    return 100 * calls / runs


def main():
    runs = 40 if harness.options(__doc__).parse_args().quick else 1000
    rows = []
    for scenario in SCENARIOS:
        rates = coverage(scenario, runs) | {
            "2 equal": called_different(scenario, runs, (1, 1)),
            "5 equal": called_different(scenario, runs // 2, (1,) * 5),
            "better found": called_different(scenario, runs // 10, (1, WORSE)),
        }
        rows.append(
            {"test": scenario.name}
            | {name: f"{x:.1f}".replace("nan", "-") for name, x in rates.items()}
        )
    method = (
        f"Percent of {runs:,} seeded simulations ({runs // 2} for five models, {runs // 10} for "
        "the last column): the coverage of each 95% interval; how often any of several equally "
        f"good models is called worse; and how often one with {WORSE} times the error is."
    )
    harness.print_table("Calibration of the verdict", method, rows)


if __name__ == "__main__":
    main()
