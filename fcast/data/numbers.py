"""Numbers as people write them. One decimal mark holds for a whole column."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fcast.data.table import Table, cast, distinct, listing, quote
from fcast.dataset import Note
from fcast.errors import InputError
from fcast.panel import Bools, Floats
from fcast.wording import counted

_MARKS = r"""na n/a n.a. n.a #n/a #na <na> (na) nan null none nil missing \n - -- --- . .. ... : ?
    * ** *** **** ***** x [x] [c] [z] (x) (d) nd n/d n.d. s/d s.d.
    #div/0! #value! #null! #num! #ref!"""
_PHRASES = ("not available", "not applicable", "no data", "no data reported")
MISSING = frozenset(["", *_PHRASES, "\u2013", "\u2014", "\u2026", *_MARKS.split()])

_UNIT = (
    r"[A-Z]{0,2}[$£€¥₹₩₽₺₪₫฿₱₦]|%|\b(?:USD|EUR|GBP|BRL|CHF|JPY|CAD|AUD|MXN|INR|SEK|Bs|kr|zł)\b\.?"
)
# Footnote marks, and the letters for provisional, estimated, revised or a break in the series.
_FLAG = r"(?:\s*(?:\*+|[¹²³]|[(\[][A-Za-z]{1,2}[)\]])| [b-fiprsuz]{1,3}|E)$"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_GROUPED = "[1-9][0-9]{0,2}"
# What is a number under each decimal mark. The pairs of digits are India's lakhs and crores.
_FORMS = {
    ".": rf"[-+]?(?:(?:{_GROUPED}(?:,[0-9][0-9])*(?:,[0-9]{{3}})+|[0-9]+)(?:\.[0-9]*)?|\.[0-9]+)",
    ",": rf"[-+]?(?:(?:{_GROUPED}(?:\.[0-9]{{3}})+|[0-9]+)(?:,[0-9]*)?|,[0-9]+)",
}
_FORMS = {mark: form + _EXPONENT for mark, form in _FORMS.items()}
_GROUPING = {".": ",", ",": "."}


def is_missing(texts: pd.Series) -> Bools:
    return np.asarray(
        texts.str.lower().isin(MISSING) | texts.str.fullmatch(f"(?:{_UNIT}) *-|: [a-z]+")
    )


def is_number(texts: pd.Series) -> Bools:
    """Which stripped texts are numbers under either decimal mark."""
    return np.asarray(_bare(texts).str.fullmatch("|".join(_FORMS.values())))


