"""What the models found: orders, parameters, importances, components and smooths."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from fcast import store, wording
from fcast.outcome import Curve, Finding, Outcome
from fcast.report.markup import Cell, Table
from fcast.report.plots import Figure, Plot, Trace
from fcast.report.subject import Block, Folded, Paragraph, Subject
from fcast.scoring.uncertainty import ALPHA

_MOST_TERMS = 15
_OPEN_ROWS = 10
_MOST_CHOICES = 5
_MOST_CURVES = 12
_MOST_POINTS = 600
_MOST_SERIES = 8


def what_was_found(subject: Subject) -> Iterator[Block]:
    explained = [outcome for outcome in subject.outcomes if outcome.findings or outcome.curves]
    if explained:
        yield Paragraph("From each model's last fit. findings.csv has every value.")
    for outcome in explained:
        blocks: list[Block] = [_curves(subject, outcome)] if outcome.curves else []
        blocks += _tally(outcome.findings)
        yield Folded(outcome.model, blocks, opened=outcome is explained[0] or bool(outcome.curves))


def _tally(findings: Sequence[Finding]) -> Iterator[Block]:
    """The first kinds in the open, as models give their main findings first; the rest folded."""
    kinds: dict[str, dict[str, list[float | str]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        kinds[finding.kind][finding.term].append(finding.value)
    shown: list[list[Cell]] = []
    folded: list[list[Cell]] = []
    for kind, terms in kinds.items():
        common = sorted(terms, key=lambda term: -len(terms[term]))[:_MOST_TERMS]
        rows = shown if len(shown) < _OPEN_ROWS and not folded else folded
        label = Cell(kind.replace("_", " "))
        rows += [[label, Cell(term), Cell(_summary(kind, terms[term]))] for term in common]
        if left := len(terms) - len(common):
            rows.append([label, Cell(f"{left:,} more"), Cell("in findings.csv")])
    header, words = ["kind", "term", "value"], (0, 1, 2)
    if shown:
        yield Table(header, shown, words)
    if folded:
        yield Folded("More findings", [Table(header, folded, words)])


def _summary(kind: str, values: Sequence[float | str]) -> str:
    """One value as it is; several as a tally of choices, or as their median and range."""
    numbers = [value for value in values if not isinstance(value, str) and value == value]
    if len(values) == 1:
        return _plain(values[0])
    if not numbers:
        counts = Counter(map(str, values)).most_common()
        tally = [f"{choice} in {count:,}" for choice, count in counts[:_MOST_CHOICES]]
        rest = sum(count for _, count in counts[_MOST_CHOICES:])
        return f"{'; '.join(tally + [f'others in {rest:,}'] * bool(rest))} series"
    over = wording.counted(len(numbers), "series")
    if kind == "p_value":
        return f"under {ALPHA} in {sum(value < ALPHA for value in numbers):,} of {over}"
    middle, least, most = (_plain(pick) for pick in (median(numbers), min(numbers), max(numbers)))
    return f"median {middle}, from {least} to {most} over {over}"


def _plain(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if float(value).is_integer() else wording.number(value)


def _curves(subject: Subject, outcome: Outcome) -> Figure:
    available = list(dict.fromkeys(curve.series for curve in outcome.curves))
    names = list(dict.fromkeys(curve.name for curve in outcome.curves))[:_MOST_CURVES]
    longest = max(len(curve.x) for curve in outcome.curves)
    room = subject.allowance // (8 * min(longest, _MOST_POINTS) * len(names))
    series = available[: min(max(room, 1), _MOST_SERIES)]
    traces: dict[str, list[Trace]] = defaultdict(list)
    for at, one in enumerate(series):
        curves = [curve for curve in outcome.curves if curve.series == one and curve.name in names]
        height = max((float(np.ptp(np.nan_to_num(curve.y))) for curve in curves), default=0)
        for curve in curves:
            colour = subject.colour_of(outcome.model)
            traces[curve.name] += _traces(curve, height, colour, {"series": at})
    caption = f"The parts of {outcome.model}'s fit, with their uncertainty, on like scales."
    if longest > _MOST_POINTS:
        caption += f" The last {_MOST_POINTS} periods are shown."
    if len(series) < (total := subject.trial.dataset.panel.n_series) and series != [""]:
        caption += f" The interactive chart has the first {len(series)} of the {total:,} series."
    plots = [Plot(name, drawn) for name, drawn in traces.items()]
    name = subject.named(f"curves-{store.slug(outcome.model)}")
    return Figure(name, caption, plots, {"series": series})


def _traces(curve: Curve, height: float, colour: str, when: dict[str, int]) -> Iterator[Trace]:
    kept = np.s_[-_MOST_POINTS:]
    x, y = curve.x[kept], curve.y[kept]
    if curve.lower is not None and curve.upper is not None:
        yield Trace("band", x, y, colour, "", curve.lower[kept], curve.upper[kept], when=when)
    yield Trace("line", x, y, colour, when=when)
    # On an axis of its own, a part that does nothing would look as large as the largest.
    middle = (np.fmin.reduce(y) + np.fmax.reduce(y)) / 2
    yield Trace("room", x[[0, -1]], middle + np.array([-height, height]) / 2, when=when)
