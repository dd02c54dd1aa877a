"""From a model's options to the model, with each wrapper that they ask for."""

import importlib
from typing import Any

from fcast.models.protocol import Model
from fcast.spec.models.base import ModelOptions
from fcast.wrappers.conformal import Conformal
from fcast.wrappers.local import Local
from fcast.wrappers.transformed import Differenced, Rescaled


def build(options: ModelOptions) -> Model:
    """A model of whole panels that gives quantiles when asked. Its libraries are imported here."""
    if options.tune:
        tuned: Model = _imported("fcast.wrappers.tuned:Tuned")(options)
        return tuned if options.pooled else Local(tuned)

    implementation = options.implementation()
    model: Model = _imported(implementation.adapter)(options)
    one_by_one = not (options.pooled or options.takes_panels)
    if one_by_one and options.transform:
        # A transform may shorten or empty a series, which the adapter must be spared.
        model = Local(model)
    if options.mstl:
        model = _imported("fcast.wrappers.mstl:Decomposed")(model, options.mstl)
    # Refitting at each inner origin is only affordable for the models that learn next to nothing.
    refit = options.takes_panels and not options.libraries and not options.parts()
    if not implementation.own_intervals:
        model = Conformal(model, refit)
    for transform in reversed(options.transform):
        if transform in ("diff", "seasonal_diff"):
            # Quantiles of steps do not add up to quantiles of their sum.
            model = Conformal(Differenced(model, transform == "seasonal_diff"), refit)
        else:
            model = Rescaled(model, transform, options.bias_adjust)
    return Local(model) if one_by_one else model


def _imported(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(importlib.import_module(module), name)
