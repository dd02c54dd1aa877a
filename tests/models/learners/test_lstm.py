import numpy as np
import pytest

from fcast.models.protocol import Setup
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values

# With the contract suite, so that only one process imports TensorFlow.
pytestmark = pytest.mark.xdist_group("contract")

STACK = {
    "type": "lstm",
    "lags": 12,
    "units": [8, 8],
    "dropout": 0.1,
    "dense": 8,
    "learning_rate": 0.02,
    "epochs": 5,
}
PANEL = panel_of(seasonal_values(1, 120), 12)


@pytest.fixture(scope="module")
def lstm():
    from fcast.models.learners import lstm

    return lstm


def findings_of(options):
    fitted = model_of(options).fit(PANEL, Setup(horizon=6))
    return {finding.term: finding.value for finding in fitted.explain()}


def test_a_stack_learns_every_step_of_a_season():
    values = 100 + 10 * np.sin(np.arange(120) * np.pi / 6)
    points = forecast_of(STACK | {"epochs": 80}, panel_of(values, 12), 6).points[0]
    np.testing.assert_allclose(points, values[-6:], atol=2)


def test_a_fit_is_the_same_whatever_was_fitted_before_it():
    first = forecast_of(STACK, PANEL, 6, seed=1).points
    other = forecast_of(STACK, PANEL, 6, seed=2).points
    np.testing.assert_array_equal(forecast_of(STACK, PANEL, 6, seed=1).points, first)
    assert not np.allclose(other, first)


def test_growing_histories_are_never_traced_again(lstm):
    model = model_of(STACK)
    lstm.traced_network.cache_clear()
    for origin in range(90, 96):
        history = PANEL.between(0, origin + 1)
        fitted = model.fit(history, Setup(horizon=6))
        fitted.forecast(history, PANEL.future(origin, 6))
        fitted.one_step(history)
    assert lstm.traced_network.cache_info().misses == 1
    design = lstm.Design(12, 12, 6, (8, 8), "tanh", 0.1, (8,), "mse")
    network = lstm.traced_network(design)
    assert lstm.traced_network.cache_info().misses == 1
    assert network.train_epoch.experimental_get_tracing_count() == 1
    assert network.predict.experimental_get_tracing_count() == 1


def test_early_stopping_waits_out_its_patience_and_keeps_the_best_weights():
    patient = STACK | {"epochs": 500, "patience": 3}
    found = findings_of(patient)
    assert found["epochs"] == found["best epoch"] + 3 < 500
    fits = [model_of(patient | {"epochs": n}) for n in (500, found["best epoch"])]
    stopped, cut_short = (model.fit(PANEL, Setup(horizon=6)).one_step(PANEL) for model in fits)
    np.testing.assert_array_equal(stopped, cut_short)


def test_a_known_covariate_reaches_the_head():
    promo = np.random.default_rng(0).integers(2, size=120)
    panel = panel_of(10 + 5 * promo, known={"promo": promo})
    options = {"type": "lstm", "lags": 2, "units": 4, "activation": "relu", "learning_rate": 0.05}
    points = forecast_of(options | {"epochs": 30}, panel, 8).points[0]
    np.testing.assert_allclose(points, panel.y[-8:], atol=0.5)


def test_the_fused_layer_has_the_keras_layers_outputs_and_gradients(lstm):
    sequences = np.random.default_rng(0).normal(size=(4, 6, 2)).astype(np.float32)
    plain = lstm.keras.layers.LSTM(4, return_sequences=True, bias_initializer="random_normal")
    fused = lstm.FusedLstm(4, return_sequences=True)
    plain.build(sequences.shape)
    fused.build(sequences.shape)
    fused.set_weights(plain.get_weights())

    def outputs_and_gradients(layer):
        with lstm.tf.GradientTape() as tape:
            outputs = layer(sequences)
            loss = outputs**2
        return [outputs, *tape.gradient(loss, layer.trainable_variables)]

    for ours, theirs in zip(*map(outputs_and_gradients, (fused, plain)), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize(
    ("loss", "expected"),
    [("mse", 2.125), ("mae", 1.25), ("huber", 0.8125), ("mape", 5.0), ("smape", 102.439)],
)
def test_losses_skip_absent_targets_and_take_percentages_of_the_values(lstm, loss, expected):
    # The values are 10, absent and 0: the first has a z-score of 0, which MAPE must not divide by.
    outputs, targets = np.array([[[0.5, 3, -8]], [[0, np.nan, -10]]], np.float32)
    value = lstm.mean_loss(loss, outputs, targets, np.array([[10]], np.float32))
    assert float(value) == pytest.approx(expected, rel=1e-4)
