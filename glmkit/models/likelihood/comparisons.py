"""The likelihood-ratio test between nested models."""

import numpy as np

from glmkit.errors import UsageError
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.models.comparison import Comparison, compute_chi_squared_test, is_in_span
from glmkit.models.likelihood.results import LikelihoodModel


def compare_likelihoods(smaller: LikelihoodModel, larger: LikelihoodModel) -> Comparison:
    """A Poisson count part may be compared with a negative binomial one, which nests it at an infinite theta."""
    frees_theta = smaller.family != larger.family and smaller.family.replace("poisson", "negbin") == larger.family
    if smaller.link != larger.link or (smaller.family != larger.family and not frees_theta):
        raise UsageError("not-nested", {"reason": "their families or links differ"})
    if not (
        np.array_equal(smaller.design.rows, larger.design.rows)
        and np.array_equal(smaller.response, larger.response)
        and np.allclose(smaller.prior_weights, larger.prior_weights)
    ):
        raise UsageError("not-nested", {"reason": "they were fitted to different rows, responses or weights"})
    rows = larger.prior_weights > 0
    spaces = zip(smaller.get_predictor_spaces(), larger.get_predictor_spaces(), strict=True)
    for (small_matrix, small_offset), (large_matrix, large_offset) in spaces:
        columns = np.column_stack([small_matrix, small_offset - large_offset])
        if not is_in_span(columns[rows], build_orthogonal_basis(large_matrix[rows]).matrix):
            raise UsageError("not-nested", {"reason": "the first is not a special case of the second"})
    df = larger.parameter_count - smaller.parameter_count
    if df == 0:
        raise UsageError("not-nested", {"reason": "they are the same model"})
    return compute_chi_squared_test(2 * (larger.loglik - smaller.loglik), df, is_on_boundary=frees_theta)
