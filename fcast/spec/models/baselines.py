"""Options of the models that others must beat."""

from typing import Literal

from pydantic import PositiveInt

from fcast.spec.models.base import ModelOptions


class BaselineOptions(ModelOptions):
    takes_panels = True
    own_intervals = True
    seconds = 1e-6
    mebibytes = 60


class NaiveOptions(BaselineOptions):
    """The last value."""

    adapter = "fcast.models.baselines:Naive"
    type: Literal["naive"] = "naive"


class SeasonalNaiveOptions(BaselineOptions):
    """The value one season earlier."""

    adapter = "fcast.models.baselines:SeasonalNaive"
    type: Literal["seasonal_naive"] = "seasonal_naive"
    season: PositiveInt | None = None
    """Periods in a season. Default: the dataset's."""


class DriftOptions(BaselineOptions):
    """The last value, moving on at the history's mean slope."""

    adapter = "fcast.models.baselines:Drift"
    type: Literal["drift"] = "drift"


class MeanOptions(BaselineOptions):
    """The mean of the training history."""

    adapter = "fcast.models.baselines:Mean"
    type: Literal["mean"] = "mean"


class MovingAverageOptions(BaselineOptions):
    """The mean of the last few values."""

    adapter = "fcast.models.baselines:MovingAverage"
    own_intervals = False
    type: Literal["moving_average"] = "moving_average"
    window: PositiveInt = 3
    """How many periods are averaged."""


class ColumnOptions(BaselineOptions):
    """A forecast that you already have, in a column of the data."""

    adapter = "fcast.models.column:Column"
    own_intervals = False
    type: Literal["column"] = "column"
    column: str
    """The column that holds the forecast of each row's period."""
