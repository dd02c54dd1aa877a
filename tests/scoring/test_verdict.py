from dataclasses import replace

import numpy as np
import pytest

from fcast.outcome import Outcome
from fcast.scoring.assess import assess
from fcast.spec.metrics import MetricOptions
from fcast.spec.verdict import Budget
from tests.helpers import seasonal_values
from tests.trials import actuals, costs_of, noisy, outcome_of, trial_of, with_models


def judge(trial, *metrics, **options):
    asked = [MetricOptions(**({"type": m} if isinstance(m, str) else m)) for m in metrics]
    return assess(trial, asked or None, **options).standings


def words(standings):
    return " ".join([standings.verdict.headline, *standings.verdict.sentences])


@pytest.fixture
def contest():
    """`heavy` is a shade more accurate than `light`; `poor` is far worse, and cheapest."""
    trial = trial_of()
    actual = actuals(trial)
    errors = noisy(trial, 1) - actual
    return with_models(
        trial,
        outcome_of("poor", noisy(trial, 8, 1), costs=costs_of(ms=0.1, mib=50, kb=1)),
        outcome_of("heavy", actual + errors, costs=costs_of(ms=900, mib=700, kb=5000)),
        outcome_of("light", actual + 1.02 * errors[:, ::-1], costs=costs_of(ms=2)),
    )


def test_verdict_names_the_best_its_ties_and_the_cheapest_of_them(contest):
    standings = judge(contest)
    verdict = standings.verdict
    assert [entry.model for entry in standings.ranked] == ["heavy", "light", "poor"]
    assert (verdict.most_accurate, verdict.ties, verdict.cheapest) == ("heavy", ["light"], "light")
    assert standings.recommended == "heavy"
    assert verdict.beat_baseline == ["heavy", "light"]
    assert "light cannot be told from it" in words(standings)


def test_prefer_cheapest_takes_the_cheapest_tie_and_not_the_cheapest_model(contest):
    standings = judge(contest, prefer_cheapest=True)
    assert standings.recommended == "light"
    assert "cheapest of the models that tie" in standings.verdict.headline


@pytest.mark.parametrize(
    ("budget", "recommended"),
    [
        ({"latency": "50ms"}, "light"),
        ({"predict_latency": "0.5ms"}, "poor"),
        ({"memory": "100MiB"}, "light"),
        ({"size": "1MB"}, "light"),
        ({"size": "6MB", "latency": "1s"}, "heavy"),
        ({"memory": "10MB"}, None),
    ],
)
def test_recommendation_is_the_most_accurate_within_the_budget(contest, budget, recommended):
    standings = judge(contest, budget=Budget(**budget))
    assert standings.verdict.most_accurate == "heavy"
    assert standings.recommended == recommended
    assert ("heavy is over the budget" in words(standings)) == (recommended != "heavy")


def test_global_and_local_latencies_are_compared_for_each_series():
    trial = trial_of(seasonal_values(20, 120))
    local = outcome_of("local", noisy(trial, 1), costs=costs_of(ms=10, n_fits=20))
    pooled = outcome_of("global", noisy(trial, 1), costs=costs_of(ms=100, n_fits=1))
    standings = judge(with_models(trial, local, pooled))
    assert [entry.costs.latency_ms for entry in standings.ranked] == pytest.approx([10, 5])
    assert standings.verdict.cheapest == "global"


@pytest.mark.parametrize(("n_series", "test", "horizon"), [(1, 6, 1), (1, 24, 24), (200, 12, 12)])
def test_short_test_gives_no_interval_and_no_claim(n_series, test, horizon):
    trial = trial_of(seasonal_values(n_series, 120), test, horizon)
    cheap = outcome_of("cheap", noisy(trial, 9), costs=costs_of(ms=0.01))
    standings = judge(with_models(trial, cheap, good=noisy(trial, 1)), prefer_cheapest=True)
    assert not standings.verdict.conclusive
    assert "too short to tell" in words(standings)
    assert standings.ranked[0].scores["mase"].low is None
    assert (standings.recommended, standings.verdict.beat_baseline) == ("good", [])


def test_unrelated_series_are_resampled_and_ranked():
    trial = trial_of(seasonal_values(1200, 60), 6, 6, align="end")
    standings = judge(with_models(trial, good=noisy(trial, 1), poor=noisy(trial, 1.1, 1)))
    assert standings.protocol.resampled == "series"
    assert standings.verdict.conclusive
    assert standings.verdict.ties == []
    assert standings.ranks.friedman_p < 0.001
    assert standings.entry("good").mean_rank < 1.5 < standings.entry("poor").mean_rank


def test_copies_of_a_series_do_not_narrow_a_calendar_panel_s_interval():
    one = trial_of()
    many = trial_of(np.repeat(one.dataset.panel.values, 50, axis=0))
    alone = judge(with_models(one, m=noisy(one, 1))).ranked[0].scores["rmse"]
    copied = judge(with_models(many, m=noisy(one, 1).repeat(50, axis=0))).ranked[0].scores["rmse"]
    assert (copied.low, copied.high) == pytest.approx((alone.low, alone.high))


@pytest.mark.parametrize("align", ["calendar", "end"])
@pytest.mark.parametrize("aggregate", ["mean", "pooled"])
def test_metric_that_moves_in_jumps_has_an_interval_too(align, aggregate):
    trial = trial_of(seasonal_values(12, 120), 30, align=align)
    metric = {"type": "peak_lag", "aggregate": aggregate}
    score = (
        judge(with_models(trial, m=noisy(trial, 90)), "mae", metric).ranked[0].scores["peak_lag"]
    )
    assert score.low < score.value < score.high


