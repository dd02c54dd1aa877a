"""Compiling kernels once, into the user's cache, however many processes want them."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from fcast import store

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

P = ParamSpec("P")
R = TypeVar("R")

# Reassociation lets loops vectorise. NaN and infinity keep their meaning: gaps are NaN.
_FLAGS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp"},
    "no_cfunc_wrapper": True,
}


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """A function that only other kernels call. It is compiled as part of them."""
    flags: dict[str, Any] = _FLAGS | {"no_cpython_wrapper": True}
    return cast(Callable[P, R], numba.njit(**flags)(function))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A function pasted into its callers, so that it may take a kernel and still be cached."""
    return cast(Callable[P, R], numba.njit(inline="always", **_FLAGS)(function))


def kernel(signature: str | tuple[Any, ...]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A function that Python calls. It is ready once imported, so no fit is timed compiling.

    Arrays in a signature are writable and contiguous: pass a copy of a panel's values.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        # numba notices an edit to a kernel's own file, but not to a file that it calls into.
        here = Path(function.__code__.co_filename)
        sources = store.source_digest(*store.imported_sources(here))
        folder = store.cache_folder("kernels") / store.digest(sources, numba.__version__)
        folder.mkdir(exist_ok=True)
        numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
        ready = folder / f"{function.__name__}.ready"
        if not ready.exists():
            logging.getLogger("fcast.progress").info("compiling kernels")
        with FileLock(folder / f"{function.__name__}.lock"):
            compiled = numba.njit(signature, cache=True, **_FLAGS)(function)
            ready.touch()
        return cast(Callable[P, R], compiled)

    return decorate
