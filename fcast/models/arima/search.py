"""The order search of Hyndman and Khandakar (2008), on exact likelihoods throughout."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from fcast.models.arima.design import Design
from fcast.models.arima.differences import choose_differencing
from fcast.models.arima.estimate import NO_TERMS, Differencing, Estimate, Terms
from fcast.models.arima.native import FINE, ROUGH, FittedNative, Likelihood, resized, warm_up
from fcast.models.arima.sample import Sample, season_of
from fcast.models.protocol import Setup, require_observations
from fcast.panel import Floats, Panel
from fcast.spec.models.arima import AutoArima

_OPENINGS: list[Terms] = [NO_TERMS, (2, 2, 1, 1), (1, 0, 1, 0), (0, 1, 0, 1)]
_PAIR_MOVES = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
_MOVES = [(0, 0, *move) for move in _PAIR_MOVES] + [(*move, 0, 0) for move in _PAIR_MOVES]
_ROOT_MARGIN = 1.01


class NativeAutoArima:
    def __init__(self, options: AutoArima) -> None:
        self.options = options
        warm_up()

    def fit(self, history: Panel, setup: Setup) -> FittedNative:
        sample = self._sample(history, setup)
        if sample.exact:
            return FittedNative(sample.exact_estimate(NO_TERMS), setup.probabilities)
        return FittedNative(Search(sample, self.options).run(), setup.probabilities)

    def _sample(self, history: Panel, setup: Setup) -> Sample:
        """Differenced as the errors of a plain regression ask, with a constant if one may be."""
        options, design = self.options, Design.of(self.options, history, setup)
        season = season_of(options, history)
        given = Differencing(options.d or 0, options.D or 0, season)
        require_observations(history.y, given.lost + 2, "auto_arima")
        levels = Sample.of(history, design, Differencing(), constant=True)
        errors = levels.rows[-1] - levels.least_squares() @ levels.rows[:-1]
        differencing = given if levels.exact else choose_differencing(errors, season, options)
        constant = options.constant is not False and len(differencing.lags) < 2
        return Sample.of(history, design, differencing, constant)


@dataclass(frozen=True)
class Candidate:
    score: float
    constant: bool
    position: Floats
    estimate: Estimate


class Search:
    """Each order is tried once, starting from the best model so far."""

    def __init__(self, sample: Sample, options: AutoArima) -> None:
        self.options = options
        self.limits = _limits(sample, options)
        self.likelihoods = {sample.design.constant is not None: Likelihood(sample)}
        if sample.design.constant == "drift" and options.constant is None:
            self.likelihoods[False] = Likelihood(sample.without_constant())
        simplest = min(self.likelihoods)
        self.tried = {(NO_TERMS, simplest)}
        self.best = self._fit(NO_TERMS, simplest, np.empty(0), ROUGH)

    def run(self) -> Estimate:
        if self.options.stepwise:
            self._walk()
        else:
            self._sweep()
        best = self.best
        polished = self._fit(best.estimate.order.terms, best.constant, best.position, FINE).estimate
        return polished if _clear_of_unit_roots(polished) else best.estimate

    def _sweep(self) -> None:
        for p, q, P, Q in product(*(range(limit + 1) for limit in self.limits)):
            if p + q + P + Q <= self.options.max_order:
                for constant in self.likelihoods:
                    self._improves((p, q, P, Q), constant)

    def _walk(self) -> None:
        constant = max(self.likelihoods)
        for terms in _OPENINGS:
            p, q, P, Q = map(min, terms, self.limits)
            self._improves((p, q, P, Q), constant)
        while any(self._improves(*neighbour) for neighbour in self._neighbours()):
            pass

    def _neighbours(self) -> Iterator[tuple[Terms, bool]]:
        (p, q, P, Q), constant = self.best.estimate.order.terms, self.best.constant
        for move in _MOVES:
            terms = p + move[0], q + move[1], P + move[2], Q + move[3]
            if all(0 <= size <= limit for size, limit in zip(terms, self.limits, strict=True)):
                yield terms, constant
        if len(self.likelihoods) == 2:
            yield (p, q, P, Q), not constant

    def _improves(self, terms: Terms, constant: bool) -> bool:
        sample = self.likelihoods[constant].sample
        if (terms, constant) in self.tried or sample.values_needed(terms) >= sample.count:
            return False
        self.tried.add((terms, constant))
        best = self.best
        starts = [resized(_factors(best.position, best.estimate.order.terms), terms)]
        # A mixed model has several maxima, and its neighbour may lead to a poor one.
        if terms[0] and terms[1] and starts[0].any():
            starts.append(np.zeros(sum(terms)))
        for start in starts:
            candidate = self._fit(terms, constant, start, ROUGH)
            if candidate.score < self.best.score and _clear_of_unit_roots(candidate.estimate):
                self.best = candidate
        return self.best is not best

    def _fit(self, terms: Terms, constant: bool, position: Floats, precision: float) -> Candidate:
        estimate = self.likelihoods[constant].climb(terms, position, precision)
        score = estimate.criterion(self.options.information_criterion or "aicc")
        return Candidate(score, constant, position, estimate)


def _limits(sample: Sample, options: AutoArima) -> Terms:
    """No lag reaches past a third of the series, and plain lags stop short of seasonal ones."""
    season, reach = sample.differencing.season, sample.rows.shape[1] // 3
    cycles = reach // season if season > 1 else 0
    P, Q = min(options.max_P, cycles), min(options.max_Q, cycles)
    p = min(options.max_p, season - 1 if P else reach)
    q = min(options.max_q, season - 1 if Q else reach)
    return p, q, P, Q


def _factors(values: Floats, terms: Terms) -> Iterator[list[float]]:
    remaining = values.tolist()
    for size in terms:
        yield remaining[:size]
        del remaining[:size]


def _clear_of_unit_roots(estimate: Estimate) -> bool:
    """Whether every factor's roots lie beyond the margin, a seasonal one's taken in B^season.

    Taken in B, as R takes them, it would refuse any coefficient over 0.6 at a season of 52.
    """
    factors = _factors(estimate.coefficients, estimate.order.terms)
    return all(
        _is_stationary([sign * weight * _ROOT_MARGIN**lag for lag, weight in enumerate(factor, 1)])
        for factor, sign in zip(factors, (1, -1, 1, -1), strict=True)
    )


def _is_stationary(weights: list[float]) -> bool:
    """The Schur-Cohn test: every partial autocorrelation lies between -1 and 1."""
    while weights:
        *weights, partial = weights
        if abs(partial) >= 1:
            return False
        pairs = zip(weights, reversed(weights), strict=True)
        weights = [(near + partial * far) / (1 - partial**2) for near, far in pairs]
    return True
