"""Writing tables that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

# A spreadsheet runs a cell that begins like this, unless it is a plain signed number.
_FORMULA = r"^(?![+-]\d+(?:\.\d+)?\Z)(?=\s*[=+\-@]|[\t\r])"


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table. Text that would run as a formula gets the apostrophe that marks it as text."""
    safe = frame.copy()
    for name in frame.select_dtypes(["object", "string", "category"]):
        safe[name] = _as_text(frame[name])
    header = list(_as_text(pd.Series(frame.columns)))
    # With this ending, a cell that holds either kind of line break is quoted.
    safe.to_csv(path, index=False, header=header, lineterminator="\r\n")


def _as_text(cells: pd.Series) -> pd.Series:
    distinct = pd.Series([cell for cell in cells.unique() if isinstance(cell, str)], dtype=object)
    risky = distinct[distinct.str.match(_FORMULA).astype(bool)]
    if risky.empty:
        return cells
    return cells.astype(object).mask(cells.isin(risky), "'" + cells.astype(str))
