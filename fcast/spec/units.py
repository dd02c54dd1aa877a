"""Times and sizes as people write them: `10min`, `4GB`."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ByteSize, Field, PlainSerializer, TypeAdapter, WithJsonSchema

_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def seconds(value: Any) -> float:
    """A time with its unit. A bare number is seconds."""
    match = re.fullmatch(r"((?:\d*\.)?\d+(?:e-?\d+)?)\s*([a-z]*)", str(value).strip().lower())
    if not match or (match[2] or "s") not in _SECONDS:
        raise ValueError(f"{value!r} is not a time; write it like 500ms, 30s, 10min, 2h or 7d")
    return float(match[1]) * _SECONDS[match[2] or "s"]


def _bytes(value: Any) -> int:
    # A bare 4 or 512 is never meant as bytes, and could be megabytes or gigabytes.
    if not re.fullmatch(r"[\d.]+\s*([kmgt]i?)?b", str(value).strip().lower()):
        raise ValueError(f"{value!r} is not a size; write it like 20kB, 500MiB or 4GB")
    return int(TypeAdapter(ByteSize).validate_python(value))


Duration = Annotated[
    float, Field(gt=0), BeforeValidator(seconds), WithJsonSchema({"type": ["string", "number"]})
]
"""In seconds."""

Size = Annotated[
    int,
    Field(gt=0),
    BeforeValidator(_bytes),
    PlainSerializer(lambda size: f"{size}B"),
    WithJsonSchema({"type": "string"}),
]
"""In bytes."""
