"""Whatever cuts a run short, the same command finishes it with the same forecasts."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest

from fcast import store
from fcast.results import open_results
from tests.helpers import (
    FCAST,
    fcast,
    fitted_models,
    seasonal_values,
    table,
    wait_until,
    workers_under,
    write_sales,
    write_spec,
)

pytestmark = pytest.mark.usefixtures("workspace")
MODELS = ["drift", "mean", "naive"]
OUT = Path("results/spec")


def start(*arguments):
    return subprocess.Popen(
        [*FCAST, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def assert_whole(folder):
    for stage in open_results(folder)["stages"].values():
        assert {name: store.file_sha256(folder / name) for name in stage["files"]} == stage["files"]


def cached_jobs():
    return len(list(store.cache_folder("jobs").iterdir()))


def test_twenty_kills_at_random_moments_lose_nothing():
    spec, generator = write_spec(MODELS), random.Random(0)
    expected = []
    for version in (0, 1):
        write_sales("sales.csv", seasonal_values(3, seed=version))
        started = time.monotonic()
        fcast("evaluate", spec)
        duration = time.monotonic() - started
        expected.append(table("forecasts.parquet"))

    kills = rounds = 0
    while kills < 20:
        # The folder holds the other version's results, and none of this one's work is cached.
        version, rounds = rounds % 2, rounds + 1
        write_sales("sales.csv", seasonal_values(3, seed=version))
        for kind in ("jobs", "datasets"):
            shutil.rmtree(store.cache_folder(kind))
        for _ in range(5):
            finished = cached_jobs()
            with start("evaluate", spec) as run:
                time.sleep(generator.uniform(0.05, 0.7) * duration)
                run.kill()
            kills += run.returncode == -signal.SIGKILL
            wait_until(lambda: not workers_under(store.cache_root()), seconds=20)
            assert_whole(OUT)
            assert any(table("forecasts.parquet").equals(each) for each in expected)
            assert cached_jobs() >= finished
        missing = len(MODELS) - cached_jobs()
        assert len(fitted_models(fcast("evaluate", spec))) == missing
        pd.testing.assert_frame_equal(table("forecasts.parquet"), expected[version])
    assert not [path for path in store.cache_folder("scratch").iterdir() if path.is_dir()]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_exits_130_and_leaves_no_worker(stop):
    endless = {"type": "moving_average", "tune": {"window": list(range(1, 200))}}
    with start("run", write_spec([endless], seasonal_values(200, 300))) as run:
        wait_until(lambda: workers_under(store.cache_root()))
        run.send_signal(stop)
        _, errors = run.communicate(timeout=30)
    assert run.returncode == 130
    assert "Interrupted" in errors
    assert "Traceback" not in errors
    assert not workers_under(store.cache_root())


def test_corrupt_entries_and_results_are_made_again():
    spec = write_spec(MODELS)
    fcast("evaluate", spec)
    expected = table("forecasts.parquet")
    job = next(store.cache_folder("jobs").iterdir())
    for path in (job / "result.npy", *store.cache_folder("datasets").glob("*/panel.npy")):
        content = path.read_bytes()
        path.write_bytes(content[:200] + bytes(8) + content[208:])
    (OUT / "metrics.csv").write_text("edited")

    assert len(fitted_models(fcast("evaluate", spec, "--out", "again"))) == 1
    pd.testing.assert_frame_equal(table("forecasts.parquet", "again"), expected)
    assert fitted_models(fcast("evaluate", spec)) == []
    assert_whole(OUT)


def test_a_disk_that_fills_up_leaves_the_last_results_whole():
    spec = write_spec(MODELS)
    fcast("evaluate", spec)
    before = json.dumps(open_results(OUT))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    # The jobs and the tables fit under the limit, and the report does not.
    done = fcast("run", spec, "--set", "seed=1", status=1, preexec_fn=little_room)

    assert "File too large" in done.stderr
    assert json.dumps(open_results(OUT)) == before
    assert_whole(OUT)
    assert fitted_models(fcast("evaluate", spec, "--set", "seed=1")) == []


def test_runs_at_once_share_the_cache_and_a_results_folder():
    spec = write_spec(MODELS)
    runs = [start("evaluate", spec, "--out", out) for out in ("a", "b", "b")]
    assert [run.communicate() and run.returncode for run in runs] == [0, 0, 0]
    pd.testing.assert_frame_equal(table("forecasts.parquet", "a"), table("forecasts.parquet", "b"))
    assert_whole(Path("b"))
    assert cached_jobs() == len(MODELS)
