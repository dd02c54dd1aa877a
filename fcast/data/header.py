"""Finding the row that names the columns, under any titles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fcast.data.clocks import split_clocks
from fcast.data.date_forms import YEAR, lacks_year, readings
from fcast.data.numbers import is_number
from fcast.data.table import UNNAMED, Table
from fcast.data.vocabulary import TIME_ROLES, names_only, suggests
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools
from fcast.spec.dataset import column_key
from fcast.wording import counted

HEAD_ROWS = 200
HEAD_COLUMNS = 60


def under_header(grid: Table, line: int | None, wanted: Sequence[str], notes: list[Note]) -> Table:
    """A grid's rows below its header, which is on `line` or is found, without the blank ones."""
    if line is None:
        row = _find_header(grid.frame, wanted)
    elif line and line not in grid.frame.index:
        raise InputError(f"{grid.name} has no {grid.line_word} {line}. Correct `source.header`.")
    else:
        row = grid.frame.index.get_loc(line) if line else -1
    if row > 0:
        text = (
            f"The header is at {grid.place(row)}; what is above it is left out (`source.header`)."
        )
        notes.append(Note("rows", text, row))
    elif row < 0 and line is None:
        notes.append(Note("inferred", f"{grid.name} has no header (`source.header`)."))
    body = replace(grid, frame=grid.frame.iloc[row + 1 :])
    if row >= 0:
        _refuse_overflow(body, grid.frame.iloc[row].isna().to_numpy())
    names = _names(grid.frame, row)
    used = [bool(name) or bool(_filled(body.frame[c]).any()) for c, name in enumerate(names)]
    frame = body.frame.set_axis(_distinct_names(names), axis=1).loc[:, used]
    blank = _blank_rows(frame)
    if count := int(blank.sum()):
        notes.append(Note("rows", f"{grid.name}: left out {counted(count, 'blank row')}.", count))
    return replace(body, frame=frame).take(~blank)


def holds_table(grid: pd.DataFrame) -> bool:
    return _first_record(*_head(grid)) is not None


