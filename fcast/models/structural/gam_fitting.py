"""Penalised regression with smoothness chosen by REML or GCV, and tests of its terms.

The coefficients minimise deviance + Σ λ b², where each smooth gives one λ to its penalised columns.
The methods are Wood's (2011 for the criteria, 2013 for the tests), which R's mgcv also follows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.optimize import minimize
from scipy.special import expit, fdtrc, log_expit, xlogy

from fcast.panel import Floats

Link = Literal["identity", "logit"]

# Keeps the fit unique where covariates repeat one another, and finite where a share is always 0.
_RIDGE = 1e-9
# How far a log λ may go from its start: by then a smooth is straight, or all but unpenalised.
_REACH = 18.0
# Where searches begin, from that start. GCV often has several minima.
_OFFSETS = {"reml": [0], "gcv": [0, -3]}
# The first step is as long as the gradient, and must not land on the plateau of straight lines.
_CAUTION = 0.1
_TOLERANCES = {"gtol": 1e-5, "ftol": 1e-12}
_TINY = 1e-24


@dataclass(frozen=True)
class Problem:
    """`penalised` has a row for each column of the design and a column for each λ, marked by 1."""

    design: Floats
    y: Floats
    penalised: Floats
    link: Link

    @cached_property
    def gram(self) -> Floats:
        return self.design.T @ self.design

    @property
    def n_free(self) -> int:
        """Observations, less the coefficients that no penalty touches."""
        return len(self.y) - int(np.sum(~self.penalised.any(axis=1)))

    def deviance(self, predictor: Floats) -> float:
        y = self.y
        if self.link == "identity":
            return float(np.sum((y - predictor) ** 2))
        perfect = xlogy(y, y) + xlogy(1 - y, 1 - y)
        return 2 * float(np.sum(perfect - y * predictor - log_expit(-predictor)))


@dataclass(frozen=True)
class Solution:
    """The fit at one choice of λ. With H = X'WX + Λ: `information` is X'WX, `factor` H's root."""

    problem: Problem
    lambdas: Floats
    coefficients: Floats
    information: Floats
    factor: Floats

    @cached_property
    def inverse(self) -> Floats:
        root, _ = lapack.dtrtri(self.factor)
        return np.asarray(root @ root.T)

    @cached_property
    def predictor(self) -> Floats:
        return self.problem.design @ self.coefficients

    @property
    def residuals(self) -> Floats:
        mean = self.predictor if self.problem.link == "identity" else expit(self.predictor)
        return np.asarray(self.problem.y - mean)

    @cached_property
    def penalty(self) -> Floats:
        return self.problem.penalised @ self.lambdas

    @cached_property
    def freedom(self) -> Floats:
        """Each coefficient's effective degrees of freedom."""
        return np.asarray(np.sum(self.inverse * self.information, axis=1))

    @property
    def residual_freedom(self) -> float:
        return max(len(self.problem.y) - float(self.freedom.sum()), 1.0)

    @cached_property
    def dispersion(self) -> float:
        """The residual variance; under the logit, as a multiple of mean * (1 - mean)."""
        if self.problem.link == "identity":
            return max(self.problem.deviance(self.predictor), _TINY) / self.residual_freedom
        mean = expit(self.predictor)
        pearson = np.sum((self.problem.y - mean) ** 2 / np.maximum(mean * (1 - mean), _TINY))
        return max(float(pearson), _TINY) / self.residual_freedom

    @cached_property
    def _drift(self) -> Floats:
        """The coefficients' derivative in each log λ."""
        return -self.inverse @ (self.problem.penalised * self.coefficients[:, None]) * self.lambdas

    def _reweighting(self, matrix: Floats) -> Floats | float:
        """The derivative of trace(matrix X'WX) in each log λ, as the weights follow the fit."""
        if self.problem.link == "identity":
            return 0.0
        design, mean = self.problem.design, expit(self.predictor)
        leverages = np.sum(design @ matrix * design, axis=1)
        return np.asarray((leverages * mean * (1 - mean) * (1 - 2 * mean)) @ design @ self._drift)

    def _by_smooth(self, values: Floats) -> Floats:
        return np.asarray(values @ self.problem.penalised * self.lambdas)

    def reml(self) -> tuple[float, Floats]:
        """Minus twice the restricted log-likelihood at the best dispersion, and its gradient."""
        problem, squares = self.problem, self.coefficients**2
        misfit = problem.deviance(self.predictor) + float(self.penalty @ squares) + _TINY
        ranks = problem.penalised.sum(axis=0)
        volume = 2 * np.log(np.diag(self.factor)).sum() - ranks @ np.log(self.lambdas)
        slope = self._by_smooth(problem.n_free * squares / misfit + np.diag(self.inverse)) - ranks
        return problem.n_free * np.log(misfit) + volume, slope + self._reweighting(self.inverse)

    def gcv(self) -> tuple[float, Floats]:
        """n times the log of the generalised cross-validation score, and its gradient."""
        count, left = len(self.problem.y), self.residual_freedom
        deviance = max(self.problem.deviance(self.predictor), _TINY)
        deviance_slope = -2 * (self.penalty * self.coefficients) @ self._drift
        shrunk = self.inverse * self.penalty @ self.inverse
        freedom_slope = self._by_smooth(np.diag(shrunk - self.inverse)) + self._reweighting(shrunk)
        slope = deviance_slope / deviance + 2 * freedom_slope / left
        return count * np.log(deviance / left**2), count * slope

    def p_value(self, columns: slice) -> float:
        """For the hypothesis that the term in these columns is 0 everywhere."""
        if self.penalty[columns].all():
            statistic, rank = self._random_effect_test(columns)
        else:
            statistic, rank = self._wald_test(columns)
        return float(fdtrc(rank, self.residual_freedom, statistic / self.dispersion).mean())

    def _wald_test(self, columns: slice) -> tuple[Floats, float]:
        """An F statistic on the term's leading directions, as many as its degrees of freedom.

        The last direction counts in part. Its sign is arbitrary, so both signs are returned.
        """
        hat = self.inverse @ self.information
        freedom = (2 * np.diag(hat) - np.sum(hat * hat.T, axis=1))[columns]
        root = np.asarray(np.linalg.qr(self.problem.design[:, columns], mode="r"))
        rank = float(np.clip(freedom.sum(), 1, len(root)))
        values, vectors = np.linalg.eigh(root @ self.inverse[columns, columns] @ root.T)
        scores = vectors.T @ root @ self.coefficients[columns] / np.sqrt(np.maximum(values, _TINY))
        scores = np.append(scores[::-1], 0.0)
        whole, part = int(rank), rank % 1
        crossed = np.sqrt(2 * part * (1 - part)) * scores[whole - 1] * scores[whole]
        total = np.sum(scores[:whole] ** 2) + part * scores[whole] ** 2
        return (total + np.array([crossed, -crossed])) / rank, rank

    def _random_effect_test(self, columns: slice) -> tuple[Floats, float]:
        """For a term that its penalty can remove: a weighted chi-square, matched in two moments."""
        precision = np.linalg.inv(self.inverse[columns, columns])
        spread = precision @ self.inverse[columns] @ self.information @ self.inverse[:, columns]
        coefficients, mean = self.coefficients[columns], np.trace(spread)
        statistic = coefficients @ precision @ coefficients / mean
        return np.array([statistic]), float(mean**2 / np.sum(spread * spread.T))


