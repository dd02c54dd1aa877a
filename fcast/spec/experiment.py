"""A whole spec."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from fcast.spec.backtest import BacktestOptions
from fcast.spec.base import OneOrMore, Options, mistake_at
from fcast.spec.dataset import DataOptions
from fcast.spec.metrics import Metric
from fcast.spec.models.base import ModelOptions
from fcast.spec.models.baselines import ColumnOptions
from fcast.spec.models.catalog import AnyModel
from fcast.spec.units import Duration, Size
from fcast.spec.verdict import Budget


def _distinct(items: Sequence[Any]) -> Sequence[Any]:
    seen: set[str] = set()
    for position, item in enumerate(items):
        if item.label in seen:
            raise mistake_at(position, f"two are named {item.label}; give one its own `name`")
        seen.add(item.label)
    return items


Models = Annotated[OneOrMore[AnyModel], AfterValidator(_distinct)]


class DatasetOptions(DataOptions):
    """One table of series, and how to read it."""

    name: str = Field(default="data", min_length=1)
    """The dataset's name in the results. Default: its source's."""
    backtest: BacktestOptions | None = None
    """Keys that differ from the spec's `backtest` for this dataset."""
    models: Models = Field(default_factory=list)
    """Models for this dataset, in place of the spec's."""

    @property
    def label(self) -> str:
        return self.name

    def reading(self) -> DataOptions:
        """Only what decides the prepared data."""
        shared = {key: getattr(self, key) for key in DataOptions.model_fields}
        return DataOptions.model_construct(self.model_fields_set & shared.keys(), **shared)


class Limits(Options):
    """What each job may use before it is stopped."""

    time: Duration | None = None
    """Such as 10min. Start-up is not counted."""
    memory: Size | None = None
    """Such as 4GB."""


class Experiment(Options):
    """Datasets, the models to compare on them, and how to judge the comparison."""

    name: str = Field(default="experiment", min_length=1)
    """Names the results folder. Default: the spec file's stem."""
    seed: int = Field(default=42, ge=0, lt=2**32)
    """Fixes every random choice."""
    datasets: Annotated[OneOrMore[DatasetOptions], Field(min_length=1), AfterValidator(_distinct)]
    backtest: BacktestOptions = Field(default_factory=BacktestOptions)
    models: Models = Field(default_factory=list)
    """Bare types, or mappings with a `type`."""
    metrics: Annotated[OneOrMore[Metric], Field(min_length=1), AfterValidator(_distinct)] | None = (
        None
    )
    """The first one ranks the models."""
    limits: Limits = Field(default_factory=Limits)
    budget: Budget | None = None
    """Costs that the recommended model must fit."""
    prefer: Literal["accurate", "cheapest"] = "accurate"
    """Recommend the most accurate model, or the cheapest of those that tie with it."""

    @model_validator(mode="after")
    def _every_dataset_has_models(self) -> Self:
        for dataset in self.datasets:
            if not self.models_of(dataset):
                raise mistake_at("models", "list some models, such as [seasonal_naive, ets]")
        return self

    def models_of(self, dataset: DatasetOptions) -> Sequence[ModelOptions]:
        return dataset.models or self.models

    def backtest_of(self, dataset: DatasetOptions) -> BacktestOptions:
        return self.backtest.overridden_by(dataset.backtest)


def supplied_columns(models: Iterable[ModelOptions]) -> list[str]:
    """The columns of ready-made forecasts that these models read."""
    parts = [part for model in models for part in model.walk()]
    return sorted({part.column for part in parts if isinstance(part, ColumnOptions)})
