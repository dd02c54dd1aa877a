"""Saving dataclasses of arrays as JSON beside one NumPy file. Loading runs no stored code.

A value may be None, a bool, number, string, bytes, array, list, tuple, dict, a dataclass or
options class of this package, or an object of this package that is `Packed`.
"""

import dataclasses
import importlib
import json
from functools import cache
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np

from fcast.errors import InputError

_ALIGNMENT = 8


@runtime_checkable
class Packed(Protocol):
    """Holds a library's object, and turns it into values that can be saved, such as bytes."""

    def pack(self) -> Any: ...

    @classmethod
    def unpack(cls, packed: Any) -> Self: ...


def save(value: object, stem: Path) -> int:
    """Write `stem`.json and `stem`.npy, and return their size in bytes."""
    writer = _Writer()
    tree_file, array_file = files(stem)
    tree_file.write_text(json.dumps(writer.encode(value), separators=(",", ":")), "utf-8")
    with array_file.open("wb") as stream:
        header = {"descr": "|u1", "fortran_order": False, "shape": (writer.size,)}
        np.lib.format.write_array_header_1_0(stream, header)
        stream.writelines(writer.chunks)
    return tree_file.stat().st_size + array_file.stat().st_size


def load(stem: Path, own_code: bool = False) -> Any:
    """Read what `save` wrote. Arrays are mapped from the file, and are read-only.

    A model of the user's own imports its class, so it is loaded only with `own_code`.
    """
    tree_file, array_file = files(stem)
    block = np.asarray(np.load(array_file, mmap_mode="r"))

    def decode(node: dict[str, Any]) -> Any:
        match node.pop("$"):
            case "array":
                return np.ndarray(node["shape"], node["dtype"], block, node["at"])
            case "bytes":
                return node["of"].tobytes()
            case "tuple":
                return tuple(node["of"])
            case "dict":
                return dict(node["of"])
            case "options":
                return _class(node["class"]).model_validate_json(node["of"])
            case "packed":
                if getattr(_class(node["class"]), "runs_code", False) and not own_code:
                    raise InputError(f"{tree_file} holds a `python` model, and the spec has none.")
                return _class(node["class"]).unpack(node["of"])
            case name:
                return _class(name)(**node)

    return json.loads(tree_file.read_text("utf-8"), object_hook=decode)


def files(stem: Path) -> tuple[Path, Path]:
    return stem.with_name(f"{stem.name}.json"), stem.with_name(f"{stem.name}.npy")


class _Writer:
    def __init__(self) -> None:
        self.chunks: list[Any] = []
        self.size = 0

    def encode(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        if isinstance(value, tuple):
            return {"$": "tuple", "of": self.encode(list(value))}
        if isinstance(value, dict):
            return {"$": "dict", "of": [self.encode(list(pair)) for pair in value.items()]}
        if isinstance(value, bytes | bytearray):
            return {"$": "bytes", "of": self._array(np.frombuffer(value, np.uint8))}
        name = f"{type(value).__module__}.{type(value).__name__}"
        if hasattr(value, "pack"):
            return {"$": "packed", "class": name, "of": self.encode(value.pack())}
        if hasattr(value, "model_dump_json"):
            return {"$": "options", "class": name, "of": value.model_dump_json(by_alias=True)}
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return {"$": name} | {key: self.encode(getattr(value, key)) for key in names}

    def _array(self, array: Any) -> dict[str, Any]:
        node = {"$": "array", "dtype": array.dtype.str, "shape": array.shape, "at": self.size}
        padding = -array.nbytes % _ALIGNMENT
        self.chunks += [np.ascontiguousarray(array).reshape(-1).view(np.uint8), bytes(padding)]
        self.size += array.nbytes + padding
        return node


@cache
def _class(name: str) -> Any:
    """Only this package's own value classes are built, whatever a file asks for."""
    module, _, attribute = name.rpartition(".")
    if module.startswith("fcast."):
        found = getattr(importlib.import_module(module), attribute, None)
        plain = dataclasses.is_dataclass(found) or hasattr(found, "model_validate_json")
        own = isinstance(found, type) and found.__module__ == module
        if own and (plain or isinstance(found, Packed)):
            return found
    raise InputError(f"A saved file names {name}, which is not something that fcast saves.")
