"""Finding a model's options class by its type."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo

from fcast.spec.base import mistake_at, suggestion, typed_mapping
from fcast.spec.models.base import ModelOptions


def model_types() -> dict[str, type[ModelOptions]]:
    """Every options class that fixes a `type`."""
    found = ((options.model_fields["type"], options) for options in _descendants(ModelOptions))
    return {field.default: options for field, options in found if not field.is_required()}


def parse_model(given: Any, context: dict[str, Any] | None = None) -> ModelOptions:
    """The options for a bare type or a mapping."""
    if isinstance(given, ModelOptions):
        return given
    mapping = typed_mapping(given)
    if not isinstance(mapping, dict) or "type" not in mapping:
        raise ValueError("a model is a type, such as naive, or a mapping with a `type`")
    kind, types = str(mapping["type"]), model_types()
    if kind not in types:
        raise mistake_at("type", f"there is no model type {kind}; {suggestion(kind, types)}")
    return types[kind].model_validate(mapping, context=context)


def _parse_in_context(given: Any, info: ValidationInfo) -> ModelOptions:
    return parse_model(given, info.context)


def _descendants(parent: type[ModelOptions]) -> Iterator[type[ModelOptions]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)


AnyModel = Annotated[SerializeAsAny[ModelOptions], BeforeValidator(_parse_in_context)]
