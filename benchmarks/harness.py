"""What the benchmarks share: timing whole processes, ours and the peers', and printing tables.

`make bench` runs every benchmark. Each also runs alone, as `python -m benchmarks.NAME [--quick]`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
import yaml

from fcast import store

ROOT = Path(__file__).parents[1]
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"
FCAST = [sys.executable, "-m", "fcast"]
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
COMPILED_MODELS = ("auto_arima", "ets", "theta", "croston", "tsb", "bsts", "auto")


@dataclass(frozen=True)
class Timed:
    """`peak_mib` is the most that a process and its children held at one moment, as polled."""

    seconds: float
    peak_mib: float
    stdout: str

    @property
    def answer(self) -> Any:
        """The JSON on the last line that a peer's script printed."""
        return json.loads(self.stdout.strip().splitlines()[-1])


@dataclass(frozen=True)
class Run(Timed):
    out: Path

    def table(self, name: str) -> pd.DataFrame:
        """metrics (its test rows), latency or memory."""
        frame = pd.read_csv(self.out / f"{name}.csv")
        return frame[frame["split"] == "test"] if name == "metrics" else frame

    def model_seconds(self, model: str) -> float:
        """A model's CPU time in fitting and forecasting, over all datasets, start-up apart."""
        latency = self.table("latency")
        return float(latency.loc[latency["model"] == model, "cpu_s"].sum())


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--quick", action="store_true", help="a small sample, to check that it runs"
    )
    return parser


def timed(
    command: Sequence[object], env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Timed:
    """Run a command to its end; its failure is the benchmark's."""
    peak, ended = 0, threading.Event()

    def poll(root: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    started = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
    )
    threading.Thread(target=poll, args=[psutil.Process(process.pid)], daemon=True).start()
    stdout, stderr = process.communicate()
    seconds = time.perf_counter() - started
    ended.set()
    if process.returncode:
        raise RuntimeError(f"{command} exited with {process.returncode}:\n{stderr[-3000:]}")
    return Timed(seconds, peak / 2**20, stdout)


def peer(script: str, *arguments: object, python: object = PEER_PYTHON) -> Timed:
    """Run a script of benchmarks/peers on one thread, by default in the peers' environment."""
    return timed([python, ROOT / "benchmarks" / "peers" / script, *arguments], ONE_THREAD)


@contextmanager
def workspace() -> Iterator[Path]:
    """A scratch folder. The kernels are compiled first, so that no timing includes that."""
    spec = {"datasets": [{"source": {"builtin": "wineind"}}], "models": COMPILED_MODELS}
    with tempfile.TemporaryDirectory() as folder:
        fcast("fit", spec, folder=Path(folder))
        yield Path(folder)


def empty_cache(folder: Path) -> dict[str, str]:
    """The environment for a cache that holds only the compiled kernels and the downloads."""
    folder.mkdir()
    for kind in ("kernels", "downloads"):
        (folder / kind).symlink_to(store.cache_folder(kind))
    return {"FCAST_CACHE": str(folder)}


def fcast(command: str, spec: Path | Mapping[str, Any], *arguments: object, folder: Path) -> Run:
    """Run fcast into a new results folder under `folder`, with nothing cached but its kernels."""
    place = Path(tempfile.mkdtemp(dir=folder))
    if not isinstance(spec, Path):
        (place / "spec.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(spec, default=str))))
        spec = place / "spec.yaml"
    line = [*FCAST, command, spec, "--out", place / "out", *arguments]
    done = timed(line, empty_cache(place / "cache"))
    return Run(done.seconds, done.peak_mib, done.stdout, place / "out")


def print_table(title: str, method: str, rows: Sequence[Mapping[str, object]]) -> None:
    """A Markdown section. Give numbers as text, rounded as they should be read."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    print(f"## {title}\n\n{method}\n\n{table}\n", flush=True)
