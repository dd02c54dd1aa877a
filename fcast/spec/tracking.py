"""How shipments and their tracking events become a share of late parcels."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    PositiveInt,
    WithJsonSchema,
    model_validator,
)

from fcast.spec.base import OneOrMore, Options, mistake_at, suggestion
from fcast.spec.source import Source
from fcast.spec.units import seconds


def _with_unit(value: Any) -> float:
    # A bare 24 is never meant as seconds.
    if not str(value).strip()[-1:].isalpha() and value != 0:
        raise ValueError(f"{value!r} needs a unit; write it like 90min, 24h or 2d")
    return seconds(value)


Wait = Annotated[
    float,
    Field(ge=0, le=366 * 86400),
    BeforeValidator(_with_unit),
    PlainSerializer(lambda wait: f"{wait / 3600:.12g}h"),
    WithJsonSchema({"type": ["string", "number"]}),
]
"""In seconds."""


class Events(Options):
    """A long table with a row for each scan."""

    source: Source
    id: str | None = None
    """Its column of shipment ids. Default: the name that the shipments table uses."""
    event: str = "event"
    """The column that says what happened."""
    time: str = "time"
    """The column that says when."""


class Lookup(Options):
    """A table whose columns are added to the shipments, for `series`, `where` and the rest."""

    source: Source
    key: OneOrMore[str] = Field(min_length=1)
    """The columns to join on, named alike in both tables."""


class Tracking(Options):
    """The dataset's `source` has a row for each shipment, and its target is the share late."""

    id: str | None = None
    """The column of shipment ids. It joins `events`, and finds repeated rows."""
    due: str
    """The column of promised arrivals. A date alone means the midnight that begins it."""
    chain: OneOrMore[str] = Field(min_length=1)
    """The events in their usual order, delivery last: values in `events`, or else columns."""
    written_as: dict[str, OneOrMore[str]] = Field(default_factory=dict)
    """For events of the chain, their names in the data, as in {delivered: [DLV, POD]}."""
    shipped: str | None = None
    """The event, or the column, from which a shipment is a parcel. Default: the chain's first."""
    events: Events | None = None
    """The table of events. Without it, each event is a timestamp column of the shipments."""
    lookups: OneOrMore[Lookup] = Field(default_factory=list)
    """Joined in order, so that one may use a column of another."""
    late_after: Wait = Field(default="24h", validate_default=True)
    """A parcel is late if it arrives this long after it was due, or longer."""
    by: Literal["due", "shipped"] = "due"
    """The date under which a parcel is counted."""
    period: Literal["daily", "weekly", "monthly"] = "daily"
    """The length of a period."""
    min_periods: PositiveInt = 1
    """Leave out a series that has parcels in fewer periods."""
    as_of: date | None = None
    """The last whole day that the events cover. Default: up to the latest event."""
    longest_promise: Wait | None = None
    """Leave out parcels due longer than this after shipping. It caps the delay of `by: shipped`."""
    shipped_after_deadline: Literal["drop", "keep"] = "drop"
    """Under `by: due`, parcels already late when shipped. To keep them lengthens the delay."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if len(set(self.chain)) < len(self.chain):
            raise mistake_at("chain", "an event is listed twice")
        for event in self.written_as:
            if event not in self.chain:
                hint = suggestion(event, self.chain)
                raise mistake_at("written_as", f"{event} is not in the chain; {hint}")
        names = [name for event in self.chain for name in self.names_of(event)]
        if len(set(names)) < len(names):
            raise mistake_at("written_as", "one name is given to two events")
        if self.events and not self.id:
            raise mistake_at("events", "needs `id`, the column of shipment ids, beside it")
        if len(self.chain) == 1 and self.shipped in (None, *self.chain):
            raise mistake_at(
                "chain",
                "with delivery alone, a parcel that never arrives would go unseen; "
                "add an earlier event, or name a column of ship dates as `shipped`",
            )
        if self.shipped == self.chain[-1]:
            raise mistake_at("shipped", "must come before delivery, the chain's last event")
        return self

    def names_of(self, event: str) -> list[str]:
        return self.written_as.get(event) or [event]

    def sources(self) -> list[Source]:
        """The tables besides the shipments."""
        return [part.source for part in (self.events, *self.lookups) if part]
