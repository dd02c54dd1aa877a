"""Importing a model's libraries, and no more than they need."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fcast.spec.models.base import ModelOptions

# XGBoost, Keras and scikit-learn import these wherever they are installed, for adapters and plots
# that no job uses. That can double a job's start-up, and its RAM, which would count as the model's.
_OPTIONAL = {"matplotlib", "pandas", "sklearn"}
_WORK_WITHOUT = {"keras", "numba", "scipy", "sklearn", "tensorflow", "xgboost"}


@contextmanager
def lean_imports(options: ModelOptions) -> Iterator[None]:
    hidden = _unneeded(options) - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    # Imports make millions of objects and no garbage, so collecting would only rescan them.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]


def _unneeded(options: ModelOptions) -> set[str]:
    used = {library for part in options.walk() for library in part.implementation().libraries}
    return set() if options.runs_own_code or used - _WORK_WITHOUT else _OPTIONAL - used
