"""The sections that rank the models: by accuracy, by evidence, and against their costs."""

from collections.abc import Iterator, Sequence

import numpy as np

from fcast import wording
from fcast.panel import Floats
from fcast.report.markup import Cell, Table, figure_cell
from fcast.report.plots import GREY, Figure, Plot, Trace, spans_decades
from fcast.report.subject import Block, Bullets, Folded, Paragraph, Subject
from fcast.scoring.summary import Entry, Expense, Interval, Standings, Undefined
from fcast.scoring.uncertainty import Design
from fcast.wording import number, probability, signed_percent


def _score_cell(score: Interval) -> Cell:
    return Cell(number(score.value), wording.span(score.low, score.high), score.value)


def _skill_cell(skill: Interval) -> Cell:
    ends = [signed_percent(end) for end in (skill.low, skill.high) if end is not None]
    return Cell(signed_percent(skill.value), " to ".join(ends), skill.value)


def _cost_cells(costs: Expense | None) -> list[Cell]:
    if costs is None:
        return [figure_cell(None)] * 3
    return [
        figure_cell(costs.latency_ms, wording.duration),
        figure_cell(costs.peak_rss_mib, wording.memory),
        figure_cell(costs.model_kb, wording.size),
    ]


def leaderboard(subject: Subject) -> Iterator[Block]:
    standings = subject.standings
    if not standings.ranked:
        return
    yield _leaderboard_table(subject)
    if notes := _undefined(standings):
        yield Folded("Undefined values", [Bullets(notes)])
    if windows := standings.protocol.random_windows:
        yield Folded(f"Margins of error over the {windows:,} windows", [_margins(subject)])
    if standings.verdict.conclusive:
        yield Folded("The tests behind the verdict", list(_evidence(subject)))


def _undefined(standings: Standings) -> list[str]:
    """A line for each kind of gap, with the models that have it."""
    models: dict[tuple[str, Undefined], list[str]] = {}
    for entry in standings.leaderboard:
        for label, gap in entry.test.undefined.items():
            models.setdefault((label, gap), []).append(entry.model)
    notes = []
    for (label, gap), names in models.items():
        counts = [f"no value for {wording.counted(gap.series, 'series')}"] * bool(gap.series)
        counts += [f"{wording.counted(gap.points, 'point')} left out"] * bool(gap.points)
        whose = "every model" if len(names) == len(standings.leaderboard) else wording.listed(names)
        title = standings.column(label).title
        notes.append(f"{title} of {whose}: {wording.listed(counts)} ({gap.reason}).")
    return notes


def _leaderboard_table(subject: Subject) -> Table:
    standings = subject.standings
    first, *others = standings.metrics_in_order
    rows = [
        [
            Cell(entry.model, _standing(entry, standings)),
            Cell(str(entry.rank), order=entry.rank),
            _score_cell(entry.scores[first.label]),
            _skill_cell(entry.skill.percent),
            *_cost_cells(entry.costs),
            *(_score_cell(entry.scores[column.label]) for column in others),
        ]
        for entry in standings.ranked
    ]
    names = [entry.model for entry in standings.ranked]
    return Table(
        [
            "model",
            "rank",
            first.title,
            "skill",
            "latency",
            "RAM",
            "size",
            *(c.title for c in others),
        ],
        rows,
        note=" ".join(_reading_notes(standings)),
        marked=names.index(standings.recommended) if standings.recommended else None,
        name=subject.named("leaderboard"),
    )


def _standing(entry: Entry, standings: Standings) -> str:
    verdict = standings.verdict
    marks = {
        "recommended": entry.model == standings.recommended,
        "tied": verdict.conclusive and entry.model in verdict.ties,
        "over budget": bool(entry.over_budget),
        "partial": entry.status == "partial",
    }
    return ", ".join(mark for mark, holds in marks.items() if holds)


def _reading_notes(standings: Standings) -> Iterator[str]:
    test = standings.protocol
    directions = dict.fromkeys(c.better for c in standings.metrics if c.better != "lower")
    exceptions = [
        f"{better} for {wording.listed([c.title for c in standings.metrics if c.better == better])}"
        for better in directions
    ]
    yield f"Lower is better{', but ' * bool(exceptions)}{'; '.join(exceptions)}."
    yield (
        f"Skill is how far {standings.skill_metric.title} is below the {standings.baseline} "
        "forecast's. Latency is one fit and one forecast, for each series."
    )
    if not Design(test.resampled, test.n_units, test.reach).enough:
        yield "The test is too short for confidence intervals."
    else:
        drawn = "blocks of the " * (test.resampled == "periods")
        yield (
            f"The ranges are 95% confidence intervals, from resampling {drawn or 'the '}"
            f"{wording.counted(test.n_units, test.resampled)}. Models are tested on their paired "
            "differences, so two can be told apart although their ranges overlap."
        )


def _margins(subject: Subject) -> Table:
    columns = subject.standings.metrics
    rows = [
        [Cell(entry.model)]
        + [
            Cell(f"{number(value)} ± {number(entry.test.margins[label], 3)}", order=value)
            for label, value in entry.test.scores.items()
        ]
        for entry in subject.standings.leaderboard
    ]
    note = (
        "Each mean with 1.96 standard errors over the windows. The windows overlap, so this is how "
        "far another draw of windows could move the mean, not how far new data could."
    )
    header = ["model", *(column.title for column in columns)]
    return Table(header, rows, note=note, name=subject.named("margins"))


