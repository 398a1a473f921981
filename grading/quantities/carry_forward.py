"""Rewrite an expression over the names of earlier parts, so that a learner's own answers can be substituted."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce

from grading.numbers.expressions import Expression, evaluate_finite, find_names, fold_constants, substitute
from grading.quantities.derivation import infer_subexpressions, regroup_sum
from grading.quantities.hand_calculation import Substitution


def generate_carried_solutions(
    solutions: Sequence[Sequence[Expression]],
    roundings: Sequence[Substitution],
    earlier_parts: Mapping[str, Expression],
    operands: Collection[str],
) -> Iterator[list[Expression]]:
    """`solutions` holds each bound's solutions, and `operands` the earlier parts named in the author's arithmetic."""
    names, seen = set(earlier_parts), []
    for solution in zip(*solutions, strict=False) if earlier_parts else ():
        solution = tuple(_substitute_earlier_parts(bound, earlier_parts, operands) for bound in solution)
        for rounding in [{}, *roundings]:
            rewritten = [substitute(bound, rounding) for bound in solution]
            is_dependent = any(not names.isdisjoint(find_names(bound)) for bound in rewritten)
            if is_dependent and None not in map(evaluate_finite, rewritten) and rewritten not in seen:
                seen.append(rewritten)
                yield [_convert_to_lists(fold_constants(bound, names)) for bound in rewritten]


def _substitute_earlier_parts(
    expression: Expression, earlier_parts: Mapping[str, Expression], operands: Collection[str]
) -> Expression:
    # Operands are replaced in one pass: one may be a subexpression of another, as two predictions of a model are.
    expression = substitute(expression, {earlier_parts[name]: ("name", name, earlier_parts[name]) for name in operands})
    # The latest part first, so that an earlier one is still found inside it.
    for name, part_expression in reversed(list(earlier_parts.items())):
        if name not in operands:
            replacements = dict(infer_subexpressions(part_expression, ("name", name, part_expression)))
            expression = substitute(reduce(regroup_sum, replacements, expression), replacements)
    return expression


def _convert_to_lists(expression: Expression) -> Expression:
    """Match the result of a JSON round trip, so that a stored key equals the one that was built."""
    return [_convert_to_lists(child) for child in expression] if isinstance(expression, tuple) else expression
