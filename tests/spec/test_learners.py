import pytest

from fcast.spec.models.catalog import parse_model


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "ar", "lags": [1, 12], "most_correlated": 3}, "more than the 2 `lags`"),
        ({"type": "ar", "holidays": "Narnia"}, "use an ISO code"),
        ({"type": "ar", "holidays": "US-ZZ"}, "US has no region ZZ"),
        ({"type": "xgboost", "static": "store"}, "need `scope: global`"),
        ({"type": "mlp", "loss": "smape"}, "needs `engine: native`"),
        ({"type": "mlp", "max_steps": 9}, "needs `engine: native`"),
        ({"type": "mlp", "engine": "native", "solver": "lbfgs"}, "has only"),
        ({"type": "chronos", "model": "./weights"}, "no config.json"),
        ({"type": "python", "class": "Model"}, "write it as"),
        ({"type": "python", "class": "model.py"}, "write it as"),
        ({"type": "python", "class": "absent.py:Model"}, "there is no file"),
        ({"type": "python", "class": "absent.Model"}, "neither installed nor a file"),
    ],
)
def test_options_that_cannot_work_are_refused_with_the_mend(options, message):
    with pytest.raises(ValueError, match=message):
        parse_model(options)
