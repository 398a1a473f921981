"""The likelihood-ratio test of a mixed model against a smaller one, or against a GLM."""

import numpy as np

from glmkit.errors import UsageError
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.models.comparison import Comparison, compute_chi_squared_test, is_in_span
from glmkit.models.glm.model import GlmFit
from glmkit.models.mixed.model import MixedFit
from glmkit.models.mixed.structure import RandomTerm


def compare_mixed(smaller: MixedFit | GlmFit, larger: MixedFit) -> Comparison:
    """R's anova(): it refits a REML model by maximum likelihood, and does not halve the p-value of a variance."""
    if reason := _find_nesting_error(smaller, larger):
        raise UsageError("not-nested", {"reason": reason})
    smaller_loglik = smaller.ml_loglik if isinstance(smaller, MixedFit) else smaller.loglik
    df = larger.parameter_count - smaller.parameter_count
    return compute_chi_squared_test(2 * (larger.ml_loglik - smaller_loglik), df)


def _find_nesting_error(smaller: MixedFit | GlmFit, larger: MixedFit) -> str | None:
    if (smaller.family, smaller.link) != (larger.family, larger.link):
        return "their families or links differ"
    if not all(np.array_equal(getattr(smaller, name), getattr(larger, name)) for name in ("response", "prior_weights")):
        return "their rows, responses or weights differ"
    fixed_columns = np.column_stack([smaller.design.matrix, smaller.design.offset - larger.design.offset])
    if not is_in_span(fixed_columns, larger.basis.matrix):
        return "the fixed effects of the first are not a special case of the second's"
    for term in smaller.problem.structure.terms if isinstance(smaller, MixedFit) else ():
        if not any(_is_contained(term, other) for other in larger.problem.structure.terms):
            return "the random effects of the first are not a special case of the second's"
    if smaller.parameter_count >= larger.parameter_count:
        return "the second has no more parameters than the first"
    return None


def _is_contained(term: RandomTerm, other: RandomTerm) -> bool:
    has_same_groups = term.level_count == other.level_count and term.is_nested_in(other)
    return has_same_groups and is_in_span(term.matrix, build_orthogonal_basis(other.matrix).matrix)
