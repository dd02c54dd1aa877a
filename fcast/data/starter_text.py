"""A proposal as a short commented spec."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from fcast.data.starter import Proposal
from fcast.data.table import listing
from fcast.spec import document

MOST_NAMES = 30
COMMENT_COLUMN = 34
_ROLES = {
    "time": "dates or period numbers",
    "target": "what is forecast",
    "series": "a series for each value",
}


def as_yaml(proposal: Proposal) -> str:
    summary = next(note.text for note in proposal.dataset.notes if note.kind == "summary")
    first, *others = _dataset_lines(proposal)
    backtest = [_line(f"  {key}", *choice) for key, choice in proposal.backtest.items()]
    lines = [
        _comment(summary),
        "datasets:",
        f"  - {first.lstrip()}",
        *others,
        "backtest:",
        *backtest,
        _line("  # levels", [80, 95], "prediction intervals"),
        _line("models", None, "`fcast models` lists the others"),
        *(f"  - {_flow(model)}" for model in proposal.models),
    ]
    return "\n".join(lines) + "\n"


def _dataset_lines(proposal: Proposal) -> Iterator[str]:
    options = proposal.options
    for key, value in options.model_dump(mode="json", exclude_defaults=True).items():
        if key in proposal.implied:
            continue
        if key == "target" and len(value) > MOST_NAMES:
            yield _comment("Each column of values is a series; `target` picks some.", 4)
        elif key == "target" and len(value) > 1:
            yield _line("    target", None, "each column is a series")
            yield from (f"      - {_flow(name)}" for name in value)
        else:
            yield _line(f"    {key}", value, proposal.reasons.get(key) or _ROLES.get(key, ""))
    if proposal.dataset.panel.times.dtype.kind != "M" and not (options.season or options.freq):
        yield _line("    # season", 12, "CHECK: period numbers tell no season")
    if proposal.unused:
        text = f"Not used: {listing(proposal.unused, 8)}. List covariates in `known` or `past`."
        yield from (_comment(line, 4) for line in textwrap.wrap(text, 92))


def _line(key: str, value: Any, reason: str) -> str:
    text = f"{key}:" if value is None else f"{key}: {_flow(value)}"
    return f"{text.ljust(COMMENT_COLUMN - 2)}  # {reason}" if reason else text


def _comment(text: str, indent: int = 0) -> str:
    return f"{' ' * indent}# {''.join(letter if letter.isprintable() else ' ' for letter in text)}"


def _flow(value: Any) -> str:
    """YAML on one line. Text is quoted unless it is certain to read back as itself."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return _flow(value[0]) if len(value) == 1 else f"[{', '.join(map(_flow, value))}]"
    if (
        isinstance(value, str)
        and re.fullmatch(r"[\w./]([\w ./%()-]*[\w%)])?", value)
        and document.parse(value).content == value
    ):
        return value
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
