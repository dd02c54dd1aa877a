"""The clock that times fits and forecasts. It stands still while a model compiles."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class _Spent:
    wall_s: float = 0.0
    cpu_s: float = 0.0


compiled = _Spent()
"""The time that this process has spent `compiling`, which is part of its start-up."""


@contextmanager
def compiling() -> Iterator[None]:
    """For compilation that has to wait for a fit, because it depends on the data's shape."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    compiled.wall_s += time.perf_counter() - wall
    compiled.cpu_s += time.process_time() - cpu


def wall_seconds() -> float:
    return time.perf_counter() - compiled.wall_s


def cpu_seconds() -> float:
    return time.process_time() - compiled.cpu_s
