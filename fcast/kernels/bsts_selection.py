"""Spike-and-slab regression: a coefficient is exactly 0, or else Gaussian about 0."""

import math

import numpy as np

from fcast.kernels.jit import Floats, inner


@inner
def draw_coefficients(
    table: Floats, current: Floats, priors: Floats, slab: float, random: np.random.Generator
) -> Floats:
    """One Gibbs scan of which regressors are in, then a draw of their coefficients.

    `table` holds the regressors and, last, a response with errors of variance 1. `priors` are the
    probabilities of inclusion and `slab` is the deviation of an included coefficient.
    """
    count = len(current)
    products = _cross_products(table)
    factor = np.zeros((count + 1, count + 1))
    included = np.zeros(count)
    for j in range(count):
        included[j] = current[j] != 0 or priors[j] == 1
    evidence = _factorise(products, included, slab, factor)
    # A scan in a random direction is reversible, so that a caller may reject its result.
    backwards = random.random() < 0.5
    for turn in range(count):
        j = count - 1 - turn if backwards else turn
        if priors[j] == 1:
            continue
        included[j] = 1 - included[j]
        other = _factorise(products, included, slab, factor)
        odds = priors[j] / (1 - priors[j]) if included[j] else (1 - priors[j]) / priors[j]
        if random.random() < 1 / (1 + math.exp(evidence - other) / odds):
            evidence = other
        else:
            included[j] = 1 - included[j]

    _factorise(products, included, slab, factor)
    coefficients = np.zeros(count)
    for j in range(count - 1, -1, -1):
        if included[j]:
            total = factor[count, j] + random.standard_normal()
            for i in range(j + 1, count):
                total -= factor[i, j] * coefficients[i]
            coefficients[j] = total / factor[j, j]
    return coefficients


@inner
def _cross_products(table: Floats) -> Floats:
    """table' table."""
    height, width = table.shape
    products = np.zeros((width, width))
    for t in range(height):
        for i in range(width):
            value = table[t, i]
            for j in range(width):
                products[i, j] += value * table[t, j]
    return products


@inner
def _factorise(products: Floats, included: Floats, slab: float, factor: Floats) -> float:
    """The log marginal likelihood of a choice of regressors, less that of choosing none.

    Leaves in `factor` the Cholesky factor L of their posterior precision X'X + I / slab², and in
    its last row u = L⁻¹X'y. The result is u'u / 2 - log |slab L|.
    """
    count = len(included)
    evidence = 0.0
    for j in range(count):
        if not included[j]:
            continue
        for i in range(j, count + 1):
            if i < count and not included[i]:
                continue
            total = products[i, j]
            for k in range(j):
                if included[k]:
                    total -= factor[i, k] * factor[j, k]
            if i == j:
                # Rounding can take the total below 0 where regressors repeat one another.
                factor[j, j] = math.sqrt(max(total, 0.0) + 1 / slab**2)
            else:
                factor[i, j] = total / factor[j, j]
        evidence += factor[count, j] ** 2 / 2 - math.log(slab * factor[j, j])
    return evidence
