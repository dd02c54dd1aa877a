"""A results folder of format 1, frozen. Every later release must open it whole."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from fcast import store
from fcast.results import open_results
from tests.helpers import fcast, table

FROZEN = Path(__file__).parent / "format1"


@pytest.fixture
def stored(workspace):
    return shutil.copytree(FROZEN / "results", workspace / "stored")


def test_the_folder_is_whole_and_can_be_compared(stored):
    manifest = open_results(stored)
    assert manifest["format_version"] == 1
    for stage in manifest["stages"].values():
        assert {name: store.file_sha256(stored / name) for name in stage["files"]} == stage["files"]
    assert "seasonal" in fcast("compare", stored, stored).stdout


def test_its_saved_models_give_the_forecasts_that_they_gave_then(stored):
    spec = FROZEN / "every_model.yaml"
    fcast("forecast", spec, "--out", stored, "--no-refit", "--only", "all,seasonal_naive")
    expected = pd.read_csv(FROZEN / "future.csv")
    assert set(expected["model"]) == {"all", "seasonal_naive"}
    pd.testing.assert_frame_equal(table("future.csv", stored), expected, rtol=1e-5)
