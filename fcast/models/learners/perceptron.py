"""A ReLU network trained by Adam in numpy, for the losses that scikit-learn's lacks."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from fcast.models.learners.estimators import Coefficients, Network
from fcast.models.learners.features import Table
from fcast.models.learners.tabular import Examples, Learner
from fcast.panel import Ints
from fcast.spec.models import learners

_MOMENTUM, _SMOOTHING, _EPSILON = 0.9, 0.99, 1e-8
_WARM_UP = 0.05
_LEAST_SIZE = 0.1


class Perceptron(Learner[learners.MlpOptions]):
    outputs = "ragged"
    prefers_direct = True
    precision = np.float32

    def train(self, examples: Examples, seed: int) -> Network:
        options, generator = self.options, np.random.default_rng(seed)
        count, width = examples.inputs.shape
        sizes = [width, *options.hidden_layer_sizes, examples.targets.shape[1]]
        # All parameters share one vector, so that a step of Adam is a handful of array operations.
        total = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes))
        parameters, gradient, velocity, power = np.zeros((4, total), np.float32)
        layers, slopes = _layers(parameters, sizes), _layers(gradient, sizes)
        for layer in layers[:-1]:
            bound = np.sqrt(6 / sum(layer.slopes.shape))
            layer.slopes[:] = generator.uniform(-bound, bound, layer.slopes.shape)
        size = min(options.batch_size, count)
        steps = options.max_iter * (count // size)
        steps = min(steps, options.max_steps or steps)
        for step, batch in enumerate(islice(_batches(count, size, generator), steps), start=1):
            self._differentiate(layers, slopes, examples, batch)
            gradient += options.alpha / size * parameters
            velocity += (1 - _MOMENTUM) * (gradient - velocity)
            power += (1 - _SMOOTHING) * (gradient**2 + _EPSILON**2 - power)
            rate = options.learning_rate_init * _schedule(step / (steps + 1))
            rate *= (1 - _SMOOTHING**step) ** 0.5 / (1 - _MOMENTUM**step)
            parameters -= rate * velocity / np.sqrt(power)
        return Network(_layers(parameters.copy(), sizes), "relu", steps)

    def _differentiate(
        self,
        layers: Sequence[Coefficients],
        gradients: Sequence[Coefficients],
        examples: Examples,
        batch: Ints,
    ) -> None:
        """Write the gradient of the batch's mean loss into `gradients`."""
        activations = [examples.inputs[batch]]
        for layer in layers[:-1]:
            activations.append(np.maximum(layer.predict(activations[-1]), 0))
        outputs = layers[-1].predict(activations[-1])
        pull = _loss_slope(
            self.options.loss, outputs, examples.targets[batch], examples.offsets[batch]
        )
        pull = np.where(np.isnan(pull), 0, pull) / len(batch)
        for depth in reversed(range(len(layers))):
            np.matmul(activations[depth].T, pull, out=gradients[depth].slopes)
            pull.sum(axis=0, out=gradients[depth].intercepts)
            if depth:
                pull = pull @ layers[depth].slopes.T
                pull *= activations[depth] > 0


def _loss_slope(loss: str, outputs: Table, targets: Table, offsets: Table) -> Table:
    """The derivative of each output's loss; NaN where there is no target."""
    errors = outputs - targets
    if loss == "squared_error":
        return errors
    if loss == "absolute_error":
        return np.sign(errors)
    # The denominator is held constant, which keeps steps steady where values are near zero.
    sizes = np.abs(outputs + offsets) + np.abs(targets + offsets)
    slopes: Table = np.sign(errors) * 2 / np.maximum(sizes, _LEAST_SIZE)
    return slopes


def _layers(vector: Table, sizes: Sequence[int]) -> list[Coefficients]:
    """Views of one vector as the slopes and intercepts of each layer."""
    layers = []
    for fan_in, fan_out in pairwise(sizes):
        block, vector = np.split(vector, [(fan_in + 1) * fan_out])
        layers.append(Coefficients(block[:-fan_out].reshape(fan_in, fan_out), block[-fan_out:]))
    return layers


def _batches(count: int, size: int, generator: np.random.Generator) -> Iterator[Ints]:
    while True:
        yield from generator.permutation(count)[: count - count % size].reshape(-1, size)


def _schedule(progress: float) -> float:
    """The share of the learning rate in use: a short rise, then a straight fall to 0."""
    return min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
