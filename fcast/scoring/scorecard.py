"""One model's scores on its own points: overall, by series, and by each id column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fcast.dataset import Dataset
from fcast.metrics.formulas import FORMULAS
from fcast.metrics.sample import Sample
from fcast.metrics.score import Score
from fcast.panel import Floats, Ints, Labels
from fcast.scoring.summary import Split, Undefined, defined
from fcast.scoring.uncertainty import Estimate, Resampler
from fcast.spec.metrics import MetricOptions

_MOST_LONE_GROUPS = 1000


@dataclass(frozen=True)
class Grouping:
    """The values of an id column, and each series' position among them."""

    names: Labels
    codes: Ints


@dataclass(frozen=True)
class Card:
    """One metric. `left_out` counts each series' points that it cannot score."""

    estimate: Estimate
    by_series: Floats
    left_out: Ints
    margin: float
    by_group: dict[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Scorecard:
    """`counts` holds each series' number of points, and `cards` each metric under its label."""

    counts: Ints
    cards: dict[str, Card]
    split: Split


def groupings_of(dataset: Dataset) -> dict[str, Grouping]:
    """Every id column, but for one that merely lists the series of a large panel."""
    found = {
        name: Grouping(*np.unique(labels, return_inverse=True))
        for name, labels in dataset.keys.items()
    }
    return {
        name: grouping
        for name, grouping in found.items()
        if len(grouping.names) < max(dataset.panel.n_series, _MOST_LONE_GROUPS)
    }


def scorecard(
    sample: Sample,
    metrics: Sequence[MetricOptions],
    resampler: Resampler,
    groupings: Mapping[str, Grouping],
) -> Scorecard:
    cards = {}
    for metric in metrics:
        score = Score(metric, sample)
        by_group = {name: score.by_group(grouping.codes) for name, grouping in groupings.items()}
        cards[metric.label] = Card(
            resampler.estimate(score), score.by_series, score.left_out, score.margin, by_group
        )
    gaps = {metric.label: _undefined(metric, cards[metric.label], sample) for metric in metrics}
    drawn = sample.draws is not None
    split = Split(
        *_sizes(sample),
        scores={label: defined(card.estimate.value) for label, card in cards.items()},
        margins={label: defined(card.margin) for label, card in cards.items() if drawn},
        undefined={label: gap for label, gap in gaps.items() if gap.series or gap.points},
    )
    return Scorecard(sample.counts, cards, split)


def plain_split(sample: Sample, metrics: Sequence[MetricOptions]) -> Split:
    """The scores alone, for the train split."""
    return Split(*_sizes(sample), {m.label: defined(Score(m, sample).value) for m in metrics})


def why_undefined(metric: MetricOptions) -> str:
    if metric.lead_time:
        return f"no run of {metric.lead_time} steps that it can score"
    return FORMULAS[metric.type].undefined


def _sizes(sample: Sample) -> tuple[int, int]:
    return int(np.count_nonzero(sample.counts)), int(sample.counts.sum())


def _undefined(metric: MetricOptions, card: Card, sample: Sample) -> Undefined:
    series = np.count_nonzero(np.isnan(card.by_series) & (sample.counts > 0))
    return Undefined(int(series), int(card.left_out.sum()), why_undefined(metric))
