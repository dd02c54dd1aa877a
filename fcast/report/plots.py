"""Charts as plain descriptions, which are drawn twice: in the browser and as images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

Values = NDArray[Any]

INK = "#1f2933"
GREY = "#8793a1"
_PALETTE = (
    "#1769c2", "#e07b12", "#1f9160", "#c9364a", "#7d55c7", "#11a0b5",
    "#96603a", "#d45fb0", "#8a9412", "#4d6175", "#e0b000", "#79aee8",
)  # fmt: skip


def colour(position: int) -> str:
    return _PALETTE[position % len(_PALETTE)]


@dataclass(frozen=True)
class Trace:
    """`low` and `high` are a band's edges, or the ends of the whiskers on dots.

    A trace with a `name` is in the legend. One with `when` is shown only while each of those
    selectors stands at that position. `labels` name the points, and are printed if `labelled`.
    """

    kind: Literal["line", "dashes", "steps", "band", "dots", "rings", "crosses", "bars"]
    x: Values
    y: Values
    colour: str = INK
    name: str = ""
    low: Values | None = None
    high: Values | None = None
    bold: bool = False
    labels: Sequence[str] = ()
    labelled: bool = False
    when: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Plot:
    """`rows` names the positions 0, 1... of the vertical axis, from the top."""

    title: str
    traces: Sequence[Trace]
    x_title: str = ""
    y_title: str = ""
    log_x: bool = False
    log_y: bool = False
    rows: Sequence[str] = ()
    wide: bool = False


@dataclass(frozen=True)
class Figure:
    """Plots side by side. An image shows each selector's first choice, but all of `repeat`."""

    name: str
    caption: str
    plots: Sequence[Plot]
    selectors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    repeat: str | None = None


def spans_decades(values: Values) -> bool:
    """Whether a linear axis would squeeze most of the values into a corner."""
    present = values[values == values]
    return bool(len(present) and 0 < present.min() < present.max() / 12)
