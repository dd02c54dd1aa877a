import math
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn import metrics as reference

from fcast.metrics import loss
from fcast.metrics.formulas import FORMULAS
from fcast.metrics.sample import Sample, Training
from fcast.metrics.score import Score
from fcast.schedule import random
from fcast.spec.metrics import MetricOptions, MetricType

NAN = math.nan
SMOOTH = [name for name, formula in FORMULAS.items() if formula.smooth]


def options_of(name, **options):
    extra = {"cost": {"under": 3, "over": 1}, "coverage": {"level": 80}}
    extra["interval_width"] = extra["coverage"]
    return MetricOptions(type=name, **extra.get(name, {}) | options)


def sample_of(actual, forecast, train=(1, 3, 2, 4), season=1):
    """Series as rows, forecast one step ahead from consecutive origins."""
    actual, forecast, train = (np.atleast_2d(np.array(x, float)) for x in (actual, forecast, train))
    training = Training(np.broadcast_to(train, (len(actual), train.shape[1])), season)
    return Sample.of(actual[..., None], forecast[..., None], training)


def score(name, actual, forecast, train=(1, 3, 2, 4), **options):
    return Score(options_of(name, **options), sample_of(actual, forecast, train))


def random_sample(shape=(4, 5, 6)):
    generator = np.random.default_rng(0)
    actual = generator.uniform(15, 30, shape)
    forecast = actual + generator.normal(0, 2, shape)
    training = Training(generator.uniform(5, 20, (shape[0], 30)), 1)
    intervals = {80: (forecast - 2, forecast + 3)}
    return replace(Sample.of(actual, forecast, training), intervals=intervals)


def test_every_type_has_a_formula():
    assert set(get_args(MetricType)) == set(FORMULAS)


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("mae", reference.mean_absolute_error),
        ("mse", reference.mean_squared_error),
        ("rmse", reference.root_mean_squared_error),
        ("mape", lambda y, f: 100 * reference.mean_absolute_percentage_error(y, f)),
        ("smape", lambda y, f: np.mean(200 * abs(f - y) / (abs(y) + abs(f)))),
        ("smape_log", lambda y, f: np.mean(200 * abs(np.log(f / y)) / np.log(y * f))),
        ("wape", lambda y, f: 100 * abs(f - y).sum() / y.sum()),
        ("bias", lambda y, f: np.mean(f - y)),
        ("r2", reference.r2_score),
        ("r", lambda y, f: np.corrcoef(y, f)[0, 1]),
        ("cost", lambda y, f: np.mean(3 * np.maximum(y - f, 0) + np.maximum(f - y, 0))),
        ("coverage", lambda y, f: 100 * np.mean((f - 2 <= y) & (y <= f + 3))),
        ("interval_width", lambda y, f: 5),
        (
            "wql",
            lambda y, f: (
                (
                    reference.mean_pinball_loss(y, f - 2, alpha=0.1)
                    + reference.mean_pinball_loss(y, f + 3, alpha=0.9)
                )
                / y.mean()
            ),
        ),
    ],
)
def test_metric_equals_its_plain_definition_by_series_averaged_and_pooled(name, oracle):
    sample = random_sample()
    actual, forecast = sample.actual.reshape(4, -1), sample.forecast.reshape(4, -1)
    each = list(map(oracle, actual, forecast))
    averaged, pooled = (Score(options_of(name, aggregate=a), sample) for a in ("mean", "pooled"))
    assert averaged.by_series == pytest.approx(each)
    assert pooled.by_series == pytest.approx(each)
    assert averaged.value == pytest.approx(np.mean(each))
    assert pooled.value == pytest.approx(oracle(actual.ravel(), forecast.ravel()))
    groups = np.array([0, 1, 0, 1])
    assert averaged.by_group(groups)[1] == pytest.approx(np.mean(each[1::2]))
    together = oracle(actual[1::2].ravel(), forecast[1::2].ravel())
    assert pooled.by_group(groups)[1] == pytest.approx(together)


