"""How a model errs: by trailing the last value, or by running high or low."""

from dataclasses import astuple
from typing import Literal

import numpy as np

from fcast.metrics.sample import Sample
from fcast.metrics.score import Score
from fcast.outcome import Trial
from fcast.scoring.samples import evenly
from fcast.scoring.summary import Interval
from fcast.scoring.uncertainty import Resampler
from fcast.spec.metrics import MetricOptions

_IMITATION = 0.25
_SLIGHTEST_LEAN = 0.1
_MOST_SERIES = 2000


def imitates(sample: Sample, trial: Trial) -> bool:
    """Whether, in most series, the forecasts leave the last value far less than the actuals do."""
    rows = evenly(np.flatnonzero(sample.counts), _MOST_SERIES)
    last = trial.dataset.panel.values[np.ix_(rows, trial.schedule.origins)][..., None]
    known = sample.present[rows] & ~np.isnan(last)
    ventured, moved = (
        np.abs(values[rows] - last).sum(axis=(1, 2), where=known)
        for values in (sample.forecast, sample.actual)
    )
    moving = moved > 0
    return bool(moving.any() and np.median(ventured[moving] / moved[moving]) < _IMITATION)


def lean(sample: Sample, resampler: Resampler) -> tuple[Interval, Literal["high", "low"] | None]:
    """The pooled bias in percent of the actuals; its side if it is beyond chance and not slight."""
    bias = resampler.estimate(Score(MetricOptions(type="bias", aggregate="pooled"), sample))
    level = float(np.abs(sample.actual).sum() / sample.counts.sum())
    if not level:
        return Interval(), None
    share = Interval(
        *(None if end is None else 100 * end / level for end in astuple(bias.interval))
    )
    if bias.pseudo is None:
        return share, None
    noticeable = _SLIGHTEST_LEAN * sample.distance.sum() / sample.counts.sum() + 1e-9 * level
    if abs(bias.value) <= max(noticeable, resampler.design.spread(bias.pseudo).margin):
        return share, None
    return share, "high" if bias.value > 0 else "low"
