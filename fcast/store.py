"""Where the cache is, and how things are named after their content."""

import hashlib
import json
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from fcast.errors import FcastError

PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^\s*from fcast([\w.]*) import \(?([\w, ]*)", re.MULTILINE)


def cache_root() -> Path:
    moved = os.environ.get("FCAST_CACHE")
    return Path(moved).expanduser().absolute() if moved else platformdirs.user_cache_path("fcast")


def cache_folder(kind: str) -> Path:
    folder = cache_root() / kind
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise FcastError(
            f"The cache cannot be written at {folder}. Set FCAST_CACHE to a folder that can be."
        )
    return folder


def digest(*parts: object) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:24]


def slug(text: str) -> str:
    """A file name for any text. Texts that differ, if only in case, get different names."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", text.lower()).strip("-")[:60]
    return text if text and plain == text else f"{plain}-{digest(text)[:8]}".lstrip("-")


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def has_sha256(path: Path, sha256: str) -> bool:
    return path.is_file() and file_sha256(path) == sha256


@cache
def source_digest(*paths: Path) -> str:
    """A name for the code in some files and folders, which changes when any of it does."""
    files = [file for path in paths for file in (sorted(path.rglob("*")) or [path])]
    return digest([file_sha256(f) for f in files if f.is_file() and f.suffix != ".pyc"])


@cache
def imported_sources(source: Path) -> tuple[Path, ...]:
    """A source file, and the files beside it that it imports, directly or not."""
    found = {source}
    for module, names in _IMPORT.findall(source.read_text("utf-8")):
        for name in [module.rpartition(".")[2], *names.replace(",", " ").split()]:
            if name and (sibling := source.with_name(f"{name}.py")).exists() and sibling != source:
                found.update(imported_sources(sibling))
    return tuple(sorted(found))
