"""The bytes of a file, taken out of its gzip or zip wrapping."""

import fnmatch
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from fcast.data.table import listing
from fcast.errors import InputError

UNPACKED_LIMIT = 2 * 2**30
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".jsonl", ".ndjson", ".tsf")


def unpack(path: Path, member: str | None) -> Iterator[tuple[str, bytes]]:
    """The name and content of each table in a file. A workbook stays a zip archive."""
    try:
        data = path.read_bytes()
        if data.startswith(GZIP):
            yield path.name, _gunzip(path.name, data)
        elif data.startswith(ZIP):
            yield from _unzip(path.name, data, member)
        elif member:
            raise InputError(f"{path.name} is not a zip archive. Remove `member`.")
        else:
            yield path.name, data
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}. Save it again.") from error


def _gunzip(name: str, data: bytes) -> bytes:
    with gzip.open(io.BytesIO(data)) as stream:
        start = stream.read(UNPACKED_LIMIT // 8)
        # A gzip file's stated size proves nothing, so the rest is measured before it is held.
        _check_size(name, stream.seek(UNPACKED_LIMIT + 1))
        if stream.tell() == len(start):
            return start
        stream.seek(0)
        return stream.read()


def _unzip(name: str, data: bytes, member: str | None) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = {info.filename: info.file_size for info in archive.infolist() if not info.is_dir()}
        if "[Content_Types].xml" in sizes or "mimetype" in sizes:
            _check_size(name, sum(sizes.values()))
            yield name, data
            return
        chosen = _choose(name, sorted(sizes), member)
        _check_size(name, sum(sizes[inner] for inner in chosen))
        for inner in chosen:
            content = archive.read(inner)
            if content.startswith(ZIP):
                _check_size(
                    inner, sum(i.file_size for i in zipfile.ZipFile(io.BytesIO(content)).filelist)
                )
            yield inner, content


def _choose(name: str, members: list[str], member: str | None) -> list[str]:
    visible = [inner for inner in members if not PurePosixPath(inner).name.startswith(".")]
    if member is None:
        chosen = [inner for inner in visible if inner.lower().endswith(TABLE_SUFFIXES)] or visible
        if len(chosen) == 1:
            return chosen
    elif member in members:
        return [member]
    elif chosen := fnmatch.filter(visible, member) or fnmatch.filter(visible, f"*/{member}"):
        return chosen
    lacks = f'has no member "{member}"; it ' if member else ""
    raise InputError(
        f"{name} {lacks}holds {listing(visible) or 'no file'}. Choose with `source.member`."
    )


def _check_size(name: str, size: int) -> None:
    if size > UNPACKED_LIMIT:
        raise InputError(
            f"{name} unpacks to more than the limit of {UNPACKED_LIMIT / 2**30:g} GiB. "
            "Unpack it yourself, or convert it to Parquet."
        )
