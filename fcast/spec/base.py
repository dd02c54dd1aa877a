"""What all parts of a spec share."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo

T = TypeVar("T")


class Options(BaseModel):
    """A mapping in a spec. The docstring under a field is its help text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        # Building every validator would add a quarter of a second to each command and job.
        defer_build=True,
    )


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def typed_mapping(value: Any) -> Any:
    """Read a bare word as a mapping of that type."""
    return {"type": value} if isinstance(value, str) else value


def _beside_the_spec(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


OneOrMore = Annotated[list[T], BeforeValidator(_listed)]
"""A list, where a single item needs no brackets."""

SpecPath = Annotated[Path, AfterValidator(_beside_the_spec)]
"""A path, relative to the spec's file."""
