"""Regressors trained by scikit-learn. Only the arrays that predict are kept."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from fcast.models.learners.estimators import Coefficients, Network, Trees
from fcast.models.learners.features import Table
from fcast.models.learners.tabular import Examples, Learner, library_options
from fcast.outcome import Finding
from fcast.spec.models import learners


class Linear(Learner[learners.LinearOptions]):
    def train(self, examples: Examples, seed: int) -> Coefficients:
        alpha, l1_ratio = self.options.alpha, self.options.l1_ratio
        if not alpha:
            regressor = LinearRegression()
        else:
            regressor = ElasticNet(alpha, l1_ratio=l1_ratio) if l1_ratio else Ridge(alpha)
        fit_regressor(regressor, examples)
        return Coefficients(np.atleast_2d(regressor.coef_).T, np.atleast_1d(regressor.intercept_))


class DecisionTree(Learner[learners.DecisionTreeOptions]):
    indicators = False
    precision = np.float32

    def train(self, examples: Examples, seed: int) -> Trees:
        tree = DecisionTreeRegressor(**library_options(self.options), random_state=seed)
        return _trees([fit_regressor(tree, examples)], tree.feature_importances_)


class RandomForest(Learner[learners.RandomForestOptions]):
    indicators = False
    precision = np.float32

    def train(self, examples: Examples, seed: int) -> Trees:
        forest = RandomForestRegressor(**library_options(self.options), random_state=seed)
        return _trees(fit_regressor(forest, examples).estimators_, forest.feature_importances_)


class Perceptron(Learner[learners.MlpOptions]):
    prefers_direct = True

    def train(self, examples: Examples, seed: int) -> Network:
        settings = library_options(self.options, "engine", "max_steps")
        settings["batch_size"] = min(self.options.batch_size, len(examples.inputs))
        network = fit_regressor(MLPRegressor(**settings, random_state=seed), examples)
        layers = list(map(Coefficients, network.coefs_, network.intercepts_))
        return Network(layers, self.options.activation, network.n_iter_)


class SupportVectors(Learner[learners.SvrOptions]):
    outputs = "one"

    def train(self, examples: Examples, seed: int) -> "KernelMachine":
        settings = library_options(self.options)
        if isinstance(self.options.gamma, str):
            # scikit-learn keeps the number that it works out to itself.
            variance = float(examples.inputs.var()) if self.options.gamma == "scale" else 1.0
            settings["gamma"] = 1 / (examples.inputs.shape[1] * (variance or 1.0))
        machine = fit_regressor(SVR(**settings), examples)
        return KernelMachine(
            {name: settings[name] for name in ("gamma", "degree", "coef0")},
            self.options.kernel,
            machine.support_vectors_,
            Coefficients(machine.dual_coef_.T, machine.intercept_),
        )


@dataclass(frozen=True)
class KernelMachine:
    settings: dict[str, float]
    kernel: str
    vectors: Table
    weights: Coefficients

    def predict(self, inputs: Table) -> Table:
        if not len(self.vectors):
            return self.weights.predict(inputs[:, :0])
        return self.weights.predict(
            pairwise_kernels(inputs, self.vectors, self.kernel, filter_params=True, **self.settings)
        )

    def explain(self, names: Sequence[str]) -> list[Finding]:
        return [Finding("training", "support vectors", len(self.vectors))]


def fit_regressor(regressor: Any, examples: Examples) -> Any:
    targets = examples.targets
    with warnings.catch_warnings():
        # Running to `max_iter` is an ordinary way to stop, and the findings show it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        regressor.fit(examples.inputs, targets[:, 0] if targets.shape[1] == 1 else targets)
    return regressor


def _trees(regressors: Sequence[Any], importances: Table) -> Trees:
    trees = [regressor.tree_ for regressor in regressors]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32)
    children = []
    for root, tree in zip(roots, trees, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
    return Trees(
        roots,
        np.vstack(children).astype(np.int32),
        np.concatenate([tree.feature for tree in trees]).clip(min=0).astype(np.int32),
        np.concatenate([tree.threshold for tree in trees]),
        np.vstack([tree.value[:, :, 0] for tree in trees]),
        max(tree.max_depth for tree in trees),
        importances,
    )
