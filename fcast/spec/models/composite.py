"""Options of the models made of other models."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, PositiveInt

from fcast.spec.models.base import ModelOptions
from fcast.spec.models.catalog import AnyModel


class HybridOptions(ModelOptions):
    """One model, plus a second that forecasts its one-step errors."""

    adapter = "fcast.wrappers.hybrid:Hybrid"
    seconds = 0.0
    type: Literal["hybrid"] = "hybrid"
    base: AnyModel
    """The model of the series."""
    residual: AnyModel
    """The model of what `base` leaves."""

    def parts(self) -> Sequence[ModelOptions]:
        return self.base, self.residual


class EnsembleOptions(ModelOptions):
    """Several models combined."""

    adapter = "fcast.wrappers.ensemble:Ensemble"
    own_intervals = True
    seconds = 0.0
    type: Literal["ensemble"] = "ensemble"
    members: list[AnyModel] = Field(min_length=2)
    """The models to combine."""
    combine: Literal["mean", "median", "weighted", "best"] = "mean"
    """weighted and best go by each series' squared errors on windows inside the training data."""
    windows: PositiveInt | None = None
    """How many such windows. Default: 3, or enough for 12 points."""

    def parts(self) -> Sequence[ModelOptions]:
        return self.members
