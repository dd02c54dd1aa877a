import importlib.util
import sys

import numpy as np
import pytest
from scipy.special import ndtri

from fcast.errors import ModelError
from fcast.models.protocol import Setup
from tests.helpers import forecast_of, model_of, panel_of, seasonal_values

TINY = {"type": "chronos", "model": "amazon/chronos-bolt-tiny"}
PANEL = panel_of(seasonal_values(3, 120), 12)

pytestmark = pytest.mark.xdist_group("contract")
needs_the_extra = pytest.mark.skipif(
    not importlib.util.find_spec("chronos"), reason="the chronos extra is not installed"
)


def test_a_missing_extra_gives_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "chronos", None)
    monkeypatch.delitem(sys.modules, "fcast.models.chronos", raising=False)
    with pytest.raises(ModelError, match=r'pip install "fcast\[chronos\]"'):
        model_of("chronos")


@needs_the_extra
def test_bolt_gives_its_librarys_medians_whatever_the_batch_size():
    import chronos
    import torch

    pipeline = chronos.BaseChronosPipeline.from_pretrained(TINY["model"])
    _, medians = pipeline.predict_quantiles(torch.tensor(PANEL.values[:, :-6]), 6)
    points = forecast_of(TINY | {"batch_size": 2}, PANEL, 6).points
    np.testing.assert_allclose(points, medians, rtol=1e-4)


@needs_the_extra
def test_quantiles_beyond_the_trained_ones_continue_a_normal_tail():
    from fcast.models.chronos import at_probabilities

    trained, wanted = [0.1, 0.5, 0.9], [0.025, 0.3, 0.9, 0.995]
    quantiles = at_probabilities(5 + 2 * ndtri(trained), trained, wanted)
    np.testing.assert_allclose(quantiles, 5 + 2 * ndtri(wanted))


@needs_the_extra
def test_bolt_refuses_covariates_that_are_asked_for():
    with pytest.raises(ModelError, match="cannot use covariates"):
        model_of(TINY | {"covariates": "price"})


@needs_the_extra
def test_the_size_of_the_weights_is_reported():
    size = model_of(TINY).fit(PANEL, Setup()).explain()[0]
    assert (size.kind, size.value) == ("pretrained_kb", pytest.approx(34_600, rel=0.02))


@needs_the_extra
def test_chronos_2_from_a_folder_reads_known_past_and_categorical_covariates(tmp_path):
    import torch
    from chronos.chronos2 import Chronos2CoreConfig, Chronos2Model

    # Chronos-2's architecture with a few random weights: enough to show what reaches the model.
    torch.manual_seed(0)
    forecasting = {
        "context_length": 64,
        "use_reg_token": True,
        "input_patch_size": 8,
        "input_patch_stride": 8,
        "output_patch_size": 8,
        "quantiles": [tenths / 10 for tenths in range(1, 10)],
    }
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
    config = Chronos2CoreConfig(
        **sizes, chronos_config=forecasting, chronos_pipeline_class="Chronos2Pipeline"
    )
    config.initializer_factor = 1.0
    Chronos2Model(config).save_pretrained(tmp_path)

    def points(price=0.0, deal=0.0, stock=0.0, later_stock=0.0):
        noise = np.random.default_rng(0).normal(size=(3, 3, 120))
        noise[1] = noise[1] > 0
        noise[0, 0, -1], noise[1, 0, -1], noise[2, 0, -1] = price, deal, later_stock
        noise[2, 0, -5] = stock
        known, past = {"price": noise[0], "deal": noise[1]}, {"stock": noise[2]}
        panel = panel_of(PANEL.values, known=known, past=past, categories={"deal": ["no", "yes"]})
        return forecast_of({"type": "chronos", "model": str(tmp_path)}, panel, 4).points

    plain = points()
    for changed in (points(price=3), points(deal=1), points(stock=3)):
        assert not np.array_equal(changed[0], plain[0])
        np.testing.assert_array_equal(changed[1:], plain[1:])
    np.testing.assert_array_equal(points(later_stock=1e9), plain)
