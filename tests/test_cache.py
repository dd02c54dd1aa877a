import pytest

from fcast import cache, store
from fcast.errors import FcastError


def test_a_users_own_files_in_the_caches_folder_are_never_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("FCAST_CACHE", str(tmp_path))
    mine = [tmp_path / kind / "thesis" / "data.csv" for kind in ("scratch", *cache.KINDS)]
    for path in mine:
        path.parent.mkdir(parents=True)
        path.touch()
    cache.entry("jobs", store.digest("a job")).mkdir()
    with cache.scratch():
        removed = [cache.usage(kind, remove=True).entries for kind in cache.KINDS]
    assert sum(removed) == 1
    assert all(path.exists() for path in mine)


def test_a_cache_that_cannot_be_written_names_the_mend(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FCAST_CACHE", str(tmp_path / "file"))
    with pytest.raises(FcastError, match="Set FCAST_CACHE"):
        store.cache_folder("jobs")
