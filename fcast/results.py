"""A results folder: drafted aside, then published whole.

manifest.json lists each stage's files with their checksums, and no other file is ever touched.
Renaming the draft commits it. Its files are then moved into place, and whoever opens the folder
next finishes a move that was cut short.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock

from fcast import store
from fcast.errors import InputError

FORMAT_VERSION = 1
LAST_GOOD = "last_good"
SUMMARY = "summary.json"
_MANIFEST = "manifest.json"

Manifest = dict[str, Any]


def open_results(folder: Path) -> Manifest:
    """The manifest of a folder that fcast wrote."""
    if (folder / ".fcast" / "ready").exists():
        with _locked(folder):
            pass
    manifest = _read_manifest(folder / _MANIFEST)
    if not manifest:
        raise InputError(f"{folder} is not a results folder: it has no {_MANIFEST} from fcast.")
    return manifest


def read_summary(folder: Path) -> dict[str, Any] | None:
    """None where the folder has no scores."""
    path = folder / SUMMARY
    return dict(json.loads(path.read_bytes())) if path.exists() else None


def changed_files(folder: Path, place: Path) -> list[Path]:
    """The files at or under `place` that are no longer as the folder's manifest lists them."""
    records = _read_manifest(folder / _MANIFEST).get("stages", {}).values()
    listed = {name: sha256 for record in records for name, sha256 in record["files"].items()}
    names = [name for name in _inside(listed) if Path(name).is_relative_to(place)]
    return [folder / name for name in names if not store.has_sha256(folder / name, listed[name])]


class Draft:
    """The next state of `out`. Stages write into `folder`, or keep their earlier files."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder = out / ".fcast" / "draft"
        self.previous = _read_manifest(out / _MANIFEST)
        self.stages: dict[str, dict[str, Any]] = {}
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()

    def earlier(self, stage: str) -> dict[str, Any]:
        """A stage's record in the folder as it stands; empty if it has none."""
        return dict(self.previous.get("stages", {}).get(stage, {}))

    def keep(self, stage: str, key: str) -> bool:
        """Take over a stage's earlier files, if they came from `key` and are unchanged."""
        record = self.earlier(stage)
        current = record.get("key") == key and all(
            store.has_sha256(self.out / name, record["files"][name])
            for name in _inside(record["files"])
        )
        if current:
            self.carry(stage)
        return current

    def carry(self, stage: str) -> None:
        """Take over a stage's earlier files as they are."""
        if record := self.earlier(stage):
            _copy(_inside(record["files"]), self.out, self.folder)
            self.stages[stage] = record

    def record(self, stage: str, key: str, **facts: Any) -> None:
        """Book every file that no stage has yet to this one."""
        booked = _files_of({"stages": self.stages})
        files = {
            name: store.file_sha256(path)
            for path in sorted(self.folder.rglob("*"))
            if path.is_file() and (name := path.relative_to(self.folder).as_posix()) not in booked
        }
        self.stages[stage] = {"key": key, **facts, "files": files}

    def publish(self, manifest: Manifest) -> None:
        manifest = {"format_version": FORMAT_VERSION, **manifest, "stages": self.stages}
        if not _is_good(manifest):
            self._keep_last_good()
        if taken := self._in_the_way(_files_of(manifest)):
            raise InputError(
                f"{self.out / taken[0]} is in the way, and fcast did not write it. "
                "Move it, or choose another --out."
            )
        (self.folder / _MANIFEST).write_text(
            json.dumps(manifest, indent=2, sort_keys=True) + "\n", "utf-8"
        )
        self.folder.rename(self.folder.with_name("ready"))
        _move_into_place(self.out)

    @property
    def published(self) -> list[Path]:
        return [self.out / name for record in self.stages.values() for name in record["files"]]

    def _in_the_way(self, names: set[str]) -> list[str]:
        """The user's own files and folders that stand where a file, or its folder, must go."""
        ours = _files_of(self.previous)
        folders = {str(parent) for name in names for parent in PurePosixPath(name).parents}
        return sorted(
            {name for name in names - ours if (self.out / name).exists()}
            | {name for name in names if (self.out / name).is_dir()}
            | {name for name in folders if (self.out / name).is_file()}
        )

    def _keep_last_good(self) -> None:
        """A run that failed or stopped short sets aside the best before it, if that got further."""
        aside = _read_manifest(self.out / LAST_GOOD / _MANIFEST) if self.earlier(LAST_GOOD) else {}
        if max(_worth(self.previous), _worth(aside)) <= _worth({"stages": self.stages}):
            return
        if _worth(self.previous) < _worth(aside):
            self.carry(LAST_GOOD)
        else:
            _copy(_files_of(self.previous), self.out, self.folder / LAST_GOOD)
            self.record(LAST_GOOD, "")


@contextmanager
def drafting(out: Path) -> Iterator[Draft]:
    """A second run into the same folder waits for the first."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, so results cannot go there. Choose another --out.")
    with _locked(out):
        draft = Draft(out)
        try:
            yield draft
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    (out / ".fcast").mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".fcast" / "lock"):
        _move_into_place(out)
        yield


def _move_into_place(out: Path) -> None:
    """Safe to repeat from any point. The folder has no manifest while its files are mixed."""
    ready, retired = out / ".fcast" / "ready", out / ".fcast" / "retired.json"
    if (ready / _MANIFEST).exists():
        with suppress(FileNotFoundError):
            (out / _MANIFEST).replace(retired)
        current = _files_of(_read_manifest(ready / _MANIFEST))
        for name in _files_of(_read_manifest(retired)) - current:
            (out / name).unlink(missing_ok=True)
            with suppress(OSError):
                for parent in PurePosixPath(name).parents[:-1]:
                    (out / parent).rmdir()
        for name in [*sorted(current - {_MANIFEST}), _MANIFEST]:
            if (ready / name).exists():
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                (ready / name).replace(out / name)
    retired.unlink(missing_ok=True)
    shutil.rmtree(ready, ignore_errors=True)


def _read_manifest(path: Path) -> Manifest:
    """Empty where there is none of fcast's."""
    try:
        manifest: Manifest = json.loads(path.read_bytes())
        version = int(manifest["format_version"])
        if version <= FORMAT_VERSION:
            _files_of(manifest)  # It raises where the stages are not as fcast lists them.
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path.parent} is in format {version}, and this fcast reads up to format "
            f"{FORMAT_VERSION}. Upgrade fcast."
        )
    return manifest


def _is_good(manifest: Manifest) -> bool:
    stages = manifest.get("stages", {})
    return "evaluate" in stages and not any(stage.get("failed") for stage in stages.values())


def _worth(manifest: Manifest) -> tuple[bool, ...]:
    """How far a run got: scores with no failure, any scores, saved models, a forecast."""
    stages = manifest.get("stages", {})
    done = {name for name, stage in stages.items() if not stage.get("failed")}
    return _is_good(manifest), "evaluate" in done, bool(done & {"fit", "refit"}), "forecast" in done


def _files_of(manifest: Manifest) -> set[str]:
    if not manifest:
        return set()
    listed = (name for record in manifest["stages"].values() for name in record["files"])
    return {_MANIFEST, *_inside(listed)}


def _inside(names: Iterable[str]) -> list[str]:
    """A manifest may come from anywhere, and must not reach outside its folder."""
    return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]


def _copy(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        if (source / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / name, target / name)
