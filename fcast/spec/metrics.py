"""The metrics that a spec may ask for."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from fcast.spec.base import Options, typed_mapping

MetricType = Literal[
    "mae", "mse", "rmse", "mape", "smape", "smape_log", "wape", "mase", "rmsse", "bias", "r2", "r",
    "peak_similarity", "peak_precision", "peak_lag", "wql", "coverage", "interval_width", "cost",
]  # fmt: skip

_TYPES_TAKING = {
    "season": ("mase", "rmsse"),
    "tolerance": ("peak_similarity", "peak_precision"),
    "level": ("coverage", "interval_width"),
    "under": ("cost",),
    "over": ("cost",),
    "lead_time": ("mae", "mse", "rmse", "mape", "smape", "wape", "bias", "cost"),
}
_TABLE_COLUMNS = (
    "dataset", "model", "series", "split", "status", "n_series", "n_points", "failure", "undefined",
    "by", "group",
)  # fmt: skip


class MetricOptions(Options):
    """A score. It is computed for each series, then averaged over the series."""

    type: MetricType
    name: str | None = Field(default=None, min_length=1)
    """The metric's column in the results. Default: its type."""
    aggregate: Literal["mean", "pooled"] = "mean"
    """`pooled` takes all points together, so that large items count for more."""
    season: PositiveInt | None = None
    """mase, rmsse: the lag of the naive forecast that sets the scale. Default: the data's."""
    tolerance: NonNegativeInt | None = None
    """peak_similarity, peak_precision: the periods by which a peak may be early or late."""
    level: float | None = Field(default=None, gt=0, lt=100)
    """coverage, interval_width: one of `backtest.levels`. Default: a column for each of them."""
    under: NonNegativeFloat | None = None
    """cost: the price of forecasting one unit too few."""
    over: NonNegativeFloat | None = None
    """cost: the price of forecasting one unit too many."""
    lead_time: PositiveInt | None = None
    """Score the sum of each forecast's first so many steps, rather than each step."""

    @property
    def label(self) -> str:
        return self.name or self.type

    @property
    def needs_intervals(self) -> bool:
        return self.type in ("wql", "coverage", "interval_width")

    def obstacle(self, horizon: int, levels: Sequence[float]) -> str | None:
        """Why a backtest cannot give this metric, with the mend."""
        if self.needs_intervals and not levels:
            return f"{self.label} scores intervals: set `backtest.levels`, such as [80, 95]"
        if self.level is not None and self.level not in levels:
            return f"{self.label} needs {self.level:g} among `backtest.levels`"
        if self.lead_time and self.lead_time > horizon:
            return f"{self.label} sums {self.lead_time} steps: raise `backtest.horizon` to that"
        return None

    @model_validator(mode="after")
    def _options_suit_the_type(self) -> Self:
        for option, types in _TYPES_TAKING.items():
            if getattr(self, option) is not None and self.type not in types:
                raise ValueError(f"`{option}` is for {', '.join(types)}, not for {self.type}")
        if self.type == "cost" and (self.under is None or self.over is None):
            raise ValueError(
                "cost needs the prices of a unit too few and of a unit too many, "
                "such as {type: cost, under: 4, over: 1}"
            )
        if self.name in _TABLE_COLUMNS:
            raise ValueError(f"the results have a column `{self.name}` already: pick another name")
        return self


Metric = Annotated[MetricOptions, BeforeValidator(typed_mapping)]
