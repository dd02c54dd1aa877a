"""Models from outside the package: pretrained ones, and the user's own."""

import ast
import importlib.util
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationInfo, field_validator

from fcast.spec.models.base import CovariateOptions, Implementation
from fcast.spec.models.learners import LearnerOptions


class ChronosOptions(CovariateOptions):
    """Pretrained Chronos-2, which uses covariates, or Chronos-Bolt. Needs fcast[chronos]."""

    adapter = "fcast.models.chronos:Chronos"
    libraries = ("chronos", "torch", "transformers")
    takes_panels = True
    own_intervals = True
    seconds = 0.02
    mebibytes = 1200

    type: Literal["chronos"] = "chronos"
    model: str = Field(default="amazon/chronos-2", min_length=1)
    """A name on Hugging Face, such as amazon/chronos-bolt-tiny, or a local folder."""
    revision: str | None = None
    """The branch, tag or commit of a model on Hugging Face."""
    context_length: PositiveInt | None = None
    """The most periods that the model reads. Default: as many as it was trained for."""
    batch_size: PositiveInt = 64
    """Series in one pass through the model."""
    device: str = "cpu"
    """The torch device, such as cuda."""
    train_periods: NonNegativeInt = 24
    """The latest periods that train scores and hybrids get one-step forecasts of; a pass each."""

    @field_validator("model")
    @classmethod
    def _folder_beside_the_spec(cls, model: str, info: ValidationInfo) -> str:
        folder = _spec_folder(info) / Path(model).expanduser()
        if (folder / "config.json").is_file():
            return str(folder)
        if model.startswith((".", "~")) or Path(model).is_absolute():
            raise ValueError(f"{folder} is not a model's folder: it has no config.json")
        return model

    def files(self) -> Sequence[Path]:
        return [Path(self.model)] if Path(self.model).is_absolute() else []


class PythonOptions(LearnerOptions):
    """Your own class, or any scikit-learn regressor on the learners' features. It runs code."""

    adapter = "fcast.models.own:Own"

    type: Literal["python"] = "python"
    class_: str = Field(alias="class")
    """file.py:Class beside the spec, or an import path such as sklearn.linear_model.Lasso."""
    params: dict[str, Any] = Field(default_factory=dict)
    """The keyword arguments of its constructor."""

    @field_validator("class_")
    @classmethod
    def _located(cls, given: str, info: ValidationInfo) -> str:
        """As "module:Class", or "/absolute/file.py:Class". Nothing is imported to find it."""
        place, _, name = given.rpartition(":" if ":" in given else ".")
        if not place or not name.isidentifier() or given.endswith(".py"):
            raise ValueError("write it as my_model.py:MyModel, or as package.module.Class")
        is_file = place.endswith(".py")
        relative = Path(place).expanduser() if is_file else f"{place.replace('.', '/')}.py"
        file = _spec_folder(info) / relative
        if file.is_file():
            return f"{file}:{name}"
        if is_file:
            raise ValueError(f"there is no file {file}")
        package = place.partition(".")[0]
        if not package.isidentifier() or not importlib.util.find_spec(package):
            raise ValueError(f"{package} is neither installed nor a file beside the spec")
        return f"{place}:{name}"

    def implementation(self) -> Implementation:
        place = self.class_.rpartition(":")[0]
        libraries = () if place.endswith(".py") else (place.partition(".")[0],)
        changes = {"engine": "python", "libraries": libraries}
        return super().implementation().model_copy(update=changes)

    def files(self) -> Sequence[Path]:
        """The class's source, unless it is an installed release, whose version stands for it."""
        place = self.class_.rpartition(":")[0]
        if not place.endswith(".py"):
            found = importlib.util.find_spec(place.partition(".")[0])
            place = (found and found.origin) or ""
        source = Path(place)
        if source.suffix != ".py" or {"site-packages", "dist-packages"} & set(source.parts):
            return []
        sources: set[Path] = set()
        _collect(source, import_root(source), sources)
        return sorted(sources)


def import_root(source: Path) -> Path:
    """The folder that a file's imports start from: the nearest that is not itself a package."""
    return next(folder for folder in source.parents if not (folder / "__init__.py").exists())


def _collect(source: Path, root: Path, found: set[Path]) -> None:
    """Add a file, its whole package, and all that they import from under `root`."""
    if source in found or not source.is_file():
        return
    found.add(source)
    for name in {source.relative_to(root).parts[0], *_imported_names(source)}:
        for other in (root / f"{name}.py", *(root / name).rglob("*.py")):
            _collect(other, root, found)


def _imported_names(source: Path) -> Iterator[str]:
    try:
        tree = ast.parse(source.read_bytes())
    except SyntaxError:
        return  # The job reports it, with its line.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _spec_folder(info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "")).absolute()
