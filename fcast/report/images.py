"""Drawing plots as images, with fixed margins: an automatic layout would draw each one twice."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.figure
import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from fcast.report.plots import GREY, Figure, Plot, Trace, tick_label

_WIDTH = 11
_MOST_MULTIPLES = 12
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "grid.color": "#e9edf1",
    "legend.frameon": False,
}
_MARKS: dict[str, dict[str, Any]] = {
    "dots": {"marker": "o"},
    "rings": {"marker": "o", "markerfacecolor": "none"},
    "crosses": {"marker": "x"},
    "room": {"marker": ""},
}


def draw_figure(figure: Figure, folder: Path) -> list[Path]:
    """One image of the plots side by side, or one of small multiples for each plot."""
    first = dict.fromkeys(figure.selectors, 0)
    if figure.repeat is None:
        sheets = [[_selected(plot, first) for plot in figure.plots]]
    else:
        sheets = [list(_multiples(plot, figure, figure.repeat)) for plot in figure.plots]
    numbers = ["", *(f"-{at + 1}" for at in range(1, len(sheets)))]
    paths = [folder / f"{figure.name}{number}.png" for number in numbers]
    for plots, path in zip(sheets, paths, strict=True):
        draw_sheet(plots, path)
    return paths


def _multiples(plot: Plot, figure: Figure, selector: str) -> Iterator[Plot]:
    for at, choice in enumerate(figure.selectors[selector][:_MOST_MULTIPLES]):
        chosen = _selected(plot, dict.fromkeys(figure.selectors, 0) | {selector: at})
        # The title names the choice, so the legend need not.
        traces = [replace(t, name="") if t.name == choice else t for t in chosen.traces]
        yield replace(chosen, title=choice, traces=traces)


def _selected(plot: Plot, choices: dict[str, int]) -> Plot:
    return replace(plot, traces=[t for t in plot.traces if t.when.items() <= choices.items()])


def draw_sheet(plots: Sequence[Plot], path: Path, heading: str = "") -> None:
    across = min(len(plots), 2 if len(plots) == 4 else 3)
    down = math.ceil(len(plots) / across)
    names = {trace.name for plot in plots for trace in plot.traces} - {""}
    tall = max(3.3 if down == 1 else 2.3, 0.9 + 0.24 * len(plots[0].rows))
    top, bottom = 0.7 if heading else 0.35, 0.55 + 0.22 * math.ceil(len(names) / 6)
    left = max([0.85, *(0.25 + 0.07 * len(_short(row)) for row in plots[0].rows)])
    height = down * tall + top + bottom - 0.6
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        sheet = matplotlib.figure.Figure((_WIDTH, height))
        edges = (left / _WIDTH, bottom / height, 0.98, 1 - top / height)
        sheet.subplots_adjust(*edges, wspace=0.1 * across, hspace=0.75 / (tall - 0.75))
        legend: dict[str, Any] = {}
        for at, plot in enumerate(plots):
            axes = sheet.add_subplot(down, across, at + 1)
            for trace in plot.traces:
                legend.setdefault(trace.name, _draw(trace, axes))
            _dress(axes, plot)
        if legend := {_short(name): handle for name, handle in legend.items() if name}:
            sheet.legend(list(legend.values()), list(legend), loc="lower center", ncols=6)
        sheet.text(left / _WIDTH, 1 - 0.28 / height, heading, size=12, weight="bold")
        sheet.savefig(path, dpi=100, pil_kwargs={"compress_level": 3})


def _draw(trace: Trace, axes: Axes) -> Any:
    x, y, colour = trace.x, trace.y, trace.colour
    if trace.kind == "band":
        assert trace.low is not None and trace.high is not None
        if len(x) == 1:
            return axes.vlines(x, trace.low, trace.high, colour, alpha=0.2, linewidth=8)
        return axes.fill_between(x, trace.low, trace.high, color=colour, alpha=0.16, linewidth=0)
    if trace.kind == "bars":
        return axes.vlines(x, 0, y, colour, linewidth=7)
    if trace.kind in _MARKS:
        if trace.low is not None and trace.high is not None:
            axes.hlines(y, trace.low, trace.high, colour)
        if trace.tag:
            disc = {"boxstyle": "circle,pad=0.2", "facecolor": colour, "edgecolor": "white"}
            axes.text(x[0], y[0], trace.tag, color="white", ha="center", va="center", bbox=disc)
        size = 6.5 if trace.bold else 5 if trace.kind != "dots" else 3
        style = {"linestyle": "none", "markersize": size, **_MARKS[trace.kind]}
    else:
        style = {
            "linewidth": 1.7 if trace.bold else 1.1,
            "linestyle": "-" if trace.kind == "line" else ":",
            "drawstyle": "steps-post" if trace.kind == "steps" else "default",
            "marker": "." if trace.kind == "line" and np.count_nonzero(~np.isnan(y)) <= 12 else "",
        }
    return axes.plot(x, y, color=colour, **style)[0]


def _dress(axes: Axes, plot: Plot) -> None:
    axes.set(title=_short(plot.title, 44), xlabel=_short(plot.x_title), ylabel=_short(plot.y_title))
    if any(trace.tag for trace in plot.traces):
        axes.margins(0.08)
    axes.set(xscale="log" if plot.log_x else "linear", yscale="log" if plot.log_y else "linear")
    kinds = {trace.x.dtype.kind for trace in plot.traces}
    for axis, ticks in ((axes.xaxis, plot.ticks("x")), (axes.yaxis, plot.ticks("y"))):
        whole = axis is axes.xaxis and kinds == {"i"}
        linear = ticker.MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole)
        axis.set_major_locator(ticker.FixedLocator(ticks) if ticks else linear)
        axis.set_major_formatter(lambda value, _: tick_label(value))
        axis.set_minor_locator(ticker.NullLocator())
    if "M" in kinds:
        # With at least three ticks, some spans would have no interval that gives at most six.
        locator = dates.AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    if plot.rows:
        axes.set_yticks(range(len(plot.rows)), [_short(row) for row in plot.rows])
        axes.set_ylim(len(plot.rows) - 0.5, -0.5)


def _short(text: str, width: int = 34) -> str:
    return f"{text[: width - 1]}…" if len(text) > width else text
