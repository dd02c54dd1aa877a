"""The user's own class: a forecaster of one series, or a regressor for the learners' features."""

import importlib
import inspect
import sys
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np

from fcast import store
from fcast.errors import ModelError
from fcast.models.gaps import carry_forward
from fcast.models.learners.features import Table
from fcast.models.learners.tabular import Examples, Learner, strongest
from fcast.models.protocol import Fitted, Setup
from fcast.models.regressors import Regressors
from fcast.outcome import Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.spec.models.base import CovariateOptions
from fcast.spec.models.external import PythonOptions, import_root
from fcast.spec.models.learners import LearnerOptions


class Own(Learner[PythonOptions]):
    outputs = "one"

    def __init__(self, options: PythonOptions) -> None:
        super().__init__(options)
        made = self._made(seed=0).value
        self.forecasts = hasattr(made, "forecast")
        name = type(made).__name__
        if not self.forecasts and not (hasattr(made, "fit") and hasattr(made, "predict")):
            raise ModelError(f"{name} needs `forecast(y, steps)`, or `fit(X, y)` and `predict(X)`")
        if self.forecasts:
            _check_forecaster(made, options)

    def fit(self, history: Panel, setup: Setup) -> Fitted:
        if not self.forecasts:
            return super().fit(history, setup)
        instance = self._made(setup.seed)
        regressors = Regressors.fit(history, setup, self.options.covariates)
        if hasattr(instance.value, "fit"):
            y, matrix = _complete(history, regressors.matrix(history))
            _call(instance.value.fit, y, season=history.season, X=matrix, seed=setup.seed)
        return Forecaster(instance, regressors, setup.seed)

    def train(self, examples: Examples, seed: int) -> "Regressor":
        instance = self._made(seed)
        instance.value.fit(examples.inputs, examples.targets[:, 0])
        return Regressor(instance)

    def _made(self, seed: int) -> "Instance":
        found, params = _class_at(self.options.class_), deepcopy(self.options.params)
        if "random_state" in inspect.signature(found).parameters:
            params.setdefault("random_state", seed)
        try:
            return Instance(self.options.class_, found(**params))
        except TypeError as error:
            raise ModelError(f"`params` do not suit {found.__name__}: {error}") from error


@dataclass(frozen=True)
class Instance:
    """An object of the user's class. Loading one imports that class, and so runs its code."""

    runs_code = True

    path: str
    value: Any

    def pack(self) -> tuple[str, dict[str, Any] | bytes]:
        state = self.value.__getstate__() or {}
        if isinstance(state, dict) and _is_plain(state):
            return self.path, state
        import skops.io  # It imports all of scikit-learn, and torch where there is one.

        try:
            return self.path, skops.io.dumps(self.value)
        except Exception as error:
            raise ModelError(
                f"{type(self.value).__name__} cannot be saved ({error}). Keep numbers, arrays and "
                "scikit-learn objects on it, or leave the rest out in `__getstate__`."
            ) from error

    @classmethod
    def unpack(cls, packed: tuple[str, dict[str, Any] | bytes]) -> Self:
        path, state = packed
        found = _class_at(path)
        if isinstance(state, bytes):
            import skops.io

            return cls(path, skops.io.loads(state, skops.io.get_untrusted_types(data=state)))
        value = found.__new__(found)
        # A copy, since saved arrays are read-only.
        getattr(value, "__setstate__", vars(value).update)(deepcopy(state))
        return cls(path, value)


@dataclass(frozen=True)
class Regressor:
    instance: Instance

    def predict(self, inputs: Table) -> Table:
        return np.reshape(self.instance.value.predict(inputs), (len(inputs), 1))

    def explain(self, names: Sequence[str]) -> list[Finding]:
        for kind, attribute in (("importance", "feature_importances_"), ("coefficient", "coef_")):
            values = np.ravel(getattr(self.instance.value, attribute, ()))
            if len(values) == len(names):
                return strongest(kind, names, values)
        return []


