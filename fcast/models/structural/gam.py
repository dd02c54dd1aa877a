"""Generalised additive models: a constant, plus smooths of the season, time and covariates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from scipy.special import betaincinv, expit, ndtri, stdtrit

from fcast.errors import ModelError
from fcast.models.protocol import Setup, require_observations
from fcast.models.regressors import Regressors
from fcast.models.structural import gam_fitting
from fcast.models.structural.gam_fitting import Link, Problem, Solution
from fcast.models.structural.gam_smooths import Smooth
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Ints, Panel, Times
from fcast.spec.models.structural import Gam

_CURVE_POINTS = 60
_TIME = "time"
_WEEKS_IN_A_YEAR = 52.18


@dataclass(frozen=True)
class Terms:
    """The smooths of the column number come first, then one for each regressor."""

    clock: Sequence[Smooth]
    covariates: Sequence[Smooth]
    regressors: Regressors

    @property
    def smooths(self) -> list[Smooth]:
        return [*self.clock, *self.covariates]

    @property
    def spans(self) -> list[slice]:
        """Each smooth's columns in the design. Column 0 is the constant."""
        edges = accumulate((smooth.width for smooth in self.smooths), initial=1)
        return [slice(*pair) for pair in pairwise(edges)]

    def design(self, history: Panel, future: Future | None, rows: slice | Ints) -> Floats:
        (x,) = self.regressors.matrix(history, future)
        time = np.arange(len(x), dtype=float)[rows]
        variables = [*[time] * len(self.clock), *x[rows].T]
        columns = [smooth.columns(v) for smooth, v in zip(self.smooths, variables, strict=True)]
        return np.hstack([np.ones((len(time), 1)), *columns])

    def penalised(self, width: int) -> Floats:
        """Marks the columns that each smoothing parameter acts on."""
        marks = np.zeros((width, len(self.smooths)))
        for position, (smooth, span) in enumerate(zip(self.smooths, self.spans, strict=True)):
            marks[span.start + smooth.n_straight : span.stop, position] = 1
        return marks[:, marks.any(axis=0)]


@dataclass(frozen=True)
class FittedGam:
    """The predictor is (design - `centres`) @ `coefficients`.

    The coefficients' posterior covariance is `root` @ `root`.T. After column `last`, the
    trend's slope may wander with the variance `bending` a period, as its penalty supposes.
    Autocorrelated residuals multiply the variance from both of these by `persistence`.
    `dates` are the times of the columns at which the trend is drawn.
    """

    terms: Terms
    link: Link
    centres: Floats
    coefficients: Floats
    root: Floats
    dispersion: float
    freedom: float
    last: int
    bending: float
    persistence: float
    probabilities: tuple[float, ...]
    findings: Sequence[Finding]
    dates: Times

    def forecast(self, history: Panel, future: Future) -> Forecast:
        design = self.terms.design(history, future, slice(history.n_periods, None)) - self.centres
        points = self._response(design)
        if not self.probabilities:
            return Forecast(points[None])
        beyond = np.maximum(history.n_periods + np.arange(future.steps) - self.last, 0)
        uncertainty = np.sum((design @ self.root) ** 2, axis=1) + self.bending * beyond**3.0 / 3
        uncertainty *= self.persistence
        quantiles = self._normal if self.link == "identity" else self._beta
        return Forecast(points[None], quantiles(points[:, None], uncertainty[:, None])[None])

    def one_step(self, history: Panel) -> Floats:
        return self._response(self.terms.design(history, None, slice(None)) - self.centres)[None]

    def explain(self) -> Sequence[Finding | Curve]:
        return [*self.findings, *self._curves()]

    def _response(self, design: Floats) -> Floats:
        predictor = design @ self.coefficients
        return predictor if self.link == "identity" else expit(predictor)

    def _normal(self, mean: Floats, uncertainty: Floats) -> Floats:
        scores = stdtrit(max(self.freedom / self.persistence, 1), self.probabilities)
        return np.asarray(mean + np.sqrt(self.dispersion + uncertainty) * scores)

    def _beta(self, mean: Floats, uncertainty: Floats) -> Floats:
        """A share's quantiles, from the beta distribution with the forecast's mean and variance."""
        mean = np.clip(mean, 1e-9, 1 - 1e-9)
        size = 1 / np.clip(self.dispersion + mean * (1 - mean) * uncertainty, 1e-9, 0.99) - 1
        return np.asarray(betaincinv(mean * size, (1 - mean) * size, self.probabilities))

    def _curves(self) -> Iterator[Curve]:
        """Each term's part in the predictor, with a 95% band, over the range that it was fitted."""
        regressors = [*[None] * len(self.terms.clock), *self.terms.regressors.columns]
        for smooth, span, regressor in zip(
            self.terms.smooths, self.terms.spans, regressors, strict=True
        ):
            x = grid = np.linspace(smooth.knots[0], smooth.knots[-1], _CURVE_POINTS)
            if regressor:
                x = regressor.mean + regressor.deviation * grid
            elif smooth.basis != "cyclic":
                x, grid = self.dates, _drawn_columns(*smooth.knots[[0, -1]]).astype(float)
            columns = smooth.columns(grid) - self.centres[span]
            y = columns @ self.coefficients[span]
            margin = ndtri(0.975) * np.linalg.norm(columns @ self.root[span], axis=1)
            yield Curve(smooth.name, x, y, y - margin, y + margin)


