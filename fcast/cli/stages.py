"""The commands that take a spec, and the options that they share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fcast.errors import InputError
from fcast.pipeline.settings import Settings, Stage

Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", help="One or more YAML specs.")]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The results folder; with several specs, their parent.",
        show_default="results/NAME",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Jobs at once.", show_default="the usable cores"),
]
Only = Annotated[list[str] | None, typer.Option(metavar="NAME,NAME", help="Fit just these models.")]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override the spec: `models.svr.C=1`."),
]
Force = Annotated[bool, typer.Option("--force", help="Refit and retime everything.")]
Strict = Annotated[bool, typer.Option("--strict", help="Count a partial model as a failure.")]
Json = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the jobs to a Dask scheduler.")
]
Horizon = Annotated[
    int | None,
    typer.Option(min=1, max=100_000, metavar="N", help="Periods ahead.", show_default="the spec's"),
]
NoRefit = Annotated[
    bool, typer.Option("--no-refit", help="Apply the saved model to the data as it is now.")
]

_SINGLE_STAGES: dict[Stage, str] = {
    "fetch": "Download the sources and check their sha256.",
    "prepare": "Read and check the data, list every repair, and write diagnostics.",
    "fit": "Backtest every model, keeping its forecasts, costs and last fit.",
    "evaluate": "Write the tables. A new metric refits nothing.",
    "report": "Write the report.",
}


def _command(stage: Stage, summary: str) -> Callable[..., None]:
    def command(
        specs: Specs,
        out: Out = None,
        jobs: Jobs = None,
        only: Only = None,
        overrides: Set = None,
        force: Force = False,
        strict: Strict = False,
        as_json: Json = False,
        cluster: Cluster = None,
    ) -> None:
        settings = Settings(Path(), jobs, _names(only), force, cluster)
        _execute(stage, specs, overrides or (), out, settings, strict, as_json)

    command.__doc__ = summary
    return command


run = _command("report", "Fetch, prepare, fit, evaluate and report.")
run.__name__ = "run"


def forecast(
    specs: Specs,
    horizon: Horizon = None,
    no_refit: NoRefit = False,
    out: Out = None,
    jobs: Jobs = None,
    only: Only = None,
    overrides: Set = None,
    force: Force = False,
    as_json: Json = False,
    strict: Strict = False,
    cluster: Cluster = None,
) -> None:
    """Fit the recommended model on all the data, and forecast the real future."""
    settings = Settings(Path(), jobs, _names(only), force, cluster, horizon, not no_refit)
    _execute("forecast", specs, overrides or (), out, settings, strict, as_json)


def add_single_stages(app: typer.Typer) -> None:
    for stage, summary in _SINGLE_STAGES.items():
        app.command(stage, rich_help_panel="Single stages")(_command(stage, summary))


def _names(only: Sequence[str] | None) -> list[str]:
    return [name.strip() for names in only or () for name in names.split(",") if name.strip()]


def _folder_name(name: str) -> str:
    """The name itself wherever it is safe, so that a Makefile can foretell the folder."""
    from fcast import store

    return name if re.fullmatch(r"\w([\w .+-]{0,58}\w)?", name) else store.slug(name)


def _execute(
    stage: Stage,
    specs: Sequence[Path],
    overrides: Sequence[str],
    out: Path | None,
    settings: Settings,
    strict: bool,
    as_json: bool,
) -> None:
    """Every spec is checked before any is run."""
    from fcast.cli import output
    from fcast.cli.progress import Terminal
    from fcast.spec.load import load_spec

    experiments = [load_spec(path, overrides) for path in specs]
    folders = [(out or Path("results")) / _folder_name(each.name) for each in experiments]
    if out and len(specs) == 1:
        folders = [out]
    if len({folder.name.lower() for folder in folders}) < len(folders):
        raise InputError("Two of these specs have the same `name`, and so one results folder.")

    from fcast.pipeline.stages import run as run_stages

    reports = []
    for experiment, folder in zip(experiments, folders, strict=True):
        with Terminal() as terminal:
            report = run_stages(experiment, stage, replace(settings, out=folder), terminal)
        if not as_json:
            output.show(report, stage, folder)
        output.warn_of_failures(report, folder)
        reports.append(report)
    if as_json:
        output.print_json(reports, folders)
    if any(report.failed(strict) for report in reports):
        raise typer.Exit(1)
