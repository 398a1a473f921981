import numpy as np
import pytest

from grading.designs import diagnose_design

YEAR = np.arange(2001.0, 2013)
ONES, GROUP = np.ones(12), np.arange(12) % 3
FIRST, SECOND, THIRD = np.eye(3)[GROUP].T
KEY = np.column_stack([ONES, SECOND, THIRD, YEAR])


@pytest.mark.parametrize(
    ("columns", "diagnosis"),
    [
        ([YEAR, THIRD, ONES, SECOND], None),
        ([ONES, FIRST, THIRD, YEAR], "wrong-reference"),
        ([FIRST, SECOND, THIRD, YEAR], "other-coding"),
        ([ONES, FIRST - THIRD, SECOND - THIRD, YEAR], "other-coding"),
        ([ONES, SECOND, THIRD, YEAR - 2000], "other-coding"),
        ([ONES, GROUP, YEAR], "factor-as-number"),
        ([SECOND, THIRD, YEAR], "missing-term"),
        ([ONES, SECOND, THIRD, np.log(YEAR)], "missing-term"),
        ([ONES, SECOND, THIRD, YEAR, YEAR**2], "extra-term"),
        ([ONES, FIRST, SECOND, THIRD, YEAR], "extra-term"),
    ],
)
def test_a_design_is_diagnosed_from_its_numbers(columns, diagnosis):
    assert diagnose_design(KEY, np.column_stack(columns)) == diagnosis


def test_single_precision_is_close_enough():
    key = np.column_stack([ONES, np.sqrt(np.arange(12) + 0.3)])
    assert diagnose_design(key, key.astype(np.float32)) is None


def test_any_coding_accepts_the_same_span_whatever_the_units():
    assert diagnose_design(KEY, np.column_stack([FIRST, SECOND, THIRD, YEAR * 1e-9]), "any") is None
