import pytest

from ravine.core import BadInput
from ravine.core.base.notation import format_number, parse_number, readings


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,5", 0.5),
        ("0,125", 0.125),
        ("1.500", 1.5),
        (" 3E−4 ", 3e-4),
        ("－０．５", -0.5),
        (".5", 0.5),
        ("5.", 5),
        ("10_000", 10_000),
        ("1 234,5", 1234.5),
        ("1,234.5", 1234.5),
    ],
)
def test_a_number_is_read_as_people_type_it(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", ".", "-", "e5", "1e", "1,2,3", "1 2", "0.1.2", "nan", "x"])
def test_other_text_is_refused(text):
    with pytest.raises(BadInput, match="is not a number"):
        parse_number(text)


def test_a_comma_before_three_digits_is_clear_only_in_a_count():
    assert readings("1,500") == {".": 1500, ",": 1.5}
    assert [parse_number(text, whole=True) for text in ("1,500", "1.500", "1.500e3")] == [1500] * 3
    with pytest.raises(BadInput, match=r"could be 1500 or 1\.500"):
        parse_number("1,500")


def test_a_number_that_rounds_past_the_largest_float_is_still_written():
    assert [format_number(value, 2) for value in (1.79e308, -1.79e308)] == ["1.8e308", "−1.8e308"]
