"""A worksheet as a grid of text cells, each row under its row number."""

import io
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from fcast.data.header import first_record
from fcast.data.table import listing
from fcast.errors import InputError
from fcast.spec.dataset import column_key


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
            return _grid(book, chosen[0]), chosen[0]
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        grids = {found: _grid(book, found) for found in visible or book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}.") from error
    tables = [found for found, grid in grids.items() if first_record(grid) is not None] or [*grids]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on the sheets {listing(tables)}. "
            "Choose one with `source.sheet` (`--sheet` for init)."
        )
    return grids[tables[0]], tables[0]


def _grid(book: CalamineWorkbook, sheet: str) -> pd.DataFrame:
    worksheet = book.get_sheet_by_name(sheet, load_merged_cells=False)
    rows = worksheet.to_python(skip_empty_area=False) or [[""]]
    cells = [[_text(cell) for cell in row] for row in rows]
    return pd.DataFrame(cells, index=range(1, len(rows) + 1), dtype=str)


def _text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
