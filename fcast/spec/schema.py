"""The spec's JSON Schema, with the short forms that the spec also accepts."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from fcast.spec.base import Options, listed, typed_mapping
from fcast.spec.experiment import Experiment
from fcast.spec.models.catalog import model_types


class _WithShortForms(GenerateJsonSchema):
    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        function: object = schema["function"]["function"]
        if function is listed:
            return {"anyOf": [full, full["items"]]}
        if function is typed_mapping:
            return {"anyOf": [{"type": "string"}, full]}
        return full


def json_schema() -> dict[str, Any]:
    types = model_types()
    classes: list[type[Options]] = [Experiment, *types.values()]
    references, schema = models_json_schema(
        [(options, "validation") for options in classes],
        schema_generator=_WithShortForms,
    )
    definitions = schema["$defs"]
    mappings = [references[options, "validation"] for options in types.values()]
    definitions["ModelOptions"] = {"anyOf": [{"enum": list(types)}, *mappings]}
    root = definitions.pop(Experiment.__name__)
    return {"$schema": GenerateJsonSchema.schema_dialect, **root, "$defs": definitions}
