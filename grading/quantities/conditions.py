"""An author's condition, such as "p < 0.05"."""

from grading.core.schema import SpecError
from grading.numbers.expressions import Expression
from grading.numbers.grammar import COMPARISONS
from grading.quantities.derivation import Scope
from grading.quantities.derivers import parse_arithmetic


def parse_condition(text: str, scope: Scope) -> Expression:
    expression, _ = parse_arithmetic(text, scope)
    if not isinstance(expression, tuple) or expression[0] not in (*COMPARISONS, "and", "or", "not"):
        raise SpecError((), f'"{text}" is not a condition. Compare two values, as in "p < 0.05".')
    return expression
