"""The verdict in plain words."""

from collections.abc import Iterator
from dataclasses import replace

from fcast.scoring.summary import Entry, Gain, Standings, Verdict
from fcast.scoring.uncertainty import Design
from fcast.wording import agreeing, counted, duration, listed, number, percent, signed_percent, span

_ROUNDING = 1e-6
_FEW_STRETCHES = 6


def worded(standings: Standings) -> Verdict:
    verdict = standings.verdict
    if not standings.ranked:
        finished = (
            "has a score, so there is nothing to rank" if standings.leaderboard else "finished"
        )
        return replace(verdict, headline=f"No model {finished}.")
    topics = (_accuracy, _ties, _budget, _baseline, _supplied, _other_metrics, _habits, _points)
    sentences = [sentence for topic in topics for sentence in topic(standings)]
    return replace(verdict, headline=_headline(standings), sentences=sentences)


def _headline(standings: Standings) -> str:
    verdict = standings.verdict
    if verdict.recommended is None:
        return "No model fits the budget."
    chosen = standings.entry(verdict.recommended)
    advice = f"{'Keep' if chosen.type == 'column' else 'Use'} {chosen.model}"
    if all((entry.skill.percent.value or 0) < -_ROUNDING for entry in standings.ranked):
        return f"{advice} if it must be one of these: the {standings.baseline} forecast did better."
    if len(standings.ranked) == 1:
        return f"{advice}, the only model ranked."
    if any(
        entry.rank and not entry.over_budget for entry in standings.ranked[: (chosen.rank or 1) - 1]
    ):
        return f"{advice}: the cheapest of the models that tie for the lead."
    if chosen.rank != 1:
        return f"{advice}: the most accurate model within the budget."
    if not verdict.conclusive:
        return f"{advice} for now: it leads, but the lead cannot be tested."
    if verdict.ties:
        return f"{advice}: the most accurate, though not clearly so."
    return f"{advice}: clearly the most accurate."


def _accuracy(standings: Standings) -> Iterator[str]:
    best, column = standings.ranked[0], standings.column(standings.ranked_by)
    if column != standings.metrics[0]:
        yield f"{standings.metrics[0].title} is undefined here, so {column.title} ranks the models."
    score = best.scores[column.label]
    interval = f" (95% interval {span(score.low, score.high)})"
    claim = "is the most accurate, with" if len(standings.ranked) > 1 else "has"
    yield (
        f"{best.model} {claim} {column.title} {number(score.value)}"
        f"{'' if score.low is None else interval}."
    )


def _ties(standings: Standings) -> Iterator[str]:
    verdict, test, best = standings.verdict, standings.protocol, standings.ranked[0]
    design = Design(test.resampled, test.n_units, test.reach)
    if not design.enough:
        ahead = f" forecast up to {test.reach} ahead" if test.reach > 1 else ""
        unrelated = (
            ", or set `align: end` if the series are unrelated" if test.n_series >= 10 else ""
        )
        yield (
            f"This test is too short to tell a real difference from luck: it has "
            f"{counted(design.count, 'period')}{ahead}, and needs {design.needed}. "
            f"Raise `backtest.test`{unrelated}."
        )
    elif len(standings.ranked) == 1:
        return
    elif not verdict.conclusive:
        title = standings.column(standings.ranked_by).title
        yield f"Differences in {title} cannot be tested: put another metric first to test them."
    elif not verdict.ties:
        yield "Every other model is worse by more than chance would explain."
    else:
        yield f"{listed(verdict.ties)} cannot be told from it on this test.{_erratic(standings)}"
        yield from _cheapest(best, standings.entry(verdict.cheapest or best.model), standings)
        if (stretches := round(test.n_units / test.reach)) < _FEW_STRETCHES:
            yield (
                f"The test holds only about {stretches} independent stretches, so even a wide gap "
                "can be chance. A longer `backtest.test` would tell more."
            )


def _erratic(standings: Standings) -> str:
    """Why a model can tie although one ranked above it does not."""
    ties = standings.verdict.ties
    behind = [model for at, model in enumerate(ties) if standings.entry(model).rank != at + 2]
    if not behind:
        return ""
    return f" {agreeing(behind, 'is', 'are')} further behind, but too unevenly to be ruled out."


def _cheapest(best: Entry, cheapest: Entry, standings: Standings) -> Iterator[str]:
    if best.costs is None or cheapest.costs is None:
        return
    work = f"{duration(cheapest.costs.latency_ms)} to fit and forecast a series"
    if cheapest is best:
        yield f"{best.model} is also the cheapest of these, at {work}."
    else:
        column = standings.column(standings.ranked_by)
        yield (
            f"The cheapest of these is {cheapest.model}, with {column.title} "
            f"{number(cheapest.scores[column.label].value)}: {work}, against "
            f"{duration(best.costs.latency_ms)} for {best.model}."
        )


