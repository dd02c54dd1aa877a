"""Delimited text as a grid of cells, each row under its line number."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from fcast.dataset import Note
from fcast.errors import InputError

SEPARATORS = [",", ";", "\t", "|"]
# Given every encoding to choose from, chardet takes a lone Western accent for Thai.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
SAMPLE_LINES = 60
NO_TABLE = "is empty, or is not a CSV, Excel, Parquet, JSON Lines or .tsf file."


def as_utf8(name: str, data: bytes, encoding: str | None, notes: list[Note]) -> bytes:
    """Text in any encoding as UTF-8 without a byte-order mark."""
    if encoding is None:
        found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
        if (encoding := found["encoding"]) is None:
            raise InputError(f"{name} {NO_TABLE}")
        if encoding == "ascii":
            return data
        if not encoding.lower().startswith("utf-8"):
            notes.append(Note("inferred", f"{name} is in {encoding} (`source.encoding`)."))
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: this is not {encoding} text. Set `source.encoding`."
        ) from error


def read_grid(name: str, text: bytes, separator: str | None) -> tuple[pd.DataFrame, str]:
    """Every row's cells, and the separator. A cell past the end of a short row is null."""
    lines = _first_lines(text)
    if not "".join(lines).strip() or "\0" in lines[0]:
        raise InputError(f"{name} {NO_TABLE}")
    separator = separator or _separator(lines)
    if separator == " " or any(f'{separator} "' in line for line in lines):
        text = _without_padding(text, separator)
        lines = _first_lines(text)
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if row)
        grid = _parse(text, separator, max(widths, key=lambda width: width * widths[width]))
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{name} cannot be split into cells: {error}. Check its quotes."
        ) from error
    return (_count_broken_cells(name, grid, text) if b'"' in text else grid), separator


def _first_lines(text: bytes) -> list[str]:
    return text[: 2**20].decode(errors="ignore").splitlines()[:SAMPLE_LINES]


def _without_padding(text: bytes, separator: str) -> bytes:
    """Spaces that align columns would count as cells, and one before a quote would void it."""
    if separator == " ":
        return re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", text)
    return re.sub(rb'(?<=%b) +(?="[^"])' % re.escape(separator).encode(), b"", text)


def _separator(lines: list[str]) -> str:
    """CleverCSV's choice among the separators in common use in the lines.

    Offered spaces too, it splits dates such as 1 Jan 2023, so they are the last resort.
    """
    rows = [line for line in lines if re.search(r"\d", line)]
    common = [mark for mark in SEPARATORS if 4 * sum(mark in row for row in rows) > len(rows)]
    sample = "\n".join(line for line in lines if line.strip())[:20_000].replace("\0", "")
    if len(common) < 2:
        return common[0] if common else " " if re.search(r"\d{4}\S* +-?\d", sample) else ","
    import clevercsv  # It takes longer to import than a million rows take to split.

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=common)
    return dialect.delimiter if dialect and dialect.delimiter in common else common[0]


def _parse(text: bytes, separator: str, width: int) -> pd.DataFrame:
    """Arrow takes the rows of the usual width; titles, notes and ragged rows are merged in."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    grid = _read_regular(text, separator, width, set_aside).to_pandas()
    grid.columns = range(width)
    grid.index = pd.RangeIndex(1, len(grid) + len(ragged) + 1).drop(list(ragged))
    if not ragged:
        return grid
    rows = [
        next(csv.reader(io.StringIO(row, newline=""), delimiter=separator), [])
        for row in ragged.values()
    ]
    return pd.concat(
        [grid, pd.DataFrame([dict(enumerate(row)) for row in rows], list(ragged), dtype=str)]
    ).sort_index()


def _read_regular(
    text: bytes, separator: str, width: int, set_aside: Callable[[pyarrow.csv.InvalidRow], str]
) -> pa.Table:
    names = [str(position) for position in range(width)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        # Arrow numbers the rows that it sets aside only when it reads in one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**23),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )


def _count_broken_cells(name: str, grid: pd.DataFrame, text: bytes) -> pd.DataFrame:
    """Turn row numbers into line numbers where quoted cells hold line breaks."""
    if text.count(b"\n") < len(grid) + text.endswith(b"\n") and text.count(b'"') % 2 == 0:
        return grid
    breaks = sum(grid[column].str.count("\n").fillna(0).to_numpy(int) for column in grid)
    grid.index = grid.index + np.cumsum(breaks) - breaks
    if np.any(breaks) and text.count(b'"') % 2:
        raise InputError(
            f"{name}, line {grid.index[np.argmax(breaks)]}: a quote is opened and never closed, "
            "so the lines after it would be lost. Close or remove it."
        )
    return grid
