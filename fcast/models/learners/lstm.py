"""A stacked LSTM in Keras. A network is built and traced once a shape, and reset for each fit."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

# Without this, the fused kernel writes a line of advice to the log for every odd-sized batch.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import keras
import numpy as np
import tensorflow as tf

from fcast.models.clock import compiling
from fcast.models.learners.features import Table
from fcast.models.learners.tabular import Examples, Learner
from fcast.outcome import Finding
from fcast.spec.models import learners

Tensor = Any

_PREDICTED_AT_ONCE = 1024


@dataclass(frozen=True)
class Design:
    """All that a traced network depends on. Inputs after the lags join at the dense head."""

    n_lags: int
    n_inputs: int
    n_outputs: int
    units: tuple[int, ...]
    activation: str
    dropout: float
    dense: tuple[int, ...]
    loss: str


class Lstm(Learner[learners.LstmOptions]):
    outputs = "ragged"
    prefers_direct = True
    precision = np.float32

    def __init__(self, options: learners.LstmOptions) -> None:
        super().__init__(options)
        # Rewriting these small graphs takes longer than it saves.
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})

    def train(self, examples: Examples, seed: int) -> "TrainedLstm":
        options, generator = self.options, np.random.default_rng(seed)
        design = self._design(examples)
        network = traced_network(design)
        network.reset(generator, options.learning_rate)
        count = len(examples.inputs)
        held = max(int(count * options.validation_split), 1) if options.patience else 0
        arrays = examples.inputs, examples.targets, examples.offsets
        training = [tf.constant(array[: count - held]) for array in arrays]
        inputs, targets, offsets = (array[count - held :] for array in arrays)
        best, best_epoch, weights = np.inf, 0, None
        for epoch in range(1, options.epochs + 1):
            order = generator.permutation(count - held).astype(np.int32)
            network.train_epoch(*training, order, options.batch_size)
            if options.patience:
                loss = float(mean_loss(options.loss, network.outputs(inputs), targets, offsets))
                if loss < best - options.min_delta:
                    best, best_epoch, weights = loss, epoch, network.model.get_weights()
                elif epoch - best_epoch >= options.patience:
                    break
        return TrainedLstm(design, weights or network.model.get_weights(), epoch, best_epoch)

    def _design(self, examples: Examples) -> Design:
        return Design(
            n_lags=examples.n_lags,
            n_inputs=examples.inputs.shape[1],
            n_outputs=examples.targets.shape[1],
            units=tuple(self.options.units),
            activation=self.options.activation,
            dropout=self.options.dropout,
            dense=tuple(self.options.dense),
            loss=self.options.loss,
        )


@dataclass(frozen=True)
class TrainedLstm:
    """`weights` are as Keras's `get_weights` gives them. `best_epoch` is 0 without validation."""

    design: Design
    weights: Sequence[Table]
    epochs: int
    best_epoch: int

    def predict(self, inputs: Table) -> Table:
        return traced_network(self.design).outputs(inputs, self.weights)

    def explain(self, names: Sequence[str]) -> list[Finding]:
        kept = [Finding("training", "best epoch", self.best_epoch)] if self.best_epoch else []
        return [Finding("training", "epochs", self.epochs), *kept]