def _budget(standings: Standings) -> Iterator[str]:
    """Only the models that the budget kept from being recommended."""
    for entry in standings.ranked:
        if entry.model == standings.verdict.recommended:
            break
        if entry.over_budget:
            yield f"{entry.model} is over the budget: {listed(entry.over_budget)}."


def _baseline(standings: Standings) -> Iterator[str]:
    winners, baseline = standings.verdict.beat_baseline, f"the {standings.baseline} forecast"
    subject = standings.entry(winners[0]) if winners else standings.ranked[0]
    if (skill := subject.skill.percent.value) is None:
        return
    gain = f"{subject.model}'s {_gain(subject.skill, standings)}"
    if len(winners) > 3:
        yield f"{len(winners)} of the {len(standings.ranked)} models beat {baseline}; {gain}."
    elif winners:
        yield f"{agreeing(winners, 'beats', 'beat')} {baseline}; {gain}."
    elif abs(skill) < _ROUNDING:
        yield f"No model beats {baseline}."
    elif skill < 0:
        yield f"The best model does not beat {baseline}: {gain}."
    elif subject.skill.percent.low is None:
        yield f"Against {baseline}, {gain}."
    else:
        tried = f" with {len(standings.ranked)} models tried" * (subject.skill.percent.low > 0)
        yield f"No model is shown to beat {baseline}: {gain}, which{tried} may be chance."


def _supplied(standings: Standings) -> Iterator[str]:
    verdict = standings.verdict
    for name, gain in verdict.gain_over_supplied.items():
        if gain.percent.value is not None:
            doubt = "" if gain.better or gain.worse else ", which may be chance"
            yield (
                f"Against the forecast you already have ({name}), {challenger(standings)}'s "
                f"{_gain(gain, standings)}{doubt}."
            )


def challenger(standings: Standings) -> str | None:
    """The model that is set against a forecast the user supplied: the one to use, or the best."""
    models = [entry.model for entry in standings.ranked if entry.type != "column"]
    recommended = standings.verdict.recommended
    return recommended if recommended in models else next(iter(models), None)


def _gain(gain: Gain, standings: Standings) -> str:
    value, low, high = gain.percent.value or 0, gain.percent.low, gain.percent.high
    text = f"{standings.skill_metric.title} is {_change(value)}"
    if low is None or high is None:
        return text
    if low * high > 0:
        near, far = sorted((abs(low), abs(high)))
        return f"{text} ({percent(near)} to {percent(far)})"
    return f"{text} (from {_change(low)} to {_change(high)})"


def _change(gain: float) -> str:
    return f"{percent(abs(gain))} {'lower' if gain >= 0 else 'higher'}"


def _other_metrics(standings: Standings) -> Iterator[str]:
    titles: dict[str, list[str]] = {}
    for label, model in standings.verdict.other_winners.items():
        titles.setdefault(model, []).append(standings.column(label).title)
    if titles:
        wins = "; ".join(f"{model} by {listed(metrics)}" for model, metrics in titles.items())
        yield f"Another metric would pick another winner: {wins}."
    elif len(standings.metrics) > 1 and len(standings.ranked) > 1:
        yield f"{standings.ranked[0].model} also leads by every other metric."


def _habits(standings: Standings) -> Iterator[str]:
    verdict = standings.verdict
    if verdict.imitators:
        yield (
            f"{agreeing(verdict.imitators, 'only imitates', 'only imitate')} the last value, "
            "and will see each turn late."
        )
    for models, side, stock in (
        (verdict.run_high, "high", "make-to-stock goods, where running out costs most"),
        (verdict.run_low, "low", "perishable or costly goods, where a surplus costs most"),
    ):
        leans = [f"{m} ({signed_percent(standings.entry(m).lean.value)})" for m in models]
        if leans:
            yield f"{agreeing(leans, 'runs', 'run')} {side}, which suits {stock}."


def _points(standings: Standings) -> Iterator[str]:
    most = max(entry.test.n_points for entry in standings.ranked)
    short = [entry.model for entry in standings.ranked if entry.test.n_points < most]
    if standings.shared_points < most:
        yield (
            f"{listed(short) or 'Some models'} could not forecast everything, so all are compared "
            f"on the {counted(standings.shared_points, 'point')} of "
            f"{counted(standings.shared_series, 'series')} that they share."
        )
    for entry in standings.leaderboard[len(standings.ranked) :]:
        if entry.test.scores[standings.ranked_by] is None:
            yield f"{entry.model} is not ranked, as its score is undefined."
        else:
            yield (
                f"{entry.model} is not ranked, as it shares too few points with the others: it "
                f"forecast {entry.test.n_points:,} of {standings.protocol.n_points:,}."
            )
