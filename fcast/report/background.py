"""What lies behind the scores: the test, the data, the failures, and how to run it again."""

import csv
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from fcast import wording
from fcast.report.markup import Cell, Table
from fcast.report.subject import Block, Bullets, Code, Folded, Paragraph, Picture, Subject
from fcast.wording import counted

_MOST_ROWS = 30
_TABLES = ("summary.csv", "stationarity.csv")


def describe_test(subject: Subject) -> str:
    schedule, panel = subject.trial.schedule, subject.trial.dataset.panel
    test = subject.standings.protocol
    frequency = "" if panel.frequency == "other" else f"{panel.frequency} "
    simulated = "simulated " * subject.standings.simulated
    first, last = int(schedule.columns[0, 0]), int(schedule.columns.max())
    if len(panel.times) == 1:
        span = f"from {panel.time_at(0, first)} to {panel.time_at(0, last)}"
    else:
        span = f"on the last {counted(last - first + 1, 'period')} of each"
    drawn = f"{test.random_windows:,} random windows from " if test.random_windows else ""
    refits = {0: ", without refitting", 1: ", refitting at each"}.get(
        schedule.refit, f", refitting at every {schedule.refit}"
    )
    delay = f" after a delay of {schedule.delay}" if schedule.delay else ""
    return (
        f"{test.n_series:,} {simulated}{frequency}series of {subject.standings.target}, tested "
        f"{span}: {drawn}{counted(test.n_origins, 'origin')}, {'up to ' * (test.horizon > 1)}"
        f"{counted(test.horizon, 'period')} ahead{delay}{refits * (test.n_origins > 1)}."
    )


def failures(subject: Subject) -> Iterator[Block]:
    lines = [
        f"{item.model} {wording.failure(item.status, item.n_series, item.series)}: {item.reason}"
        for item in subject.standings.failures
    ]
    if lines:
        yield Bullets(lines)


def data_notes(subject: Subject, diagnostics: Path) -> Iterator[Block]:
    if notes := subject.trial.dataset.notes:
        yield Bullets([note.text for note in notes])
    pictures = [Picture(path, _words(path.stem)) for path in sorted(diagnostics.glob("*.png"))]
    tables = [_table(path) for name in _TABLES if (path := diagnostics / name).exists()]
    if pictures or tables:
        yield Folded("Diagnostics of the training data", [*pictures, *tables])


def _words(name: str) -> str:
    return name.replace("_", " ")


def _table(path: Path) -> Table:
    with path.open(encoding="utf-8", newline="") as stream:
        header, *rows = islice(csv.reader(stream), _MOST_ROWS + 2)
    cells = [[_cell(name, text) for name, text in zip(header, row, strict=True)] for row in rows]
    words = [at for at in range(len(header)) if all(row[at].order is None for row in cells)]
    note = f"The first {_MOST_ROWS} rows of {path.name}." if len(rows) > _MOST_ROWS else ""
    return Table(list(map(_words, header)), cells[:_MOST_ROWS], words, note)


def _cell(column: str, text: str) -> Cell:
    try:
        value = float(text)
    except ValueError:
        return Cell(text)
    if column == "series":
        return Cell(text)
    return Cell(wording.number(value) if "." in text else text, order=value)


def reproduction(manifest: Mapping[str, Any], folder: Path) -> Iterator[Block]:
    yield Paragraph("Save the spec below as spec.yaml, and run:")
    yield Code(manifest["command"])
    yield Folded("spec.yaml", [Code((folder / "spec.yaml").read_text("utf-8").rstrip())])
    facts = {
        "seed": manifest["seed"],
        "machine": manifest["machine"],
        "versions": ", ".join(f"{name} {number}" for name, number in manifest["versions"].items()),
    }
    facts |= {f"checksum of {name}": data["checksum"] for name, data in manifest["data"].items()}
    yield Bullets([f"{name}: {value}" for name, value in facts.items()])
