"""JSON Lines: an object on each line, whose keys are the columns."""

import json
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from fcast.errors import InputError

_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_json_lines(name: str, text: bytes) -> pd.DataFrame:
    """The records by line number. Arrow reads them if each key keeps to one type."""
    with suppress(ValueError, TypeError, RecursionError):
        frame = _typed(text.rstrip())
        if len(frame) == text.rstrip().count(b"\n") + 1:
            return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    lines = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    return pd.DataFrame([_record(name, *line) for line in lines.items()], index=list(lines))


def _typed(text: bytes) -> pd.DataFrame:
    import pyarrow.json

    # Left to itself, Arrow would read text as timestamps and lose their offsets.
    first = {**json.loads(text[: text.find(b"\n")])}
    texts = [(key, pa.string()) for key, value in first.items() if isinstance(value, str | None)]
    options = pyarrow.json.ParseOptions(explicit_schema=pa.schema(texts))
    frame = pyarrow.json.read_json(pa.BufferReader(text), parse_options=options).to_pandas()
    return frame[list(dict.fromkeys([*first, *frame.columns]))]


def _record(name: str, number: int, line: bytes) -> dict[str, Any]:
    try:
        return {**_AS_WRITTEN.decode(line.decode())}
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(
            f"{name}, line {number}: this is not a JSON object. "
            "JSON Lines has one whole object on each line."
        ) from error
