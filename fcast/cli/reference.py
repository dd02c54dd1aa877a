"""Looking up what a spec may say."""

import json
from typing import Annotated, Any

import typer

from fcast.errors import InputError


def models(
    kind: Annotated[
        str | None, typer.Argument(metavar="[TYPE]", help="Show this type's options.")
    ] = None,
) -> None:
    """List the model types, or one type's options."""
    from rich.table import Column, Table

    from fcast.cli.progress import plain_console
    from fcast.spec.base import suggestion
    from fcast.spec.models.base import ModelOptions
    from fcast.spec.models.catalog import model_types

    console, types = plain_console(), model_types()

    def two_columns() -> Table:
        return Table(Column(style="bold", no_wrap=True), Column(), box=None, show_header=False)

    if kind is None:
        table = two_columns()
        for each, options in sorted(types.items()):
            table.add_row(each, (options.__doc__ or "").strip().splitlines()[0])
        console.print(table, "\n`fcast models TYPE` shows a type's options.")
        return
    if kind not in types:
        raise InputError(f"There is no model type {kind}; {suggestion(kind, types)}")

    schema = types[kind].model_json_schema()
    console.print(f"{kind}: {' '.join((types[kind].__doc__ or '').split())}")
    for title, shared in (("Options", False), ("Options of every model", True)):
        table = two_columns()
        for key, field in schema["properties"].items():
            if key != "type" and (key in ModelOptions.model_fields) == shared:
                table.add_row(key, _describe(field, key in schema.get("required", ())))
        if table.rows:
            console.print(f"\n{title}", table)


def schema() -> None:
    """Print the spec's JSON Schema, for an editor's completion and checks."""
    from fcast.spec.schema import json_schema

    print(json.dumps(json_schema(), indent=2))


def _describe(field: dict[str, Any], required: bool) -> str:
    sentences = [" ".join(field.get("description", "").split())]
    branches = [field, field.get("items", {}), *field.get("anyOf", ())]
    if choices := [str(choice) for branch in branches for choice in branch.get("enum", ())]:
        sentences.append(f"One of {', '.join(choices)}.")
    if required:
        sentences.append("Required.")
    elif field.get("default") is not None:
        sentences.append(f"Default: {json.dumps(field['default']).replace(chr(34), '')}.")
    return " ".join(filter(None, sentences))