class GamModel:
    def __init__(self, options: Gam) -> None:
        self.options = options

    def fit(self, history: Panel, setup: Setup) -> FittedGam:
        link = self.options.link
        if link == "logit":
            _require_shares(history)
        require_observations(history.y, 4, "gam")
        observed = np.flatnonzero(~np.isnan(history.y))
        terms = self._terms(history, setup, observed)
        straight = 1 + sum(smooth.n_straight for smooth in terms.smooths)
        require_observations(history.y, straight + 3, f"gam with {len(terms.smooths)} terms")
        design = terms.design(history, None, observed)
        centres = np.append(0.0, design[:, 1:].mean(axis=0))
        # Without its level, a series far from 0 keeps its precision, and a constant one is exact.
        level = float(np.nanmean(history.y)) if link == "identity" else 0.0
        y = history.y[observed] - level
        problem = Problem(design - centres, y, terms.penalised(len(centres)), link)
        solution = gam_fitting.fit(problem, self.options.method)
        return FittedGam(
            terms,
            link,
            centres,
            solution.coefficients + level * np.eye(1, len(centres))[0],
            _covariance_root(solution),
            solution.dispersion,
            solution.residual_freedom,
            int(observed[-1]),
            _bending(terms, solution),
            _persistence(solution.residuals),
            setup.probabilities,
            list(_findings(terms, solution)),
            history.times[0, _drawn_columns(observed[0], observed[-1])],
        )

    def _terms(self, history: Panel, setup: Setup, observed: Ints) -> Terms:
        options = self.options
        clock = []
        for period in _usual_seasons(history) if options.seasons is None else options.seasons:
            if observed[-1] - observed[0] < period:
                raise ModelError(
                    f"too short: gam needs more than one season of {period:g} periods. "
                    "Set `seasons: []` to fit without it"
                )
            clock.append(Smooth.cyclic(f"season {period:g}", period, options.season_k))
        if options.trend != "none":
            size = options.trend_k if options.trend == "smooth" else 2
            clock.append(Smooth.over(_TIME, "spline", observed.astype(float), size))

        regressors = Regressors.fit(history, setup, options.covariates)
        x = regressors.matrix(history)[0, observed]
        # One that varies only where the target is missing says nothing about it.
        varying = np.flatnonzero(np.ptp(x, axis=0)).tolist()
        size = options.k or (12 if options.basis == "gp" else 10)
        covariates = [
            Smooth.over(regressors.names[j], options.basis, x[:, j], size) for j in varying
        ]
        return Terms(clock, covariates, Regressors([regressors.columns[j] for j in varying]))


def _usual_seasons(history: Panel) -> list[float]:
    """A smooth keeps its shape, so one of 52 weeks would slip by a week every six years."""
    if (history.frequency, history.season) == ("weekly", 52):
        return [_WEEKS_IN_A_YEAR]
    return [float(history.season)] if history.season > 1 else []


def _require_shares(history: Panel) -> None:
    for column in np.flatnonzero((history.y < 0) | (history.y > 1))[:1]:
        raise ModelError(
            f"`link: logit` needs values from 0 to 1, and {history.time_at(0, int(column))} has "
            f"{history.y[column]:g}. Use `link: identity`"
        )


def _drawn_columns(first: float, last: float) -> Ints:
    return np.unique(np.linspace(first, last, _CURVE_POINTS).round().astype(np.int64))


def _covariance_root(solution: Solution) -> Floats:
    """Leaves out the directions that the penalties have all but removed, which are most of them."""
    sizes = np.linalg.norm(solution.problem.design, axis=0)[:, None]
    sizes[sizes == 0] = 1
    values, vectors = np.linalg.eigh(sizes * solution.inverse * sizes.T)
    kept = values > 1e-3 * sizes[0] ** 2 * solution.inverse[0, 0]
    return np.asarray(
        vectors[:, kept] * np.sqrt(values[kept] * solution.dispersion) / sizes, np.float32
    )


def _bending(terms: Terms, solution: Solution) -> float:
    for smooth, span in zip(terms.clock, terms.spans, strict=False):
        if smooth.basis == "spline":
            return solution.dispersion / float(solution.penalty[span][-1])
    return 0.0


def _persistence(residuals: Floats) -> float:
    """How many residuals in a row carry the information of one, were they a first-order AR."""
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals or 1)
    return float(np.clip((1 + correlation) / (1 - correlation), 1, len(residuals)))


def _findings(terms: Terms, solution: Solution) -> Iterator[Finding]:
    for smooth, span in zip(terms.smooths, terms.spans, strict=True):
        yield Finding("edf", smooth.name, float(solution.freedom[span].sum()))
        yield Finding("p_value", smooth.name, solution.p_value(span))
