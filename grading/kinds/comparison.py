"""Compare parsed numbers with a numeric key."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from grading.core.diagnoses import get_authored_id
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext
from grading.numbers.expressions import evaluate_finite, find_names
from grading.numbers.notation import get_last_digit_exponent
from grading.numbers.parser import ParsedNumber
from grading.quantities.keys import HALF_UNIT, AcceptedRange, Mistake, NumericKey

# R prints any smaller p-value as "<2e-16" or "< 2.2e-16".
MIN_PRINTED_P_VALUE = 2.3e-16
# Relative. A mistake still matches when it was computed from the summary table's rounded estimates.
_MISTAKE_TOLERANCE = 1e-3
_MAX_ROUNDING_TOLERANCE = 0.1
_MAX_COMBINED_PARTS = 5


def grade_numbers(key: NumericKey, numbers: Sequence[ParsedNumber], context: GradingContext) -> PartVerdict:
    verdict = _compute_verdict(key, numbers, context, "; ".join(number.text for number in numbers))
    is_correct = verdict.status == Status.CORRECT and verdict.diagnosis is None
    for index, (name, number) in enumerate(zip(key.names, numbers, strict=False)):
        is_accepted = any(key.is_within(number.value, ranges[index]) for ranges in key.method_ranges)
        context.earlier_answers[name] = (number.value, is_correct or is_accepted)
    return verdict


def _compute_verdict(
    key: NumericKey, numbers: Sequence[ParsedNumber], context: GradingContext, read_as: str
) -> PartVerdict:
    values = tuple(number.value for number in numbers)
    if numbers[0].bound:
        if key.unit != "p-value" or not 0 < values[0] <= MIN_PRINTED_P_VALUE:
            return PartVerdict.invalid("bound", read_as=read_as)
        correct = any(ranges[0][0] <= MIN_PRINTED_P_VALUE for ranges in key.method_ranges)
        return PartVerdict(Status.from_score(correct), float(correct), read_as=read_as)
    # While feedback is withheld, whether an attempt is used may depend only on the input, not on the key.
    if context.withheld and any(_has_too_few_digits(key, number) for number in numbers):
        return _create_precision_verdict(key, read_as)
    if context.withheld and (range_verdict := _check_range(key, values, read_as)):
        return range_verdict
    if key.accepts(values) or key.matches_worked_result(
        values, map(_get_rounding_tolerance, numbers, key.bands, strict=False)
    ):
        return PartVerdict.correct(read_as=read_as)

    carried_ranges = list(_generate_carried_ranges(key, context))
    for ranges, has_error in carried_ranges:
        if all(map(key.is_within, values, ranges, strict=False)):
            return PartVerdict.correct("carried-forward" if has_error else None, read_as=read_as)
    if mistake := find_authored_mistake(key, values):
        return PartVerdict(Status.from_score(mistake.credit), mistake.credit, mistake.code, read_as=read_as)
    if not context.withheld and not key.exact:
        credited_ranges = (mistake.bands for mistake in key.mistakes if mistake.credit)
        for solution in (*key.method_ranges, *(ranges for ranges, _ in carried_ranges), *credited_ranges):
            if all(
                key.is_within(r.value, accepted_range, _get_rounding_tolerance(r, accepted_range))
                for r, accepted_range in zip(numbers, solution, strict=True)
            ):
                return _create_precision_verdict(key, read_as)
    if mistake := _find_matching_mistake(key, numbers):
        return PartVerdict.incorrect(mistake.code, mistake.parameters, read_as=read_as)
    return _check_range(key, values, read_as) or PartVerdict.incorrect(
        _diagnose_near_miss(key, numbers), read_as=read_as
    )


def _get_exponent(literal: Decimal) -> int:
    return int(literal.as_tuple().exponent)


def _has_too_few_digits(key: NumericKey, number: ParsedNumber) -> bool:
    if number.literal is None or key.exact:
        return False
    return _get_exponent(number.literal) > get_last_digit_exponent(number.value, key.digits, key.decimals)


def _get_rounding_tolerance(number: ParsedNumber, accepted_range: AcceptedRange) -> float:
    """The maximum distance between `number` and a value that rounds to it."""
    if number.literal is None:
        return 0.0
    exponent = _get_exponent(number.literal)
    if exponent == 0 and number.literal and accepted_range[0]:  # the zeros of 4100 may not be significant
        exponent = max(
            0, min(_get_exponent(number.literal.normalize()), math.floor(math.log10(abs(accepted_range[0]))))
        )
    return HALF_UNIT * 10.0**exponent


def _create_precision_verdict(key: NumericKey, read_as: str) -> PartVerdict:
    precision = {"digits": key.digits} if key.decimals is None else {"decimals": key.decimals}
    return PartVerdict.invalid("too-few-digits", precision, read_as=read_as)


def _check_range(key: NumericKey, values: tuple[float, ...], read_as: str) -> PartVerdict | None:
    below = key.minimum is not None and values[0] < key.minimum
    if not below and not (key.maximum is not None and values[-1] > key.maximum):
        return None
    if key.maximum is None:
        return PartVerdict.invalid("below-range", {"minimum": round(key.minimum or 0)}, read_as=read_as)
    return PartVerdict.invalid("out-of-range", read_as=read_as)


def _generate_carried_ranges(key: NumericKey, context: GradingContext) -> Iterator[tuple[list[AcceptedRange], bool]]:
    """The ranges implied by the learner's earlier answers, and whether any of those answers was incorrect."""
    if not key.carried:
        return
    answers = context.get_carried_answers(
        name for solution in key.carried for bound in solution for name in find_names(bound)
    )
    used = list(answers)
    wrong_operands = {
        name for name in key.operands if name in context.earlier_answers and not context.earlier_answers[name][1]
    }
    sizes = range(1, len(used) + 1) if len(used) <= _MAX_COMBINED_PARTS else (1, len(used))
    for names in (names for size in sizes for names in combinations(used, size) if wrong_operands.issubset(names)):
        submitted = {name: answers[name] for name in names}
        has_error = not all(context.earlier_answers[name][1] for name in names)
        for solution in key.carried:
            values = sorted(value for bound in solution if (value := evaluate_finite(bound, submitted)) is not None)
            ranges = [(value, value) for value in values]
            is_trivial = not key.exact and key.contains_0_or_1(ranges)
            if len(values) == len(solution) and not (has_error and is_trivial):
                yield ranges, has_error


