"""The tests by their R names. The keyword-only parameters of an entry's functions are the test's arguments."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from glmkit.descriptive.correlations import CORRELATION_METHODS
from glmkit.descriptive.errors import SampleError
from glmkit.errors import UsageError, require_option
from glmkit.hypothesis_tests import correlations, counts, figures, fisher, formulas, means, proportions, ranks
from glmkit.hypothesis_tests.results import HypothesisTestResult
from glmkit.hypothesis_tests.tails import ALTERNATIVES


@dataclass(frozen=True)
class HypothesisTest:
    read_formula: Callable[..., Any]
    read_figures: Callable[..., Any]
    compute: Callable[..., HypothesisTestResult]

    def get_argument_names(self, has_formula: bool) -> tuple[str, ...]:
        reader = self.read_formula if has_formula else self.read_figures
        return (*_get_keyword_names(reader), *_get_keyword_names(self.compute))


TESTS = {
    "t.test": HypothesisTest(formulas.read_samples, figures.read_samples, means.run_t_test),
    "z.test": HypothesisTest(formulas.read_samples, figures.read_samples, means.run_z_test),
    "oneway.test": HypothesisTest(formulas.read_groups, figures.read_groups, means.run_oneway_test),
    "prop.test": HypothesisTest(formulas.read_proportions, figures.read_proportions, proportions.run_prop_test),
    "binom.test": HypothesisTest(formulas.read_proportions, figures.read_proportions, proportions.run_binom_test),
    "chisq.test": HypothesisTest(formulas.read_table, figures.read_table, counts.run_chisq_test),
    "mcnemar.test": HypothesisTest(formulas.read_table, figures.read_table, counts.run_mcnemar_test),
    "fisher.test": HypothesisTest(formulas.read_table, figures.read_table, fisher.run_fisher_test),
    "cor.test": HypothesisTest(formulas.read_bivariate, figures.read_bivariate, correlations.run_cor_test),
    "wilcox.test": HypothesisTest(formulas.read_samples, figures.read_samples, ranks.run_wilcox_test),
    "kruskal.test": HypothesisTest(formulas.read_groups, figures.read_groups, ranks.run_kruskal_test),
}


def run_test(
    method: str, formula: str | None = None, frame: pd.DataFrame | None = None, **arguments: Any
) -> HypothesisTestResult:
    """`arguments` are R's, with `_` for `.`. Without a `formula` they include the data or their summary figures."""
    return compute_test(method, *read_test_data(method, formula, frame, arguments))


def read_test_data(
    method: str, formula: str | None, frame: pd.DataFrame | None, arguments: Mapping[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """Validates `arguments`, and returns the `data` and `options` of `compute_test`."""
    require_option("test", method, TESTS)
    test = TESTS[method]
    if (formula is None) != (frame is None):
        raise SampleError("A test takes both a formula and its data, or neither.")
    for name in arguments:
        usage = "with a formula" if formula else "without a formula"
        require_option(f"parameter of {method} {usage}", name, test.get_argument_names(formula is not None))
    _validate_options(arguments)
    if formula is None:
        data = test.read_figures(**_select_arguments(test.read_figures, arguments))
    else:
        data = test.read_formula(formula, frame, **_select_arguments(test.read_formula, arguments))
    return data, _select_arguments(test.compute, arguments)


def compute_test(method: str, data: Any, options: Mapping[str, Any]) -> HypothesisTestResult:
    with np.errstate(all="ignore"):
        result = TESTS[method].compute(data, **options)
    if not np.isfinite(result.p_value):
        raise SampleError(f"{method} is undefined for {data.name}, because the data do not vary.")
    return replace(result, method=method, options={**(TESTS[method].compute.__kwdefaults__ or {}), **options})


def _validate_options(arguments: Mapping[str, Any]) -> None:
    require_option("alternative", arguments.get("alternative", "two.sided"), ALTERNATIVES)
    require_option("correlation", arguments.get("correlation", "pearson"), CORRELATION_METHODS)
    if not 0 < (level := arguments.get("conf_level", 0.95)) < 1:
        raise UsageError("invalid-level", {"level": str(level)})


@cache
def _get_keyword_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.getfullargspec(function).kwonlyargs)


def _select_arguments(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: arguments[name] for name in _get_keyword_names(function) if name in arguments}
