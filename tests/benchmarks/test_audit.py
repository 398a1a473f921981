from collections import Counter

import numpy as np
import pytest

from benchmarks.audit.answers import Answer
from benchmarks.audit.datasets import DATASETS
from benchmarks.audit.precision import Precision, differs_from_all
from benchmarks.audit.runner import ERROR, FALSE_ACCEPTANCE, FALSE_REJECTION, PASSED, classify_verdict, run_audit

pytestmark = pytest.mark.any_database

# Starting the grader and its two sandbox servers takes most of the time, so the slice is one data set.
SLICE_DATASETS = ("huron",)


@pytest.mark.needs("Rscript", "sandbox")
def test_seeded_slice_has_no_wrong_verdict(tmp_path):
    datasets = [dataset for dataset in DATASETS if dataset.name in SLICE_DATASETS]

    outcomes = list(run_audit(datasets, tmp_path, seed=0, sample_rate=0.5))

    failures = [outcome for outcome in outcomes if outcome.category != PASSED]
    assert not failures, "\n".join(map(repr, failures))
    counts = Counter((outcome.answer.language, outcome.answer.is_honest) for outcome in outcomes)
    assert len(counts) == 6, "Expected honest and wrong answers, typed, in R and in Python."
    assert counts.total() > 100
    assert any(outcome.variant for outcome in outcomes)


@pytest.mark.parametrize(
    ("is_honest", "status", "diagnosis", "expected"),
    [
        (True, "correct", None, PASSED),
        (True, "partial", "wrong-curve", FALSE_REJECTION),
        (True, "invalid", "too-few-digits", FALSE_REJECTION),
        (False, "correct", None, FALSE_ACCEPTANCE),
        (False, "incorrect", "wrong-sign", PASSED),
        (False, "incorrect", "code-error", ERROR),
        (False, "error", None, ERROR),
    ],
)
def test_classify_verdict(is_honest, status, diagnosis, expected):
    assert classify_verdict(Answer(is_honest, "1", ""), {"status": status, "diagnosis": diagnosis}) == expected


@pytest.mark.parametrize(
    ("value", "is_range", "expected"),
    [(2.465, False, False), (2.48, False, True), (2.4, False, True), (2.4, True, False), (2.3, True, True)],
)
def test_differs_from_all_compares_the_requested_digits(value, is_range, expected):
    accepted = [np.array([2.34]), np.array([2.46])]

    assert differs_from_all(np.array([value]), accepted, Precision(decimals=2), is_range) == expected
