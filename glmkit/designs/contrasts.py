"""How the levels of a factor become columns."""

import numpy as np

from glmkit.errors import FormulaError
from glmkit.variables.numeric_functions import fit_orthogonal_polynomials
from glmkit.variables.values import Contrast, Factor, Floats, make_unknown_level_error

# Above this level count, orthogonal polynomials are numerically indistinguishable.
MAX_POLYNOMIAL_LEVELS = 30


def get_contrast(factor: Factor) -> Contrast:
    return factor.contrast or Contrast("contr.poly" if factor.is_ordered else "contr.treatment")


def build_contrast_matrix(contrast: Contrast, levels: tuple[str, ...]) -> tuple[Floats, list[str]]:
    """Return a matrix with a row per level and one column fewer, and the suffixes of the column names."""
    level_count = len(levels)
    numbered = [str(index) for index in range(1, level_count)]
    if contrast.name == "contr.sum":
        return np.vstack([np.eye(level_count - 1), -np.ones(level_count - 1)]), numbered
    if contrast.name == "contr.helmert":
        return np.diag(np.arange(level_count, dtype=float))[:, 1:] - np.triu(
            np.ones((level_count, level_count - 1))
        ), numbered
    if contrast.name == "contr.poly":
        if level_count > MAX_POLYNOMIAL_LEVELS:
            raise FormulaError("invalid-arguments")
        scores = np.arange(level_count, dtype=float)
        suffixes = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, level_count))]
        return fit_orthogonal_polynomials(scores, level_count - 1)(scores), suffixes[: level_count - 1]
    reference = levels[-1 if contrast.name == "contr.SAS" else 0] if contrast.reference is None else contrast.reference
    if reference not in levels:
        raise make_unknown_level_error(reference, levels)
    retained = [index for index, level in enumerate(levels) if level != reference]
    return np.eye(level_count)[:, retained], [str(n + 1) if contrast.numbers_levels else levels[n] for n in retained]
