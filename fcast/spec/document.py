"""Reading YAML as people mean it: `NO`, `010` and `2003-01` are text, and `1e-3` is a number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import yaml

MOST_BYTES = 1_000_000
MOST_DEPTH = 32
MOST_VALUES = 100_000

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,30})",
    "float": r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*|(?=[eE]))|\.[0-9]+)([eE][-+]?[0-9]{1,3})?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"({p})$")) for tag, p in _SCALARS.items()]
    }


@dataclass(frozen=True)
class Document:
    """Parsed YAML that remembers its lines."""

    content: Any
    root: yaml.Node | None

    def line_of(self, path: Sequence[str | int]) -> int:
        """The line of the deepest part of `path` that was written."""
        node, line = self.root, 0
        for key in path:
            if isinstance(node, yaml.SequenceNode) and key in range(len(node.value)):
                node = node.value[int(key)]
                line = node.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                for name, value in node.value:
                    if name.value == str(key):
                        node, line = value, name.start_mark.line
        return line + 1


def parse(text: bytes | str) -> Document:
    """Raises ValueError, with the line, for anything but one plain document of a sane size."""
    if len(text) > MOST_BYTES:
        raise ValueError(f"it is over {MOST_BYTES:,} bytes, the limit for a spec")
    try:
        _check_size(text)
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return Document(None, None)
        _check_nodes(root)
        return Document(loader.construct_document(root), root)
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
        lines = " to ".join(dict.fromkeys(str(mark.line + 1) for mark in marks))
        raise ValueError(f"line {lines}: this is not valid YAML: {error.problem}") from error
    except yaml.YAMLError as error:
        raise ValueError("it is not YAML text; save it as UTF-8") from error


def _check_size(text: bytes | str) -> None:
    """Count values as aliases would expand them, without building any."""
    count = 0
    sizes: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, count))
            # An alias to a collection from inside it would expand for ever.
            sizes[event.anchor] = MOST_VALUES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes[anchor] = count - before
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        where = f"line {event.start_mark.line + 1 if event.start_mark else 1}"
        if len(open_collections) > MOST_DEPTH:
            raise ValueError(f"{where}: it is nested deeper than the limit of {MOST_DEPTH} levels")
        if count > MOST_VALUES:
            raise ValueError(f"{where}: with its aliases it passes {MOST_VALUES:,} values")


def _is_plain(scalar: yaml.ScalarNode) -> bool:
    kind = scalar.tag.rpartition(":")[2]
    untagged = kind in _SCALARS and re.match(f"({_SCALARS[kind]})$", scalar.value)
    return "\0" not in scalar.value and (kind == "str" or bool(untagged))


def _check_nodes(node: yaml.Node) -> None:
    if isinstance(node, yaml.ScalarNode) and not _is_plain(node):
        line = node.start_mark.line + 1
        raise ValueError(f"line {line}: a spec takes no tags but !!str, and no null character")
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_nodes(item)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise ValueError(f"lines {lines[name]} and {line}: `{name}` is given twice")
            lines[name] = line
            _check_nodes(value)
