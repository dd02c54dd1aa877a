"""Least squares, with numpy alone."""

import numpy as np

from fcast.models.learners.estimators import Coefficients
from fcast.models.learners.tabular import Examples, Learner
from fcast.spec.models.learners import ArOptions


class LeastSquares(Learner[ArOptions]):
    def train(self, examples: Examples, seed: int) -> Coefficients:
        """Where inputs repeat one another, the solution is the one with the smallest slopes."""
        means = examples.inputs.mean(axis=0)
        centred = examples.inputs - means
        gram, moments = centred.T @ centred, centred.T @ examples.targets
        slopes = np.linalg.lstsq(gram, moments, rcond=1e-12)[0]
        return Coefficients(slopes, examples.targets.mean(axis=0) - means @ slopes)
