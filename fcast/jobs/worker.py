"""The process that runs one job: `python -m fcast.jobs.worker FOLDER STARTED`."""

import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from fcast import archive
from fcast.backtest import Backtest, backtest
from fcast.errors import FcastError
from fcast.jobs import job as jobs
from fcast.jobs import meter
from fcast.jobs.imports import lean_imports
from fcast.jobs.job import Job, JobResult, SavedModel, SavedOn
from fcast.models import clock
from fcast.models.protocol import Model
from fcast.outcome import Costs, Curve, Finding
from fcast.panel import Panel
from fcast.wrappers.build import build

_SERIES_WITH_CURVES = 6


class Status(logging.Handler):
    """Tells the supervisor what is going on, through a file that it polls."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.file = (folder / jobs.STATUS).open("a", buffering=1)
        self.compiled = False
        self.percent = -1

    def emit(self, record: logging.LogRecord) -> None:
        self.compiled = True
        self.file.write(f"{jobs.COMPILING}\t0\n")

    def progress(self, share: float) -> None:
        if int(100 * share) > self.percent:
            self.percent = int(100 * share)
            self.file.write(f"{jobs.FITTING}\t{share}\n")


def work(folder: Path, started: float) -> int:
    status = Status(folder)
    compilations = logging.getLogger("fcast.progress")
    compilations.setLevel(logging.INFO)
    compilations.addHandler(status)

    job: Job = archive.load(folder / "job")
    model = _built(job)
    if status.compiled:
        # The compiler's memory would count as the model's, so the job starts over without it.
        return jobs.COMPILED
    panel = job.shard()
    startup_s, baseline, beside = time.time() - started, meter.rss(), meter.other_jobs()

    status.progress(0)
    cpu_before = clock.cpu_seconds()
    run = backtest(
        model,
        panel,
        job.schedule,
        job.setup,
        bounds=job.bounds,
        train=job.train,
        progress=status.progress,
    )
    cpu_s, peak = clock.cpu_seconds() - cpu_before, meter.peak_rss()

    found = run.fitted.explain()
    model_kb = archive.save(SavedModel(run.fitted), folder / "model") / 1000
    if job.rows[0] == 0:
        model_kb += _pretrained_kb(found)
    calls = 1 if job.options.pooled else panel.n_series
    costs = Costs(
        fit_s=np.array(run.fit_s) / calls,
        predict_s=np.array(run.predict_s) / calls,
        n_fits=len(run.fit_s) * calls,
        cpu_s=cpu_s,
        startup_s=startup_s + clock.compiled.wall_s,
        peak_rss_mib=peak / meter.MIB,
        baseline_rss_mib=baseline / meter.MIB,
        model_kb=model_kb,
        machines=[meter.machine()],
        beside=max(beside, meter.other_jobs()),
    )
    archive.save(_fitted_on(job, panel), folder / "fitted_on")
    archive.save(_result(job, panel, run, costs, found), folder / "result")
    return 0


def _built(job: Job) -> Model:
    with lean_imports(job.options):
        if not job.saved:
            return build(job.options)
        saved: Model = archive.load(Path(job.saved), job.options.runs_own_code)
        return saved


def _fitted_on(job: Job, panel: Panel) -> SavedOn:
    schedule = job.schedule
    refits = [o for position, o in enumerate(schedule.origins) if schedule.refits_at(position)]
    first = schedule.first_column(int(refits[-1]))
    columns = np.clip(panel.starts, first, panel.n_periods - 1)
    began = np.broadcast_to(panel.times, panel.values.shape)[np.arange(panel.n_series), columns]
    covariates = [*panel.known, *panel.past, *panel.static]
    starts, options = columns - first, jobs.options_digest(job.options)
    return SavedOn(
        job.setup, panel.frequency, panel.season, covariates, panel.ids, starts, began, options
    )


def _pretrained_kb(found: Sequence[Finding | Curve]) -> float:
    """Weights that a forecast needs but that stay where they were downloaded, counted once."""
    weights = (f for f in found if isinstance(f, Finding) and f.kind == "pretrained_kb")
    return sum({finding.term: float(finding.value) for finding in weights}.values())


def _result(
    job: Job, panel: Panel, run: Backtest, costs: Costs, found: Sequence[Finding | Curve]
) -> JobResult:
    needed = np.broadcast_to(job.schedule.columns >= 0, run.points.shape)
    if job.scored:
        needed = ~np.isnan(job.schedule.actuals(panel.values))
    unscored = np.flatnonzero(~needed.any(axis=(1, 2))).tolist()
    failures = dict.fromkeys(unscored, "it has no value in the test period") | run.failures(needed)
    for array in (run.points, run.quantiles, run.train):
        if array is not None:
            array[list(failures)] = np.nan

    drawn = {"", *panel.ids[:_SERIES_WITH_CURVES].tolist()}
    curves = [curve for curve in found if isinstance(curve, Curve) and curve.series in drawn]
    findings = [[f.kind, f.term, f.value, f.series] for f in found if isinstance(f, Finding)]
    return JobResult(run.points, run.quantiles, run.train, failures, costs, findings, curves)


def _exit_with_supervisor() -> None:
    """The supervisor holds the other end of standard input, which closes however it dies."""
    lifeline = os.dup(0)
    # A model that asks for input would otherwise wait on it for ever.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        _exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _exit(status: int) -> None:
    """An orderly shutdown of TensorFlow takes a second, and there is nothing left to save."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.terminate()
    os._exit(status)


def _remedy(error: BaseException) -> str:
    """One line on a failure, which the log's last line carries to the supervisor."""
    if isinstance(error, FcastError):
        return str(error)
    if isinstance(error, SystemExit):
        return f"its code called exit({error.code!r})"
    problem = f"{type(error).__name__}: {error}"
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    imports = [
        frame.f_globals["__name__"] for frame in frames if frame.f_code.co_name == "<module>"
    ]
    libraries = [name.partition(".")[0] for name in imports if not name.startswith("fcast.")]
    missing = error.name if isinstance(error, ImportError) else None
    if library := next(iter(libraries), missing):
        return f"{library} cannot be imported ({problem}). Reinstall it with pip."
    return problem


def main() -> None:
    _exit_with_supervisor()
    try:
        status = work(Path(sys.argv[1]), float(sys.argv[2]))
    except BaseException as error:
        # What the model printed goes first, so that the remedy is the log's last line.
        sys.stdout.flush()
        traceback.print_exc()
        print(" ".join(_remedy(error).split()), file=sys.stderr)
        status = jobs.OUT_OF_MEMORY if isinstance(error, MemoryError) else jobs.EXPLAINED
    sys.stdout.flush()
    sys.stderr.flush()
    _exit(status)


if __name__ == "__main__":
    main()
