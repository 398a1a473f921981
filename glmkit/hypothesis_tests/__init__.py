"""R's classical hypothesis tests, from a formula and a data frame or from summary figures."""

from glmkit.hypothesis_tests.registry import TESTS, run_test
from glmkit.hypothesis_tests.results import HypothesisTestResult

__all__ = ["TESTS", "HypothesisTestResult", "run_test"]
