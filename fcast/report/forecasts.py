"""Forecasts against actuals, for a stated selection of the series."""

from collections.abc import Iterator

import numpy as np

from fcast.metrics.peaks import turns
from fcast.panel import Floats, Ints, Times
from fcast.report.plots import GREY, INK, Figure, Plot, Trace
from fcast.report.subject import Block, Subject
from fcast.scoring.samples import evenly, intervals_of, points_of

_MOST_PERIODS = 200
_MOST_SERIES = 40


def forecasts_and_actuals(subject: Subject) -> Iterator[Block]:
    if not subject.outcomes:
        return
    schedule, panel = subject.trial.schedule, subject.trial.dataset.panel
    places = _freshest(schedule.columns)
    tested = np.arange(schedule.columns.max() + 1 - len(places), schedule.columns.max() + 1)
    lead_in = min(max(2 * panel.season, len(places) // 2, 12), _MOST_PERIODS - len(places) // 2)
    shown = np.arange(max(tested[0] - lead_in, 0), tested[-1] + 1)
    numbers = len(places) * len(subject.outcomes) * (2 + 2 * len(subject.trial.levels))
    rows = _selection(subject, min(max(subject.allowance // numbers, 3), _MOST_SERIES))
    paths, scatters = [], []
    for at, row in enumerate(rows.values()):
        times, values, when = subject.times_of(row), panel.values[row], {"series": at}
        paths.append(Trace("line", times[shown], values[shown], INK, "actual", when=when))
        for trace in _forecasts(subject, row, at, times[tested], values[tested], places):
            paths.append(trace)
            if trace.kind == "line":
                scatters.append(
                    Trace("dots", values[tested], trace.y, trace.colour, when=trace.when)
                )
        ends = np.array([np.fmin.reduce(values[tested]), np.fmax.reduce(values[tested])])
        scatters.append(Trace("dashes", ends, ends, GREY, "perfect forecast", when=when))
    plots = [
        Plot("Over time", paths, y_title=subject.trial.dataset.target, wide=True),
        Plot("Point by point", scatters, "actual", "forecast"),
    ]
    selectors = {"model": subject.models, "series": list(rows)}
    caption = " ".join(_caption(subject, len(rows), len(places)))
    yield Figure(subject.named("forecasts"), caption, plots, selectors, repeat="model")


def _freshest(columns: Ints) -> Ints:
    """For each of the last periods, the flat position of its latest forecast; -1 without one."""
    made = np.flatnonzero(columns.ravel() >= 0)
    places = np.full(columns.max() + 1, -1)
    np.maximum.at(places, columns.ravel()[made], made)
    return places[columns[0, 0] :][-_MOST_PERIODS:]


def _selection(subject: Subject, most: int) -> dict[str, int]:
    """Rows under their names: a typical series, then the largest, the worst and a spread."""
    panel, worst = subject.trial.dataset.panel, subject.worst_first
    if panel.n_series <= most:
        return {str(name): row for row, name in enumerate(panel.ids)}
    scored = np.flatnonzero(subject.samples.present.any(axis=(1, 2)))
    sizes = np.nansum(np.abs(subject.samples.actual), axis=(1, 2))
    quarter = max(most // 4, 1)
    kinds = {
        " (typical)": worst[len(worst) // 2 :][:1],
        " (large)": np.argsort(-sizes, kind="stable")[:quarter],
        " (among the worst)": worst[:quarter],
        "": evenly(scored, max(most - 1 - 2 * quarter, 1)),
    }
    names: dict[int, str] = {}
    for kind, rows in kinds.items():
        for row in rows.tolist():
            names.setdefault(row, f"{panel.ids[row]}{kind}")
    return {name: row for row, name in names.items()}


def _forecasts(
    subject: Subject, row: int, position: int, times: Times, actual: Floats, places: Ints
) -> Iterator[Trace]:
    def path(values: Floats) -> Floats:
        return np.where(places >= 0, values.ravel()[places], np.nan)

    for at, outcome in enumerate(subject.outcomes):
        when, colour = {"series": position, "model": at}, subject.colour_of(outcome.model)
        forecast = path(points_of(outcome)[row])
        if outcome.quantiles is not None:
            intervals = intervals_of(outcome.quantiles[row], subject.trial.levels)
            for level, (low, high) in intervals.items():
                name = f"{level:g}% interval"
                yield Trace("band", times, forecast, colour, name, path(low), path(high), when=when)
        yield Trace("line", times, forecast, colour, outcome.model, bold=True, when=when)
        (highs, lows), (our_highs, our_lows) = turns(actual), turns(forecast)
        caught = (highs & our_highs) | (lows & our_lows)
        missed = (highs | lows) & ~caught & ~np.isnan(forecast[1:-1])
        times_inside, inside = times[1:-1], actual[1:-1]
        yield Trace("rings", times_inside[caught], inside[caught], INK, "peak caught", when=when)
        yield Trace("crosses", times_inside[missed], inside[missed], GREY, "peak missed", when=when)


def _caption(subject: Subject, n_series: int, n_periods: int) -> Iterator[str]:
    columns, total = subject.trial.schedule.columns, subject.trial.dataset.panel.n_series
    yield "A peak or trough is caught where the forecast turns the same way in the same period."
    if np.count_nonzero(columns >= 0) > len(np.unique(columns[columns >= 0])):
        yield "Each period shows its forecast from the latest origin."
    if n_periods <= columns.max() - columns[0, 0]:
        yield f"The last {n_periods} periods of the test are shown."
    if n_series < total:
        yield (
            f"The interactive chart has {n_series} of the {total:,} series: a typical one, the "
            f"largest, the worst for {subject.models[0]}, and an even spread."
        )