def test_zero_scale_leaves_mase_undefined():
    assert score("mae", [6], [5], train=[5, 5, 5, 5]).value == 1
    assert math.isnan(score("mase", [6], [5], train=[5, 5, 5, 5]).value)


def test_undefined_series_is_left_out_of_the_mean():
    scored = score("mase", [[6], [6]], [[5], [4]], train=[[5, 5, 5], [1, 2, 3]])
    assert scored.by_series == pytest.approx([NAN, 2], nan_ok=True)
    assert scored.value == 2


def test_zero_actual_is_counted_out_of_mape_but_not_of_wape():
    mape = score("mape", [1, 0], [2, 1])
    assert (mape.value, mape.left_out[0]) == (100, 1)
    assert score("wape", [1, 0], [2, 1]).value == 200


def test_smape_runs_to_200_and_an_exact_zero_is_no_error():
    assert score("smape", [100], [50]).value == pytest.approx(66.67, abs=0.005)
    assert score("smape", [0, 4], [0, 0]).value == 100


def test_forecast_without_a_logarithm_gets_the_worst_smape_log():
    assert score("smape_log", [10, 10, 0], [10, -1, 5]).value == 100


def test_scale_uses_the_season_and_skips_gaps():
    assert score("mase", [5], [4], season=2).value == pytest.approx(1)
    assert score("mase", [5], [4], season=1).value == pytest.approx(0.6)
    assert score("rmsse", [5], [4]).value == pytest.approx(1 / math.sqrt(3))
    assert score("mase", [5], [4], train=[NAN, 1, 3, NAN, 100]).value == pytest.approx(0.5)
    assert math.isnan(score("mase", [5], [4], season=12).value)


def test_pooled_mase_gives_large_items_more_weight():
    scored = score("mase", [[0], [0]], [[3], [100]], [[0, 1], [0, 100]], aggregate="pooled")
    assert scored.value == pytest.approx(103 / 101)


def test_missing_actual_is_never_scored():
    assert score("mae", [1, NAN, 3], [2, 1e9, 4]).value == 1


@pytest.mark.parametrize("name", ["r2", "r"])
def test_fit_is_undefined_for_constant_actuals_and_exact_at_a_high_level(name):
    assert math.isnan(score(name, [0.1] * 7, range(7)).value)
    actual, forecast = np.array([1, 3, 2, 5.0]), np.array([2, 3, 1, 4.0])
    expected = score(name, actual, forecast).value
    assert score(name, actual + 1e9, forecast + 1e9).value == pytest.approx(expected)


def test_lead_time_scores_the_sum_and_needs_all_its_steps():
    actual = np.array([[[10, 10, 10, 10], [10, NAN, 10, 10.0]]])
    forecast = np.array([[[15, 5, 12, 99], [99, 99, 99, 99.0]]])
    sample = Sample.of(actual, forecast, Training(np.ones((1, 3)), 1))
    assert Score(options_of("mae", lead_time=3), sample).value == 2
    assert math.isnan(Score(options_of("mae", lead_time=5), sample).value)


WAVES = np.array([1, 2, 5, 3, 2, 1, 2, 4, 7, 6, 4, 3, 4, 6, 8, 9.0])


def test_imitator_catches_no_peak_and_lags_by_one():
    actual, late = WAVES[1:], WAVES[:-1]
    assert score("peak_similarity", actual, late).value == 0
    assert score("peak_similarity", actual, late, tolerance=1).value == 1
    assert score("peak_lag", actual, late).value == 1


@pytest.mark.parametrize("shift", [-2, 0, 3])
def test_peak_lag_finds_the_shift_whatever_the_bias(shift):
    values = np.random.default_rng(1).normal(size=50).cumsum()
    assert score("peak_lag", values[5:45], values[5 - shift : 45 - shift] + 50).value == shift


def test_peak_lag_is_one_along_a_straight_line_and_undefined_for_a_flat_forecast():
    assert score("peak_lag", range(1, 13), range(12)).value == 1
    assert math.isnan(score("peak_lag", WAVES, np.ones(len(WAVES))).value)


