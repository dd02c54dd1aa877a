"""Charts as plain descriptions, which are drawn twice: in the browser and as images."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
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
    selectors stands at that position. `hint` names a point under the pointer; `tag` is on it.
    The kind `room` draws nothing, but makes the axes reach its points.
    """

    kind: Literal["line", "dashes", "steps", "band", "dots", "rings", "crosses", "bars", "room"]
    x: Values
    y: Values
    colour: str = INK
    name: str = ""
    low: Values | None = None
    high: Values | None = None
    bold: bool = False
    hint: str = ""
    tag: str = ""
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

    def ticks(self, axis: Literal["x", "y"]) -> list[float]:
        """A few round values for a logarithmic axis; none for a linear one."""
        if not (self.log_x if axis == "x" else self.log_y):
            return []
        parts = [(t.x, t.low, t.high) if axis == "x" else (t.y,) for t in self.traces]
        values = np.concatenate([part for some in parts for part in some if part is not None])
        least, most = np.log10([values[values > 0].min(), values[values > 0].max()])
        steps = (1, 2, 5) if most - least < 1.8 else (1, 3) if most - least < 2.6 else (1,)
        powers = range(math.floor(least), math.ceil(most) + 1, math.ceil((most - least) / 4.5))
        return [step * 10.0**power for power in powers for step in steps]


@dataclass(frozen=True)
class Figure:
    """Plots side by side. An image shows each selector's first choice, but all of `repeat`."""

    name: str
    caption: str
    plots: Sequence[Plot]
    selectors: Mapping[str, Sequence[str]] = field(default_factory=dict)
    repeat: str | None = None


def tick_label(value: float) -> str:
    for suffix, size in (("G", 1e9), ("M", 1e6)):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:,g}" if abs(value) >= 1e4 else f"{round(value, 12):g}"


def spans_decades(values: Values) -> bool:
    """Whether a linear axis would squeeze most of the values into a corner."""
    present = values[~np.isnan(values)]
    return bool(len(present) and 0 < present.min() < present.max() / 12)
