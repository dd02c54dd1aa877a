import pytest

from fcast.errors import InputError
from tests.data.tables import notes, only, values


def column(cells, separator=";"):
    lines = [
        f'2024-{month:02}{separator}"{cell}"' for month, cell in enumerate(cells.split("|"), 1)
    ]
    return "\n".join([f"date{separator}units", *lines])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,5|2|-0,25", [1.5, 2, -0.25]),
        ("1.234,5|1.000|12", [1234.5, 1000, 12]),
        ("1,234.5|1,000|12", [1234.5, 1000, 12]),
        ("1.234.567|1.000", [1234567, 1000]),
        ("1,23,456|12", [123456, 12]),
        ("1 234,5|1\u00a0000|1'000'000", [1234.5, 1000, 1e6]),
        ("$1,234.50|($20.00)|-$3|$-4", [1234.5, -20, -3, -4]),
        ("R$ 1.234,50|12,00-|- R$ 3,00", [1234.5, -12, -3]),
        ("12,5 €|3 €", [12.5, 3]),
        ("12.5%|-3%|0", [12.5, -3, 0]),
        ("1e3|1.5E-2|\u22125", [1000, 0.015, -5]),
        ("101,234|99,500", [101.234, 99.5]),
        ("0.125|1.250", [0.125, 1.25]),
        ("12 s|13.5E|Not Available|14", [12, 13.5, None, 14]),
        ("12*|13 (p)|14²", [12, 13, 14]),
        ("1|NA|n/a|-|..|:|x|#N/A|NULL||2", [1, *[None] * 9, 2]),
    ],
)
def test_numbers_are_read_as_people_write_them(read, cells, expected):
    assert only(read(column(cells))) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1|about 2|3", 'line 3: units "about 2" is not a number'),
        ("1|2k|3", "line 3"),
        ("1|2 3|3", "line 3"),
        ("1|<1|3", "line 3"),
        ("1|inf|3", "line 3"),
        ("1|1e999|3", "line 3"),
        ("1.5|2.5|3,5", "line 4"),
        ("12%|13%|0.14", "line 4.*another unit"),
        ("$1|$2|€3", "line 4.*another unit"),
        ("1.234|2.500", "may be 1.234 or 1234"),
        ("1,234|987", "may be 1.234 or 1234"),
    ],
)
def test_a_cell_that_cannot_be_read_is_an_error_with_its_line(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(column(cells), target="units")


def test_decimal_settles_a_column_that_reads_two_ways(read):
    assert only(read(column("1.234|2.500"), source={"decimal": ","})) == [1234, 2500]
    assert only(read(column("1.234|2.500"), source={"decimal": "."})) == [1.234, 2.5]


def test_another_column_settles_the_decimal_mark(read):
    assert only(read("d;units;price\n2024-01;1.234;0,5\n2024-02;2.500;0,75\n")) == [1234, 2500]


def test_a_comma_separated_file_has_decimal_points_unless_its_cells_say_otherwise(read):
    assert only(read(column("1,234|987", ","))) == [1234, 987]
    assert only(read(column("1.234|2.500", ","))) == [1.234, 2.5]
    assert only(read(column("1,234|2,5", ","))) == [1.234, 2.5]
    with pytest.raises(InputError, match="decimal"):
        read(column("1.234|987", ","))


def test_further_marks_for_missing_can_be_named_and_are_counted(read):
    dataset = read(column("1|<1|-999|3"), source={"missing": ["<1", -999]})
    assert only(dataset) == [1, None, None, 3]
    assert '2 cells of units marked "<1", "-999"' in notes(dataset)


def test_control_characters_in_a_cell_never_reach_the_terminal(read):
    with pytest.raises(InputError) as raised:
        read(column("1|\x1b[2J\0|3"))
    assert "\x1b" not in str(raised.value)


def test_columns_that_are_series_may_differ_in_unit_and_a_bad_cell_names_its_own(read):
    text = "d,a,b\n2024-01,$1,5%\n2024-02,$2,6%\n2024-03,$3,7%\n"
    assert values(read(text)) == {"a": [1, 2, 3], "b": [5, 6, 7]}
    with pytest.raises(InputError, match='line 3: b "six"'):
        read(text.replace("6%", "six"))
