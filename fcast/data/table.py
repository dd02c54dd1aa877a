"""Named columns whose rows remember where in which file they were."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Ints, Labels
from fcast.spec.dataset import column_key
from fcast.wording import counted

LINES_A_FILE = 2**40
UNNAMED = "column "
"""With its position, the name of a column that has none."""


@dataclass(frozen=True)
class Table:
    """A column is text, numbers or timestamps, as its file held it.

    The frame's index is a row's line, plus LINES_A_FILE times its file's position in `files`.
    `implied` holds the dataset options that the source itself settles, and `horizon` its horizon.
    `melted` says that the file had a column for each period.
    """

    frame: pd.DataFrame
    files: Sequence[str]
    line_word: str = "line"
    separator: str | None = None
    decimal: str | None = None
    missing: Sequence[str] = ()
    implied: Mapping[str, Any] = field(default_factory=dict)
    horizon: int | None = None
    melted: bool = False

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def name(self) -> str:
        return self.files[0] + (f" and {len(self.files) - 1} more" if self.files[1:] else "")

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def file_numbers(self) -> Ints:
        return np.asarray(self.frame.index // LINES_A_FILE)

    def has(self, name: str) -> bool:
        return column_key(name) in map(column_key, self.names)

    def column(self, name: str) -> pd.Series:
        """The column of that name, whatever its case and spacing."""
        if name in self.frame:
            return self.frame[name]
        by_key, key = {column_key(found): found for found in self.names}, column_key(name)
        if key in by_key:
            return self.frame[by_key[key]]
        if f"{key} (2)" in by_key:
            raise InputError(
                f'{self.name} has several columns named "{name}". '
                f'Choose one, as in "{name} (1)" or "{name} (2)".'
            )
        close = difflib.get_close_matches(key, by_key, 1)
        hint = f" Did you mean {quote(by_key[close[0]])}?" if close else ""
        raise InputError(
            f'{self.name} has no column "{name}".{hint}\nIts columns are {listing(self.names)}.'
        )

    def labels(self, name: str) -> tuple[Ints, Labels]:
        """Each row's position among a column's sorted texts, and those texts."""
        codes, texts = distinct(self.column(name))
        labels, positions = np.unique(texts.to_numpy(str), return_inverse=True)
        return positions[codes], labels

    def series(self, names: Sequence[str]) -> tuple[Ints, dict[str, Labels]]:
        """Each row's series, numbered in the order of the ids, and each series' id columns."""
        series = np.zeros(len(self), np.int64)
        keys: dict[str, Labels] = {}
        for name in names:
            codes, labels = self.labels(name)
            if not keys:
                series, keys = codes, {name: labels}
                continue
            series, pairs = _ranks(series * len(labels) + codes)
            keys = {key: values[pairs // len(labels)] for key, values in keys.items()}
            keys[name] = labels[pairs % len(labels)]
        return series, keys

    def matches(self, conditions: Mapping[str, Sequence[str]]) -> Bools:
        """The rows in which every column named holds one of its values."""
        rows = np.ones(len(self), bool)
        for name, values in conditions.items():
            codes, labels = self.labels(name)
            rows &= np.isin(_comparable(labels), _comparable(values))[codes]
        return rows

    def where(self, conditions: Mapping[str, Sequence[str]], notes: list[Note]) -> Self:
        """The matching rows, of which there must be some."""
        table = self
        for name, values in conditions.items():
            if not (rows := table.matches({name: values})).any():
                raise InputError(
                    f"{self.name}: `where` leaves no rows, as {name} is never {listing(values)}.\n"
                    f"It holds {listing(table.labels(name)[1])}."
                )
            table = table.take(rows)
        if dropped := len(self) - len(table):
            notes.append(Note("rows", f"`where` left out {counted(dropped, 'row')}.", dropped))
        return table

    def take(self, rows: Bools | Ints) -> Self:
        everything = rows.dtype == bool and rows.all()
        return self if everything else replace(self, frame=self.frame.iloc[rows])

    def without_cells(self) -> Self:
        """What `place` needs, and no more."""
        return replace(self, frame=pd.DataFrame(index=self.frame.index))

    def place(self, *rows: int) -> str:
        """Rows as a message names them: sales.csv, lines 14 and 15."""
        lines: dict[int, list[str]] = {}
        for label in sorted({int(self.frame.index[row]) for row in rows}):
            lines.setdefault(label // LINES_A_FILE, []).append(str(label % LINES_A_FILE))
        return " and ".join(
            f"{self.files[file]}, {self.line_word}{'s' * (len(found) > 1)} {' and '.join(found)}"
            for file, found in lines.items()
        )


def distinct(column: pd.Series) -> tuple[Ints, pd.Series]:
    """Each row's position among a column's values, and those as stripped text, in file order."""
    codes, values = pd.factorize(column, use_na_sentinel=False)
    texts = pd.Series(values).astype(str).fillna("").str.strip()
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFC").str.replace("\u00a0", " ").str.strip()
    return codes, texts.str.removesuffix(".0") if column.dtype.kind == "f" else texts


def cast(column: pd.Series, kind: pa.DataType) -> pa.Array | None:
    """The quick way to read text that a program wrote; None unless every filled cell fits."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    cells = pa.array(column.array)
    if pc.any(empty := pc.equal(pc.binary_length(cells), 0)).as_py():
        cells = pc.if_else(empty, None, cells)
    try:
        # Arrow tries every cell before it gives up, so a few go first.
        cells[:100].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def quote(cell: object, limit: int = 100) -> str:
    """A cell as a message shows it: short, and with no control character for a terminal to obey."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(cell)[: limit + 1])
    return f'"{text[:limit]}{"..." * (len(text) > limit)}"'


def listing(items: Iterable[object], limit: int = 12) -> str:
    """Quoted items, cut short where they are many."""
    quoted = [quote(item) for item in items]
    more = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + more


def _ranks(numbers: Ints) -> tuple[Ints, Ints]:
    """Each number's position among the distinct ones, and those. Counting beats hashing."""
    if numbers.max(initial=0) > len(numbers):
        ranks, used = pd.factorize(numbers, sort=True)
        return ranks, used
    seen = np.bincount(numbers) > 0
    return (np.cumsum(seen) - 1)[numbers], np.flatnonzero(seen)


def _comparable(labels: Iterable[str]) -> Labels:
    """A spec's 0 matches a file's 0.0, and its true a TRUE; 007 stays apart from 7."""
    texts = pd.Series(list(labels), dtype=str).str.strip()
    texts = texts.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    plain: Labels = texts.mask(texts.str.fullmatch("(?i)true|false"), texts.str.lower()).to_numpy(
        str
    )
    return plain
