"""One model on one shard of a dataset, and what it leaves in its folder."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fcast import archive, store
from fcast.backtest import Bounds
from fcast.models.protocol import Fitted, Setup
from fcast.outcome import Costs, Curve
from fcast.panel import Floats, Ints, Labels, Panel, Times
from fcast.schedule import Schedule
from fcast.spec.models.base import ModelOptions

LOG = "log.txt"
STATUS = "status.txt"
COMPILING = "compiling kernels"
FITTING = "fitting"

# A worker's exit statuses, beside 0 and a crash's.
COMPILED = 90
OUT_OF_MEMORY = 91
EXPLAINED = 92


@dataclass(frozen=True)
class Job:
    """`panel` names a saved Panel, of which the job takes the `rows` from first to stop.

    A job that is `scored` needs forecasts only where there are actuals. With `saved`, the name
    of a SavedModel, it applies that model and fits nothing.
    """

    options: ModelOptions
    panel: str
    rows: tuple[int, int]
    schedule: Schedule
    setup: Setup
    bounds: Bounds
    train: bool = False
    scored: bool = True
    saved: str | None = None

    @property
    def is_portable(self) -> bool:
        """Whether it needs no file of this machine but its panel."""
        return not (self.saved or any(part.files() for part in self.options.walk()))

    def shard(self) -> Panel:
        panel: Panel = archive.load(Path(self.panel))
        return panel.take(slice(*self.rows))


@dataclass(frozen=True)
class JobResult:
    """Rows count from the shard's first. A finding is a list of its fields, which loads faster."""

    points: Floats
    quantiles: Floats | None
    train: Floats | None
    failures: dict[int, str]
    costs: Costs
    findings: list[list[Any]]
    curves: list[Curve]


@dataclass(frozen=True)
class SavedModel:
    """A job's last fit. As a model, it is already fitted."""

    fitted: Fitted
    format_version: int = 1

    def fit(self, history: Panel, setup: Setup) -> Fitted:
        return self.fitted


@dataclass(frozen=True)
class SavedOn:
    """What a saved model was fitted on. It is kept apart, so that reading it loads no library.

    Each series began at column `starts` of the training history, at the time `began`.
    `options` is the model's `options_digest`.
    """

    setup: Setup
    frequency: str
    season: int
    covariates: list[str]
    ids: Labels
    starts: Ints
    began: Times
    options: str


def options_digest(options: ModelOptions) -> str:
    """The same for one model under any name, with its files in any folder, in any release."""
    given = options.model_dump_json(exclude={"name"}, exclude_defaults=True)
    without_folders = re.sub(r'"(/|[A-Za-z]:\\)[^"]*[/\\]', '"', given)
    return store.digest([part.type for part in options.walk()], without_folders)
