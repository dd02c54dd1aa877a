"""ARIMA of a given order on the compiled kernels."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fcast.kernels.arima_kalman import kalman
from fcast.kernels.arima_likelihood import maximise
from fcast.models.arima.estimate import Estimate, FittedArima, Order, Terms
from fcast.models.arima.sample import Sample, bridged, given_order
from fcast.models.protocol import Setup
from fcast.panel import Floats, Future, Panel
from fcast.spec.models.arima import Arima

# The gain in log-likelihood at which the optimiser stops.
ROUGH, FINE = 2e-2, 1e-4
_GRID = 2.0**-28

# Partial autocorrelations by factor. The maxima of a mixed model differ mostly in the frequency
# at which its AR and MA roots nearly cancel, so the starts put such a pair at several of them.
_STARTS: list[tuple[Sequence[float], ...]] = [
    ([], [], [], []),
    ([0.8, -0.8], [-0.7, 0.7], [0.8], [-0.6]),
    ([-0.5, -0.8], [0.5, 0.7], [], []),
    ([], [-0.7], [], [-0.7]),
    ([-0.8], [0.8], [], []),
    ([0.0, -0.8], [0.0, 0.7], [-0.5], [0.5]),
]


@dataclass(frozen=True)
class FittedNative(FittedArima):
    def predict(self, noise: Floats, steps: int) -> tuple[Floats, Floats]:
        estimate, order = self.estimate, self.estimate.order
        coefficients, integration = estimate.coefficients.copy(), order.differencing.integration()
        padded = np.append(noise, np.full(steps, np.nan))
        predictions, variances = np.empty((2, len(padded)))
        kalman(padded[None], coefficients, order.shape, integration, predictions[None], variances)
        vague = np.isinf(variances)
        predictions[vague] = variances[vague] = np.nan
        return predictions, variances[len(noise) :] * estimate.variance


class Likelihood:
    """A sample's likelihood under any terms.

    A position is the inverse tanh of each factor's partial autocorrelations.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.integration = sample.differencing.integration()
        self.slopes = sample.least_squares()
        self.unit = math.sqrt(np.mean((sample.free[-1] - self.slopes @ sample.free[:-1]) ** 2))
        errors = (sample.rows[-1] - self.slopes @ sample.rows[:-1]) / self.unit
        # Along a flat ridge the last bit of the data can decide which maximum is reached. On a
        # grid, a series gives the optimiser the very same numbers whatever its units.
        self.rows = np.array([*sample.rows[:-1], np.round(errors / _GRID) * _GRID])

    @cached_property
    def filled(self) -> Floats:
        """The rows differenced, after an indicator for each gap, whose value is then free."""
        gaps = np.flatnonzero(np.isnan(self.rows[-1]))
        indicators = gaps[:, None] == np.arange(self.rows.shape[1])
        rows = np.vstack([indicators, self.rows[:-1], bridged(self.rows[-1])])
        return np.ascontiguousarray(self.sample.differencing.apply(rows))

    def climb(self, terms: Terms, position: Floats, precision: float) -> Estimate:
        """Move `position` to the nearest maximum."""
        order, count = Order(terms, self.sample.differencing), self.sample.count
        gaps = self.sample.n_gaps
        rows, n_filled = (self.filled, gaps) if gaps <= _few_gaps(order) else (self.rows, 0)
        scaled, squares, coefficients, slopes = maximise(
            rows, n_filled, order.shape, self.integration, position, 2 * precision / count
        )
        return Estimate(
            order,
            self.sample.design,
            coefficients,
            slopes=self.slopes + self.unit * slopes,
            variance=self.unit**2 * squares / count,
            log_likelihood=-count / 2 * (math.log(2 * math.pi * self.unit**2 * scaled / count) + 1),
            count=count,
        )

    def highest(self, terms: Terms) -> Estimate:
        """The best of the maxima that several starts lead to."""
        starts = _starts(terms)
        heights = [self.climb(terms, start, ROUGH).log_likelihood for start in starts]
        return self.climb(terms, starts[int(np.argmax(heights))], FINE)


class NativeArima:
    def __init__(self, options: Arima) -> None:
        self.options = options
        warm_up()

    def fit(self, history: Panel, setup: Setup) -> FittedNative:
        sample, terms = given_order(self.options, history, setup)
        if sample.exact:
            return FittedNative(sample.exact_estimate(terms), setup.probabilities)
        return FittedNative(Likelihood(sample).highest(terms), setup.probabilities)


def warm_up() -> None:
    """A process's first fit pays for numpy's and numba's lazy set-up, which is start-up."""
    times = np.arange(9)[None]
    history = Panel(np.array([""]), np.sqrt(times), np.zeros(1, np.int64), times)
    sample, terms = given_order(Arima(), history, Setup())
    FittedNative(Likelihood(sample).highest(terms), ()).forecast(history, Future(times))


def _few_gaps(order: Order) -> int:
    """How many gaps' indicators cost about as much as the Kalman filter, as measured."""
    p, q, P, Q, season = order.shape
    return 10 + max(p + season * P, q + season * Q)


def _starts(terms: Terms) -> list[Floats]:
    """Autoregressions have one maximum as a rule; each further plain term tends to add one."""
    p, q, _, Q = terms
    count = max(3, p + q + 1) if q or Q else 1
    return [np.arctanh(resized(start, terms)) for start in _STARTS[:count]]


def resized(factors: Iterable[Sequence[float]], terms: Terms) -> Floats:
    """Partial autocorrelations cut short, or padded with zeros, which leaves a model the same."""
    values: list[float] = []
    for factor, size in zip(factors, terms, strict=True):
        values += [*factor, *[0.0] * size][:size]
    return np.array(values)
