import pytest

from fcast.errors import InputError
from tests.data.tables import notes, values

NAMED = {"time": "date", "target": "units", "series": "region"}
SLIPPED = """
    date,region,units
    2023-01,East,1
    2023-02,East,2
    2023-03,East,3
    2023-01,south,4
    2023-02,South,5
    2023-03,South,6
"""


def test_an_id_typed_in_two_cases_is_asked_about(read):
    with pytest.raises(InputError, match=r'lines 5 and 6: "south" and "South".*\n.*`id_case`'):
        read(SLIPPED, **NAMED)


def test_ignoring_case_merges_ids_under_the_commonest_spelling(read):
    dataset = read(SLIPPED, id_case="ignore", **NAMED)
    assert values(dataset) == {"East": [1, 2, 3], "South": [4, 5, 6]}
    assert "1 id merged" in notes(dataset)


def test_exact_case_keeps_them_apart(read):
    assert set(values(read(SLIPPED, id_case="exact", **NAMED))) == {"East", "South", "south"}


def test_ids_that_run_side_by_side_are_series_of_their_own(read):
    assert values(read(SLIPPED.replace("East", "SOUTH").replace("south", "South"), **NAMED)) == {
        "SOUTH": [1, 2, 3],
        "South": [4, 5, 6],
    }


def test_a_slip_among_transactions_is_asked_about_too(read):
    text = SLIPPED.replace("East", "South")
    with pytest.raises(InputError, match="id_case"):
        read(text, duplicates="sum", **NAMED)
    assert values(read(text, duplicates="sum", id_case="ignore", **NAMED)) == {"South": [5, 7, 9]}


def test_a_first_id_that_starts_empty_is_no_group_to_fill_down(read):
    text = "province,country,2023-01,2023-02\n,Chad,1,2\nYukon,Canada,3,4\n,Peru,5,6\n"
    dataset = read(text, series=["province", "country"])
    assert values(dataset) == {"/Chad": [1, 2], "/Peru": [5, 6], "Yukon/Canada": [3, 4]}
    with pytest.raises(InputError, match="line 4: province is empty"):
        read(text.replace("Peru", ""), series=["province", "country"])
