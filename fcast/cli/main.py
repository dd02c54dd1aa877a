"""The `fcast` command. Each command imports what it needs when it runs, so help is instant."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

import fcast
from fcast.cli import housekeeping, reference, stages
from fcast.cli.compare import compare
from fcast.cli.init import init
from fcast.errors import FcastError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (init, stages.run, stages.forecast, compare):
    app.command()(command)
stages.add_single_stages(app)
for helper in (reference.models, reference.schema, housekeeping.cache):
    app.command(rich_help_panel="Look-up and upkeep")(helper)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fcast {fcast.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Which forecasting model to use on your data, how sure that is, and what it costs.

    Start with `fcast init FILE`, or `fcast init --example quickstart`.
    """


def main() -> None:
    # A scheduler's or CI's polite stop gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The jobs are the parallelism. Idle BLAS threads here would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps what a large file took, even when asked to give it back.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # At its default threshold the collector takes a fifth of the time that imports do.
    gc.set_threshold(200_000)
    # Nor is there any point in its last pass over every imported object, on the way out.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that a legacy console cannot show must not end a finished run in a traceback.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="fcast")
    except FcastError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"{place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(1)