def mostly_numbers(column: pd.Series) -> bool:
    """Whether a column is one of numbers, judged on its filled cells all through the file."""
    if column.dtype.kind in "iufM":
        return bool(column.dtype.kind != "M" and column.notna().any())
    sample = column if len(column) < 5000 else column.iloc[:: len(column) // 5000]
    if sample.dtype == "str":
        plain = pc.match_substring_regex(pa.array(sample.array), "^-?[0-9]+([.,][0-9]+)?$")
        if 2 * pc.sum(plain, min_count=0).as_py() > len(sample):
            return True
    codes, texts = distinct(sample)
    return bool(2 * is_number(texts)[codes].sum() > (~is_missing(texts))[codes].sum())


def read_numbers(table: Table, name: str, notes: list[Note]) -> Floats:
    """A column's values, NaN where it is empty or marked as missing."""
    column = table.column(name)
    values = None if table.missing else _plain_numbers(column, table)
    if values is None:
        values = _written_numbers(column, table, notes)
    if (infinite := np.isinf(values)).any():
        raise _refusal(table, column, infinite, "is not a finite number")
    return values


def _plain_numbers(column: pd.Series, table: Table) -> Floats | None:
    """Typed numbers, or plain text in which the points cannot be thousands separators."""
    if column.dtype.kind in "iuf":
        return np.asarray(column.to_numpy(float, na_value=np.nan))
    if table.decimal == "," or (numbers := cast(column, pa.float64())) is None:
        return None
    values = np.asarray(numbers)
    cells = pa.array(column.array)
    pointed = cells.filter(pc.match_substring(cells, "."))[:1000]
    grouped = len(pointed) and pc.all(pc.match_substring_regex(pointed, f"^{_FORMS[',']}$")).as_py()
    return None if grouped and not table.decimal else values


def _written_numbers(column: pd.Series, table: Table, notes: list[Note]) -> Floats:
    codes, texts = distinct(column)
    missing, bare = is_missing(texts) | np.asarray(texts.isin(table.missing)), _bare(texts)
    fits = {mark: np.asarray(bare.str.fullmatch(form)) & ~missing for mark, form in _FORMS.items()}
    if (unread := ~(fits["."] | fits[","] | missing)).any():
        raise _refusal(table, column, unread[codes], "is not a number")
    mark = (
        "."
        if column.dtype.kind in "iuf"
        else table.decimal or _decimal_mark(table, column, bare, fits)
    )
    if (unread := ~(fits[mark] | missing)).any():
        raise _refusal(
            table, column, unread[codes], f'is not a number with the decimal mark "{mark}"'
        )
    plain = bare.str.replace(_GROUPING[mark], "").str.replace(",", ".").mask(missing)
    values = np.asarray(cast(plain, pa.float64()))
    _check_units(table, column, texts.where(np.nan_to_num(values) != 0), codes)
    if bare[~missing].str.contains("," if mark == "." else "[,.]").any() and not table.decimal:
        notes.append(
            Note("inferred", f'The decimal mark of {column.name} is "{mark}" (`source.decimal`).')
        )
    if (marked := missing & np.asarray(texts != "")).any():
        count = int(marked[codes].sum())
        text = (
            f"{counted(count, 'cell')} of {column.name} marked {listing(texts[marked])}: missing."
        )
        notes.append(Note("missing", text, count))
    return values[codes]


def _bare(texts: pd.Series) -> pd.Series:
    """Texts without units, footnote flags and spacing, and with any sign in front."""
    if not texts.str.isascii().all():
        texts = texts.str.translate(_FULL_WIDTH)
    for pattern, replacement in (
        (f"{_FLAG}|{_UNIT}", ""),
        ("[\u2212\u2013]", "-"),
        ("[ \u00a0\u202f\u2009'\u2019](\\d{3})\\b", r"\1"),
        ("^[\\s\u00a0\u202f]+|[\\s\u00a0\u202f]+$", ""),
        ("^(?:\\(\\s*(.*?)\\s*\\)|(.*\\d)-|-[\\s\u00a0]+(.*))$", r"-\1\2\3"),
    ):
        texts = texts.str.replace(pattern, replacement, regex=True)
    return texts


def _decimal_mark(table: Table, column: pd.Series, bare: pd.Series, fits: dict[str, Bools]) -> str:
    """The mark that the column's own cells prove, or else that the rest of the file implies."""
    if proven := _proven_mark(fits):
        return proven
    marked = bare[fits["."] & np.asarray(bare.str.contains("[.,]"))]
    if marked.empty:
        return "."
    head = pd.concat([distinct(table.frame[name].head(500))[1] for name in table.names])
    others = _bare(head)
    if proven := _proven_mark({m: np.asarray(others.str.fullmatch(f)) for m, f in _FORMS.items()}):
        return proven
    commas = marked.str.contains(",")
    # 987 beside 1.234 are counts in the hundreds and thousands, more likely than 987 beside 1.2.
    hundreds = bare.str.fullmatch(r"[1-9]\d\d").any() and marked.str.match(r"\d[.,]").all()
    if table.separator == "," and commas.all():
        return "."
    if table.separator == ";" and commas.all() and not hundreds:
        return ","
    if table.separator in (",", "\t", "|", " ") and not commas.any() and not hundreds:
        return "."
    example = marked.iloc[0]
    row = int(np.argmax(np.asarray(column.str.contains(example.lstrip("-"), regex=False))))
    raise InputError(
        f'{table.place(row)}: {column.name} "{example}" may be {example.replace(",", ".")} or '
        f"{example.replace(',', '').replace('.', '')}.\n"
        'Set `source.decimal` to "." or ",", whichever is the decimal mark.'
    )


def _proven_mark(fits: dict[str, Bools]) -> str | None:
    points, commas = fits["."].sum(), fits[","].sum()
    if np.array_equal(fits["."], fits[","]):
        return None
    return "." if points >= commas else ","


def _check_units(table: Table, column: pd.Series, texts: pd.Series, codes: np.ndarray) -> None:
    """Dollars beside euros, or 12% beside 0.12, are not on one scale."""
    if not texts.str.contains(_UNIT).any():
        return
    units = texts.dropna().str.extract(f"({_UNIT})")[0].fillna("")
    if "%" not in set(units):
        units = units[units != ""]
    if (odd := units.index[units != units.mode()[0]]).size:
        raise _refusal(table, column, np.isin(codes, odd), "is in another unit than the rest")


def _refusal(table: Table, column: pd.Series, rows: Bools, problem: str) -> InputError:
    row, others = int(rows.argmax()), int(rows.sum()) - 1
    also = f" So with {counted(others, 'more cell')}." if others else ""
    return InputError(
        f"{table.place(row)}: {column.name} {quote(column.iloc[row])} {problem}.{also}\n"
        "Correct the cell, or list its text in `source.missing` if it marks a missing value."
    )
