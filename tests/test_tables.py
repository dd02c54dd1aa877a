import csv

import pandas as pd
import pytest

from fcast.tables import write_csv


def written(frame, folder):
    write_csv(frame, folder / "table.csv")
    with (folder / "table.csv").open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\t1", "\r=1"])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_text_that_would_run_as_a_formula_is_marked_as_text(text, dtype, tmp_path):
    frame = pd.DataFrame({text: pd.Series([text, "plain"], dtype=dtype)})
    assert written(frame, tmp_path) == [[f"'{text}"], [f"'{text}"], ["plain"]]


def test_numbers_gaps_and_ordinary_text_are_unchanged(tmp_path):
    frame = pd.DataFrame({"id": ["-5", "007", "a=b\r=c"], "value": [-1.5, None, "=x"]})
    assert written(frame, tmp_path)[1:] == [["-5", "-1.5"], ["007", ""], ["a=b\r=c", "'=x"]]