@dataclass(frozen=True)
class Forecaster:
    instance: Instance
    regressors: Regressors
    seed: int

    def forecast(self, history: Panel, future: Future) -> Forecast:
        y, matrix = _complete(history, self.regressors.matrix(history, future))
        return Forecast(self._points(y, future.steps, matrix, history.season)[None, :])

    def one_step(self, history: Panel) -> Floats:
        y, matrix = _complete(history, self.regressors.matrix(history))
        points = np.full(history.values.shape, np.nan)
        for end in range(1, len(y)):
            # The first few histories are too short for most models, which may fail in any way.
            with suppress(Exception):
                step = self._points(y[:end].copy(), 1, matrix[: end + 1], history.season)
                points[:, end - len(y)] = step
        return points

    def explain(self) -> list[Finding]:
        found: dict[str, Any] = getattr(self.instance.value, "explain", dict)()
        return [
            Finding("chosen", str(term), float(value) if isinstance(value, Real) else str(value))
            for term, value in found.items()
        ]

    def _points(self, y: Floats, steps: int, matrix: Floats, season: int) -> Floats:
        method = self.instance.value.forecast
        points = np.ravel(_call(method, y, steps, season=season, X=matrix, seed=self.seed))
        if len(points) != steps:
            raise ModelError(f"`forecast` gave {len(points)} values for {steps} steps")
        return points.astype(float)


def _check_forecaster(made: Any, options: PythonOptions) -> None:
    name = type(made).__name__
    if len(_parameters(made.forecast)) < 2:
        raise ModelError(f"{name} must take the history as well: `forecast(self, y, steps)`")
    if options.covariates and "X" not in _parameters(made.forecast):
        raise ModelError(f"{name} cannot use covariates: its `forecast` has no parameter `X`")
    for key, field in LearnerOptions.model_fields.items():
        unset = field.get_default(call_default_factory=True)
        if key not in CovariateOptions.model_fields and getattr(options, key) != unset:
            raise ModelError(f"`{key}` is for regressors, and {name} makes its own forecasts")


def _complete(history: Panel, matrix: Floats) -> tuple[Floats, Floats]:
    """A filled copy of the series from its first value, and the covariates from there on."""
    y = carry_forward(history.y)
    first = np.count_nonzero(np.isnan(y))
    return y[first:].copy(), matrix[0, first:]


def _call(method: Any, *arguments: object, **offered: object) -> Any:
    """Pass only those of the `offered` keywords that the method names."""
    named = _parameters(method)
    return method(*arguments, **{key: value for key, value in offered.items() if key in named})


def _parameters(method: Any) -> list[str]:
    return list(inspect.signature(method).parameters)


def _is_plain(value: Any) -> bool:
    """Whether `fcast.archive` can save it as it is."""
    if type(value) in (list, tuple):
        return all(map(_is_plain, value))
    if type(value) is dict:
        return _is_plain(list(value.items()))
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return value.dtype.kind in "biuf"
    return value is None or type(value) in (bool, int, float, str)


@cache
def _class_at(path: str) -> Any:
    place, _, name = path.rpartition(":")
    try:
        module = (
            _module_at(Path(place)) if place.endswith(".py") else importlib.import_module(place)
        )
    except Exception as error:
        raise ModelError(f"{place} cannot be imported: {type(error).__name__}: {error}") from error
    if not inspect.isclass(found := getattr(module, name, None)):
        raise ModelError(f"{place} has no class {name}")
    return found


def _module_at(source: Path) -> ModuleType:
    # Bytecode is reused when an edit keeps a file's size and second, and it litters the folder.
    sys.dont_write_bytecode = True
    root = import_root(source)
    sys.path.append(str(root))
    if root != source.parent:
        return importlib.import_module(".".join(source.relative_to(root).with_suffix("").parts))
    # Under a name of its own, as the file may be called the same as an installed module.
    module = ModuleType(f"own_model_{store.digest(source)}")
    module.__file__ = str(source)
    sys.modules[module.__name__] = module
    exec(compile(source.read_bytes(), source, "exec"), vars(module))
    return module
