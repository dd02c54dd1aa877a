"""Where a dataset comes from and how it is read."""

from pydantic import Field

from fcast.spec.base import OneOrMore, Options, SpecPath


class Source(Options):
    path: SpecPath | None = None
    builtin: str | None = None


class Bounds(Options):
    min: float | None = None
    max: float | None = None


class DataOptions(Options):
    source: Source
    known: OneOrMore[str] = Field(default_factory=list)
    past: OneOrMore[str] = Field(default_factory=list)
    bounds: Bounds | None = None
