"""The leaderboard: every model on the same points, in order, with the evidence between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fcast.metrics.formulas import scale_of
from fcast.metrics.sample import Sample
from fcast.metrics.score import Score
from fcast.outcome import Outcome
from fcast.panel import Bools
from fcast.scoring import habits, significance
from fcast.scoring.samples import Samples
from fcast.scoring.scorecard import Scorecard, scorecard
from fcast.scoring.summary import Entry, Gain, Ranks
from fcast.scoring.uncertainty import Estimate, Resampler
from fcast.spec.metrics import MetricOptions


class Ranking:
    """Models are compared on the points that they share, so skipping hard series gains nothing."""

    def __init__(
        self,
        samples: Samples,
        own: Mapping[str, Scorecard],
        metrics: Sequence[MetricOptions],
        resampler: Resampler,
    ) -> None:
        self._samples, self._resampler = samples, resampler
        self._outcomes = {o.model: o for o in samples.trial.outcomes if o.model in own}
        models, self.shared = self._admit(own)
        size = np.count_nonzero(self.shared)
        self.cards = {
            model: own[model]
            if own[model].split.n_points == size
            else scorecard(self._sample(model), metrics, resampler, {})
            for model in models
        }
        scored = [metric for metric in metrics if self._defined(metric.label)]
        self.metric = (scored or metrics)[0]
        errors = (m for m in scored if scale_of(m).is_error and not m.needs_intervals)
        self.skill_metric = next(errors, MetricOptions(type="mae"))
        # A draw goes to the model that forecast more.
        self.order = sorted(
            self._defined(self.metric.label),
            key=lambda model: (self._estimate(model).loss, -own[model].split.n_points),
        )

    def place(self, entries: Sequence[Entry]) -> tuple[list[Entry], Ranks | None]:
        """The entries in order of rank, with all that compares them filled in."""
        resampler, trial = self._resampler, self._samples.trial
        estimates = [self._estimate(model) for model in self.order]
        evidence = significance.evidence_against(estimates, resampler.design, resampler.seed)
        skills = self._gains(self.order, self._samples.test(trial.baseline), self.shared)
        means, ranks = self._mean_ranks()
        waiting = {entry.model: entry for entry in entries}
        placed = []
        for at, model in enumerate(self.order):
            sample = self._sample(model)
            lean, runs = habits.lean(sample, resampler)
            cards = self.cards[model].cards
            entry = replace(
                waiting.pop(model),
                rank=at + 1,
                scores={label: card.estimate.interval for label, card in cards.items()},
                skill=skills[at],
                evidence=evidence[at] if evidence else None,
                mean_rank=means.get(model),
                lean=lean,
                runs=runs,
                imitates=habits.imitates(sample, trial),
            )
            placed.append(entry)
        return [*placed, *waiting.values()], ranks

    def gain(self, model: str, reference: str) -> Gain:
        """Of one model over another, on the points that these two share."""
        sample = self._samples.of(self._outcomes[reference])
        return self._gains([model], sample, self._samples.covered_by(self._outcomes[model]))[0]

    def _admit(self, own: Mapping[str, Scorecard]) -> tuple[list[str], Bools]:
        """Leave out a model that would shrink the shared points to under half of the most."""
        sizes = {model: card.split.n_points for model, card in own.items()}
        admitted, shared = set(), self._samples.present
        for model in sorted(sizes, key=lambda model: -sizes[model]):
            narrowed = shared & self._samples.covered_by(self._outcomes[model])
            if sizes[model] and 2 * np.count_nonzero(narrowed) >= max(sizes.values()):
                admitted.add(model)
                shared = narrowed
        return [model for model in own if model in admitted], shared

    def _sample(self, model: str) -> Sample:
        return self._samples.of(self._outcomes[model]).only(self.shared)

    def _estimate(self, model: str) -> Estimate:
        return self.cards[model].cards[self.metric.label].estimate

    def _defined(self, label: str) -> list[str]:
        values = {model: card.cards[label].estimate.value for model, card in self.cards.items()}
        return [model for model, value in values.items() if not math.isnan(value)]

    def _gains(self, models: Sequence[str], reference: Sample, points: Bools) -> list[Gain]:
        reference = reference.only(points)
        ours = [self._error(self._outcomes[model], reference.present) for model in models]
        theirs = self._resampler.estimate(Score(self.skill_metric, reference))
        return significance.gains(ours, theirs, self._resampler.design)

    def _error(self, outcome: Outcome, points: Bools) -> Estimate:
        known = self.cards.get(outcome.model)
        label = self.skill_metric.label
        if known and known.split.scores.get(label) and np.array_equal(points, self.shared):
            return known.cards[label].estimate
        sample = self._samples.of(outcome).only(points)
        return self._resampler.estimate(Score(self.skill_metric, sample))

    def _mean_ranks(self) -> tuple[dict[str, float], Ranks | None]:
        if self._resampler.design.units != "series" or not self.order:
            return {}, None
        values = [self.cards[model].cards[self.metric.label].by_series for model in self.order]
        found = significance.mean_ranks(scale_of(self.metric).loss(np.array(values)))
        return (
            (dict(zip(self.order, found[0].tolist(), strict=True)), found[1])
            if found
            else ({}, None)
        )