def fit(problem: Problem, method: Literal["reml", "gcv"]) -> Solution:
    """Search from where the penalty halves each smooth's middle column."""
    strengths = np.diag(problem.gram) * (1 if problem.link == "identity" else 0.1)
    start = np.log([np.median(strengths[marks > 0]) + _RIDGE for marks in problem.penalised.T])
    latest = _solve(problem, np.exp(start), np.zeros(len(strengths)))

    def criterion(logs: Floats) -> tuple[float, Floats]:
        nonlocal latest
        latest = _solve(problem, np.exp(logs), latest.coefficients)
        value, slope = latest.reml() if method == "reml" else latest.gcv()
        return _CAUTION * value, _CAUTION * slope

    if not start.size:
        return latest
    bounds = np.column_stack([start - _REACH, start + _REACH])
    searches = [
        minimize(criterion, start + offset, jac=True, bounds=bounds, options=_TOLERANCES)
        for offset in _OFFSETS[method]
    ]
    best = min(searches, key=lambda search: search.fun)
    return _solve(problem, np.exp(best.x), latest.coefficients)


def _solve(problem: Problem, lambdas: Floats, start: Floats) -> Solution:
    """One linear solve; under the logit, Newton's steps from `start`, halved until they gain."""
    design, y = problem.design, problem.y
    penalty = problem.penalised @ lambdas + _RIDGE * np.diag(problem.gram) + _TINY
    if problem.link == "identity":
        factor = cholesky(problem.gram + np.diag(penalty), check_finite=False)
        coefficients = cho_solve((factor, False), y @ design, check_finite=False)
        return Solution(problem, lambdas, coefficients, problem.gram, factor)

    def misfit(coefficients: Floats) -> float:
        return problem.deviance(design @ coefficients) + float(penalty @ coefficients**2)

    coefficients = start
    for _ in range(100):
        mean = expit(design @ coefficients)
        weighted = design * np.sqrt(mean * (1 - mean))[:, None]
        information = weighted.T @ weighted
        factor = cholesky(information + np.diag(penalty), check_finite=False)
        gradient = (y - mean) @ design - penalty * coefficients
        step, before = cho_solve((factor, False), gradient), misfit(coefficients)
        if step @ gradient < 1e-12 * (before + 1e-3):
            break
        while misfit(coefficients + step) > before:
            step /= 2
        coefficients = coefficients + step
    return Solution(problem, lambdas, coefficients, information, factor)
