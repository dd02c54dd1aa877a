"""Where the errors fall: in training or testing, by step, over time, and by series."""

from collections.abc import Iterator

import numpy as np

from fcast.metrics.score import mean_of_defined
from fcast.panel import Floats, Ints
from fcast.report.markup import Cell, Table, figure_cell
from fcast.report.plots import GREY, Figure, Plot, Trace, colour, spans_decades
from fcast.report.subject import Block, Folded, Subject
from fcast.scoring.samples import points_of

_MOST_STRETCHES = 14
_MOST_ROWS = 10
_MOST_GROUPS = 30


def train_and_test(subject: Subject) -> Iterator[Block]:
    standings = subject.standings
    entries = [entry for entry in standings.leaderboard if entry.train and entry.train.n_points]
    if not entries:
        return
    columns = [
        column
        for column in standings.metrics_in_order
        if any(entry.train and entry.train.scores[column.label] is not None for entry in entries)
    ]
    plots = []
    for column in columns[:1]:
        splits = [(entry.train or entry.test, entry.test) for entry in entries]
        scores = np.array([[s.scores[column.label] for s in pair] for pair in splits], float)
        rows = np.arange(len(entries))
        traces = [
            Trace("rings", scores[:, 0], rows, GREY, "train", scores.min(1), scores.max(1), True),
            Trace("dots", scores[:, 1], rows, colour(0), "test", bold=True),
        ]
        names = [entry.model for entry in entries]
        plots.append(
            Plot(
                "",
                traces,
                column.title,
                log_x=spans_decades(scores[:, 1]) and bool(np.nanmin(scores) > 0),
                rows=names,
            )
        )
    caption = (
        "Train scores are the first fit's one-step errors on the data that it learnt from. A model "
        "whose test score falls much further behind than the others' has learnt noise."
    )
    if plots:
        yield Figure(subject.named("train"), caption, plots)
    cells = [
        [Cell(entry.model), *(figure_cell(entry.train.scores[c.label]) for c in columns)]
        for entry in entries
        if entry.train
    ]
    header = ["model", *(column.title for column in columns)]
    yield Folded("All train scores", [Table(header, cells, name=subject.named("train"))])


def by_step_and_time(subject: Subject) -> Iterator[Block]:
    schedule, panel = subject.trial.schedule, subject.trial.dataset.panel
    models = [entry.model for entry in subject.standings.ranked]
    if not models:
        return
    title, totals, counts = _absolute_errors(subject, models)
    made = schedule.columns >= 0
    periods, positions = np.unique(schedule.columns[made], return_inverse=True)
    stretch = -(-len(periods) // _MOST_STRETCHES)

    def plot(heading: str, groups: Ints, x: Floats | Ints, x_title: str) -> Plot:
        with np.errstate(invalid="ignore"):
            sums = np.array([np.bincount(groups, total[made]) for total in totals])
            means = sums / np.bincount(groups, counts[made])
        traces = [
            Trace("line", x, y, subject.colour_of(model), model, bold=model == subject.models[0])
            for model, y in zip(models, means, strict=True)
        ]
        lopsided = spans_decades(mean_of_defined(means)) and not (means == 0).any()
        return Plot(heading, traces, x_title, title, log_y=lopsided)

    plots, steps = [], np.nonzero(made)[1]
    caption = "On the points that all the models share."
    if steps.any():
        plots.append(plot("By steps ahead", steps, np.arange(steps.max() + 1) + 1, "step"))
    if len(periods) > 1 and len(schedule.origins) > 1:
        starts, dated = periods[::stretch], len(panel.times) == 1
        x = panel.times[0, starts] if dated else starts - periods[0] + 1
        plots.append(plot("Over time", positions // stretch, x, "" if dated else "test period"))
        caption += f" Each point over time covers {stretch} periods from there on." * (stretch > 1)
    if plots:
        yield Figure(subject.named("errors"), caption, plots)


def _absolute_errors(subject: Subject, models: list[str]) -> tuple[str, list[Floats], Floats]:
    """Their name, each model's sums by origin and step, and the counts. A panel's are scaled."""
    samples = subject.samples
    outcomes = {outcome.model: outcome for outcome in subject.outcomes}
    shared = np.logical_and.reduce([samples.covered_by(outcomes[model]) for model in models])
    scales = samples.training.naive_error(None, 1)[:, None, None]
    scaled = len(scales) > 1 and (shared & (scales > 0)).any()
    if scaled:
        shared &= scales > 0
    divisors = np.where(scales > 0, scales, 1) if scaled else 1
    totals = [
        (np.abs(points_of(outcomes[model]) - samples.actual) / divisors).sum(axis=0, where=shared)
        for model in models
    ]
    return "MASE" if scaled else "MAE", totals, shared.sum(axis=0)


def worst_series(subject: Subject) -> Iterator[Block]:
    panel = subject.trial.dataset.panel
    if panel.n_series == 1 or not subject.outcomes or not len(subject.worst_first):
        return
    label, rows = subject.error_label, subject.worst_first[:_MOST_ROWS]
    cards = [subject.assessment.scorecards[model].cards[label] for model in subject.models]
    cells = [
        [
            Cell(str(panel.ids[row])),
            figure_cell(np.nanmean(subject.samples.actual[row])),
            *(figure_cell(card.by_series[row]) for card in cards),
        ]
        for row in rows
    ]
    note = (
        f"{subject.standings.column(label).title} in the {len(rows)} series where "
        f"{subject.models[0]} does worst; its median series has "
        f"{figure_cell(np.nanmedian(subject.errors))}. series.parquet has them all."
    )
    header = ["series", "mean actual", *subject.models]
    yield Table(header, cells, note=note, name=subject.named("worst"))


def by_group(subject: Subject) -> Iterator[Block]:
    if not subject.outcomes:
        return
    column = subject.standings.column(subject.standings.ranked_by)
    cards = [subject.assessment.scorecards[model].cards[column.label] for model in subject.models]
    for name, grouping in subject.assessment.groupings.items():
        sizes = np.bincount(grouping.codes)
        # A few lone series are all among the worst already, and many are too many to list.
        if len(sizes) == 1 or (sizes.max() == 1 and not _MOST_ROWS < len(sizes) <= _MOST_GROUPS):
            continue
        shown = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
        cells = [
            [
                Cell(str(grouping.names[at])),
                Cell(f"{sizes[at]:,}", order=int(sizes[at])),
                *(figure_cell(card.by_group[name][at]) for card in cards),
            ]
            for at in shown
        ]
        some = f" {len(shown)} of the {len(sizes):,} groups are shown." * (len(shown) < len(sizes))
        note = f"Each model on its own points.{some} groups.csv has every metric and group."
        table = Table([name, "series", *subject.models], cells, note=note)
        yield Folded(f"{column.title} by {name}", [table], opened=len(shown) <= _MOST_ROWS)