def find_authored_mistake(key: NumericKey, values: Sequence[float]) -> Mistake | None:
    """The nearest of the author's mistakes that `values` match within the key's own tolerance."""
    matches = [
        mistake
        for mistake in key.mistakes
        if get_authored_id(mistake.code) and all(map(key.is_within, values, mistake.bands, strict=True))
    ]
    return min(matches, key=lambda mistake: math.dist(mistake.values, values), default=None)


def _find_matching_mistake(key: NumericKey, numbers: Sequence[ParsedNumber]) -> Mistake | None:
    """The nearest mistake that rounds to the submitted numbers."""
    matches = [
        m
        for m in key.mistakes
        if not m.credit  # Its feedback may promise points that only `find_authored_mistake` awards.
        and all(_matches_range(key, r, accepted_range) for r, accepted_range in zip(numbers, m.bands, strict=True))
    ]
    return min(matches, key=lambda m: _compute_distance(numbers, m), default=None)


def _compute_distance(numbers: Sequence[ParsedNumber], mistake: Mistake) -> tuple[bool, float]:
    differences = [abs(number.value - value) for number, value in zip(numbers, mistake.values, strict=True)]
    return mistake.minor and any(
        difference > 1e-8 * abs(r.value) for difference, r in zip(differences, numbers, strict=True)
    ), sum(differences)


def _matches_range(key: NumericKey, number: ParsedNumber, accepted_range: AcceptedRange) -> bool:
    low, high = accepted_range
    if key.exact and low % 1 == 0:
        return key.is_within(number.value, accepted_range)
    if not number.value and (low > 0 or high < 0):
        return False
    # Nearly anything rounds to "1", so the rounding tolerance is capped relative to the value.
    tolerance = min(_get_rounding_tolerance(number, accepted_range), _MAX_ROUNDING_TOLERANCE * abs(number.value))
    return key.is_within(number.value, accepted_range, max(tolerance, get_mistake_tolerance(low)))


def get_mistake_tolerance(value: float) -> float:
    return _MISTAKE_TOLERANCE * min(abs(value), abs(1 - value))


def _diagnose_near_miss(key: NumericKey, numbers: Sequence[ParsedNumber]) -> str | None:
    correct = [
        key.is_within(number.value, accepted_range) for number, accepted_range in zip(numbers, key.bands, strict=True)
    ]
    truncated = [
        number.literal is not None
        and 0 < (value - number.value) * math.copysign(1, value) < 2 * key.get_tolerance(value)
        for number, value in zip(numbers, key.values, strict=True)
    ]
    if not (key.exact or key.has_authored_tolerance) and all(map(max, correct, truncated, strict=False)):
        return "truncated"
    if any(correct):
        return "upper-end" if correct[0] else "lower-end"
    return None
