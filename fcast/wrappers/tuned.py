"""Choosing a model's options on rolling windows inside its training history."""

import importlib
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fcast import metrics
from fcast.backtest import inner_points, inner_windows
from fcast.errors import ModelError
from fcast.models.protocol import Fitted, Model, Setup
from fcast.outcome import Curve, Finding
from fcast.panel import Floats, Forecast, Future, Panel
from fcast.spec.models.base import ModelOptions, Range, Tuning
from fcast.wrappers.build import build

Values = dict[str, Any]


@dataclass(frozen=True)
class TunedFit:
    fitted: Fitted
    chosen: Values

    def forecast(self, history: Panel, future: Future) -> Forecast:
        return self.fitted.forecast(history, future)

    def one_step(self, history: Panel) -> Floats:
        return self.fitted.one_step(history)

    def explain(self) -> Sequence[Finding | Curve]:
        tuned = [
            Finding("tuned", key, value if type(value) in (int, float) else str(value))
            for key, value in self.chosen.items()
        ]
        return [*tuned, *self.fitted.explain()]


class Tuned:
    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self.tuning = options.tuning or Tuning()
        self.built: dict[str, Model] = {}
        # Importing now keeps it out of the fit time.
        build(options.candidate({}))
        self.optuna = None if options.tunes_whole_grid else importlib.import_module("optuna")

    def fit(self, history: Panel, setup: Setup) -> TunedFit:
        schedule = inner_windows(history, setup, self.tuning.windows)
        actual = schedule.actuals(history.values)
        training = history.values[:, schedule.training]
        tried: list[tuple[int, float, Values]] = []

        def score(values: Values) -> float:
            points = inner_points(self._model(values), history, schedule, setup)
            skipped = int(np.count_nonzero(np.isnan(points) & ~np.isnan(actual)))
            loss = metrics.loss(self.tuning.metric, actual, points, training, history.season)
            tried.append((skipped, loss if math.isfinite(loss) else math.inf, values))
            return tried[-1][1]

        if self.optuna:
            self._sample(self.optuna, score, setup.seed)
        else:
            for combination in itertools.product(*self.options.tune.values()):
                score(dict(zip(self.options.tune, combination, strict=True)))
        # Skipping the hard points never wins.
        skipped, _, best = min(tried, key=lambda attempt: attempt[:2])
        if skipped == np.count_nonzero(~np.isnan(actual)):
            raise ModelError("too short to tune: no candidate could forecast the inner windows")
        return TunedFit(self._model(best).fit(history, setup), best)

    def _model(self, values: Values) -> Model:
        """A grid's candidates come up again for every series and origin, so they are kept."""
        key = repr(values)
        if key not in self.built:
            if self.optuna:
                self.built.clear()
            try:
                self.built[key] = build(self.options.candidate(values))
            except ValueError as error:
                raise ModelError(f"the tuned values {values} do not go together") from error
        return self.built[key]

    def _sample(self, optuna: Any, score: Callable[[Values], float], seed: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        for _ in range(self.options.n_candidates):
            trial = study.ask()
            values = {key: _suggest(trial, key, space) for key, space in self.options.tune.items()}
            study.tell(trial, score(values))


def _suggest(trial: Any, key: str, space: Range | list[Any]) -> Any:
    if isinstance(space, list):
        # By position, because Optuna's categories cannot be lists, as orders and lags are.
        return space[trial.suggest_categorical(key, range(len(space)))]
    whole = isinstance(space.min, int) and isinstance(space.max, int)
    suggest = trial.suggest_int if whole else trial.suggest_float
    return suggest(key, space.min, space.max, log=space.log)
