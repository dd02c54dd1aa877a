"""What a command asks of the pipeline, and how the pipeline reports back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

Stage = Literal["fetch", "prepare", "fit", "evaluate", "report", "forecast"]


@dataclass(frozen=True)
class Settings:
    """`horizon` and `refit` concern `fcast forecast` alone."""

    out: Path
    jobs: int | None = None
    only: Sequence[str] = ()
    force: bool = False
    cluster: str | None = None
    horizon: int | None = None
    refit: bool = True


class Observer(Protocol):
    def note(self, text: str) -> None:
        """Something that the user should know."""

    def dataset(self, described: dict[str, Any]) -> None:
        """A dataset has been read."""

    def step(self, text: str) -> None:
        """What the pipeline has turned to."""

    def jobs(self, done: int, total: int) -> None: ...

    def progress(self, task: str, step: str, share: float) -> None:
        """How far a model has come. It is called from several threads."""

    def finished(self, task: str, how: str) -> None: ...


@dataclass(frozen=True)
class ModelStatus:
    """`failed_series` has a reason by id for a partial model's first few failures."""

    dataset: str
    model: str
    status: str
    reason: str = ""
    log: str | None = None
    n_failed_series: int = 0
    failed_series: dict[str, str] = field(default_factory=dict)

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "partial")


@dataclass
class Report:
    """What a command did. `summary` is summary.json, once there are scores."""

    files: list[Path] = field(default_factory=list)
    datasets: list[dict[str, Any]] = field(default_factory=list)
    statuses: list[ModelStatus] = field(default_factory=list)
    summary: dict[str, Any] | None = None
    forecasts: list[dict[str, Any]] = field(default_factory=list)

    def failed(self, strict: bool) -> bool:
        partial = any(status.status == "partial" for status in self.statuses)
        fell_back = any(forecast["n_fallbacks"] for forecast in self.forecasts)
        return any(status.failed for status in self.statuses) or (strict and (partial or fell_back))
