"""What each section of a report is written from, and the pieces that it is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from fcast import store
from fcast.outcome import Outcome, Trial
from fcast.panel import Floats, Ints, Times
from fcast.report.markup import Table
from fcast.report.plots import Figure, colour
from fcast.scoring.assess import Assessment
from fcast.scoring.samples import Samples
from fcast.scoring.summary import Standings


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Picture:
    """An image that is in the results folder already."""

    path: Path
    caption: str


@dataclass(frozen=True)
class Folded:
    """Detail that the reader opens at will."""

    title: str
    blocks: Sequence["Block"]
    opened: bool = False


Block = Paragraph | Bullets | Code | Picture | Table | Figure | Folded


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Subject:
    """One dataset. `allowance` is how many numbers its series may add to the page."""

    trial: Trial
    assessment: Assessment
    allowance: int

    @property
    def standings(self) -> Standings:
        return self.assessment.standings

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.trial)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """The finished models: the recommended one, then the others by rank."""
        found = {outcome.model: outcome for outcome in self.trial.outcomes}
        names = [entry.model for entry in self.standings.leaderboard if entry.test.n_points]
        return [
            found[name] for name in sorted(names, key=lambda n: n != self.standings.recommended)
        ]

    @property
    def models(self) -> list[str]:
        return [outcome.model for outcome in self.outcomes]

    @cached_property
    def errors(self) -> Floats:
        """The leading model's error in each series, by the skill's metric or else the first."""
        cards = self.assessment.scorecards[self.models[0]].cards
        return cards[self.error_label].by_series

    @property
    def error_label(self) -> str:
        labels = [column.label for column in self.standings.metrics]
        label = self.standings.skill_metric.label
        return label if label in labels else self.standings.ranked_by

    @cached_property
    def worst_first(self) -> Ints:
        """The rows of the series that have a score."""
        losses = np.abs(self.errors - self.standings.column(self.error_label).best)
        return np.argsort(-losses, kind="stable")[: np.count_nonzero(~np.isnan(losses))]

    def colour_of(self, model: str) -> str:
        return colour(self.models.index(model))

    def times_of(self, row: int) -> Times:
        times = self.trial.dataset.panel.times
        return np.asarray(times[row % len(times)])

    def named(self, part: str) -> str:
        """A file name for one of this dataset's figures or tables."""
        return f"{store.slug(self.trial.name)}-{part}"
