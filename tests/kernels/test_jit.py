from pathlib import Path

from fcast import store
from fcast.kernels.arima_likelihood import maximise


def test_kernels_are_cached_outside_the_package_so_that_it_may_be_read_only():
    folder = Path(maximise.stats.cache_path)
    assert folder.is_relative_to(store.cache_folder("kernels"))
    assert list(folder.glob("*.nbi"))
    assert not list(store.PACKAGE.rglob("*.nbi"))
