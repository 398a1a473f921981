import pytest

from grading.kinds.code.keys import NumbersKey
from grading.kinds.code.tolerances import Comparison, make_exact_ranges
from grading.quantities.keys import NumericKey


@pytest.mark.parametrize(
    ("expected", "submitted", "is_match"),
    [
        (3.4567e-15, 1 - (1 - 3.4567e-15), True),
        (3.4567e-15, 3.4567e-15 / 2, False),
        (3.4567e-30, 0.0, True),
        (3.4567e-30, 3.4e-15, False),
    ],
)
def test_only_a_p_value_from_a_subtraction_may_have_its_absolute_error(expected, submitted, is_match):
    ranges = make_exact_ranges([expected])
    key = NumbersKey("number", NumericKey((expected,), ranges, digits=3, link="log", unit="p-value"))

    assert Comparison([submitted], ranges, key).matches() == is_match
