"""How models are tested."""

import re
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PlainValidator, PositiveInt, model_validator

from fcast.spec.base import OneOrMore, Options, mistake_at

MOST_WINDOWS = 1_000_000
MOST_STEPS = 100_000


def _test_size(given: Any) -> int | str:
    if isinstance(given, float) and 0 < given < 1:
        return f"{given * 100:g}%"
    share = re.fullmatch(r"(\d+(?:\.\d+)?) ?%", str(given))
    if share and 0 < float(share[1]) < 100:
        return f"{share[1]}%"
    if type(given) is int and given > 0:
        return given
    raise ValueError("give a number of periods, or a share such as 30%")


def _refit(given: Any) -> int | str:
    if given in ("always", "never") or (type(given) is int and given > 0):
        return given  # type: ignore[no-any-return]
    raise ValueError("give always, never, or the number of origins between fits")


TestSize = Annotated[int | str, PlainValidator(_test_size, json_schema_input_type=float | str)]
Refit = Annotated[
    int | str, PlainValidator(_refit, json_schema_input_type=int | Literal["always", "never"])
]


class BacktestOptions(Options):
    """Which periods are held out, and how they are forecast."""

    test: TestSize | None = None
    """A share of the history or a number of periods. Default: three horizons, 30% at most."""
    horizon: PositiveInt | None = Field(default=None, le=MOST_STEPS)
    """Periods forecast from each origin. Default: by frequency."""
    stride: PositiveInt | None = None
    """Periods between origins. Default: the horizon."""
    random: PositiveInt | None = Field(default=None, le=MOST_WINDOWS)
    """In place of `stride`: this many windows of random origin and length."""
    refit: Refit = "always"
    """always, never, or every N origins."""
    window: PositiveInt | None = None
    """Periods that each fit trains on. Default: all the history."""
    delay: NonNegativeInt | None = None
    """Periods between the origin and the first one forecast. Default: what the data implies."""
    align: Literal["calendar", "end"] = "calendar"
    """Share dates across series, or count back from each series' own end."""
    levels: OneOrMore[Annotated[float, Field(ge=1, lt=100)]] = Field(default_factory=list)
    """Prediction intervals, in percent."""
    train_scores: bool | None = None
    """Score the first fit on its own training data. Default: for up to 1,000 series."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.stride and self.random:
            raise mistake_at("random", "give `stride` or `random`, not both")
        if len(set(self.levels)) < len(self.levels):
            raise mistake_at("levels", "a level is given twice")
        return self

    def overridden_by(self, other: Self | None) -> Self:
        changes = other.model_dump(exclude_unset=True) if other else {}
        if changes.get("stride") or changes.get("random"):
            changes = {"stride": None, "random": None} | changes
        return self.model_copy(update=changes)

    def test_periods(self, history: int) -> int | None:
        """The test's length in a history of this many periods. A share is rounded down."""
        if isinstance(self.test, str):
            return int(Fraction(self.test.removesuffix("%")) * history / 100)
        return self.test
