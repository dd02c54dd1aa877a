"""Where a table comes from, and how its files are written."""

import codecs
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from fcast.spec.base import OneOrMore, Options, SpecPath

Builtin = Literal[
    "wineind",
    "airpassengers",
    "ausbeer",
    "taylor",
    "elec_equip",
    "co2",
    "macrodata",
    "m3_yearly",
    "m3_quarterly",
    "m3_monthly",
    "m3_other",
    "simulated_parcels",
    "simulated_parcel_events",
]
Sha256 = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)]
Url = Annotated[str, Field(pattern="^https?://.+")]


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError(f"no encoding is named {name}; try utf-8, utf-16 or cp1252") from None
    return codecs.lookup(name).name


class Source(Options):
    """Files, or a data set that a dependency ships. Several files are read as one table."""

    path: OneOrMore[SpecPath] = Field(default_factory=list)
    """Local files or glob patterns."""
    url: OneOrMore[Url] = Field(default_factory=list)
    """Files to download. FCAST_MIRROR is searched for their names first."""
    sha256: OneOrMore[Sha256] = Field(default_factory=list)
    """The checksum of each file: required for a url, optional for a path."""
    builtin: Builtin | None = None
    """A data set that needs no download."""
    member: str | None = None
    """The file to read inside a zip archive, or a glob pattern for several."""
    sheet: str | None = None
    """The worksheet, where more than one holds a table."""
    header: int | None = Field(None, ge=0)
    """The line that names the columns, or 0 for none. Found when left out."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """The text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""
    separator: str | None = Field(None, pattern=r"^[\t -!#-~]$")
    """The character between cells. Found when left out."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark; the other one then groups thousands. Found when left out."""
    missing: OneOrMore[str] = Field(default_factory=list)
    """Texts that mark a missing number, beside the usual ones such as NA and -."""
    test: "Source | None" = None
    """A separate file that continues the series. Its periods become the test and the horizon."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | Path) else value

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(map(bool, (self.path, self.url, self.builtin))) != 1:
            raise ValueError("give exactly one of `path`, `url` and `builtin`")
        if self.url and len(self.sha256) != len(self.url):
            raise ValueError("give a `sha256` for each `url`; `sha256sum FILE` prints it")
        if self.test and (self.builtin or self.test.builtin or self.test.test):
            raise ValueError("`test` is a `path` or `url` that continues another")
        return self
