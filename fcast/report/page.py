"""What report.html needs inside it to work offline: the chart library, and the charts' data."""

import base64
import html
import math
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from fcast.report.plots import Figure, Trace, Values, tick_label

_PICTURE_BYTES = 2_000_000


def chart_library() -> str:
    """Plotly's script is read from its package, whose Python is never imported."""
    script = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(script)).read_text("utf-8")


class Embedded:
    """Gathers the charts as a template meets them. Arrays that recur are kept once."""

    def __init__(self) -> None:
        self._figures: list[dict[str, Any]] = []
        self._arrays: list[list[Any]] = []
        self._positions: dict[tuple[str, bytes], int] = {}
        self._room = _PICTURE_BYTES

    def figure(self, figure: Figure) -> int:
        """The figure's number, by which the page's script finds its plots."""
        plots = [
            {
                "x": _axis(plot.x_title, plot.ticks("x")),
                "y": _axis(plot.y_title, plot.ticks("y")),
                "rows": list(map(_as_text, plot.rows)),
                "traces": list(map(self._trace, plot.traces)),
            }
            for plot in figure.plots
        ]
        self._figures.append({"plots": plots})
        return len(self._figures) - 1

    def picture(self, path: Path) -> str | None:
        """A data address, while there is room for it."""
        self._room -= path.stat().st_size
        if self._room < 0:
            return None
        return f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"

    def data(self) -> dict[str, Any]:
        return {"figures": self._figures, "arrays": self._arrays}

    def _trace(self, trace: Trace) -> dict[str, Any]:
        fields = vars(trace) | {"name": _as_text(trace.name), "hint": _as_text(trace.hint)}
        return {
            name: self._array(value) if isinstance(value, np.ndarray) else value
            for name, value in fields.items()
            if isinstance(value, np.ndarray) or value
        }

    def _array(self, values: Values) -> int:
        key = (values.dtype.str, values.tobytes())
        if key not in self._positions:
            self._positions[key] = len(self._arrays)
            self._arrays.append(_listed(values))
        return self._positions[key]


def _axis(title: str, ticks: list[float]) -> dict[str, Any]:
    return {"title": _as_text(title), "ticks": ticks, "labels": list(map(tick_label, ticks))}


def _as_text(text: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(text, quote=False)


def _listed(values: Values) -> list[Any]:
    if values.dtype.kind == "M":
        stamps = np.datetime_as_string(values).tolist()
        return [None if stamp == "NaT" else stamp.removesuffix("T00:00:00") for stamp in stamps]
    if values.dtype.kind != "f":
        return list(values.tolist())
    return [float(f"{value:.7g}") if math.isfinite(value) else None for value in values.tolist()]
