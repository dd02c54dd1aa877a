"""ARIMA of a given order on the compiled kernels."""

import math
from dataclasses import dataclass

import numpy as np

from fcast.kernels.arima_kalman import kalman
from fcast.kernels.arima_likelihood import maximise
from fcast.models.arima import Estimate, FittedArima, Order, Terms
from fcast.models.arima_sample import Sample, given_order
from fcast.models.protocol import Setup
from fcast.panel import Floats, Panel
from fcast.spec.models.arima import Arima

# The gain in log-likelihood at which the optimiser stops.
ROUGH, FINE = 1e-2, 1e-5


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
        self.rows = np.ascontiguousarray(sample.rows if sample.has_gaps else sample.free)
        self.integration = sample.differencing.integration() if sample.has_gaps else np.empty(0)

    def climb(self, terms: Terms, position: Floats, precision: float) -> Estimate:
        """Move `position` to the nearest maximum."""
        order, count = Order(terms, self.sample.differencing), self.sample.count
        scaled, squares, coefficients, slopes = maximise(
            self.rows, order.shape, self.integration, position, 2 * precision / count
        )
        height = -count / 2 * (math.log(2 * math.pi * scaled / count) + 1)
        design = self.sample.design
        return Estimate(order, design, coefficients, slopes, squares / count, height, count)

    def highest(self, terms: Terms) -> Estimate:
        """The best of the maxima that several starts lead to."""
        starts = _starts(terms)
        heights = [self.climb(terms, start, ROUGH).log_likelihood for start in starts]
        return self.climb(terms, starts[int(np.argmax(heights))], FINE)


class NativeArima:
    def __init__(self, options: Arima) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedNative:
        sample, terms = given_order(self.options, history, setup)
        if sample.exact:
            return FittedNative(sample.exact_estimate(terms), setup.probabilities)
        return FittedNative(Likelihood(sample).highest(terms), setup.probabilities)


def _starts(terms: Terms) -> list[Floats]:
    return [np.zeros(sum(terms))]
