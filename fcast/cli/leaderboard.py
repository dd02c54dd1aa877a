"""The leaderboard and the verdict in the terminal, from summary.json alone."""

import textwrap
from collections.abc import Mapping
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fcast import wording

Json = Mapping[str, Any]

_GAP = 2
_LONGEST_NAME = 24


def show(summary: Json, console: Console) -> None:
    for dataset in summary["datasets"]:
        console.print()
        console.print(_heading(dataset))
        if dataset["leaderboard"]:
            console.print(_table(dataset, console.width))
            console.print(Text(_legend(dataset), "dim"))
        for failure in dataset["failures"]:
            if failure["status"] != "partial":
                console.print(Text(_failure(failure), "red"))
        console.print()
        console.print(Text(dataset["verdict"]["headline"], "bold"))
        for sentence in dataset["verdict"]["sentences"]:
            lines = textwrap.wrap(sentence, console.width - 2, break_on_hyphens=False)
            console.print(Text("- " + "\n  ".join(lines)), soft_wrap=True)


def _heading(dataset: Json) -> Text:
    test = dataset["protocol"]
    facts = [
        wording.counted(test["n_series"], "series"),
        wording.counted(test["n_points"], "test point"),
        f"horizon {test['horizon']}",
        *["simulated data"] * dataset["simulated"],
    ]
    return Text.assemble((dataset["name"], "bold"), f": {', '.join(facts)}")


def _table(dataset: Json, width: int) -> Table:
    """The ranking metric and the costs always; the other metrics while there is room."""
    entries, verdict = dataset["leaderboard"], dataset["verdict"]
    ties = verdict["ties"] if verdict["conclusive"] else []
    ranks = [f"{'=' * (e['model'] in ties)}{e['rank'] or wording.ABSENT}" for e in entries]
    names = [e["model"] + "*" * (e["status"] == "partial") for e in entries]
    metrics = sorted(dataset["metrics"], key=lambda metric: metric["label"] != dataset["ranked_by"])
    first, *others = [(m["title"], [_score(e, m["label"]) for e in entries]) for m in metrics]
    columns = [("#", ranks), ("model", names), first, ("skill", [_skill(e) for e in entries])]
    columns += [
        (title, [show(entry["costs"] and entry["costs"][key]) for entry in entries])
        for title, key, show in (
            ("latency", "latency_ms", wording.duration),
            ("RAM", "peak_rss_mib", wording.memory),
            ("size", "model_kb", wording.size),
        )
    ]
    for other in others:
        if _total([_width(*column) for column in [*columns, other]]) > width:
            break
        columns.insert(-4, other)
    widths = [_width(*column) for column in columns]
    for at, (title, _) in enumerate(columns):
        # The room that is left goes to titles that would break across lines.
        widths[at] += max(min(cell_len(title) - widths[at], width - _total(widths)), 0)

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for at, (title, _) in enumerate(columns):
        justify: Any = "left" if at == 1 else "right"
        table.add_column(Text(title), justify=justify, width=widths[at], overflow="fold")
    for entry, *cells in zip(entries, *(cells for _, cells in columns), strict=True):
        chosen = entry["model"] == dataset["recommended"]
        table.add_row(*map(Text, cells), style="bold green" if chosen else None)
    return table


def _width(title: str, cells: list[str]) -> int:
    return min(max(map(cell_len, [*title.split(), *cells])), _LONGEST_NAME)


def _total(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _score(entry: Json, label: str) -> str:
    return wording.number(entry["scores"][label]["value"] if entry["rank"] else None)


def _skill(entry: Json) -> str:
    return wording.signed_percent(entry["skill"]["percent"]["value"])


def _legend(dataset: Json) -> str:
    verdict, title = dataset["verdict"], dataset["skill_metric"]["title"]
    notes = [
        f"skill: how far {title} is below the {dataset['baseline']} forecast's.",
        "latency: one fit and one forecast, for each series.",
    ]
    if verdict["conclusive"] and verdict["ties"]:
        notes.append("=: cannot be told from the first.")
    if any(entry["status"] == "partial" for entry in dataset["leaderboard"]):
        notes.append("*: some series failed.")
    return " ".join(notes)


def _failure(failure: Json) -> str:
    what = wording.failure(failure["status"], failure["n_series"], failure["series"])
    return f"{failure['model']} {what}."
