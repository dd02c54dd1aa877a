"""`fcast compare`: a gate for CI jobs."""

from pathlib import Path
from typing import Annotated

import typer


def compare(
    old: Annotated[Path, typer.Argument(help="The results folder to measure against.")],
    new: Annotated[Path, typer.Argument(help="The results folder to check.")],
    metric: Annotated[
        list[str] | None,
        typer.Option(help="A metric to gate; may be repeated. Default: the one that ranks OLD."),
    ] = None,
    tolerance: Annotated[
        float, typer.Option(min=0, help="Percent by which accuracy may worsen.")
    ] = 2,
    latency_tolerance: Annotated[
        float, typer.Option(min=0, help="Percent by which fit or predict time may grow.")
    ] = 50,
    memory_tolerance: Annotated[
        float, typer.Option(min=0, help="Percent by which peak RAM may grow.")
    ] = 20,
) -> None:
    """Compare two results folders, and fail on a regression.

    Prints Markdown. Exits with 1 where accuracy, latency or RAM is worse beyond the tolerance and
    beyond noise, or a model is missing or has failed.
    """
    from fcast.report.changes import describe_changes
    from fcast.scoring.regressions import Tolerances, compare_runs, open_run

    tolerances = Tolerances(tolerance, latency_tolerance, memory_tolerance)
    checks = compare_runs(open_run(old), open_run(new), metric or (), tolerances)
    typer.echo(describe_changes(checks))
    if any(check.result == "regression" for found in checks.values() for check in found):
        raise typer.Exit(1)
