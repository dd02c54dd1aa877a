"""Which model to use."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fcast.scoring.significance import told_apart
from fcast.scoring.summary import Column, Entry, Standings, Verdict


def decide(standings: Standings, prefer_cheapest: bool) -> Verdict:
    """The verdict's facts. Its sentences are written from them."""
    ranked = standings.ranked
    if not ranked:
        return Verdict()
    best = ranked[0]
    conclusive = best.evidence is not None
    tied = [entry for entry in ranked if not told_apart(entry.evidence)]
    winners = {column.label: _winner(ranked, column) for column in standings.metrics}
    verdict = Verdict(
        conclusive=conclusive,
        most_accurate=best.model,
        ties=[entry.model for entry in tied[1:]],
        # Without a test, the ties are all the models, and the cheapest of them may be the worst.
        cheapest=_cheapest(tied) if conclusive else None,
        other_winners={
            label: name for label, name in winners.items() if name and name != best.model
        },
        beat_baseline=[entry.model for entry in ranked if entry.skill.better],
        imitators=[entry.model for entry in ranked if entry.imitates],
        run_high=[entry.model for entry in ranked if entry.runs == "high"],
        run_low=[entry.model for entry in ranked if entry.runs == "low"],
    )
    affordable = [entry for entry in ranked if not entry.over_budget]
    cheapest = _cheapest([entry for entry in tied if not entry.over_budget])
    if prefer_cheapest and conclusive and cheapest:
        return replace(verdict, recommended=cheapest)
    return replace(verdict, recommended=affordable[0].model if affordable else None)


def _cheapest(entries: Sequence[Entry]) -> str | None:
    def latency(entry: Entry) -> float:
        return entry.costs.latency_ms if entry.costs else math.inf

    return min(entries, key=latency).model if entries else None


def _winner(ranked: Sequence[Entry], column: Column) -> str | None:
    """A draw goes to the higher rank."""
    values = {entry.model: entry.scores[column.label].value for entry in ranked}
    losses = {
        model: abs(value - column.best) for model, value in values.items() if value is not None
    }
    least = min(losses.values(), default=0)
    return next((model for model, loss in losses.items() if math.isclose(loss, least)), None)
