"""The options that every model has, and what the runner needs to know of a model unbuilt."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from fcast.spec.base import OneOrMore, Options, mistake_at
from fcast.spec.keypath import assign
from fcast.spec.metrics import Metric

Transform = Literal["log", "log1p", "boxcox", "diff", "seasonal_diff", "standardize", "minmax"]


class Range(Options):
    """Values to search between. Two whole numbers give whole numbers."""

    min: int | float
    max: int | float
    log: bool = False
    """Search on a logarithmic scale."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError("`min` must be below `max`")
        if self.log and self.min <= 0:
            raise ValueError("a logarithmic range must lie above 0")
        return self


class Tuning(Options):
    """How the candidates of `tune` are compared."""

    metric: Metric = Field(default="mae", validate_default=True)
    """The score to make best."""
    windows: PositiveInt | None = None
    """Rolling windows at the end of the training history. Default: 3, or enough for 12 points."""
    trials: PositiveInt | None = None
    """Candidates that Optuna tries. Default: the whole grid, or 20 where there are ranges."""


class ModelOptions(Options):
    """A subclass with a `type` is a model that specs may name; its docstring describes it."""

    adapter: ClassVar[str]
    """The class that is built from these options, as "module:Class"."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """The import names of the libraries behind the forecasts, numpy apart; the main one first."""
    takes_panels: ClassVar[bool] = False
    """Whether the adapter handles many series at once even though each is modelled alone."""
    own_intervals: ClassVar[bool] = False
    """Whether the adapter gives quantiles. If not, they come from rolling errors."""
    seconds: ClassVar[float] = 0.01
    """Roughly the time to fit 100 points. It only orders jobs and sizes shards."""
    mebibytes: ClassVar[int] = 200
    """Roughly the RAM that the libraries take. It only limits how many jobs run at once."""

    type: str
    name: str | None = Field(default=None, min_length=1)
    """The model's name in the results. Default: its type."""
    transform: OneOrMore[Transform] = Field(default_factory=list)
    """Applied in order inside the fit, and undone before scoring."""
    bias_adjust: bool = False
    """After log, log1p or boxcox, forecast the mean rather than the median."""
    mstl: OneOrMore[PositiveInt] = Field(default_factory=list)
    """Seasons to take out by MSTL before the model sees the series, such as [24, 168]."""
    tune: dict[str, Range | list[Any]] = Field(default_factory=dict)
    """Options to search, each with a list of values or a {min, max, log} range."""
    tuning: Tuning | None = None
    """The search's metric, windows and trials."""

    @classmethod
    def unknown_key(cls, key: str, keys: list[str]) -> str:
        if key == "covariates":
            kind = cls.model_fields["type"].default
            return f"{kind} cannot use covariates; arima, linear, xgboost and others can."
        return super().unknown_key(key, keys)

    @model_validator(mode="after")
    def _wrappers_make_sense(self) -> Self:
        if self.bias_adjust and not {"log", "log1p", "boxcox"} & set(self.transform):
            raise mistake_at("bias_adjust", "this needs a log, log1p or boxcox `transform`")
        if self.tuning and self.tuning.metric.needs_intervals:
            raise mistake_at("tuning", "candidates are compared by a metric of point forecasts")
        for key, choices in self.tune.items():
            if not choices:
                raise mistake_at("tune", f"{key} has no values to try")
            for value in [choices.min, choices.max] if isinstance(choices, Range) else choices:
                try:
                    self.candidate({key: value})
                except ValueError as error:
                    reason = error.errors()[0]["msg"] if hasattr(error, "errors") else error
                    raise mistake_at("tune", f"{key}: {value!r} will not do: {reason}") from error
        return self

    def candidate(self, values: dict[str, Any]) -> Self:
        """This model with `values`, by key path, in place of its search."""
        written = self.model_dump(by_alias=True, exclude_unset=True, exclude={"tune", "tuning"})
        written["type"] = self.type
        for key, value in values.items():
            assign(written, key, value)
        return self.model_validate(written)

    @property
    def tunes_whole_grid(self) -> bool:
        ranged = any(isinstance(choices, Range) for choices in self.tune.values())
        return not (ranged or (self.tuning and self.tuning.trials))

    @property
    def n_candidates(self) -> int:
        if self.tunes_whole_grid:
            return math.prod(
                len(values) for values in self.tune.values() if isinstance(values, list)
            )
        return (self.tuning and self.tuning.trials) or 20

    @property
    def label(self) -> str:
        return self.name or self.type

    @property
    def pooled(self) -> bool:
        """Whether one fit spans the series, so that they cannot be split into shards."""
        return any(part.pooled for part in self.parts())

    @property
    def runs_own_code(self) -> bool:
        return any(part.type == "python" for part in self.walk())

    def implementation(self) -> "Implementation":
        """Override this where it depends on an option, such as `engine`."""
        return Implementation(
            adapter=self.adapter,
            engine=self.libraries[0] if self.libraries else "native",
            libraries=self.libraries,
            own_intervals=self.own_intervals,
            seconds=self.seconds,
            mebibytes=self.mebibytes,
        )

    def parts(self) -> Sequence["ModelOptions"]:
        """The models directly inside this one."""
        return ()

    def walk(self) -> Iterator["ModelOptions"]:
        """This model and every model inside it."""
        yield self
        for part in self.parts():
            yield from part.walk()

    def files(self) -> Sequence[Path]:
        """Files and folders whose content shapes the forecasts: an edit to one refits."""
        return ()


class Implementation(Options):
    """The class variables of `ModelOptions`, as they stand for one choice of options."""

    adapter: str
    engine: str
    libraries: tuple[str, ...]
    own_intervals: bool
    seconds: float
    mebibytes: int = 200


class CovariateOptions(ModelOptions):
    """The base of models that can use covariates."""

    covariates: OneOrMore[str] | None = None
    """Which of the dataset's `known` and `past` columns to use. Default: all of them."""
