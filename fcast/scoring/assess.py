"""One dataset, from its trial to its standings and verdict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fcast import store
from fcast.outcome import Outcome, Trial
from fcast.scoring.choice import column_of, metrics_for
from fcast.scoring.expense import expense_of, overruns
from fcast.scoring.ranking import Ranking
from fcast.scoring.samples import Samples
from fcast.scoring.scorecard import Grouping, Scorecard, groupings_of, plain_split, scorecard
from fcast.scoring.sentences import challenger, worded
from fcast.scoring.summary import Entry, Failure, Protocol, Standings
from fcast.scoring.uncertainty import Design, Resampler
from fcast.scoring.verdict import decide
from fcast.spec.metrics import MetricOptions
from fcast.spec.verdict import Budget

_NAMED_SERIES = 5
_MOST_REASONS = 10


@dataclass(frozen=True)
class Assessment:
    """The standings, and each finished model's scores in full under its name."""

    standings: Standings
    metrics: list[MetricOptions]
    scorecards: dict[str, Scorecard]
    groupings: dict[str, Grouping]


def assess(
    trial: Trial,
    asked: Sequence[MetricOptions] | None = None,
    budget: Budget | None = None,
    *,
    prefer_cheapest: bool = False,
    seed: int = 42,
) -> Assessment:
    samples, metrics = Samples(trial), metrics_for(trial, asked)
    resampler = Resampler.of(trial, samples.present, seed)
    groupings = groupings_of(trial.dataset)
    finished = [outcome for outcome in trial.outcomes if outcome.points is not None]
    cards = {o.model: scorecard(samples.of(o), metrics, resampler, groupings) for o in finished}
    ranking = Ranking(samples, cards, metrics, resampler)
    leaderboard, ranks = ranking.place(
        [_entry(outcome, cards[outcome.model], samples, metrics, budget) for outcome in finished]
    )
    standings = Standings(
        name=trial.name,
        target=trial.dataset.target,
        simulated=trial.dataset.simulated,
        protocol=_protocol(samples, resampler.design),
        metrics=[column_of(metric) for metric in metrics],
        ranked_by=ranking.metric.label,
        skill_metric=column_of(ranking.skill_metric),
        baseline="seasonal naive" if trial.dataset.panel.season > 1 else "naive",
        shared_series=int(ranking.shared.any(axis=(1, 2)).sum()),
        shared_points=int(ranking.shared.sum()),
        leaderboard=leaderboard,
        failures=[failure for outcome in trial.outcomes for failure in _failures(outcome, trial)],
        ranks=ranks,
    )
    return Assessment(_judged(standings, ranking, prefer_cheapest), metrics, cards, groupings)


def _judged(standings: Standings, ranking: Ranking, prefer_cheapest: bool) -> Standings:
    verdict = decide(standings, prefer_cheapest)
    standings = replace(standings, verdict=verdict, recommended=verdict.recommended)
    if model := challenger(standings):
        supplied = [entry.model for entry in standings.leaderboard if entry.type == "column"]
        gains = {name: ranking.gain(model, name) for name in supplied}
        standings = replace(standings, verdict=replace(verdict, gain_over_supplied=gains))
    return replace(standings, verdict=worded(standings))


def _entry(
    outcome: Outcome,
    card: Scorecard,
    samples: Samples,
    metrics: Sequence[MetricOptions],
    budget: Budget | None,
) -> Entry:
    costs = expense_of(outcome, samples.trial)
    return Entry(
        model=outcome.model,
        type=outcome.type,
        engine=outcome.engine,
        status=outcome.status,
        test=card.split,
        train=None if outcome.train is None else plain_split(samples.train(outcome.train), metrics),
        costs=costs,
        over_budget=overruns(costs, budget),
    )


def _protocol(samples: Samples, design: Design) -> Protocol:
    schedule = samples.trial.schedule
    draws = None if schedule.draws is None else schedule.draws.tolist()
    return Protocol(
        n_series=samples.trial.dataset.panel.n_series,
        n_points=int(np.count_nonzero(samples.present)),
        n_origins=len(schedule.origins),
        horizon=int(schedule.lengths.max()),
        random_windows=None if draws is None else len(draws),
        resampled=design.units,
        n_units=design.count,
        reach=design.reach,
        fingerprint=store.digest(
            schedule.origins.tolist(),
            schedule.lengths.tolist(),
            schedule.delay,
            draws,
            design.units,
        ),
    )


def _failures(outcome: Outcome, trial: Trial) -> Iterator[Failure]:
    """Reasons that differ only in their numbers are one kind, shown by the first of them."""
    ids = trial.dataset.panel.ids
    if outcome.points is None:
        yield Failure(outcome.model, outcome.status, outcome.reason, len(ids), [])
        return
    kinds: dict[str, list[int]] = {}
    for row, reason in sorted(outcome.failures.items()):
        kind = re.sub(r'[-\d.]+|"[^"]*"', "", reason)
        kinds.setdefault(kind if kind in kinds or len(kinds) < _MOST_REASONS else "", []).append(
            row
        )
    for kind, rows in kinds.items():
        reason = outcome.failures[rows[0]] if kind else "other reasons, given in series.parquet"
        yield Failure(
            outcome.model, outcome.status, reason, len(rows), ids[rows[:_NAMED_SERIES]].tolist()
        )
