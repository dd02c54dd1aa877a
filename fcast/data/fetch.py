"""Making a dataset's files local: from a path, the mirror, the cache or the network."""

import glob
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from fcast.errors import InputError, SourceError
from fcast.spec.dataset import DataOptions
from fcast.spec.source import Source
from fcast.store import cache_folder, file_sha256

RETRIES = 2
TIMEOUTS = (2.5, 15)
"""Seconds to connect, and of silence from the server."""


def fetch(options: DataOptions) -> list[Path]:
    """Every file that the dataset needs, checked against its sha256."""
    tracked = options.tracking.sources() if options.tracking else []
    sources = filter(None, [options.source, options.source.test, *tracked])
    return [file for source in sources for file in locate(source)]


def locate(source: Source) -> list[Path]:
    """The local files of one source."""
    if source.url:
        return [_obtain(*pair) for pair in zip(source.url, source.sha256, strict=True)]
    files = list(dict.fromkeys(file for pattern in source.path for file in _expand(pattern)))
    if source.sha256 and len(source.sha256) != len(files):
        raise InputError(f"`source` has {len(files)} files: give a `sha256` for each, or none.")
    for file, expected in zip(files, source.sha256, strict=False):
        if (found := file_sha256(file)) != expected:
            raise SourceError(
                f"{file} has sha256 {found}, not {expected}.\n"
                "Restore the file, or update `sha256` if it was meant to change."
            )
    return files


def _expand(pattern: Path) -> list[Path]:
    # The folders that exist are taken as written, as their names may hold brackets.
    root = next(folder for folder in (pattern, *pattern.parents) if os.access(folder, os.F_OK))
    rest = str(pattern.relative_to(root))
    matches = [root / match for match in glob.glob(rest, root_dir=root, recursive=True)]  # noqa: PTH207
    files = [root] if root.is_file() and root == pattern else sorted(filter(Path.is_file, matches))
    if not files and pattern.is_dir():
        raise InputError(f"{pattern} is a folder. Name its files, as in {pattern / '*.csv'}.")
    if not files:
        raise SourceError(
            f"{pattern}: no such file. Check the path; in a spec, it starts from the spec's folder."
        )
    if locked := [file for file in files if not os.access(file, os.R_OK)]:
        raise SourceError(f"{locked[0]} may not be read. Check its permissions.")
    return files


def _obtain(url: str, sha256: str) -> Path:
    name = Path(unquote(urlsplit(url).path)).name.lstrip(".") or "download"
    cached = cache_folder("downloads") / sha256[:24] / name
    mirror = os.environ.get("FCAST_MIRROR")
    mirrored = [Path(mirror).expanduser() / name] if mirror else []
    for file in [*mirrored, cached]:
        if file.is_file() and file_sha256(file) == sha256:
            return file
    try:
        return _download(url, sha256, cached)
    except (OSError, ValueError) as error:
        others = "".join(f"{file} has another sha256.\n" for file in mirrored if file.is_file())
        raise SourceError(
            f"{url} could not be had: {_cause(error)}\n{others}"
            f"Save it as {cached}, or as {name} in the folder that FCAST_MIRROR names.\n"
            "configs/quickstart.yaml needs no download (`fcast init --example quickstart`)."
        ) from error


def _download(url: str, sha256: str, file: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel("ERROR")
    store = pooch.create(
        file.parent,
        "",
        registry={file.name: sha256},
        urls={file.name: url},
        retry_if_failed=RETRIES,
    )
    return Path(store.fetch(file.name, downloader=pooch.HTTPDownloader(timeout=TIMEOUTS)))


def _cause(error: BaseException) -> str:
    """The innermost error, which says what happened without the connection pool's wrapping."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error)
