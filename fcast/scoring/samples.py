"""From a trial's arrays to the samples that metrics read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fcast.metrics.sample import Sample, Training
from fcast.outcome import Outcome, Trial
from fcast.panel import Bools, Floats, Ints


class Samples:
    """Holds what all of a trial's models are scored against."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        schedule, panel = trial.schedule, trial.dataset.panel
        self.actual = np.ascontiguousarray(schedule.actuals(panel.values))
        self.present: Bools = ~np.isnan(self.actual)
        self.training = Training(panel.values[:, : schedule.training.stop], panel.season)

    def test(self, points: Floats, quantiles: Floats | None = None) -> Sample:
        return replace(
            Sample.of(self.actual, points, self.training),
            periods=self.trial.schedule.columns,
            intervals={} if quantiles is None else intervals_of(quantiles, self.trial.levels),
            draws=self.trial.schedule.draws,
        )

    def of(self, outcome: Outcome) -> Sample:
        return self.test(points_of(outcome), outcome.quantiles)

    def train(self, one_step: Floats) -> Sample:
        values = self.trial.dataset.panel.values[:, self.trial.schedule.training]
        return Sample.of(values[..., None], one_step[..., None], self.training)

    def covered_by(self, outcome: Outcome) -> Bools:
        return self.present & np.isfinite(points_of(outcome))


def points_of(outcome: Outcome) -> Floats:
    assert outcome.points is not None, "only finished models are scored"
    return outcome.points


def intervals_of(quantiles: Floats, levels: Sequence[float]) -> dict[float, tuple[Floats, Floats]]:
    """The lower and upper ends under each level. The widest interval has the outermost ends."""
    widest_first = sorted(levels, reverse=True)
    depths = {level: widest_first.index(level) for level in levels}
    return {level: (quantiles[..., at], quantiles[..., -1 - at]) for level, at in depths.items()}


def interval_columns(quantiles: Floats, levels: Sequence[float]) -> dict[str, Floats]:
    """The same ends under their names in the tables: lo_80, hi_80 and so on."""
    return {
        f"{side}_{level:g}": end
        for level, ends in intervals_of(quantiles, sorted(levels)).items()
        for side, end in zip(("lo", "hi"), ends, strict=True)
    }


def evenly(rows: Ints, most: int) -> Ints:
    """At most so many of the rows, evenly spaced."""
    return rows[:: -(-len(rows) // most) or 1]
