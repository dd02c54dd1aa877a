"""Setting one value deep in a spec, by a path such as `models.svr.C`."""

from typing import Any

from fcast.spec.base import suggestion, typed_mapping


def assign(root: dict[str, Any], path: str, value: Any) -> None:
    """Mappings on the way are made where absent. List items go by name, type or position."""
    *parents, last = path.split(".")
    node: Any = root
    for key in parents:
        place = _place(node, key)
        child = node[place] if isinstance(node, list) else node.get(place)
        # A copy, because a YAML alias may share this part with another.
        child = {} if child is None else typed_mapping(child)
        if not isinstance(child, dict | list):
            raise ValueError(f"{key} is a single value, and has no keys")
        node[place] = child.copy()
        node = node[place]
    node[_place(node, last)] = value


def name_of(item: Any) -> str | None:
    mapping = typed_mapping(item)
    name = mapping.get("name") or mapping.get("type") if isinstance(mapping, dict) else None
    return None if name is None else str(name)


def _place(node: dict[str, Any] | list[Any], key: str) -> Any:
    if isinstance(node, dict):
        return key
    names = [name_of(item) or str(position) for position, item in enumerate(node)]
    if key in names:
        return names.index(key)
    if key.isdecimal() and int(key) < len(node):
        return int(key)
    raise ValueError(f"nothing there is named {key}; {suggestion(key, names)}")
