import pytest

from fcast import wording


@pytest.mark.parametrize(
    ("show", "value", "text"),
    [
        (wording.number, 935857.2, "935,857"),
        (wording.number, 44.223, "44.22"),
        (wording.number, 0.04891, "0.0489"),
        (wording.number, -0.0, "0"),
        (wording.number, 2.7e13, "2.70e+13"),
        (wording.number, float("nan"), "-"),
        (wording.signed_percent, 38.2, "+38%"),
        (wording.signed_percent, -0.001, "0%"),
        (wording.duration, 0.024, "24 µs"),
        (wording.duration, 7740, "7.7 s"),
        (wording.size, 116_000, "116 MB"),
        (wording.p_value, 0.0001, "p < 0.001"),
        (wording.listed, ["a", "b", "c"], "a, b and c"),
        (wording.listed, ["a"], "a"),
        (lambda ends: wording.span(*ends), (18.53, 58.98), "18.5 to 59.0"),
        (lambda ends: wording.span(*ends), (0.8591, 0.8612), "0.8591 to 0.8612"),
    ],
)
def test_values_are_shown_at_a_readable_precision(show, value, text):
    assert show(value) == text
