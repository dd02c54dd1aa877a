"""Forecast scores, as pure functions on arrays by series, origin and step."""

import math

from fcast.metrics.formulas import scale_of
from fcast.metrics.sample import Sample, Training
from fcast.metrics.score import Score
from fcast.panel import Floats
from fcast.spec.metrics import MetricOptions


def loss(
    metric: MetricOptions, actual: Floats, points: Floats, training_values: Floats, season: int
) -> float:
    """The metric, turned so that lower is better; inf where it is undefined.

    Points that lack an actual or a forecast are left out, and origins are taken as consecutive.
    """
    value = Score(metric, Sample.of(actual, points, Training(training_values, season))).value
    return math.inf if math.isnan(value) else float(scale_of(metric).loss(value))
