"""A real scheduler and two workers on loopback, none of which shares the client's cache."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

from fcast import store
from fcast.errors import FcastError, InputError
from fcast.pipeline.settings import Settings
from fcast.pipeline.stages import run
from fcast.spec.load import load_spec
from tests.helpers import FCAST, fcast, table, wait_until, workers_under, write_spec

pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("workspace")
DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        file = folder / "scheduler.json"
        self.scheduler, _ = self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments, **env):
        log = self.folder / f"{len(list(self.folder.glob('*.log')))}.log"
        command = [*DASK, *map(str, arguments), *LOOPBACK]
        env = {**os.environ, "FCAST_CACHE": str(self.folder / "elsewhere"), **env}
        with log.open("w") as stream:
            process = subprocess.Popen(command, env=env, stderr=stream, cwd=self.folder)
        self.callback(process.wait)
        self.callback(process.kill)
        return process, log

    def add_workers(self, *names, **env):
        options = "worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory"
        started = [self.start(*options, self.folder / name, **env) for name in names]
        wait_until(lambda: all("Registered to" in log.read_text() for _, log in started))
        return [process for process, _ in started]


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "cluster").mkdir()
    with Cluster(tmp_path / "cluster") as running:
        yield running


def test_forecasts_equal_the_local_runs_even_when_a_worker_is_killed(cluster):
    spec = write_spec(["naive", "seasonal_naive", "drift", "mean", "ar"], backtest={"levels": [80]})
    fcast("evaluate", spec, "--out", "local")
    doomed, _ = cluster.add_workers("doomed", "survivor")

    command = [*FCAST, "evaluate", spec, "--force", "--cluster", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_until(lambda: workers_under(cluster.folder / "doomed"))
        doomed.kill()
        _, errors = process.communicate(timeout=120)

    assert process.returncode == 0, errors
    pd.testing.assert_frame_equal(table("forecasts.parquet"), table("forecasts.parquet", "local"))
    assert table("memory.csv")["peak_rss_mib"].between(10, 120).all()
    assert not workers_under(cluster.folder)


def test_a_worker_with_another_version_is_refused(cluster):
    other = cluster.folder / "other"
    shutil.copytree(store.PACKAGE, other / "fcast")
    (other / "fcast" / "__init__.py").write_text('__version__ = "0.0.1"\n')
    cluster.add_workers("old", PYTHONPATH=str(other))
    done = fcast("fit", write_spec(["naive"]), "--cluster", cluster.address, status=2)
    assert "has fcast 0.0.1" in done.stderr


def test_a_scheduler_without_workers_is_named_and_so_is_its_loss(cluster, monkeypatch, capfd):
    monkeypatch.setattr("fcast.jobs.cluster._CONNECT_S", 2)
    spec, observer = load_spec(write_spec(["naive"])), Mock()
    observer.progress.side_effect = lambda *_: cluster.scheduler.kill()
    with pytest.raises(FcastError, match="was lost"):
        run(spec, "fit", Settings(Path("out"), cluster=cluster.address), observer)
    assert "no workers yet" in observer.note.call_args.args[0]
    assert "Traceback" not in capfd.readouterr().err
    with pytest.raises(InputError, match="unknown address scheme"):
        run(spec, "fit", Settings(Path("out"), cluster="tpc://127.0.0.1:1"), observer)