def test_model_with_a_few_huge_errors_is_told_from_a_steady_one():
    trial = trial_of()
    spiky = noisy(trial, 1, 1)
    spiky[:, ::12] += 30
    others = {f"m{seed}": noisy(trial, 1, seed) for seed in range(2, 8)}
    standings = judge(with_models(trial, spiky=spiky, **others), "rmse")
    assert standings.entry("spiky").evidence.dm_holm_p > 0.05
    assert "spiky" not in standings.verdict.ties


def test_twins_tie_and_a_perfect_model_wins_clearly():
    trial = trial_of()
    points = noisy(trial, 1)
    assert judge(with_models(trial, a=points, b=points * (1 + 1e-13))).verdict.ties
    exact = judge(with_models(trial, off=actuals(trial) + 1, exact=actuals(trial)))
    assert (exact.recommended, exact.verdict.ties) == ("exact", [])


def test_skipping_the_hard_series_does_not_win():
    trial = trial_of(seasonal_values(3, 120))
    steady, picky = noisy(trial, 1), noisy(trial, 2, 1)
    steady[2] += 50
    picky[2] = np.nan
    standings = judge(with_models(trial, picky=picky, steady=steady), "mae")
    own = {entry.model: entry.test.scores["mae"] for entry in standings.ranked}
    assert own["picky"] < own["steady"]
    assert standings.recommended == "steady"
    assert (standings.shared_series, standings.shared_points) == (2, 120)
    assert [(f.model, f.series, f.reason) for f in standings.failures] == [
        ("picky", ["s2"], "too short")
    ]


def test_model_that_forecast_little_neither_ranks_nor_shrinks_the_comparison():
    trial = trial_of(seasonal_values(10, 120))
    narrow = actuals(trial)
    narrow[1:] = np.nan
    standings = judge(with_models(trial, narrow=narrow, whole=noisy(trial, 1)))
    assert (standings.entry("narrow").rank, standings.shared_series) == (None, 10)
    assert "narrow is not ranked" in words(standings)


def test_failed_models_are_not_ranked():
    failed = Outcome("slow", "arima", "native", "timeout", "over 10 s")
    standings = judge(with_models(trial_of(), failed))
    assert (standings.leaderboard, standings.recommended) == ([], None)
    assert standings.failures[0].status == "timeout"


def test_sparse_demand_is_ranked_by_rmsse_so_that_zero_does_not_win():
    trial = trial_of(np.tile([0, 0, 0, 4.0], 30), season=1)
    standings = judge(with_models(trial, zero=0 * actuals(trial), rate=0 * actuals(trial) + 1))
    assert (standings.ranked_by, standings.recommended) == ("rmsse", "rate")
    assert standings.verdict.other_winners["mae"] == "zero"


def test_next_metric_ranks_where_the_first_is_undefined():
    trial = trial_of(np.r_[np.full(60, 5.0), np.arange(60)])
    standings = judge(with_models(trial, good=noisy(trial, 1), poor=noisy(trial, 5)))
    assert (standings.ranked_by, standings.recommended) == ("rmse", "good")
    assert standings.entry("good").test.undefined["mase"].series == 1


@pytest.mark.parametrize("metric", ["r2", "r", "peak_similarity", "bias", "peak_lag"])
def test_ranking_follows_the_metric_s_direction(metric):
    trial = trial_of()
    late = np.roll(noisy(trial, 1), 2, axis=1) - 5
    assert (
        judge(with_models(trial, late=late, good=noisy(trial, 0.5)), metric).recommended == "good"
    )


def test_coverage_is_best_nearest_its_level():
    trial = trial_of(levels=[80])
    points = noisy(trial, 1)
    wide, apt = (
        outcome_of(name, points, quantiles=points[..., None] + [-half, half])
        for name, half in (("wide", 50), ("apt", 1.28))
    )
    assert judge(with_models(trial, wide, apt), "coverage").recommended == "apt"


def test_imitators_and_leanings_are_named():
    trial = trial_of()
    last = trial.dataset.panel.values[:, trial.schedule.origins, None]
    good = noisy(trial, 1)
    standings = judge(with_models(trial, last=last, good=good, high=good + 3, low=good - 3))
    verdict = standings.verdict
    assert (verdict.imitators, verdict.run_high, verdict.run_low) == (["last"], ["high"], ["low"])
    assert "runs high, which suits make-to-stock" in words(standings)
    assert "runs low, which suits perishable" in words(standings)


def test_a_bias_that_is_nothing_beside_the_actuals_is_no_leaning():
    trial = trial_of()
    verdict = judge(with_models(trial, near=noisy(trial, 0.001) + 0.003)).verdict
    assert verdict.run_high == []


def test_gain_over_the_user_s_own_forecast_is_shown():
    trial = trial_of()
    plan = outcome_of("plan", noisy(trial, 4), type="column")
    standings = judge(with_models(trial, plan, ours=noisy(trial, 1)))
    assert standings.verdict.gain_over_supplied["plan"].percent.value == pytest.approx(75)
    assert "already have (plan), ours's MASE is 75% lower" in words(standings)
    kept = judge(with_models(trial, plan, ours=noisy(trial, 12)))
    assert kept.verdict.gain_over_supplied["plan"].worse


def test_headline_says_when_the_unlisted_baseline_is_better_than_every_model():
    trial = trial_of()
    assert "seasonal naive forecast did better" in words(
        judge(with_models(trial, m=noisy(trial, 20)))
    )


def test_skill_is_on_the_points_that_the_baseline_has():
    trial = trial_of(seasonal_values(2, 120))
    points = (trial.baseline + actuals(trial)) / 2
    points[1] += 100
    trial = replace(trial, baseline=np.where([[[True]], [[False]]], trial.baseline, np.nan))
    assert judge(with_models(trial, m=points)).ranked[0].skill.percent.value == pytest.approx(50)