def _evidence(subject: Subject) -> Iterator[Block]:
    standings, ranks = subject.standings, subject.standings.ranks
    header = ["model", "bootstrap p", "Diebold-Mariano", "its p, after Holm", "confidence set p"]
    rows = [
        [
            Cell(entry.model),
            figure_cell(evidence.bootstrap_p, probability),
            figure_cell(evidence.dm_statistic),
            figure_cell(evidence.dm_holm_p, probability),
            figure_cell(evidence.mcs_p, probability),
            *([figure_cell(entry.mean_rank)] if ranks else []),
        ]
        for entry in standings.ranked
        if (evidence := entry.evidence)
    ]
    note = (
        f"Each model against {standings.ranked[0].model}. It is called worse where all three "
        "p-values are under 0.05, or the first is under 0.01 and the last under 0.05. The 95% "
        "model confidence set holds the models whose last p-value is 0.05 or more."
    )
    yield Table(header + ["mean rank"] * bool(ranks), rows, note=note, name=subject.named("tests"))
    if ranks:
        yield Paragraph(
            f"Ranked within each of {ranks.n_series:,} series, the models give Friedman's test "
            f"{wording.p_value(ranks.friedman_p)}. By Nemenyi's test, two mean ranks differ where "
            f"they are more than {number(ranks.critical_difference)} apart."
        )


def accuracy_and_cost(subject: Subject) -> Iterator[Block]:
    standings = subject.standings
    ranked = [entry for entry in standings.ranked if entry.costs]
    if not ranked:
        return
    costs = [entry.costs for entry in ranked if entry.costs]
    latencies = np.array([max(cost.latency_ms, 1e-6) for cost in costs])
    memories = np.array([cost.peak_rss_mib for cost in costs])
    plots = [
        _intervals(subject),
        _pareto(subject, ranked, latencies, "Accuracy against latency", "ms for each series"),
        _pareto(subject, ranked, memories, "Accuracy against RAM", "peak MiB"),
    ]
    caption = (
        "Dots are numbered by rank. The dotted line is the Pareto front: no model is both cheaper "
        "and more accurate than one on it."
    )
    yield Figure(subject.named("accuracy"), caption, plots)
    yield Folded("The costs in full", [_costs_table(subject)])


def _scores(entries: Sequence[Entry], label: str) -> Floats:
    """The value and the ends of its interval, by entry."""
    scores = [entry.scores[label] for entry in entries]
    return np.array([[score.value, score.low, score.high] for score in scores], float).T


def _intervals(subject: Subject) -> Plot:
    ranked, column = subject.standings.ranked, subject.standings.column(subject.standings.ranked_by)
    scores = _scores(ranked, column.label)
    traces = [
        Trace("dots", value, np.array([at]), subject.colour_of(entry.model), "", low, high, True)
        for at, (entry, (value, low, high)) in enumerate(
            zip(ranked, scores.T[..., None], strict=True)
        )
    ]
    title = "Accuracy" if np.isnan(scores[1]).all() else "Accuracy, with 95% intervals"
    rows = [f"{entry.rank}. {entry.model}" for entry in ranked]
    axis = f"{column.title} ({column.better} is better)"
    return Plot(title, traces, axis, log_x=spans_decades(scores), rows=rows)


def _pareto(
    subject: Subject, entries: Sequence[Entry], costs: Floats, title: str, unit: str
) -> Plot:
    column = subject.standings.column(subject.standings.ranked_by)
    scores = _scores(entries, column.label)[0]
    # Entries come in order of accuracy, so the front is those cheaper than all before them.
    on_front = costs < np.minimum.accumulate(np.concatenate([[np.inf], costs[:-1]]))
    traces = [Trace("steps", costs[on_front][::-1], scores[on_front][::-1], GREY)]
    traces += [
        Trace(
            "dots",
            costs[[at]],
            scores[[at]],
            subject.colour_of(entry.model),
            bold=True,
            hint=entry.model,
            tag=str(entry.rank),
        )
        # The best are drawn last, and so on top.
        for at, entry in reversed(list(enumerate(entries)))
    ]
    return Plot(title, traces, unit, column.title, spans_decades(costs), spans_decades(scores))


def _costs_table(subject: Subject) -> Table:
    def timing(mean: float | None, margin: float | None) -> Cell:
        return Cell(wording.duration(mean), f"± {wording.duration(margin)}" if margin else "", mean)

    rows = [
        [
            Cell(entry.model),
            Cell(entry.engine),
            Cell(f"{costs.n_fits:,}", order=costs.n_fits),
            timing(costs.fit_ms, costs.fit_ms_me),
            timing(costs.predict_ms, costs.predict_ms_me),
            figure_cell(1000 * costs.cpu_s, wording.duration),
            figure_cell(1000 * costs.startup_s, wording.duration),
            figure_cell(costs.peak_rss_mib, wording.memory),
            figure_cell(costs.model_kb, wording.size),
        ]
        for entry in subject.standings.leaderboard
        if (costs := entry.costs)
    ]
    header = ["model", "engine", "fits", "fit", "predict", "CPU", "start-up", "peak RAM", "size"]
    note = (
        "Fit and predict are means for one call, with 95% margins of error: one series for a local "
        "model, and the whole panel for a global one."
    )
    return Table(header, rows, (0, 1), note, name=subject.named("costs"))
