import numpy as np
import pytest
from arch.bootstrap import CircularBlockBootstrap
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks.calibration import SCENARIOS, WORSE, called_different, coverage
from fcast.scoring.assess import assess
from fcast.scoring.significance import diebold_mariano, holm, mean_ranks, told_apart
from fcast.scoring.summary import Evidence
from fcast.scoring.uncertainty import Design
from fcast.spec.metrics import MetricOptions
from tests.trials import actuals, trial_of, with_models

TIME = np.arange(1, 61)
FIRST = np.sin(TIME * 1.3) + 0.5 * np.cos(TIME / 3)
SECOND = 1.2 * np.cos(TIME * 0.7) + 0.3 * np.sin(TIME / 5)


# From R's forecast::dm.test(FIRST[1:n], SECOND[1:n], h = horizon, power = power).
@pytest.mark.parametrize(
    ("count", "horizon", "power", "statistic", "p_value"),
    [
        (60, 1, 2, -1.03849072727, 0.30327900311),
        (60, 1, 1, -1.1593001818, 0.251004262147),
        (25, 3, 1, -1.21210960305, 0.237268693117),
        (60, 2, 2, -0.881317306425, 0.381722377039),
        (40, 6, 1, -0.877381091719, 0.385652692494),
        (60, 6, 2, -1.64856554511, 0.104552164748),
        (60, 4, 2, -1.03849072727, 0.30327900311),  # The variance is negative, so h becomes 1.
    ],
)
def test_diebold_mariano_equals_r(count, horizon, power, statistic, p_value):
    differences = (abs(FIRST) ** power - abs(SECOND) ** power)[:count]
    assert diebold_mariano(differences, horizon) == pytest.approx((statistic, p_value), rel=1e-9)


@pytest.mark.parametrize(
    ("metric", "statistic"),
    [("rmse", 1.03849072727), ("mse", 1.03849072727), ("mae", 1.1593001818)],
)
def test_leaderboard_reports_the_statistic_that_r_gives_on_the_errors(metric, statistic):
    trial = trial_of()
    first, second = (actuals(trial) + errors[:, None] for errors in (FIRST, SECOND))
    standings = assess(
        with_models(trial, a=first, b=second), [MetricOptions(type=metric)]
    ).standings
    assert standings.entry("b").evidence.dm_statistic == pytest.approx(statistic)


def test_holm_equals_statsmodels():
    p_values = [0.04, 0.001, 0.03, 0.9, 0.012, 0.6]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_standard_error_is_that_of_a_drawn_block_bootstrap_but_for_its_correction():
    values, design = np.random.default_rng(0).exponential(size=144), Design("periods", 144, 1)
    block = design.block(values)
    drawn = CircularBlockBootstrap(block, values, seed=0).apply(np.mean, 4000).std()
    assert design.spread(values).error * (1 - block / 144) ** 0.5 == pytest.approx(drawn, rel=0.04)


def test_friedman_equals_scipy_and_nemenyi_the_published_table():
    losses = np.random.default_rng(0).integers(0, 6, (4, 30)) + np.array([[0.0], [0], [1], [1]])
    means, ranks = mean_ranks(np.column_stack([losses, [1, 2, np.nan, 3]]))
    assert ranks.n_series == 30
    assert means.sum() == pytest.approx(10)
    assert ranks.friedman_p == pytest.approx(stats.friedmanchisquare(*losses).pvalue)
    assert ranks.critical_difference == pytest.approx(2.569 * (20 / 180) ** 0.5, rel=1e-3)


def named(scenario):
    return scenario.name


@pytest.mark.parametrize("scenario", SCENARIOS[:4], ids=named)
def test_intervals_cover_the_truth_at_about_their_level(scenario):
    shares = coverage(scenario, 1000, ("rmse",))
    assert all(91 <= share <= 98 for share in shares.values()), shares


@pytest.mark.parametrize("scenario", SCENARIOS[:3], ids=named)
def test_equally_good_models_are_seldom_called_different(scenario):
    assert called_different(scenario, 300, (1, 1)) <= 7


def test_best_of_many_equal_models_is_seldom_called_better_on_three_windows():
    assert called_different(SCENARIOS[6], 100, (1,) * 5) <= 7


@pytest.mark.parametrize("scenario", SCENARIOS[:2], ids=named)
def test_clearly_better_model_is_found(scenario):
    assert called_different(scenario, 10, (1, WORSE)) >= 90


@pytest.mark.parametrize(
    ("bootstrap", "holm_p", "mcs", "worse"),
    [
        (0.03, 0.03, 0.03, True),
        (0.03, 0.03, 0.06, False),
        (0.005, 0.03, 0.06, True),
        (0.005, 0.2, 0.03, True),
        (0.005, 0.2, 0.06, False),
        (0.06, 0.001, 0.001, False),
    ],
)
def test_a_strong_bootstrap_result_needs_one_other_test_and_a_weak_one_both(
    bootstrap, holm_p, mcs, worse
):
    assert told_apart(Evidence(bootstrap, 3.0, holm_p, mcs)) == worse
