"""What all parts of a spec share."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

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

    @model_validator(mode="before")
    @classmethod
    def _has_no_unknown_key(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in keys:
                raise mistake_at(key, cls.unknown_key(str(key), keys))
        return given

    @classmethod
    def unknown_key(cls, key: str, keys: list[str]) -> str:
        return f"unknown key; {suggestion(key, keys)}"

    def as_written(self) -> dict[str, Any]:
        """The mapping that gives these options, with defaults filled in and unset keys left out."""
        written = self.model_dump(mode="json", by_alias=True)
        for name, field in type(self).model_fields.items():
            key, value = field.alias or name, getattr(self, name)
            if value in (None, [], {}) and value == field.get_default(call_default_factory=True):
                written.pop(key, None)
            elif isinstance(value, Options):
                written[key] = value.as_written()
            elif isinstance(value, list) and value and all(isinstance(v, Options) for v in value):
                written[key] = [item.as_written() for item in value]
        return written


def mistake_at(key: str | int, message: str) -> PydanticCustomError:
    """An error that a mapping's validator lays at one key, so that the key's line is named."""
    return PydanticCustomError("at_key", "{message}", {"key": key, "message": message})


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else all of them."""
    by_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_case, n=1):
        return f"did you mean {by_case[nearest[0]]}?"
    return f"choose from {', '.join(by_case.values())}."


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def typed_mapping(value: Any) -> Any:
    """Read a bare word as a mapping of that type."""
    return {"type": value} if isinstance(value, str) else value


def _beside_the_spec(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    try:
        return folder / path.expanduser()
    except RuntimeError as error:
        raise ValueError(f"there is no home folder {path.parts[0]}; write ./{path}") from error


OneOrMore = Annotated[list[T], BeforeValidator(listed)]
"""A list, where a single item needs no brackets."""

SpecPath = Annotated[Path, AfterValidator(_beside_the_spec)]
"""A path, relative to the spec's file."""
