"""From a source to one table, whatever the format and however many the files."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import pandas as pd
import pyarrow as pa

from fcast.data.archives import ZIP, unpack
from fcast.data.builtins import read_builtin
from fcast.data.delimited import as_utf8, read_grid
from fcast.data.fetch import locate
from fcast.data.header import under_header
from fcast.data.json_lines import read_json_lines
from fcast.data.monash import read_tsf
from fcast.data.table import LINES_A_FILE, Table, listing
from fcast.data.workbooks import read_sheet
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.spec.dataset import column_key
from fcast.spec.source import Source

OLD_EXCEL, PARQUET = b"\xd0\xcf\x11\xe0", b"PAR1"
FILE_COLUMN = "file"


def read_table(source: Source, wanted: Sequence[str], notes: list[Note]) -> Table:
    """The source's files as one table. `wanted` names help to find the header."""
    return join(read_tables(source, wanted, notes))


def read_tables(source: Source, wanted: Sequence[str], notes: list[Note]) -> list[Table]:
    """A table for each of the source's files."""
    if source.builtin:
        return [read_builtin(source.builtin)]
    tables = [
        _read(name, data, source, wanted, notes)
        for path in locate(source)
        for name, data in unpack(path, source.member)
    ]
    if empty := [table for table in tables if not len(table)]:
        raise InputError(f"{empty[0].name} has no rows of data.")
    return [
        replace(table, decimal=source.decimal or table.decimal, missing=source.missing)
        for table in tables
    ]


def join(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, one after another, with each row's file name beside it."""
    first, *others = tables
    if not others:
        return first
    frames = []
    for number, table in enumerate(tables):
        if set(map(column_key, table.names)) != set(map(column_key, first.names)):
            raise InputError(
                f"{table.name} has the columns {listing(table.names)}, but {first.name} has "
                f"{listing(first.names)}. Files that are read together need the same columns."
            )
        spelling = {column_key(name): name for name in first.names}
        frame = table.frame.rename(columns={n: spelling[column_key(n)] for n in table.names})
        if not first.has(FILE_COLUMN):
            frame[FILE_COLUMN] = PurePath(table.name.removesuffix(".gz")).stem
        frames.append(frame.set_axis(frame.index + number * LINES_A_FILE))
    return replace(first, frame=_plain(pd.concat(frames)), files=[table.name for table in tables])


def _read(
    name: str, data: bytes, source: Source, wanted: Sequence[str], notes: list[Note]
) -> Table:
    if data.startswith(PARQUET):
        return _read_parquet(name, data)
    if data.startswith((ZIP, OLD_EXCEL)):
        grid, sheet = read_sheet(name, data, source.sheet)
        table = Table(grid, [f"{name}, sheet {sheet}"], line_word="row")
        return under_header(table, source.header, wanted, notes)
    if source.sheet:
        raise InputError(f"{name} is not a workbook. Remove `sheet`.")
    text = as_utf8(name, data, source.encoding, notes)
    start = text[:65_536].lstrip()
    if start.startswith(b"{") or ".json" in name.lower():
        return Table(_plain(read_json_lines(name, text)), [name], separator=",")
    if b"@attribute" in start and b"\n@data" in start:
        return read_tsf(name, text)
    grid, separator = read_grid(name, text, source.separator)
    return under_header(Table(grid, [name], separator=separator), source.header, wanted, notes)


def _read_parquet(name: str, data: bytes) -> Table:
    try:
        frame = pd.read_parquet(io.BytesIO(data), to_pandas_kwargs={"date_as_object": False})
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from error
    frame = frame.reset_index(drop=frame.index.names == [None] and frame.index.dtype.kind == "i")
    frame = _plain(frame.rename(columns=str)).set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Table(frame, [name], line_word="row", separator="\t")


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Whatever is neither a number nor a timestamp, as text."""
    return frame.astype(
        {name: str for name, dtype in frame.dtypes.items() if dtype.kind not in "iufM"}
    )
