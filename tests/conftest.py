import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# As in a job. The test processes already fill the cores, and spinning threads would starve them.
for library in ("OMP", "OPENBLAS"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    """The folder of published data sets that FCAST_MIRROR names."""
    folder = os.environ.get("FCAST_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FCAST_MIRROR does not name a folder with the published data sets")
    return Path(folder)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty working folder with a cache of its own, which shares only compiled kernels."""
    from fcast import store

    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "kernels").symlink_to(store.cache_folder("kernels"))
    monkeypatch.setenv("FCAST_CACHE", str(cache))
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
