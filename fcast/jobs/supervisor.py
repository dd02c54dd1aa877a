"""Running one job in a new process, and stopping it at its limits."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from fcast import archive
from fcast.jobs import job as jobs
from fcast.jobs import meter
from fcast.jobs.job import Job, JobResult
from fcast.outcome import Status
from fcast.spec.experiment import Limits

Watch = Callable[[str, float], bool]
"""Told a job's step and share done, many times a second; returns whether to go on."""

_POLL_S = 0.025
_LONGEST_STARTUP_S = 1800
_MOST_STARTS = 3
_THREADS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
_ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": "1" for library in _THREADS},
    "VECLIB_MAXIMUM_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8",
    # Keeps the working folder off the import path, where a user's random.py would break numpy.
    "PYTHONSAFEPATH": "1",
}


@dataclass(frozen=True)
class Failure:
    status: Status
    reason: str


def supervise(job: Job, folder: Path, limits: Limits, watch: Watch) -> Failure | None:
    """Leave the job's files in `folder`. Its log stays only if it failed."""
    folder.mkdir(parents=True)
    archive.save(job, folder / "job")
    failure = _run(folder, limits, watch)
    for path in (*archive.files(folder / "job"), folder / jobs.STATUS):
        path.unlink(missing_ok=True)
    if failure:
        return failure
    result: JobResult = archive.load(folder / "result")
    if limits.memory and result.costs.peak_rss_mib * meter.MIB > limits.memory:
        return _over_memory(limits.memory)
    if len(result.failures) < len(result.points):
        (folder / jobs.LOG).unlink()
    return None


def _run(folder: Path, limits: Limits, watch: Watch) -> Failure | None:
    command = [sys.executable, "-m", meter.WORKER, str(folder), str(time.time())]
    for _ in range(_MOST_STARTS):
        (folder / jobs.STATUS).write_text("starting\t0\n")
        with (
            (folder / jobs.LOG).open("wb") as log,
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | _ENVIRONMENT,
                # Ctrl-C is for the supervisor to answer.
                start_new_session=True,
            ) as process,
        ):
            try:
                stopped = _wait(process, folder, limits, watch)
            finally:
                _kill(process)
        if stopped or process.returncode != jobs.COMPILED:
            break
    return stopped or _failure(process.returncode, folder)


def _wait(
    process: subprocess.Popen[bytes], folder: Path, limits: Limits, watch: Watch
) -> Failure | None:
    worker = psutil.Process(process.pid)
    deadline, step, share = time.monotonic() + _LONGEST_STARTUP_S, "", "0"
    with (folder / jobs.STATUS).open() as status:
        while process.poll() is None:
            for line in status.readlines():
                if step != jobs.FITTING and line.startswith(jobs.FITTING):
                    deadline = time.monotonic() + (limits.time or float("inf"))
                step, _, share = line.partition("\t")
            if not watch(step, float(share or 0)):
                return Failure("failed", "it was interrupted")
            if time.monotonic() > deadline:
                allowed = limits.time if step == jobs.FITTING else _LONGEST_STARTUP_S
                return Failure("timeout", f"it was still {step} after {allowed:g} s")
            with suppress(psutil.Error):
                if (
                    step == jobs.FITTING
                    and limits.memory
                    and worker.memory_info().rss > limits.memory
                ):
                    return _over_memory(limits.memory)
            time.sleep(_POLL_S)
    return None


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
        process.kill()


def _failure(exit_status: int, folder: Path) -> Failure | None:
    if exit_status == 0 and all(path.exists() for path in archive.files(folder / "result")):
        return None
    if exit_status == jobs.OUT_OF_MEMORY:
        return Failure("memory", "the machine ran out of memory")
    if exit_status < 0:
        return Failure("failed", f"its process was ended: {signal.strsignal(-exit_status)}")
    last = (folder / jobs.LOG).read_text("utf-8", "replace").strip().rpartition("\n")[2]
    if exit_status == jobs.EXPLAINED and last:
        return Failure("failed", last)
    said = f", after printing: {last[:200]}" if last else ""
    return Failure("failed", f"its process exited with {exit_status}{said}")


def _over_memory(limit: int) -> Failure:
    return Failure("memory", f"it passed the memory limit of {limit / meter.MIB:,.0f} MiB")
