"""The arrays that are kept must predict what the library's own object does."""

import numpy as np
import pytest
from sklearn import ensemble, linear_model, neural_network, svm, tree
from xgboost import XGBRegressor

from fcast.models.learners import boosting, perceptron, scikit
from fcast.models.learners.tabular import Examples
from fcast.spec.models.catalog import parse_model

INPUTS, UNSEEN = np.random.default_rng(0).normal(size=(2, 80, 4)).round(1)
TARGETS = np.column_stack([np.sin(INPUTS[:, 0]) + INPUTS[:, 1], INPUTS[:, 2] ** 2])
NETWORK = {"hidden_layer_sizes": [5, 4], "max_iter": 20, "batch_size": 16}

CASES = [
    ("linear", scikit.Linear, linear_model.Ridge, {"alpha": 2}),
    ("linear", scikit.Linear, linear_model.ElasticNet, {"alpha": 0.1, "l1_ratio": 0.5}),
    ("decision_tree", scikit.DecisionTree, tree.DecisionTreeRegressor, {"max_depth": 5}),
    ("decision_tree", scikit.DecisionTree, tree.DecisionTreeRegressor, {"min_samples_split": 99}),
    ("random_forest", scikit.RandomForest, ensemble.RandomForestRegressor, {"n_estimators": 7}),
    ("svr", scikit.SupportVectors, svm.SVR, {"kernel": "poly", "C": 3, "coef0": 1}),
    ("svr", scikit.SupportVectors, svm.SVR, {"kernel": "rbf", "gamma": "auto"}),
    ("svr", scikit.SupportVectors, svm.SVR, {"kernel": "sigmoid", "gamma": 0.1}),
    ("svr", scikit.SupportVectors, svm.SVR, {"kernel": "linear", "epsilon": 50}),
    *(
        ("mlp", scikit.Perceptron, neural_network.MLPRegressor, NETWORK | {"activation": name})
        for name in ("relu", "tanh", "logistic", "identity")
    ),
    ("xgboost", boosting.Boosting, XGBRegressor, {"learning_rate": 0.2, "subsample": 0.8}),
]


def examples_of(inputs, targets, offset=0.0):
    return Examples(inputs, targets, np.full((len(inputs), 1), offset, inputs.dtype), n_lags=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("steps", [1, 2])
@pytest.mark.parametrize(("kind", "adapter", "library", "settings"), CASES)
def test_predictions_equal_the_librarys(kind, adapter, library, settings, steps):
    targets = TARGETS[:, : 1 if adapter.outputs == "one" else steps]
    learner = adapter(parse_model({"type": kind, **settings}))
    reference = library(**settings)
    if "random_state" in reference.get_params():
        reference.set_params(random_state=3)

    predicted = learner.train(examples_of(INPUTS, targets), seed=3).predict(UNSEEN)

    expected = reference.fit(INPUTS, targets.squeeze()).predict(UNSEEN).reshape(predicted.shape)
    np.testing.assert_allclose(predicted, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "adapter"), [("random_forest", scikit.RandomForest), ("xgboost", boosting.Boosting)]
)
def test_importances_name_the_input_that_matters(kind, adapter):
    trained = adapter(parse_model(kind)).train(examples_of(INPUTS, TARGETS[:, 1:]), seed=0)
    first = trained.explain(["a", "b", "c", "d"])[0]
    assert (first.kind, first.term) == ("importance", "c")
    assert 0.8 < first.value <= 1


def native(inputs, targets, offset=0.0, **settings):
    options = {"type": "mlp", "engine": "native", "learning_rate_init": 0.02, **settings}
    examples = examples_of(inputs.astype(np.float32), targets.astype(np.float32), offset)
    return perceptron.Perceptron(parse_model(options)).train(examples, seed=0)


def test_native_network_learns_curves_from_targets_with_holes():
    targets = TARGETS.copy()
    targets[::3, 1] = np.nan
    network = native(INPUTS, targets, hidden_layer_sizes=[32, 32], max_iter=300)
    assert np.nanmean(np.abs(network.predict(INPUTS) - targets)) < 0.05


@pytest.mark.parametrize(
    ("loss", "expected"), [("squared_error", 2.4), ("absolute_error", 1), ("smape", 0)]
)
def test_each_native_loss_finds_its_own_centre(loss, expected):
    targets = np.tile([0.0, 0, 1, 2, 9], 8)[:, None]
    network = native(np.zeros((40, 1)), targets, 0.2, loss=loss, max_iter=800)
    assert network.predict(np.zeros((1, 1))).item() == pytest.approx(expected, abs=0.05)
