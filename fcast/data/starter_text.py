"""A proposal as a short commented spec."""

import json
import re
import textwrap
from typing import Any

from fcast.data.starter import Proposal
from fcast.data.table import listing
from fcast.spec import document
from fcast.spec.dataset import DataOptions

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
        _comment("levels: [80, 95]".ljust(COMMENT_COLUMN - 4) + "# prediction intervals", 2),
        "models:".ljust(COMMENT_COLUMN) + "# `fcast models` lists the others",
        *(f"  - {_flow(model)}" for model in proposal.models),
    ]
    return "\n".join(lines) + "\n"


def _dataset_lines(proposal: Proposal) -> list[str]:
    options = proposal.options
    written = options.model_dump(mode="json", exclude_defaults=True)
    lines = []
    for key in DataOptions.model_fields:
        if key not in written or key in proposal.implied:
            continue
        reason = proposal.reasons.get(key) or _ROLES.get(key, "")
        if key == "target" and len(options.target) > MOST_NAMES:
            lines.append(_comment("Each column of values is a series; `target` picks some.", 4))
        elif key == "target" and len(options.target) > 1:
            lines.append(_line("    target", None, "each column is a series"))
            lines += [f"      - {_flow(name)}" for name in options.target]
        else:
            value = (
                written[key] | {"how": options.resample.how}
                if key == "resample" and options.resample
                else written[key]
            )
            lines.append(_line(f"    {key}", value, reason))
    if (
        options.season is None
        and proposal.dataset.panel.times.dtype.kind != "M"
        and not options.freq
    ):
        lines.append(
            _comment(
                "season: 12".ljust(COMMENT_COLUMN - 6) + "# CHECK: period numbers tell no season", 4
            )
        )
    if proposal.unused:
        text = f"Not used: {listing(proposal.unused, 8)}. Covariates go in `known`, `past` or `static`."
        lines += [_comment(line, 4) for line in textwrap.wrap(text, 92)]
    return lines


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