class FusedLstm(keras.layers.LSTM):  # type: ignore[misc]
    """Keras's tanh layer through TensorFlow's one-operation kernel, which has no loop to run."""

    def inner_loop(
        self, sequences: Tensor, initial_state: Tensor, mask: None, training: bool = False
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        no_peephole = tf.zeros(self.units)
        # Not BlockLSTMV2: it has Keras's order of gates, but its gradient assumes this one's.
        block = tf.raw_ops.BlockLSTM(
            seq_len_max=sequences.shape[1],
            x=tf.transpose(sequences, [1, 0, 2]),
            h_prev=initial_state[0],
            cs_prev=initial_state[1],
            w=_reordered(tf.concat([self.cell.kernel, self.cell.recurrent_kernel], axis=0)),
            b=_reordered(self.cell.bias),
            forget_bias=0.0,
            cell_clip=-1.0,
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
        )
        return block.h[-1], tf.transpose(block.h, [1, 0, 2]), [block.h[-1], block.cs[-1]]


class TracedNetwork:
    """A Keras model and its optimiser, with a whole epoch and a prediction each as one graph."""

    @compiling()
    def __init__(self, design: Design) -> None:
        self.design = design
        self.model = _model(design)
        self.optimizer = keras.optimizers.Adam()
        self.optimizer.build(self.model.trainable_variables)
        self._holding: Sequence[Table] | None = None
        inputs, targets, offsets = (
            tf.TensorSpec([None, width]) for width in (design.n_inputs, design.n_outputs, 1)
        )
        order, size = tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32)
        self.train_epoch = _traced(self._train_epoch, [inputs, targets, offsets, order, size])
        self.predict = _traced(self.model.__call__, [inputs])

    def reset(self, generator: np.random.Generator, learning_rate: float) -> None:
        """Start afresh, from Keras's usual initial weights, drawn by `generator`."""
        self._holding = None
        for variable in self.model.variables:
            variable.assign(_initial_value(variable, generator))
        for variable in self.optimizer.variables:
            variable.assign(np.zeros(variable.shape, variable.dtype))
        self.optimizer.learning_rate = learning_rate

    def outputs(self, inputs: Table, weights: Sequence[Table] | None = None) -> Table:
        """Under the given weights, or else those being trained."""
        if weights is not None and weights is not self._holding:
            self.model.set_weights(weights)
            self._holding = weights
        cuts = range(_PREDICTED_AT_ONCE, len(inputs), _PREDICTED_AT_ONCE)
        return np.vstack([self.predict(part) for part in np.split(inputs.astype(np.float32), cuts)])

    def _train_epoch(
        self, inputs: Tensor, targets: Tensor, offsets: Tensor, order: Tensor, size: Tensor
    ) -> None:
        variables = self.model.trainable_variables

        def step(first: Tensor) -> list[Tensor]:
            batch = order[first : first + size]
            with tf.GradientTape() as tape:
                outputs = self.model(tf.gather(inputs, batch), training=True)
                wanted = tf.gather(targets, batch), tf.gather(offsets, batch)
                loss = mean_loss(self.design.loss, outputs, *wanted)
            self.optimizer.apply(tape.gradient(loss, variables), variables)
            return [first + size]

        tf.while_loop(lambda first: first < tf.size(order), step, [0], parallel_iterations=1)


# Bounded, as series of many lengths, or a search over the options, ask for many designs.
traced_network = lru_cache(maxsize=16)(TracedNetwork)


def mean_loss(loss: str, outputs: Tensor, targets: Tensor, offsets: Tensor) -> Tensor:
    """Over the targets that are present. A percentage of 0 is undefined, and is left out."""
    counted = ~tf.math.is_nan(targets)
    targets = tf.where(counted, targets, 0.0)
    errors = tf.abs(outputs - targets)
    if loss == "mse":
        errors = errors**2
    elif loss == "huber":
        errors = tf.where(errors < 1, errors**2 / 2, errors - 0.5)
    elif loss != "mae":
        sizes = tf.abs(targets + offsets)
        if loss == "smape":
            sizes = (sizes + tf.abs(outputs + offsets)) / 2
        counted &= sizes > 0
        errors = 100 * tf.math.divide_no_nan(errors, sizes)
    weights = tf.cast(counted, tf.float32)
    return tf.math.divide_no_nan(tf.reduce_sum(errors * weights), tf.reduce_sum(weights))


def _reordered(weights: Tensor) -> Tensor:
    entry, forget, cell, output = tf.split(weights, 4, axis=-1)
    return tf.concat([entry, cell, forget, output], axis=-1)


def _traced(function: Callable[..., Tensor], signature: list[Any]) -> Any:
    traced = tf.function(function, signature, autograph=False)
    traced.get_concrete_function()
    return traced


def _model(design: Design) -> Any:
    inputs = keras.Input((design.n_inputs,))
    hidden = keras.layers.Reshape((design.n_lags, 1))(inputs[:, : design.n_lags])
    layer = FusedLstm if design.activation == "tanh" else keras.layers.LSTM
    for depth, units in enumerate(design.units, start=1):
        more = depth < len(design.units)
        hidden = layer(units, activation=design.activation, return_sequences=more)(hidden)
        if design.dropout:
            hidden = keras.layers.Dropout(design.dropout)(hidden)
    if design.n_inputs > design.n_lags:
        hidden = keras.layers.Concatenate()([hidden, inputs[:, design.n_lags :]])
    for units in design.dense:
        hidden = keras.layers.Dense(units, activation="relu")(hidden)
    return keras.Model(inputs, keras.layers.Dense(design.n_outputs)(hidden))


def _initial_value(variable: Any, generator: np.random.Generator) -> Any:
    seed, shape = int(generator.integers(2**31 - 1)), tuple(variable.shape)
    match variable.name:
        case "kernel":
            return keras.initializers.GlorotUniform(seed)(shape)
        case "recurrent_kernel":
            return keras.initializers.Orthogonal(seed=seed)(shape)
        case "bias" if "lstm_cell" in variable.path:
            # The forget gate, second of the four, starts open.
            return np.repeat([0.0, 1.0, 0.0, 0.0], shape[0] // 4)
        case "bias":
            return np.zeros(shape)
        case _:
            return np.array([seed, 0])  # The state of a dropout layer's random numbers.
