"""Importing a model's libraries, and no more than they need."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fcast.spec.models.base import ModelOptions

# Libraries import these wherever they are installed, for adapters and plots that no job uses.
# That can double a job's start-up, and its RAM, which would count as the model's.
_OPTIONAL = {"matplotlib", "pandas", "sklearn"}
_REQUIRED_BY: dict[str, set[str]] = {
    **{library: set() for library in ("keras", "numba", "scipy", "tensorflow", "xgboost")},
    "sklearn": {"sklearn"},
    "statsmodels": {"pandas"},
    "pmdarima": {"pandas", "sklearn"},
}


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
    if options.runs_own_code:
        return set()
    used = (library for part in options.walk() for library in part.implementation().libraries)
    return _OPTIONAL.difference(*(_REQUIRED_BY.get(library, _OPTIONAL) for library in used))
