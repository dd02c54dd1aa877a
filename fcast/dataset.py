"""A prepared dataset: the panel, and what reading it found out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fcast.panel import Floats, Labels, Panel


@dataclass(frozen=True)
class Note:
    """Something inferred or repaired, as a sentence, with the number of rows or cells touched."""

    kind: str
    text: str
    count: int | None = None


@dataclass(frozen=True)
class Dataset:
    """`keys` holds the original id columns, with a value for each row of the panel."""

    panel: Panel
    target: str
    keys: Mapping[str, Labels] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    simulated: bool = False
    # What the source itself implies. The spec overrides each of them.
    horizon: int | None = None
    test: int | None = None
    delay: int = 0
    bounds: tuple[float | None, float | None] = (None, None)
    # Forecasts that came with the data, for `type: column`; in the shape of the panel's values.
    supplied: Mapping[str, Floats] = field(default_factory=dict)