def _first_record(cells: np.ndarray, numbers: Bools) -> int | None:
    """The position of the first row that reads as data: a number, and a date or another number."""
    rows = np.flatnonzero(numbers.any(axis=1))
    if not rows.size:
        return None
    filled = (cells != "").sum(axis=1)
    usual = np.median(filled[rows])
    dated = _dated_column(cells[rows[max(len(rows) // 2 - 1, 0) :][:5]])
    for row in rows[2 * filled[rows] >= usual]:
        values = cells[row, numbers[row]]
        if dated is not None:
            if _is_time(cells[row, dated]) and np.delete(numbers[row], dated).any():
                return int(row)
        elif (len(values) > 1 or usual == 1) and not _count_periods(values):
            return int(row)
    return None


def _dated_column(cells: np.ndarray) -> int | None:
    """The column in which most of some rows hold a time. Plain numbers count only in the first."""
    for position, column in enumerate(cells.T):
        plain = any(cell.replace(".", "", 1).replace(",", "", 1).isdecimal() for cell in column)
        if not (plain and position) and 2 * sum(map(_is_time, column)) > len(column):
            return position
    return None


def _head(grid: pd.DataFrame) -> tuple[np.ndarray, Bools]:
    """The first cells, stripped, and which of them are numbers."""
    corner = grid.iloc[:HEAD_ROWS, :HEAD_COLUMNS]
    texts = pd.Series(corner.to_numpy().ravel(), dtype=str).fillna("").str.strip()
    return texts.to_numpy().reshape(corner.shape), is_number(texts).reshape(corner.shape)


def _count_periods(values: np.ndarray) -> bool:
    """Whether numbers count along a row, as 2021 2022, 202212 202301 or 1 2 3 4 do in a header."""
    if not all(value.isdecimal() for value in values):
        return False
    steps = np.abs(np.diff([int(value) for value in values]))
    if all(len(value) in (4, 6, 8) and readings(value) for value in values):
        return bool(steps.size and steps.all() and (steps.max() <= 10 or len(values[0]) > 4))
    return len(steps) > (1 if values[0] == "1" else 2) and bool((steps == 1).all())


def _is_time(text: str) -> bool:
    return bool(text and (lacks_year(text) or readings(split_clocks(pd.Series([text]))[0][0])))


def _find_header(grid: pd.DataFrame, wanted: Sequence[str]) -> int:
    """The fullest row above the data, or -1. Titles are shorter, and rows of codes come later."""
    cells, numbers = _head(grid)
    record = _first_record(cells, numbers)
    keys = set(map(column_key, wanted))
    named = [len(keys.intersection(map(column_key, row))) for row in cells[:record]]
    if keys and len(keys) in named:
        return named.index(len(keys))
    filled = cells != ""
    in_use = filled[record:].mean(axis=0) > 0.1
    fullness = filled[:record, in_use].sum(axis=1)
    if record is None or not fullness.any():
        return int(fullness.argmax()) if fullness.any() else -1
    # A header may leave its corner empty.
    fullness += (fullness > 0) & ~filled[:record, in_use.argmax()]
    sides = ~numbers[record] | np.array([_is_time(cell) for cell in cells[record]])
    blocks = np.cumsum(~filled.any(axis=1))

    def merits(row: int) -> tuple[int, ...]:
        time = _names_time(cells[row], sides)
        months = len({cell for cell in cells[row, in_use] if lacks_year(cell)}) > 2
        variety = len(set(cells[row]))
        return months, fullness[row], named[row], blocks[row], time == 2, variety, time, -row

    return max(range(record), key=merits)


def _names_time(row: np.ndarray, sides: Bools) -> int:
    """2 for a cell such as Month, 1 for Sales month, and 0 for a fact: Release date, 2023-02-17.

    Only the `sides` count: over a column of values, Month is its frequency.
    """
    if len(row) > 1 and (row[1].isdecimal() or _is_time(row[1])):
        return 0
    exact = any(names_only(cell, *TIME_ROLES) for cell in row[sides])
    return exact + any(suggests(cell, *TIME_ROLES) for cell in row[sides] if len(cell.split()) <= 3)


def _names(grid: pd.DataFrame, row: int) -> list[str]:
    """The header's cells. Months, quarters and repeated names take their group from above."""
    if row < 0:
        return [""] * grid.shape[1]
    names = [" ".join(cell.split()) for cell in grid.iloc[row].fillna("")]
    if not row:
        return names
    above = grid.iloc[row - 1].fillna("").str.strip()
    years = pd.Series([cell if YEAR in readings(cell) else None for cell in above]).ffill()
    if years.notna().any():
        return [
            f"{year} {name}" if pd.notna(year) and lacks_year(name) else name or upper
            for year, upper, name in zip(years, above, names, strict=True)
        ]
    groups, totals = above.mask(above == "").ffill().fillna(""), Counter(names)
    if groups.iloc[1:].nunique() < 2:
        return names
    return [
        f"{group} {name}".strip() if name and totals[name] > 1 else name
        for group, name in zip(groups, names, strict=True)
    ]


def _distinct_names(names: list[str]) -> list[str]:
    totals, seen = Counter(names), Counter[str]()
    distinct = []
    for position, name in enumerate(names, 1):
        seen[name] += 1
        numbered = f"{name} ({seen[name]})" if totals[name] > 1 else name
        distinct.append(numbered if name else f"{UNNAMED}{position}")
    return distinct


def _refuse_overflow(body: Table, past_header: Bools) -> None:
    """A data row with more cells than the header has a separator inside a value."""
    for column in np.flatnonzero(past_header):
        for row in np.flatnonzero(_filled(body.frame[column])).tolist():
            cells = body.frame.iloc[row].dropna().str.strip()
            if is_number(cells).any() and not (
                cells.iloc[0] == "" and names_only(cells[column], "total")
            ):
                raise InputError(
                    f"{body.place(row)} has more cells than the header's {(~past_header).sum()}.\n"
                    f'Put values that hold a "{body.separator}" in quotes, or set '
                    "`source.separator` or `source.header`."
                )


def _filled(column: pd.Series) -> Bools:
    return np.asarray(column.notna() & (column != "") & ~column.str.isspace())


def _blank_rows(frame: pd.DataFrame) -> Bools:
    blank = np.ones(len(frame), bool)
    for name in frame:
        if not blank.any():
            break
        blank &= ~_filled(frame[name])
    return blank
