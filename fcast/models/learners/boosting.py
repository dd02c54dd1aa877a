"""Gradient-boosted trees, through XGBoost's own interface and in its own format."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import xgboost

from fcast.models.learners.features import Table
from fcast.models.learners.tabular import Examples, Learner, library_options, strongest
from fcast.outcome import Finding
from fcast.spec.models import learners


class Boosting(Learner[learners.XgboostOptions]):
    indicators = False
    precision = np.float32

    def train(self, examples: Examples, seed: int) -> "Booster":
        settings = library_options(self.options, "n_estimators") | {"seed": seed}
        bins = self.options.max_bin
        matrix = xgboost.QuantileDMatrix(examples.inputs, examples.targets, max_bin=bins)
        return Booster(xgboost.train(settings, matrix, self.options.n_estimators))


class Booster:
    def __init__(self, booster: xgboost.Booster) -> None:
        self.booster = booster

    def predict(self, inputs: Table) -> Table:
        outputs = self.booster.inplace_predict(inputs.astype(np.float32), validate_features=False)
        return np.reshape(outputs, (len(inputs), -1))

    def explain(self, names: Sequence[str]) -> list[Finding]:
        scores = self.booster.get_score(importance_type="total_gain")
        gains = np.array([scores.get(f"f{position}", 0.0) for position in range(len(names))])
        return strongest("importance", names, gains / (gains.sum() or 1.0))

    def pack(self) -> bytearray:
        return self.booster.save_raw()

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        return cls(xgboost.Booster(model_file=bytearray(packed)))
