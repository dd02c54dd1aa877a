"""Running jobs side by side on this machine, within its cores and its memory."""

import threading
from collections.abc import Callable, Collection, Generator, Sequence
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
    """Jobs to run, longest first. Each leaves its files in `scratch`, under its key.

    `meanwhile` is this process's own work. It takes a slot, so as not to disturb any job's times.
    """

    jobs: Sequence[Planned]
    scratch: Path
    limits: Limits
    progress: Progress
    meanwhile: Callable[[], object]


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

    def fill(count: int) -> None:
        while len(running) < count and (planned := next_that_fits(waiting, running.values(), room)):
            waiting.remove(planned)
            running[pool.submit(run, planned)] = planned

    with ThreadPoolExecutor(slots) as pool:
        try:
            fill(slots - 1)
            batch.meanwhile()
            while waiting or running:
                fill(slots)
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            stopping.set()


def next_that_fits(
    waiting: Sequence[Planned], running: Collection[Planned], room: int
) -> Planned | None:
    """A job too large for the machine still gets its try, alone."""
    left = room - sum(planned.memory for planned in running)
    return next((planned for planned in waiting if planned.memory <= left or not running), None)
