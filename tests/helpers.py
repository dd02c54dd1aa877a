"""Small panels, models and command runs for tests."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import yaml

from fcast.jobs.meter import WORKER
from fcast.models.protocol import Setup
from fcast.panel import Panel
from fcast.spec.models.catalog import parse_model
from fcast.wrappers.build import build

ROOT = Path(__file__).parents[1]
FCAST = [sys.executable, "-m", "fcast"]


def panel_of(values, season=1, **fields):
    """A monthly panel from one series or several. Leading NaNs come before a series' start."""
    values = np.atleast_2d(np.array(values, dtype=float))
    values.flags.writeable = False
    months = np.datetime64("2000-01") + np.arange(values.shape[1])
    for role in ("known", "past"):
        given = fields.get(role, {})
        fields[role] = {name: np.atleast_2d(np.array(x, dtype=float)) for name, x in given.items()}
    defaults = {
        "ids": np.array([f"s{row}" for row in range(len(values))]),
        "starts": np.argmax(~np.isnan(values), axis=1),
        "times": months.astype("datetime64[s]")[None, :],
        "frequency": "monthly",
    }
    return Panel(values=values, season=season, **defaults | fields)


def seasonal_values(n_series=1, n_periods=72, season=12, seed=0):
    """Simulated positive series with a trend, a season and noise."""
    generator = np.random.default_rng(seed)
    time = np.arange(n_periods)
    wave = 10 * np.sin(2 * np.pi * time / season + generator.uniform(0, 6, (n_series, 1)))
    return 100 + 0.3 * time + wave + generator.normal(0, 2, (n_series, n_periods))


def model_of(options):
    return build(parse_model(options))


def forecast_of(options, panel, horizon=1, **setup):
    """Fit on all but the last `horizon` periods, and forecast those."""
    origin = panel.n_periods - horizon - 1
    history = panel.between(0, origin + 1)
    fitted = model_of(options).fit(history, Setup(horizon=horizon, **setup))
    return fitted.forecast(history, panel.future(origin, horizon))


def fcast(*arguments, status=0, **options):
    """Run the command, check its exit status, and return the finished process."""
    command = [*FCAST, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def write_sales(path, values):
    """Monthly rows of date, store and units, from a mapping of stores or an array of series."""
    stores = values if isinstance(values, dict) else {f"s{i}": v for i, v in enumerate(values)}
    rows = [
        f"{np.datetime64('2000-01') + month}-01,{store},{value}"
        for store, series in stores.items()
        for month, value in enumerate(series)
        if not np.isnan(value)
    ]
    Path(path).write_text("\n".join(["date,store,units", *rows]) + "\n")


def write_spec(models, values=None, name="spec", dataset=None, **keys):
    """Write sales.csv and a spec for it in the working folder, and return the spec's path."""
    write_sales("sales.csv", seasonal_values(3) if values is None else values)
    reading = {"time": "date", "target": "units", "series": ["store"], "diagnostics": False}
    datasets = [{"name": "sales", "source": {"path": "sales.csv"}, **reading, **(dataset or {})}]
    path = Path(f"{name}.yaml")
    path.write_text(yaml.safe_dump({"datasets": datasets, "models": models, **keys}))
    return path


def table(name, folder="results/spec"):
    """A results table. metrics.csv gives its test rows."""
    path = Path(folder, name)
    frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    return frame[frame["split"] == "test"] if "split" in frame else frame


def fitted_models(done):
    """The models that a finished command had to fit."""
    lines = [line.split(": ") for line in done.stderr.splitlines()]
    return sorted(parts[1] for parts in lines if len(parts) == 3 and parts[2] == "done")


def workers_under(folder):
    """The job processes at work in a folder."""
    commands = ((each, each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"]))
    return [each for each, line in commands if WORKER in line and str(folder) in " ".join(line)]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.02)
    return value