def test_peaks_are_strict_and_need_consecutive_neighbours():
    assert math.isnan(score("peak_similarity", [1, 2, 2, 1], [1, 3, 2, 1]).value)
    assert math.isnan(score("peak_similarity", [1, NAN, 3, 1], [1, 2, 3, 1]).value)
    strided = replace(sample_of([1, 3, 1], [1, 3, 1]), periods=np.array([[0], [2], [4]]))
    assert math.isnan(Score(options_of("peak_similarity"), strided).value)


def test_peaks_do_not_span_origins_beyond_horizon_one():
    actual = np.array([[[1, 2, 9], [3, 1, 2.0]]])
    forecast = np.array([[[1, 2, 3], [4, 1, 2.0]]])
    sample = Sample.of(actual, forecast, Training(np.ones((1, 3)), 1))
    assert Score(options_of("peak_similarity"), sample).value == 1


def test_precision_exposes_a_jagged_forecast():
    actual, jagged = [1, 2, 3, 4, 5, 4, 3, 2, 1], [0, 1, 0, 1, 0, 1, 0, 1, 0]
    assert score("peak_similarity", actual, jagged, tolerance=1).value == 1
    assert score("peak_precision", actual, jagged, tolerance=1).value == pytest.approx(2 / 7)


@pytest.mark.parametrize("aggregate", ["mean", "pooled"])
@pytest.mark.parametrize("name", ["rmse", "smape", "peak_similarity"])
def test_random_windows_give_the_mean_over_windows_and_its_margin(name, aggregate):
    schedule = random(20, 8, 8, 60, seed=0)
    whole = random_sample((1 if aggregate == "mean" else 3, len(schedule.origins), 8))
    metric = options_of(name, aggregate=aggregate)
    windows = [np.s_[:, at : at + 1, :length] for at, length in schedule.draws]
    each = [Sample.of(whole.actual[w], whole.forecast[w], whole.training) for w in windows]
    values = np.array([Score(metric, window).value for window in each])
    values = values[~np.isnan(values)]
    scored = Score(metric, replace(whole, draws=schedule.draws))
    assert scored.value == pytest.approx(values.mean())
    assert scored.margin == pytest.approx(1.96 * values.std(ddof=1) / len(values) ** 0.5, rel=1e-4)


@pytest.mark.parametrize("aggregate", ["mean", "pooled"])
@pytest.mark.parametrize("name", SMOOTH)
def test_influence_is_the_change_from_a_little_more_weight_on_a_point(name, aggregate):
    sample = random_sample()
    scored = Score(options_of(name, aggregate=aggregate), sample)
    weights = np.ones((1, *sample.actual.shape))
    weights[:, :, 2, 3] += 1e-6
    change = (scored.reweighted(weights)[0] - scored.value) / 1e-6
    assert scored.influence_by_point()[2, 3] == pytest.approx(change, rel=1e-3, abs=1e-7)


def test_loss_is_lower_for_the_better_forecast_whichever_way_the_metric_runs():
    sample = random_sample()
    close = (sample.actual * 9 + sample.forecast) / 10
    for name in ("mase", "r2", "r", "bias", "peak_similarity"):
        near, far = (
            loss(options_of(name), sample.actual, points, sample.training.values, 1)
            for points in (close, sample.forecast)
        )
        assert 0 <= near < far
    assert loss(options_of("mase"), close, close, np.ones((4, 9)), 1) == math.inf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"type": "mae", "season": 2}, "`season` is for mase, rmsse"),
        ({"type": "cost", "under": 1}, "cost needs the prices"),
        ({"type": "mae", "name": "model"}, "pick another name"),
    ],
)
def test_options_that_do_not_suit_the_metric_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        MetricOptions(**options)


def test_obstacle_names_what_the_backtest_lacks():
    assert "backtest.levels" in options_of("wql").obstacle(1, [])
    assert "needs 80" in options_of("coverage").obstacle(1, [95])
    assert "backtest.horizon" in options_of("mae", lead_time=4).obstacle(3, [])
    assert options_of("coverage").obstacle(1, [80]) is None
