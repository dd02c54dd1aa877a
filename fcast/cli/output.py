"""What a command prints once it has run."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.padding import Padding

from fcast.cli import leaderboard
from fcast.cli.progress import plain_console
from fcast.pipeline.settings import ModelStatus, Report, Stage
from fcast.wording import counted

_HEADLINE_FILES = {
    "prepare": ("spec.yaml", "diagnostics"),
    "fit": ("models",),
    "evaluate": ("metrics.csv", "latency.csv", "memory.csv", "series.parquet", "forecasts.parquet"),
    "report": (
        *("report.html", "report.md"),
        *("metrics.csv", "latency.csv", "memory.csv", "forecasts.parquet"),
    ),
    "forecast": ("future.csv", "figures"),
}


def show(report: Report, stage: Stage, folder: Path) -> None:
    console = plain_console()
    if stage == "fetch":
        for path in report.files:
            console.print(str(path), soft_wrap=True)
        return
    if report.summary:
        leaderboard.show(report.summary, console)
    elif stage == "fit":
        for status in report.statuses:
            console.print(f"{status.dataset}: {status.model}: {status.status}")
    for forecast in report.forecasts:
        console.print(_describe_forecast(forecast))
    written = {path.relative_to(folder).parts[0] for path in report.files}
    names = [name for name in _HEADLINE_FILES[stage] if name in written]
    console.print(f"\nResults are in {folder}", style="bold", soft_wrap=True)
    console.print(Padding(", ".join(names), (0, 0, 0, 2), expand=False))


def warn_of_failures(report: Report, folder: Path) -> None:
    console = plain_console(stderr=True)
    for status in report.statuses:
        lines = _describe_failure(status)
        if status.log:
            lines.append(f"its log is {folder / status.log}")
        if lines:
            title = f"{status.dataset}: {status.model}: "
            style = "red" if status.failed else "yellow"
            console.print(title + "\n  ".join(lines), style=style, soft_wrap=True)


def _describe_failure(status: ModelStatus) -> list[str]:
    if status.failed:
        return [f"{status.status}: {status.reason}"]
    if not status.n_failed_series:
        return []
    listed = [f"{series}: {reason}" for series, reason in status.failed_series.items()]
    unlisted = status.n_failed_series - len(listed)
    more = [f"and {unlisted:,} more"] if unlisted else []
    return [f"partial: {counted(status.n_failed_series, 'series')} left out", *listed, *more]


def print_json(reports: Sequence[Report], folders: Sequence[Path]) -> None:
    """One object for one spec, and a list of them for several."""
    objects = [_as_json(report, folder) for report, folder in zip(reports, folders, strict=True)]
    print(json.dumps(objects[0] if len(objects) == 1 else objects, indent=2))


def _as_json(report: Report, folder: Path) -> dict[str, Any]:
    return {
        **(report.summary or {}),
        "results": str(folder),
        "data": report.datasets,
        "statuses": [asdict(status) for status in report.statuses],
        "forecasts": report.forecasts,
        "files": [str(path) for path in report.files],
    }


def _describe_forecast(forecast: dict[str, Any]) -> str:
    series, periods = (
        counted(forecast["n_series"], "series"),
        counted(forecast["horizon"], "period"),
    )
    text = f"{forecast['dataset']}: {forecast['model']} forecast {periods} of {series}."
    if fallbacks := forecast["n_fallbacks"]:
        text += f" It could not serve {fallbacks:,} of them, whose rows say `naive (fallback)`."
    return text
