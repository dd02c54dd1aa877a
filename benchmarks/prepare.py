"""`fcast prepare` on the store file against a bare pandas.read_csv, and on ten times its rows."""

import sys
import timeit
import zipfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks import harness
from fcast.data.fetch import fetch
from fcast.data.prepare import prepare
from fcast.spec.dataset import DataOptions
from fcast.spec.load import load_spec

ROLES = {"time": "date", "target": "sales", "series": ["store", "item"]}


def write_files(folder: Path, quick: bool) -> dict[int, Path]:
    """The store file, and one in which ten times as many stores repeat its rows; by row count."""
    (archive,) = fetch(load_spec(harness.ROOT / "configs" / "store_demand.yaml").datasets[0])
    with zipfile.ZipFile(archive) as zipped:
        sales = pd.read_csv(zipped.open("train.csv"), nrows=18_260 if quick else None)
    tenfold = pd.concat(sales.assign(store=sales["store"] + 10 * copy) for copy in range(10))
    files = {len(frame): folder / f"{len(frame)}.csv" for frame in (sales, tenfold)}
    for frame in (sales, tenfold):
        frame.to_csv(files[len(frame)], index=False)
    return files


def run_prepare(file: Path, diagnostics: bool, folder: Path) -> harness.Timed:
    dataset = {"source": {"path": file}, "diagnostics": diagnostics, **ROLES}
    return harness.fcast("prepare", {"datasets": [dataset], "models": ["naive"]}, folder=folder)


def measure(file: Path, repeats: int, folder: Path) -> dict[str, harness.Timed]:
    """The median run of each kind of work."""
    works: dict[str, Callable[[], harness.Timed]] = {
        "pandas.read_csv": lambda: harness.peer("read_csv.py", file, python=sys.executable),
        "fcast prepare, no diagnostics": lambda: run_prepare(file, False, folder),
        "fcast prepare": lambda: run_prepare(file, True, folder),
    }
    return {
        work: sorted((run() for _ in range(repeats)), key=lambda done: done.seconds)[repeats // 2]
        for work, run in works.items()
    }


def reading_alone(file: Path) -> str:
    """The two calls in this process, where neither pays for its imports."""
    options = DataOptions.model_validate({"source": {"path": file}, **ROLES})
    theirs = min(timeit.repeat(lambda: pd.read_csv(file, parse_dates=["date"]), number=1, repeat=3))
    ours = min(timeit.repeat(lambda: prepare(options, "calendar"), number=1, repeat=3))
    return (
        f"With start-up apart, the smaller file becomes a panel in {ours:.2f} s, against "
        f"{theirs:.2f} s for `read_csv`: {ours / theirs:.1f}x (the best of three)."
    )


def main() -> None:
    quick = harness.options(__doc__).parse_args().quick
    with harness.workspace() as folder:
        files = write_files(folder, quick)
        results = {rows: measure(file, 1 if quick else 3, folder) for rows, file in files.items()}
        alone = reading_alone(files[min(files)])
    small = results[min(results)]
    table = [
        {
            "rows": f"{rows:,}",
            "work": work,
            "seconds": f"{done.seconds:.2f}",
            "against pandas": f"{done.seconds / runs['pandas.read_csv'].seconds:.1f}x",
            "peak MiB": f"{done.peak_mib:,.0f}",
            "time and memory against the small file": (
                f"{done.seconds / small[work].seconds:.1f}x, "
                f"{done.peak_mib / small[work].peak_mib:.1f}x"
            ),
        }
        for rows, runs in results.items()
        for work, done in runs.items()
    ]
    harness.print_table(
        "Reading a file",
        "Whole processes with an empty cache, the median of three. pandas only parses the store "
        "file. `fcast prepare` also hashes, checks and aligns it and saves the panel; its "
        "diagnostics import statsmodels and matplotlib and draw three figures. The larger file "
        f"repeats the rows under new store numbers. {alone}",
        table,
    )


if __name__ == "__main__":
    main()
