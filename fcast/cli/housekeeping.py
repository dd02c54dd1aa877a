"""Showing and pruning the cache."""

from typing import Annotated

import typer

from fcast.errors import InputError


def cache(
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove what has not been used lately.")
    ] = False,
    older_than: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="Prune what was last used so long ago.", show_default="30d"
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove everything.")] = False,
) -> None:
    """Show the cache, or prune it. Results folders do not depend on it."""
    from rich.filesize import decimal
    from rich.table import Column, Table

    from fcast import store
    from fcast.cache import KINDS, scratch, usage
    from fcast.cli.progress import plain_console
    from fcast.spec.units import seconds

    console = plain_console()
    if prune or clear or older_than:
        try:
            age = 0 if clear else seconds(older_than or "30d")
        except ValueError as error:
            raise InputError(f"--older-than: {error}") from error
        # Opening a scratch folder sweeps those of killed runs.
        with scratch():
            removed = [usage(kind, age, remove=True) for kind in KINDS]
        entries, size = sum(each.entries for each in removed), sum(each.size for each in removed)
        console.print(f"Removed {entries:,} entries, {decimal(size)}.")

    numbers = (Column(title, justify="right") for title in ("entries", "size"))
    table = Table("kind", *numbers, box=None)
    for each in map(usage, KINDS):
        table.add_row(each.kind, f"{each.entries:,}", decimal(each.size))
    console.print(f"The cache is in {store.cache_root()}", soft_wrap=True)
    console.print(table)
