"""Running jobs side by side on this machine, within its cores and its memory."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from fcast.jobs import meter
from fcast.jobs.plan import Planned
from fcast.jobs.supervisor import Failure, supervise
from fcast.spec.experiment import Limits

Progress = Callable[[Planned, str, float], None]
Finished = Generator[tuple[Planned, Failure | None], None, None]


@dataclass(frozen=True)
class Batch:
    """Jobs to run, longest first. Each leaves its files in `scratch`, under its key."""

    jobs: Sequence[Planned]
    scratch: Path
    limits: Limits
    progress: Progress


def run_locally(batch: Batch, slots: int) -> Finished:
    """Yield each job as it ends. Closing the generator stops the rest."""
    stopping = threading.Event()

    def run(planned: Planned) -> Failure | None:
        def watch(step: str, share: float) -> bool:
            batch.progress(planned, step, share)
            return not stopping.is_set()

        return supervise(planned.job, batch.scratch / planned.key, batch.limits, watch)

    waiting, room = list(batch.jobs), meter.free_memory()
    running: dict[Future[Failure | None], Planned] = {}
    with ThreadPoolExecutor(slots) as pool:
        try:
            while waiting or running:
                while len(running) < slots and (
                    planned := next_that_fits(waiting, list(running.values()), room)
                ):
                    waiting = [other for other in waiting if other is not planned]
                    running[pool.submit(run, planned)] = planned
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            stopping.set()


def next_that_fits(
    waiting: Sequence[Planned], running: Sequence[Planned], room: int
) -> Planned | None:
    """A job too large for the machine still gets its try, alone."""
    left = room - sum(planned.memory for planned in running)
    return next((planned for planned in waiting if planned.memory <= left or not running), None)
