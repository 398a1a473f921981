"""Results of calculating by hand: from the estimates as a summary prints them, with rounded intermediate steps."""

from collections.abc import Iterator, Mapping, Sequence

from grading.numbers.expressions import Expression, evaluate_finite, substitute
from grading.numbers.notation import get_last_digit_exponent
from grading.quantities.keys import NumericKey

Substitution = Mapping[Expression, Expression]

INTERMEDIATE_DECIMALS = (3, 4, 5)
# Rounding that moves the result by more units of its last required digit is not accepted.
MAX_DRIFT_UNITS = 5
_SUMMARY_DECIMALS = {": standard error": 3, ": deviance": 2}  # and 4 for the rest, as statsmodels prints them
_INVERSE_LINKS = ("exp", "plogis", "pnorm")


def compute_worked_results(
    key: NumericKey, solutions: Sequence[Sequence[Expression]], printed: Sequence[Substitution]
) -> tuple[tuple[float, ...], ...]:
    """Only the results outside the key's tolerance. `solutions` holds each bound's solutions."""
    results: dict[tuple[float, ...], None] = {}
    requested = {bound[0] for bound in solutions}
    for solution in zip(*solutions, strict=False):
        estimates = set(find_leaves(solution))
        # An estimate that is asked for needs no calculation, even by another route.
        if (estimates and estimates <= requested) or all(
            bound in estimates or bound in [("abs", leaf) for leaf in estimates] for bound in solution
        ):
            continue
        # An estimate below one unit of the last decimal is printed in scientific notation.
        decimals = {leaf: _get_summary_decimals(leaf[1]) for leaf in estimates}
        summary = {leaf: round(leaf[2], n) for leaf, n in decimals.items() if abs(leaf[2]) >= 10**-n}
        for rounding in ({}, *printed, summary, *(_round_carefully(n, estimates) for n in INTERMEDIATE_DECIMALS)):
            bounds = [substitute(bound, rounding) for bound in solution]
            for steps in (bounds, [_round_link_values(bound) for bound in bounds]):
                values = tuple(sorted(value for bound in steps if (value := evaluate_finite(bound)) is not None))
                results[values] = None
    return tuple(values for values in results if len(values) == len(solutions) and _is_just_outside(key, values))


def find_leaves(expression: Expression) -> Iterator[Expression]:
    if isinstance(expression, tuple) and expression[0] == "name" and isinstance(expression[2], float):
        yield expression
    elif isinstance(expression, tuple | list):
        for child in expression:
            yield from find_leaves(child)


def round_estimates(decimals: int, estimates: set[Expression]) -> Substitution:
    return {leaf: round(leaf[2], decimals) for leaf in estimates if round(leaf[2], decimals)}


def _round_carefully(decimals: int, estimates: set[Expression]) -> Substitution:
    return round_estimates(decimals, {leaf for leaf in estimates if _keeps_two_digits(leaf[2], decimals)})


def _keeps_two_digits(value: float, decimals: int) -> bool:
    """Careful work does not round a value to fewer than two significant digits."""
    return abs(value) >= 10 ** (1 - decimals)


def _get_summary_decimals(label: str) -> int:
    return next((decimals for kind, decimals in _SUMMARY_DECIMALS.items() if kind in label), 4)


def _round_link_values(expression: Expression) -> Expression:
    """Round the value on the link scale before it is transformed."""
    if not isinstance(expression, tuple):
        return expression
    if expression[0] in _INVERSE_LINKS:
        rounded = _round_link_values(expression[1])
        decimals = INTERMEDIATE_DECIMALS[0]
        if rounded == expression[1] and _keeps_two_digits(evaluate_finite(rounded) or 0, decimals):
            rounded = ("round", rounded, decimals)
        return (expression[0], rounded)
    return tuple(map(_round_link_values, expression))


def _is_just_outside(key: NumericKey, values: tuple[float, ...]) -> bool:
    exponents = [get_last_digit_exponent(value, key.digits, key.decimals) for value in values]
    # In the key's units: a small estimate may round to zero, whose own would be far larger.
    drifts = [
        MAX_DRIFT_UNITS * 10.0 ** get_last_digit_exponent(value, key.digits, key.decimals) for value in key.values
    ]
    is_near = all(map(key.is_within, values, key.bands, drifts, strict=False))
    rounded_values = tuple(round(value, -exponent) for value, exponent in zip(values, exponents, strict=True))
    return is_near and not (key.accepts(values) and key.accepts(rounded_values))
