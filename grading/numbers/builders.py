"""Building blocks of expressions."""

from collections.abc import Iterable

from grading.numbers.expressions import Expression


class Count(float):
    """The value of a leaf that is an integer on any data, such as a number of rows."""


def build_product(factor: float, expression: Expression) -> Expression:
    return expression if factor == 1 else ("*", float(factor), expression)


def build_sum(expressions: Iterable[Expression]) -> Expression:
    # Halving keeps the tree shallow however many coefficients there are.
    terms = list(expressions)
    if len(terms) < 2:
        return terms[0] if terms else 0.0
    return ("+", build_sum(terms[: len(terms) // 2]), build_sum(terms[len(terms) // 2 :]))
