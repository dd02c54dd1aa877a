"""Entries of the cache: whole or absent, and checked before they are trusted.

An entry is built in a scratch folder, sealed with its checksums and renamed into place. Whoever
loses a race for the same entry has merely done the work twice, so there is nothing to lock.
"""

import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from fcast import store

KINDS = ("downloads", "datasets", "jobs", "kernels")
_SEAL = "checksums.json"
# FCAST_CACHE may name a folder that has a `datasets` or `scratch` of the user's own, so only
# what bears one of these names is ever removed.
_ENTRY = re.compile("[0-9a-f]{24}")
_RUN = "fcast-run-"


def seal(folder: Path, key: str) -> None:
    (folder / _SEAL).write_text(json.dumps({"key": key, "files": _checksums(folder)}))


def is_intact(folder: Path, key: str) -> bool:
    """Whether a folder was sealed under `key`, and holds just what it held then."""
    with suppress(OSError):
        return _sealed_files(folder, key) == _checksums(folder)
    return False


def _sealed_files(folder: Path, key: str) -> object:
    with suppress(OSError, ValueError, KeyError, TypeError):
        sealed = json.loads((folder / _SEAL).read_bytes())
        return sealed["files"] if sealed["key"] == key else None
    return None


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: store.file_sha256(path) for path in folder.iterdir() if path.name != _SEAL}


def entry(kind: str, key: str) -> Path:
    return store.cache_folder(kind) / key


def copy_if_intact(source: Path, target: Path, key: str) -> bool:
    """Check the copy rather than the source, which another run may replace at any moment."""
    if _sealed_files(source, key):
        with suppress(OSError):
            shutil.copytree(source, target)
        if is_intact(target, key):
            with suppress(OSError):
                os.utime(source)
            return True
        shutil.rmtree(target, ignore_errors=True)
    return False


def publish(folder: Path, target: Path) -> None:
    """Move a sealed scratch folder into the cache, in place of whatever is there."""
    with suppress(OSError):
        target.rename(folder.with_name(f"{folder.name}.replaced"))
    try:
        folder.rename(target)
    except OSError:
        if not target.exists():
            raise


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder beside the entries for one run's unfinished work."""
    parent = store.cache_folder("scratch")
    with FileLock(parent / "sweep.lock"):
        _sweep(parent)
        folder = Path(tempfile.mkdtemp(dir=parent, prefix=_RUN))
        in_use = FileLock(folder / "in-use.lock")
        in_use.acquire()
    try:
        yield folder
    finally:
        in_use.release()
        shutil.rmtree(folder, ignore_errors=True)


def _sweep(parent: Path) -> None:
    """Remove what killed runs left: the system releases a dead process's lock."""
    for folder in parent.glob(f"{_RUN}*"):
        with suppress(Timeout, OSError):
            with FileLock(folder / "in-use.lock", timeout=0):
                pass
            shutil.rmtree(folder)


@dataclass(frozen=True)
class Usage:
    kind: str
    entries: int
    size: int


def usage(kind: str, unused_for: float = 0, remove: bool = False) -> Usage:
    """Count, and perhaps remove, the entries that no run has used for so many seconds."""
    entries = size = 0
    for path in store.cache_folder(kind).iterdir():
        if not _ENTRY.fullmatch(path.name):
            continue
        # A run beside this one may be replacing the entry.
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime < unused_for:
                continue
            entries += 1
            size += sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
            if remove:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    return Usage(kind, entries, size)
