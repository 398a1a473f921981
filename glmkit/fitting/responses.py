"""Converts the left side of a formula to the response that a family expects, and validates it."""

from dataclasses import dataclass

import numpy as np

from glmkit.designs.matrix import Design
from glmkit.errors import FormulaError, InvalidResponseError
from glmkit.fitting.families import Binomial, Family, Poisson
from glmkit.formula.syntax import format_number
from glmkit.variables.values import Factor, Floats, Mask, Matrix, as_numbers

INTEGER_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Response:
    values: Floats
    trials: Floats  # ones, except with cbind(successes, failures)


def read_response(design: Design, family: Family, has_weights: bool) -> Response:
    node, value = design.formula.response, design.response
    if node is None or value is None:
        raise FormulaError("missing-response")

    def make_error(expected: str, actual: str) -> InvalidResponseError:
        parameters = {"family": family.name, "needs": expected, "text": node.text, "has": actual}
        return InvalidResponseError("invalid-response", parameters, node.span)

    def require_all(is_valid: Mask, numbers: Floats, expected: str) -> None:
        if not is_valid.all():
            first = tuple(np.argwhere(~is_valid)[0])
            raise make_error(expected, f"is {format_number(numbers[first])} in row {design.rows[first[0]] + 1}")

    def require_counts(numbers: Floats, quasi_name: str) -> None:
        require_all(numbers >= 0, numbers, "counts that are not negative")
        if not family.is_quasi:
            is_integer = np.abs(numbers - np.round(numbers)) < INTEGER_TOLERANCE
            require_all(is_integer, numbers, f"whole counts ({quasi_name} takes others)")

    ones = np.ones(len(value))
    is_binomial = isinstance(family, Binomial)
    if isinstance(value, Matrix) and len(value.names) > 1:
        if not is_binomial or len(value.names) > 2:
            raise make_error(
                "successes and failures" if is_binomial else "one column", f"has {len(value.names)} columns"
            )
        require_counts(value.values, "quasibinomial")
        trials = value.values.sum(axis=1)
        return Response(value.values[:, 0] / np.where(trials > 0, trials, 1), trials)
    if isinstance(value, Factor):
        if not is_binomial:
            raise make_error("numbers", "is text or a factor")
        return Response((value.drop_unused_levels().codes > 0).astype(float), ones)

    y = as_numbers(value)
    if is_binomial:
        require_all((y >= 0) & (y <= 1), y, "values from 0 to 1, or cbind(successes, failures)")
        if not (has_weights or family.is_quasi):
            require_all((y == 0) | (y == 1), y, "0 or 1, or proportions with the numbers of trials as weights")
    elif isinstance(family, Poisson):
        require_counts(y, "quasipoisson")
    elif family.mean_range[0] == 0:
        require_all(y > 0, y, "positive values")
    return Response(y, ones)
