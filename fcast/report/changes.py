"""A comparison of two runs, as Markdown for a pull request."""

from collections.abc import Mapping, Sequence

from fcast import wording
from fcast.report.markup import Cell, Table, markdown_table
from fcast.scoring.regressions import Check

Named = tuple[str, str, Check]


def describe_changes(checks: Mapping[tuple[str, str], Sequence[Check]]) -> str:
    """What needs a look comes first; all the checks follow, folded away."""
    named = [(*names, check) for names, found in checks.items() for check in found]
    regressions = [row for row in named if row[2].result == "regression"]
    others = [row for row in named if row[2].result in ("improved", "new", "not gated")]
    outcome = wording.counted(len(regressions), "regression") if regressions else "no regression"
    parts = [f"### fcast compare: {outcome}"]
    if regressions:
        parts.append(_table(regressions))
    if others:
        parts += ["Also of note:", _table(others)]
    summary = f"<details><summary>All {wording.counted(len(named), 'check')}</summary>"
    return "\n\n".join([*parts, summary, _table(named), "</details>"])


def _table(named: Sequence[Named]) -> str:
    rows = [
        [
            *map(Cell, (dataset, model, check.measure, check.old, check.new)),
            Cell(wording.signed_percent(check.change)),
            Cell(check.result, check.note),
        ]
        for dataset, model, check in named
    ]
    header = ["dataset", "model", "measure", "old", "new", "change", "result"]
    return markdown_table(Table(header, rows, words=(0, 1, 2, 6)))
