from dataclasses import replace

import numpy as np

from fcast.backtest import UNBOUNDED
from fcast.jobs.job import Job
from fcast.jobs.local import next_that_fits
from fcast.jobs.plan import Planned, plan
from fcast.models.protocol import Setup
from fcast.schedule import rolling
from fcast.spec.models.catalog import parse_model
from tests.helpers import panel_of

PANEL = panel_of(np.ones((3000, 100)))


def planned(options, checksum="data", **changes):
    job = Job(
        parse_model(options), "panel", (0, 3000), rolling(100, 36, 12, 12), Setup(), UNBOUNDED
    )
    return plan(replace(job, **changes), PANEL, checksum)


def test_shards_cover_each_series_once_and_a_pooled_model_is_never_split():
    shards = planned("auto_arima")
    assert len(shards) > 1
    assert [row for shard in shards for row in range(*shard.job.rows)] == list(range(3000))
    assert len({shard.key for shard in shards}) == len(shards)
    pooled = {"type": "xgboost", "scope": "global"}
    assert len(planned({"type": "ensemble", "members": ["auto_arima", pooled]})) == 1


def test_a_key_ignores_names_and_paths_and_nothing_else():
    (plain,) = planned("moving_average")
    assert planned({"type": "moving_average", "name": "x"}, panel="elsewhere")[0].key == plain.key
    others = [
        planned({"type": "moving_average", "window": 4}),
        planned("moving_average", checksum="edited"),
        planned("moving_average", setup=Setup(seed=1)),
        planned("moving_average", schedule=rolling(100, 36, 12, 12, refit=0)),
        planned("moving_average", bounds=(0, 1)),
    ]
    assert len({plain.key, *(shards[0].key for shards in others)}) == 6


def test_jobs_wait_for_memory_but_one_too_large_still_runs_alone():
    large, small = Planned(None, "large", 9, memory=8), Planned(None, "small", 1, memory=2)
    assert next_that_fits([large, small], [large], room=10) is small
    assert next_that_fits([large], [large], room=10) is None
    assert next_that_fits([large], [], room=1) is large
