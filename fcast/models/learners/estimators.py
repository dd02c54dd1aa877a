"""Trained regressors as plain arrays: small to save, safe to load and quick to call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fcast.models.learners.features import Table
from fcast.models.learners.tabular import strongest
from fcast.outcome import Finding

_ACTIVATIONS: dict[str, Callable[[Table], Table]] = {
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "logistic": lambda values: (1 + np.tanh(values / 2)) / 2,
    "identity": lambda values: values,
}


@dataclass(frozen=True)
class Coefficients:
    """`slopes` is by input and output."""

    slopes: Table
    intercepts: Table

    def predict(self, inputs: Table) -> Table:
        return inputs @ self.slopes + self.intercepts

    def explain(self, names: Sequence[str]) -> list[Finding]:
        return strongest("coefficient", names, self.slopes[:, 0])


@dataclass(frozen=True)
class Network:
    """Dense layers, the last of them linear."""

    layers: Sequence[Coefficients]
    activation: str
    iterations: int

    def predict(self, inputs: Table) -> Table:
        for layer in self.layers[:-1]:
            inputs = _ACTIVATIONS[self.activation](layer.predict(inputs))
        return self.layers[-1].predict(inputs)

    def explain(self, names: Sequence[str]) -> list[Finding]:
        return [Finding("training", "iterations", self.iterations)]


@dataclass(frozen=True)
class Trees:
    """The nodes of several trees, end to end. A leaf is both of its own `children`."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]
    features: NDArray[np.int32]
    thresholds: Table
    values: Table
    depth: int
    importances: Table

    def predict(self, inputs: Table) -> Table:
        inputs = inputs.astype(np.float32)  # As in training, or a tie could fall the other way.
        rows = np.arange(len(inputs))[:, None]
        nodes = self.roots[None, :]
        for _ in range(self.depth):
            right = inputs[rows, self.features[nodes]] > self.thresholds[nodes]
            nodes = self.children[nodes, right.view(np.int8)]
        total = sum(self.values[leaves] for leaves in nodes.T)
        return np.broadcast_to(total / len(self.roots), (len(inputs), self.values.shape[1]))

    def explain(self, names: Sequence[str]) -> list[Finding]:
        return strongest("importance", names, self.importances)
