"""`fcast init`: a spec for a data file, or a copy of a shipped one."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.padding import Padding

from fcast.cli.progress import plain_console
from fcast.errors import InputError
from fcast.store import PACKAGE

File = Annotated[Path | None, typer.Argument(metavar="FILE", help="A data file, or a quoted glob.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The worksheet.")]
Freq = Annotated[
    str | None,
    typer.Option(metavar="PERIOD", help="hourly, daily, weekly, monthly, quarterly or yearly."),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Any other dataset key: `date_format=%d/%m/%Y`."
    ),
]
Example = Annotated[str | None, typer.Option(metavar="NAME", help="Copy a shipped config instead.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite the spec if it exists.")]


def _columns(text: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"{text} Several: a,b.")


def init(
    file: File = None,
    time: Annotated[list[str] | None, _columns("The column of dates or period numbers.")] = None,
    target: Annotated[list[str] | None, _columns("The column to forecast.")] = None,
    series: Annotated[list[str] | None, _columns("An id column.")] = None,
    sheet: Sheet = None,
    freq: Freq = None,
    settings: Set = None,
    example: Example = None,
    force: Force = False,
) -> None:
    """Write a commented spec for a data file, and say what was inferred."""
    if (file is None) == (example is None):
        raise InputError("Give a data file, or `--example quickstart`.")
    if file is None:
        source = _example(example or "")
        spec = _vacant(Path(source.name), force)
        _write(spec, source.read_text("utf-8"))
        return
    from fcast.data.starter import given_options, propose, spec_stem
    from fcast.data.starter_text import as_yaml

    spec = _vacant(Path(f"{spec_stem(file)}.yaml"), force)
    flags = {"time": time, "target": target, "series": series, "freq": freq}
    given = {"source": {"path": str(file), "sheet": sheet}} | {k: v for k, v in flags.items() if v}
    try:
        proposal = propose(given_options(given, settings or []))
    except InputError as error:
        if not re.search(r"([Ss]et|with|in) `[a-z]", str(error)) or "for init" in str(error):
            raise
        raise InputError(f"{error}\nWith init, give a key as `--set KEY=VALUE`.") from error
    console = plain_console(stderr=True)
    console.print(str(file), style="bold", soft_wrap=True)
    for note in proposal.dataset.notes:
        console.print(Padding(note.text, (0, 0, 0, 2), expand=False))
    _write(spec, as_yaml(proposal))


def _example(name: str) -> Path:
    """The configs are inside the package in a wheel, and beside it in a checkout."""
    from fcast.spec.base import suggestion

    folder = next(filter(Path.is_dir, (PACKAGE / "configs", PACKAGE.parent / "configs")))
    examples = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if (stem := name.removesuffix(".yaml")) not in examples:
        raise InputError(f"No example is named {name}; {suggestion(stem, examples)}")
    return examples[stem]


def _vacant(spec: Path, force: bool) -> Path:
    if not force and (spec.exists() or spec.is_symlink()):
        raise InputError(f"{spec} exists. Give --force to overwrite it.")
    return spec


def _write(spec: Path, text: str) -> None:
    try:
        spec.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"{spec} cannot be written: {error.strerror}.") from error
    plain_console().print(f"Wrote {spec}. Next: fcast run {shlex.quote(str(spec))}", soft_wrap=True)
