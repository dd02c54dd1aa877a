"""Each metric as terms, one value for each point, and a function of the terms' sums.

Summing over a series, a window, a group or everything then gives every aggregate of every metric
from one definition, and the function's gradient gives its uncertainty.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcast.metrics import peaks
from fcast.metrics.sample import Sample
from fcast.panel import Bools, Floats
from fcast.spec.metrics import MetricOptions, MetricType

Term = NDArray[Any]
Terms = Iterable[Term]


@dataclass(frozen=True)
class Scale:
    """The values that a metric can take, and the best of them."""

    least: float
    best: float
    most: float

    @property
    def is_error(self) -> bool:
        """Whether a ratio of two scores means something."""
        return self.least == self.best == 0

    def loss(self, values: Any) -> Any:
        return np.abs(values - self.best)


ERROR = Scale(0, 0, math.inf)
SHARE = Scale(0, 1, 1)
SIGNED = Scale(-math.inf, 0, math.inf)


def _ratio(top: Term, bottom: Term) -> Term:
    return top / bottom


def _root(top: Term, bottom: Term) -> Term:
    roots: Term = np.sqrt(top / bottom)
    return roots


def _percent(top: Term, bottom: Term) -> Term:
    return np.asarray(100 * top / bottom)


@dataclass(frozen=True)
class Formula:
    """`usable` picks the points that the metric can score. `undefined` says why it may fail."""

    title: str
    terms: Callable[[Sample, MetricOptions], Terms]
    combine: Callable[..., Term] = _ratio
    scale: Scale = ERROR
    undefined: str = "no point to score"
    usable: Callable[[Sample], Bools] | None = None
    smooth: bool = True

    @property
    def is_root(self) -> bool:
        return self.combine is _root


def _absolute(sample: Sample, _: MetricOptions) -> Terms:
    return sample.distance, sample.present


def _squared(sample: Sample, _: MetricOptions) -> Terms:
    return sample.error**2, sample.present


def _signed(sample: Sample, _: MetricOptions) -> Terms:
    return sample.error, sample.present


def _relative(sample: Sample, _: MetricOptions) -> Terms:
    return _share(sample.distance, np.abs(sample.actual)), sample.present


def _weighted(sample: Sample, _: MetricOptions) -> Terms:
    return sample.distance, np.abs(sample.actual)


def _symmetric(sample: Sample, _: MetricOptions) -> Terms:
    return _symmetric_error(sample.actual, sample.forecast), sample.present


def _symmetric_of_logs(sample: Sample, _: MetricOptions) -> Terms:
    """A forecast of 0 or less takes the limit of 200%: leaving it out would reward it."""
    actual, forecast = (np.log(np.where(v > 0, v, 1)) for v in (sample.actual, sample.forecast))
    errors = np.where(sample.forecast > 0, _symmetric_error(actual, forecast), 2)
    return errors * sample.present, sample.present


def _symmetric_error(actual: Floats, forecast: Floats) -> Floats:
    return _share(2 * np.abs(forecast - actual), np.abs(actual) + np.abs(forecast))


def _share(part: Floats, whole: Floats) -> Floats:
    """The ratio, where no error in nothing is no error."""
    shares: Floats = np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
    return shares


def _scaled(power: int) -> Callable[[Sample, MetricOptions], Terms]:
    def terms(sample: Sample, metric: MetricOptions) -> Terms:
        scale = sample.training.naive_error(metric.season, power)[:, None, None]
        return sample.distance**power * ~np.isnan(scale), np.nan_to_num(scale) * sample.present

    return terms


def _centred(values: Floats, sample: Sample, metric: MetricOptions) -> Floats:
    """Sums of squares lose their digits unless they are taken near the mean."""
    axes = None if metric.aggregate == "pooled" else (1, 2)
    count = np.maximum(sample.present.sum(axes, keepdims=True), 1)
    centred: Floats = (values - values.sum(axes, keepdims=True) / count) * sample.present
    return centred


def _spread(total: Term, squares: Term, count: Term) -> Term:
    """The sum of squares about the mean; NaN where it is only rounding."""
    spread = squares - total**2 / count
    return np.where(spread.real > 1e-13 * squares.real, spread, np.nan)


def _explained(sample: Sample, metric: MetricOptions) -> Terms:
    actual = _centred(sample.actual, sample, metric)
    return sample.error**2, actual, actual**2, sample.present


def _r2(errors: Term, total: Term, squares: Term, count: Term) -> Term:
    return 1 - errors / _spread(total, squares, count)


def _paired(sample: Sample, metric: MetricOptions) -> Terms:
    x, y = _centred(sample.actual, sample, metric), _centred(sample.forecast, sample, metric)
    return x, y, x**2, y**2, x * y, sample.present


def _correlation(x: Term, y: Term, xx: Term, yy: Term, xy: Term, count: Term) -> Term:
    spreads: Term = np.sqrt(_spread(x, xx, count) * _spread(y, yy, count))
    return np.asarray((xy - x * y / count) / spreads)


def _priced(sample: Sample, metric: MetricOptions) -> Terms:
    prices = np.where(sample.error < 0, metric.under or 0, metric.over or 0)
    return prices * sample.distance, sample.present


def _pinball(sample: Sample, _: MetricOptions) -> Terms:
    """Twice the quantile loss, averaged over the ends of all the intervals."""
    total = np.zeros_like(sample.actual)
    for level, ends in sample.intervals.items():
        for probability, end in zip(((100 - level) / 200, (100 + level) / 200), ends, strict=True):
            excess = sample.actual - end
            total += np.maximum(probability * excess, (probability - 1) * excess)
    scored = sample.present & np.isfinite(total) & bool(sample.intervals)
    return np.where(scored, total / len(sample.intervals), 0), np.abs(sample.actual) * scored


def _ends(sample: Sample, metric: MetricOptions) -> tuple[Floats, Floats, Bools]:
    absent = np.broadcast_to(np.nan, sample.actual.shape)
    low, high = sample.intervals.get(metric.level or 0, (absent, absent))
    return low, high, sample.present & np.isfinite(high - low)


def _covered(sample: Sample, metric: MetricOptions) -> Terms:
    low, high, scored = _ends(sample, metric)
    return (low <= sample.actual) & (sample.actual <= high) & scored, scored


def _width(sample: Sample, metric: MetricOptions) -> Terms:
    low, high, scored = _ends(sample, metric)
    return np.where(scored, high - low, 0), scored


_NO_SCALE = "training is too short, or has no change from season to season"
_NO_INTERVAL = "no prediction interval"

FORMULAS: dict[MetricType, Formula] = {
    "mae": Formula("MAE", _absolute),
    "mse": Formula("MSE", _squared),
    "rmse": Formula("RMSE", _squared, _root),
    "mape": Formula(
        "MAPE", _relative, _percent, undefined="the actual is 0", usable=lambda s: s.actual != 0
    ),
    "smape": Formula("sMAPE", _symmetric, _percent, Scale(0, 0, 200)),
    "smape_log": Formula(
        "sMAPE of logs",
        _symmetric_of_logs,
        _percent,
        Scale(0, 0, 200),
        undefined="the actual is 0 or less",
        usable=lambda s: s.actual > 0,
    ),
    "wape": Formula("WAPE", _weighted, _percent, undefined="every actual is 0"),
    "mase": Formula("MASE", _scaled(1), undefined=_NO_SCALE),
    "rmsse": Formula("RMSSE", _scaled(2), _root, undefined=_NO_SCALE),
    "bias": Formula("bias", _signed, scale=SIGNED),
    "r2": Formula("R²", _explained, _r2, Scale(-math.inf, 1, 1), "the actuals do not vary"),
    "r": Formula(
        "r", _paired, _correlation, Scale(-1, 1, 1), "the actuals or the forecasts do not vary"
    ),
    "peak_similarity": Formula(
        "peak similarity", peaks.similarity_terms, scale=SHARE, undefined="no actual peak"
    ),
    "peak_precision": Formula(
        "peak precision", peaks.precision_terms, scale=SHARE, undefined="no forecast peak"
    ),
    "peak_lag": Formula(
        "peak lag",
        peaks.lag_terms,
        peaks.best_lag,
        SIGNED,
        undefined="the path is flat or under three periods long",
        smooth=False,
    ),
    "wql": Formula("WQL", _pinball, undefined=f"{_NO_INTERVAL}, or every actual is 0"),
    "coverage": Formula("coverage", _covered, _percent, Scale(0, 100, 100), _NO_INTERVAL),
    "interval_width": Formula("interval width", _width, undefined=_NO_INTERVAL),
    "cost": Formula("cost", _priced),
}


def scale_of(metric: MetricOptions) -> Scale:
    scale = FORMULAS[metric.type].scale
    return (
        replace(scale, best=metric.level) if metric.type == "coverage" and metric.level else scale
    )
