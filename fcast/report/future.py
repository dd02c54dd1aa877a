"""The chart of `fcast forecast`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fcast.panel import Floats, Panel, Times
from fcast.report.images import draw_sheet
from fcast.report.plots import INK, Plot, Trace, colour
from fcast.scoring.samples import intervals_of

_MOST_SERIES = 9


def draw_future(
    name: str,
    history: Panel,
    future_times: Times,
    points: Floats,
    quantiles: Floats | None,
    levels: Sequence[float],
    model: str,
    path: Path,
) -> None:
    """The recent history and the forecast of the largest series."""
    shown = np.s_[-max(4 * points.shape[1], 3 * history.season, 36) :]
    sizes = np.nansum(np.abs(history.values[:, shown]), axis=1)
    rows = np.argsort(-sizes, kind="stable")[:_MOST_SERIES]
    intervals = {} if quantiles is None else intervals_of(quantiles, levels)
    plots = []
    for row in rows:
        past, ahead = (times[row % len(times)] for times in (history.times, future_times))
        traces = [
            Trace("band", ahead, points[row], colour(0), _name(levels), low[row], high[row])
            for low, high in intervals.values()
        ]
        traces.append(Trace("line", past[shown], history.values[row, shown], INK, "actual"))
        traces.append(Trace("line", ahead, points[row], colour(0), "forecast", bold=True))
        plots.append(Plot(str(history.ids[row]) if history.n_series > 1 else "", traces))
    some = f", the {len(rows)} largest of {history.n_series:,} series"
    draw_sheet(plots, path, f"{name}: forecast by {model}{some * (len(rows) < history.n_series)}")


def _name(levels: Sequence[float]) -> str:
    return f"{', '.join(f'{level:g}%' for level in sorted(levels))} interval"
