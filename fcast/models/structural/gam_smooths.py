"""The terms of an additive model. Each turns one variable into columns of the design.

A term's `wiggles` are scaled so that its roughness is the sum of their squared coefficients.
What has no roughness, a straight line, is a column of its own.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy.interpolate import CubicSpline

from fcast.panel import Floats

Basis = Literal["cyclic", "spline", "gp", "linear"]

_KNOTS_PER_EIGENFUNCTION = 3


@dataclass(frozen=True)
class Smooth:
    """A basis on `knots`. A cyclic one has the period of their range."""

    name: str
    basis: Basis
    knots: Floats
    wiggles: Floats

    @classmethod
    def over(cls, name: str, basis: Basis, x: Floats, size: int) -> Self:
        """A basis of at most `size` functions, the constant included, for the values in `x`."""
        distinct = np.unique(x)
        size = min(size, len(distinct))
        if basis == "linear" or size < 3:
            return cls(name, "linear", distinct[[0, -1]], np.empty((2, 0)))
        if basis == "spline":
            knots = np.quantile(distinct, np.linspace(0, 1, size))
            return cls(name, basis, knots, _unit_roughness(_curvature(basis, knots), size - 2))
        return cls(name, basis, *_process(distinct, size - 2))

    @classmethod
    def cyclic(cls, name: str, period: float, size: int) -> Self:
        size = min(size, int(period))
        knots = np.linspace(0, period, size + 1)
        return cls(name, "cyclic", knots, _unit_roughness(_curvature("cyclic", knots), size - 1))

    @property
    def n_straight(self) -> int:
        """How many of the first columns go unpenalised."""
        return 0 if self.basis == "cyclic" else 1

    @property
    def width(self) -> int:
        return self.n_straight + int(self.wiggles.shape[1])

    def columns(self, x: Floats) -> Floats:
        low, high = self.knots[[0, -1]]
        line = (x[:, None] - low) / (high - low)
        match self.basis:
            case "linear":
                return np.asarray(line)
            case "cyclic":
                return np.asarray(_spline(self.basis, self.knots, self.wiggles)(x))
            case "gp":
                return np.hstack([line, _matern(x, self.knots) @ self.wiggles])
        spline, inside = _spline(self.basis, self.knots, self.wiggles), np.clip(x, low, high)
        return np.hstack([line, spline(inside) + spline(inside, 1) * (x - inside)[:, None]])


def _spline(basis: Basis, knots: Floats, values: Floats) -> CubicSpline:
    """The cubic splines through each column of `values`. A cycle's last knot is its first."""
    if basis == "cyclic":
        return CubicSpline(knots, np.vstack([values, values[:1]]), bc_type="periodic")
    return CubicSpline(knots, values, bc_type="natural")


def _curvature(basis: Basis, knots: Floats) -> Floats:
    """The integral of a spline's squared second derivative, as a form in its values at the knots.

    That derivative is straight between knots, so from a to b it gives (a² + ab + b²) gap / 3.
    """
    bends = _spline(basis, knots, np.eye(len(knots) - (basis == "cyclic")))(knots, 2)
    weights = np.sqrt(np.diff(knots) / 6)[:, None]
    left, right = weights * bends[:-1], weights * bends[1:]
    form: Floats = left.T @ left + right.T @ right + (left + right).T @ (left + right)
    return form


def _process(distinct: Floats, rank: int) -> tuple[Floats, Floats]:
    """Knots, and weights on them for the leading eigenfunctions of the process over the data.

    Kriging from a few knots stands in for a matrix with a row and a column for each value. They
    are spaced half by the data and half evenly, so that a long thin tail has some too.
    """
    knots, count = distinct, _KNOTS_PER_EIGENFUNCTION * max(rank, 10)
    if len(distinct) > count:
        place = np.linspace(0, 1, len(distinct)) + (distinct - distinct[0]) / np.ptp(distinct)
        knots = np.interp(np.linspace(0, 2, count), place, distinct)
    weights = _unit_roughness(_matern(knots, knots), len(knots))
    _, _, directions = np.linalg.svd(_matern(distinct, knots) @ weights, full_matrices=False)
    return knots, weights @ directions[:rank].T


def _matern(x: Floats, knots: Floats) -> Floats:
    """The Matérn 3/2 correlation with each knot, over the range of the knots."""
    distance = np.abs(x[:, None] - knots) / np.ptp(knots)
    correlation: Floats = (1 + distance) * np.exp(-distance)
    return correlation


def _unit_roughness(penalty: Floats, rank: int) -> Floats:
    """The penalty's leading eigenvectors, scaled so that it is the identity on them."""
    values, vectors = np.linalg.eigh(penalty)
    # Knots that nearly coincide leave eigenvalues that are only rounding error.
    rank = min(rank, int(np.sum(values > 1e-14 * values[-1])))
    return np.asarray(vectors[:, -rank:] / np.sqrt(values[-rank:]))
