"""From a spec's file and `--set` overrides to an Experiment, or to a message with the line."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from fcast.errors import InputError
from fcast.spec import document
from fcast.spec.base import listed, suggestion
from fcast.spec.experiment import Experiment
from fcast.spec.keypath import assign, name_of

_MOST_MESSAGES = 8
_PLAINER = {
    "missing": "this key is required",
    "model_type": "this should be a mapping of keys to values",
    "dict_type": "this should be a mapping of keys to values",
    "too_short": "this list is too short",
}


def load_spec(path: Path, overrides: Sequence[str] = ()) -> Experiment:
    parsed = _read(path)
    given = {"name": path.stem} | parsed.content
    if "datasets" in given:
        given["datasets"] = [_named(dataset) for dataset in listed(given["datasets"])]
    for override in overrides:
        _apply(override, given)
    try:
        return Experiment.model_validate(given, context={"folder": path.absolute().parent})
    except ValidationError as error:
        # Each branch of a union reports the same value, and the first says enough.
        messages: dict[str, str] = {}
        for detail in error.errors():
            where, problem = _explain(detail, given, parsed, path, overrides)
            messages.setdefault(where, f"{where}: {problem}")
        raise InputError("\n".join(list(messages.values())[:_MOST_MESSAGES])) from error


def _read(path: Path) -> document.Document:
    not_a_spec = f"For a data file, `fcast init {path}` writes a spec."
    try:
        with path.open("rb") as stream:
            parsed = document.parse(stream.read(document.MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except ValueError as error:
        hint = "" if path.suffix.lower() in (".yaml", ".yml") else f"\n{not_a_spec}"
        raise InputError(f"{path}, {error}.{hint}") from error
    if not isinstance(parsed.content, dict):
        raise InputError(f"{path} is not a spec, which has `datasets` and `models`.\n{not_a_spec}")
    return parsed


def _named(dataset: Any) -> Any:
    """An unnamed dataset takes its source's name, which `--set` can then go by."""
    if not isinstance(dataset, dict):
        return dataset
    source = dataset.get("source")
    if isinstance(source, dict):
        source = source.get("builtin") or source.get("path") or source.get("url")
    first = next(iter(listed(source)), None) or "data"
    stem = re.split(r"[.*?\[]", PurePosixPath(str(first)).name)[0].strip("-_ ")
    return {"name": stem or "data"} | dataset


def _apply(override: str, given: dict[str, Any]) -> None:
    key, equals, value = override.partition("=")
    try:
        if not equals:
            raise ValueError("write it as key.path=value")
        assign(given, key.strip(), document.parse(value).content)
    except ValueError as error:
        raise InputError(f"--set {override}: {error}") from error


def _explain(
    detail: ErrorDetails,
    given: dict[str, Any],
    parsed: document.Document,
    path: Path,
    overrides: Sequence[str],
) -> tuple[str, str]:
    """Where a mistake is, as a line or an override and a key path, and what it is."""
    context = detail.get("ctx", {})
    location = [*detail["loc"], *([context["key"]] if "key" in context else [])]
    keys = _written_keys(location, given)
    if detail["type"] == "missing":
        keys.append(str(location[-1]))
    key_path = ".".join(keys)
    origin = f"{path}, line {parsed.line_of(location)}"
    for override in overrides:
        if f"{key_path}.".startswith(f"{override.partition('=')[0].strip()}."):
            origin = "--set"
    problem = _PLAINER.get(detail["type"], detail["msg"].removeprefix("Value error, "))
    problem = problem.replace("Input should", f"{detail['input']!r:.60} should")
    if detail["type"] == "literal_error" and "'" in context["expected"]:
        choices = re.findall(r"'([^']*)'", context["expected"])
        problem = (
            f"{detail['input']!r} is not a choice; {suggestion(str(detail['input']), choices)}"
        )
    return f"{origin}: {key_path}" if key_path else origin, problem


def _written_keys(location: Sequence[str | int], given: Any) -> list[str]:
    """A location as `--set` would spell it, less the parts that only pydantic knows of."""
    keys, node = [], given
    for key in location:
        if isinstance(node, list) and isinstance(key, int) and key < len(node):
            node = node[key]
            keys.append(name_of(node) or str(key))
        elif isinstance(node, dict) and key in node:
            node = node[key]
            keys.append(str(key))
    return keys
