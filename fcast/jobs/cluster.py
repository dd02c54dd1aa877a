"""Sending jobs to a Dask scheduler. Each carries its shard there and its files back."""

import logging
import tempfile
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

import fcast
from fcast import archive
from fcast.errors import FcastError, InputError
from fcast.jobs import plan
from fcast.jobs.job import Job
from fcast.jobs.local import Batch, Finished
from fcast.jobs.plan import Planned
from fcast.jobs.supervisor import Failure, supervise
from fcast.spec.experiment import Limits

try:
    import distributed
    from distributed.comm.addressing import parse_address
    from distributed.comm.registry import get_backend
except ImportError as error:
    raise InputError("--cluster needs Dask: install fcast with its `cluster` extra.") from error

Files = dict[str, bytes]
Versions = dict[str, str]

_CONNECT_S = 10


def run_on_cluster(batch: Batch, address: str, note: Callable[[str], None]) -> Finished:
    """Yield each job as it ends. Dask itself runs a lost worker's jobs again elsewhere."""
    # Dask logs a lost connection with tracebacks, and it is reported here in a sentence.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        # A client given an unknown scheme hangs as it closes.
        get_backend(parse_address(address)[0])
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        if not _check_workers(client):
            note(f"The Dask scheduler at {address} has no workers yet. Waiting for one.")
        try:
            yield from _send(batch, client)
        except (CancelledError, distributed.client.ClosedClientError) as error:
            raise FcastError(
                f"The Dask scheduler at {address} was lost, or dropped this run's jobs. Finished "
                "jobs are kept: the same command goes on from here."
            ) from error


def _send(batch: Batch, client: distributed.Client) -> Finished:
    sent = {}
    for rank, planned in enumerate(batch.jobs):
        request = _request(planned, batch.scratch), _versions(planned.job), batch.limits
        sent[client.submit(_serve, *request, pure=False, priority=-rank)] = planned
        batch.progress(planned, "on the cluster", 0)
    for future in distributed.as_completed(sent, loop=client.loop):
        planned = sent.pop(future)
        try:
            failure, files = future.result()
        except (distributed.KilledWorker, OSError) as error:
            failure, files = Failure("failed", str(error)), {}
        _unpack(files, batch.scratch / planned.key)
        yield planned, failure


def _own_version() -> str:
    return f"{fcast.__version__} (source {plan.code_digest()[:8]})"


def _versions(job: Job) -> Versions:
    return {"fcast": _own_version(), **plan.versions(job.options)}


def _check_workers(client: distributed.Client) -> int:
    """Refuse any with another version, and count them."""
    try:
        theirs: dict[str, Any] = client.run(_own_version, on_error="return")
    except Exception as error:
        theirs = {"on the cluster": error}
    for worker, version in theirs.items():
        found = version if isinstance(version, str) else f"that cannot be loaded ({version})"
        _require_same(worker, {"fcast": found}, {"fcast": _own_version()})
    return len(theirs)


def _require_same(worker: str, theirs: Versions, ours: Versions) -> None:
    """Forecasts are cached under this machine's versions, so they must come from the same."""
    for name, version in ours.items():
        if theirs.get(name) != version:
            raise InputError(
                f"The Dask worker {worker} has {name} {theirs.get(name, 'missing')}, and this "
                f"machine has {version}. Install the same versions on every worker."
            )


def _request(planned: Planned, scratch: Path) -> Files:
    shard = planned.job.shard()
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        archive.save(shard, Path(folder, "panel"))
        archive.save(replace(planned.job, panel="", rows=(0, shard.n_series)), Path(folder, "job"))
        return _pack(Path(folder))


def _serve(request: Files, versions: Versions, limits: Limits) -> tuple[Failure | None, Files]:
    """On a Dask worker: supervise the job just as a local run would."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    with tempfile.TemporaryDirectory(dir=worker.local_directory) as name:
        folder = Path(name)
        _unpack(request, folder)
        job = replace(archive.load(folder / "job"), panel=str(folder / "panel"))
        # Checked again for each job, because a worker may join at any time.
        _require_same(worker.address, _versions(job), versions)
        failure = supervise(job, folder / "out", limits, lambda *_: task.state != "cancelled")
        return failure, _pack(folder / "out")


def _pack(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def _unpack(files: Files, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / Path(name).name).write_bytes(content)
