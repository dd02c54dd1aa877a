"""A worksheet as a grid of text cells, each row under its row number."""

import io
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from fcast.data.header import holds_table
from fcast.data.table import listing
from fcast.errors import InputError
from fcast.spec.dataset import column_key

MOST_CELLS = 5_000_000
MOST_CELLS_A_BYTE = 50
"""A sheet that is over both limits is nearly all empty: a filled cell takes a few bytes."""


def read_sheet(name: str, data: bytes, sheet: str | None) -> tuple[pd.DataFrame, str]:
    """The cells and name of the sheet asked for, or of the one visible sheet with a table."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None:
            chosen = [found for found in book.sheet_names if column_key(found) == column_key(sheet)]
            if not chosen:
                raise InputError(
                    f'{name} has no sheet "{sheet}", only {listing(book.sheet_names)}.'
                )
            return _grid(book, chosen[0], name, data), chosen[0]
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        grids = {found: _grid(book, found, name, data) for found in visible or book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}.") from error
    tables = [found for found, grid in grids.items() if holds_table(grid)] or [*grids]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on the sheets {listing(tables)}. "
            "Choose one with `source.sheet` (`--sheet` for init)."
        )
    return grids[tables[0]], tables[0]


def _grid(book: CalamineWorkbook, sheet: str, name: str, data: bytes) -> pd.DataFrame:
    """A label merged over several rows belongs to each of them."""
    # calamine reads merged cells in every format but OpenDocument's.
    merges = b"opendocument" not in data[:100]
    stray = "Delete the stray cells far from the table, or save the table as CSV."
    try:
        worksheet = book.get_sheet_by_name(sheet, load_merged_cells=merges)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise InputError(f"{name}, sheet {sheet}: {error}.\n{stray}") from error
    height, width = (last + 1 for last in worksheet.end or (0, 0))
    if height * width > max(MOST_CELLS, MOST_CELLS_A_BYTE * len(data)):
        raise InputError(
            f"{name}, sheet {sheet} reaches row {height:,} and column {width:,}, but is nearly "
            f"empty.\n{stray}"
        )
    rows = worksheet.to_python(skip_empty_area=False) or [[""]]
    cells = [[_text(cell) for cell in row] for row in rows]
    for (top, left), (bottom, right) in (worksheet.merged_cell_ranges or []) if merges else []:
        if left == right and left < len(rows[0]):
            for row in cells[top + 1 : bottom + 1]:
                row[left] = cells[top][left]
    return pd.DataFrame(cells, index=range(1, len(rows) + 1), dtype=str)


def _text(cell: Any) -> str:
    """A true number gets a fourth decimal where three would pass for a group of thousands."""
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text
