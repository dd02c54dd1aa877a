import json
import subprocess
import sys

import pytest

from fcast.spec.models.catalog import model_types
from tests.helpers import fcast, fitted_models, write_spec


def test_help_imports_neither_numpy_nor_pandas():
    command = [sys.executable, "-X", "importtime", "-m", "fcast", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas"}


def test_models_lists_every_type_and_explains_one():
    listed = {line.split()[0] for line in fcast("models").stdout.splitlines() if line.strip()}
    assert listed >= set(model_types())
    explained = " ".join(fcast("models", "moving_average").stdout.split())
    assert "window How many periods are averaged. Default: 3." in explained
    assert "transform Applied in order" in explained
    assert "did you mean theta" in fcast("models", "teta", status=2).stderr


@pytest.mark.parametrize("kind", model_types())
def test_every_option_has_help(kind):
    fields = model_types()[kind].model_json_schema()["properties"]
    assert [key for key, field in fields.items() if not field.get("description")] == ["type"]


def test_schema_is_json():
    assert "datasets" in json.loads(fcast("schema").stdout)["properties"]


def test_cache_is_pruned_by_age(workspace):
    spec = write_spec(["naive"])
    fcast("fit", spec)
    # The shared kernels are not this test's to remove.
    (workspace.parent / "cache" / "kernels").unlink()
    assert "Removed 0 entries" in fcast("cache", "--prune").stdout
    assert "Removed 2 entries" in fcast("cache", "--older-than", "1ms").stdout
    assert fitted_models(fcast("fit", spec, "--out", "other")) == ["naive"]
