"""How a table becomes a dataset."""

import unicodedata
import zoneinfo
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from fcast.spec.base import OneOrMore, Options
from fcast.spec.source import Source
from fcast.spec.tracking import Tracking

Period = Literal["hourly", "daily", "weekly", "monthly", "quarterly", "yearly"]


def _as_written(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool | date) else value


def _short_day(value: Any) -> Any:
    return value[:3].lower() if isinstance(value, str) and value.endswith("day") else value


def _known_zone(name: str) -> str:
    if name not in zoneinfo.available_timezones():
        raise ValueError(f"no time zone is named {name}; write it as in Europe/London or UTC")
    return name


def _with_year(pattern: str) -> str:
    if not any(code in pattern for code in ("%Y", "%y", "%G")):
        raise ValueError('write it in strftime codes with a year, as in "%d/%m/%Y"')
    return pattern


Cell = Annotated[str, BeforeValidator(_as_written)]
Weekday = Annotated[
    Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"], BeforeValidator(_short_day)
]
DateFormat = Annotated[str, AfterValidator(_with_year)]
TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Bounds(Options):
    """A range, which includes its ends."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")
        return self


class Resample(Options):
    """Each series on a coarser calendar."""

    to: Period
    """The new period. Weeks run from Monday to Sunday."""
    how: Literal["sum", "mean"] = "sum"
    """A sum with a missing term is missing; a mean is of the values present."""
    partial: Literal["keep", "drop"] | None = None
    """What becomes of a part period at either end. By default kept for means, dropped for sums."""

    @property
    def keeps_partial(self) -> bool:
        return self.partial == "keep" if self.partial else self.how == "mean"


class DataOptions(Options):
    """How a table becomes series. Column names match whatever their case and spacing."""

    source: Source
    """Where the table is."""
    where: dict[str, OneOrMore[Cell]] = Field(default_factory=dict)
    """Keep the rows in which every column named holds one of its values."""
    time: OneOrMore[str] = Field(default_factory=list)
    """The column of dates or whole period numbers, or several, as in [year, month]."""
    target: OneOrMore[str] = Field(default_factory=list)
    """The column to forecast, or several where each column is a series."""
    series: OneOrMore[str] = Field(default_factory=list)
    """The id columns. With `time` and `target` given, none means one series."""
    id_case: Literal["exact", "ignore"] | None = None
    """Whether North and north are two series or one. Needed only where both occur."""
    known: OneOrMore[str] = Field(default_factory=list)
    """Covariates known ahead of time."""
    past: OneOrMore[str] = Field(default_factory=list)
    """Covariates seen only up to the origin."""
    static: OneOrMore[str] = Field(default_factory=list)
    """Attributes with one value for each series."""
    categorical: OneOrMore[str] = Field(default_factory=list)
    """Covariates whose numbers are labels. Text and id columns are categorical anyway."""
    date_format: DateFormat | None = None
    """The dates' strftime format, as in "%d/%m/%Y", where they can be read two ways."""
    timezone: TimeZone | None = None
    """The local clock: times with an offset are moved to it, and others are taken to be on it."""
    freq: Period | None = None
    """The rows' period. Also picks among yearly, quarterly and monthly rows in one column."""
    drop_weekdays: OneOrMore[Weekday] | None = None
    """Days left out of the calendar. By default, those on which the data never has a value."""
    start: Cell | None = None
    """The first period kept."""
    end: Cell | None = None
    """The last period kept: 2017-12 keeps all of December."""
    valid: Bounds | None = None
    """Targets outside this range are missing."""
    exclude: dict[str, OneOrMore[Cell]] = Field(default_factory=dict)
    """Targets are missing in the rows in which every column named holds one of its values."""
    bounds: Bounds | None = None
    """Forecasts are kept inside this range."""
    gaps: Literal["missing", "zero", "ignore"] | None = None
    """What an absent date is. By default zero where rows are summed, and otherwise missing."""
    duplicates: Literal["error", "sum", "mean", "last"] = "error"
    """What becomes of several rows for one series and period."""
    resample: Resample | None = None
    """A coarser period for each series."""
    season: int | None = Field(None, ge=1)
    """Periods in a season. By default it follows from the frequency."""
    tracking: Tracking | None = None
    """Make the target a share of late parcels. `source` is then the table of shipments."""
    diagnostics: bool = True
    """Whether `prepare` writes summary statistics, unit-root tests and their figures."""

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        roles: dict[str, str] = {}
        for role in ("target", "known", "past", "static"):
            for name in getattr(self, role):
                if (key := column_key(name)) in roles:
                    raise ValueError(f"{name} is in both `{roles[key]}` and `{role}`; keep one")
                roles[key] = role
        for name in self.categorical:
            if roles.get(column_key(name), "target") == "target":
                raise ValueError(f"{name} is `categorical`, so list it in known, past or static")
        if len(set(self.drop_weekdays or ())) == 7:
            raise ValueError("`drop_weekdays` leaves no day")
        return self


def column_key(name: str) -> str:
    """What two spellings of one column's name have in common."""
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold()
