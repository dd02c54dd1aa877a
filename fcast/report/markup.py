"""Tables in Markdown and LaTeX. Whatever is in a cell stays text."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from fcast.wording import number

_MARKDOWN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "²": "$^2$", "µ": r"$\mu$", "±": r"$\pm$"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass(frozen=True)
class Cell:
    """`detail` is a lesser figure, such as an interval. `order` is what the column sorts by."""

    text: str
    detail: str = ""
    order: float | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


@dataclass(frozen=True)
class Table:
    """`words` lists the columns that hold text, and `marked` is the row that stands out.

    A table with a `name` is also saved under it as LaTeX.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    words: Sequence[int] = (0,)
    note: str = ""
    marked: int | None = None
    name: str = ""


def figure_cell(value: float | None, show: Callable[[float | None], str] = number) -> Cell:
    return Cell(show(value), order=None if value is None or math.isnan(value) else float(value))


def plain_markdown(text: object) -> str:
    """Text that renders as written, on one line."""
    line = _MARKDOWN.sub(r"\\\g<0>", " ".join(str(text).split())).translate(_ENTITIES)
    return re.sub(r"^(\d*)([-+.)])(?= )", r"\1\\\2", line)


def markdown_table(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = ("---" if at in table.words else "---:" for at in range(len(table.header)))
    head, *body = (line(map(plain_markdown, row)) for row in (table.header, *table.rows))
    return "\n".join([head, line(rule), *body])


def latex_table(table: Table) -> str:
    """A tabular for the booktabs package."""
    sides = "".join("l" if at in table.words else "r" for at in range(len(table.header)))
    head, *body = (
        " & ".join(" ".join(str(cell).split()).translate(_LATEX) for cell in row) + r" \\"
        for row in (table.header, *table.rows)
    )
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
