"""How a model errs: by trailing the last value, or by running high or low."""

import math
from dataclasses import astuple
from typing import Literal

import numpy as np

from fcast.metrics.sample import Sample
from fcast.metrics.score import Score
from fcast.outcome import Trial
from fcast.panel import Floats
from fcast.scoring.samples import evenly
from fcast.scoring.summary import Interval
from fcast.scoring.uncertainty import Resampler
from fcast.spec.metrics import MetricOptions, MetricType

_COPY = 0.25
_ECHO = 2 / 3
_FEW_PEAKS = 0.1
_FEWEST_POINTS = 30
_PEAK_METRICS: tuple[MetricType, ...] = ("peak_lag", "peak_similarity")
_SLIGHTEST_LEAN = 0.1
_SLIGHTEST_SHARE = 0.001
_MOST_SERIES = 2000


def imitates(sample: Sample, trial: Trial) -> bool:
    """Whether the forecasts stay at the last value, or echo it faintly and so miss the peaks."""
    rows = evenly(np.flatnonzero(sample.counts), _MOST_SERIES)
    sample = sample.take(rows)
    daring = _daring(sample, trial.dataset.panel.values[np.ix_(rows, trial.schedule.origins)])
    if not _COPY <= daring < _ECHO or sample.counts.sum() < _FEWEST_POINTS:
        return daring < _COPY
    lag, caught = (Score(MetricOptions(type=name), sample).value for name in _PEAK_METRICS)
    return trial.schedule.horizon == 1 and abs(lag - 1) < 0.5 and caught < _FEW_PEAKS


def _daring(sample: Sample, last: Floats) -> float:
    """How far the forecasts leave the last value, as a share of how far the actuals do."""
    known = sample.present & ~np.isnan(last[..., None])
    ventured, moved = (
        np.abs(values - last[..., None]).sum(axis=(1, 2), where=known)
        for values in (sample.forecast, sample.actual)
    )
    moving = moved > 0
    return float(np.median(ventured[moving] / moved[moving])) if moving.any() else math.inf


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
    mae = sample.distance.sum() / sample.counts.sum()
    noticeable = max(_SLIGHTEST_LEAN * mae, _SLIGHTEST_SHARE * level)
    if abs(bias.value) <= max(noticeable, resampler.design.spread(bias.pseudo).margin):
        return share, None
    return share, "high" if bias.value > 0 else "low"
