"""A prepared dataset: the panel, and what reading it found out."""

from collections.abc import Collection, Mapping, Sequence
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

    def id_columns(self, taken: Collection[str]) -> dict[str, Labels]:
        """The id columns for a table that has `series` and the columns `taken`.

        One that is called `model`, say, becomes `id_model`, so as not to pass for the table's own.
        """
        keys = {} if list(self.keys) == ["series"] else self.keys
        return {f"id_{key}" if key in taken else key: labels for key, labels in keys.items()}
