"""Convert a numeric key to an ordered list of values with absolute tolerances."""

import math
from collections.abc import Callable, Iterator, Sequence

from courses.authoring.exporting.fields import NumberAnswer
from grading.core.diagnoses import get_authored_id
from grading.kinds.comparison import get_mistake_tolerance
from grading.quantities.keys import INTEGER_TOLERANCE, AcceptedRange, Mistake, NumericKey

# Relative to the width of a range. Rounding the printed numbers moves a limit by no more than this.
_PRINTING_ERROR = 1e-6
_MAX_MAGNITUDE = 1e100


def list_number_answers(key: NumericKey, index: int, render_feedback: Callable[[Mistake], str]) -> list[NumberAnswer]:
    """The answers for `key.values[index]`: the key, the other accepted values, and then the mistakes."""
    value, ranges = key.values[index], _merge_ranges(list(_generate_accepted_ranges(key, index)))
    # The key is first, because it is what an LMS shows as the right answer.
    radius = max([0.0, *(min(value - low, high - value) for low, high in ranges)])
    answers = [_create_answer((value - radius, value + radius), 1)]
    answers += [
        _create_answer((low, high), 1)
        for low, high in ranges
        if max(abs(value - radius - low), abs(value + radius - high)) > _PRINTING_ERROR * (high - low)
    ]
    mistakes = [
        mistake
        for mistake in key.mistakes
        if all(abs(number) < _MAX_MAGNITUDE for number in (mistake.values[index], *mistake.bands[index]))
        and not key.accepts_rounded(mistake.values)
        and not any(low <= mistake.values[index] <= high for low, high in ranges)
    ]
    # The author's mistakes take precedence, as they do in `grade_numbers`.
    for is_authored in (True, False):
        group = [mistake for mistake in mistakes if bool(get_authored_id(mistake.code)) == is_authored]
        by_value: dict[float, Mistake] = {}
        for mistake in sorted(group, key=lambda mistake: mistake.minor):
            by_value.setdefault(mistake.values[index], mistake)
        for mistake in by_value.values():
            bounds = _get_mistake_range(key, mistake, index, list(by_value))
            answers.append(_create_answer(bounds, mistake.credit, render_feedback(mistake)))
    return answers


def _generate_accepted_ranges(key: NumericKey, index: int) -> Iterator[AcceptedRange]:
    for ranges in key.method_ranges:
        low, high = ranges[index]
        start, end = low - key.get_tolerance(low), high + key.get_tolerance(high)
        if key.is_integer and ranges[index] in key.bands:
            yield low - INTEGER_TOLERANCE, low + INTEGER_TOLERANCE
            yield from (bounds for bounds in ((start, low - 1), (low + 1, end)) if bounds[0] <= bounds[1])
        else:
            yield start, end
    for result in key.worked:
        # Only the roundings of a hand calculation are accepted: to the required digits, or to more.
        rounded, margin = key.create_values(result)[index].rounded_value, key.get_tolerance(result[index]) / 10
        yield rounded - margin / 100, rounded + margin / 100
        yield result[index] - margin, result[index] + margin


def _merge_ranges(ranges: Sequence[AcceptedRange]) -> list[AcceptedRange]:
    merged: list[AcceptedRange] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return merged


def _get_mistake_range(key: NumericKey, mistake: Mistake, index: int, other_values: Sequence[float]) -> AcceptedRange:
    """Ends halfway to the neighbouring mistakes, so that the first match is also the nearest."""
    value, (low, high) = mistake.values[index], mistake.bands[index]
    is_exact = get_authored_id(mistake.code) or (key.exact and low % 1 == 0)
    min_tolerance = 0.0 if is_exact else get_mistake_tolerance(low)
    low, high = low - max(min_tolerance, key.get_tolerance(low)), high + max(min_tolerance, key.get_tolerance(high))
    return (
        max([low, *((value + other) / 2 for other in other_values if other < value)]),
        min([high, *((value + other) / 2 for other in other_values if other > value)]),
    )


def _create_answer(bounds: AcceptedRange, credit: float, feedback: str = "") -> NumberAnswer:
    center, radius = (bounds[0] + bounds[1]) / 2, abs(bounds[1] - bounds[0]) / 2
    if not radius:
        return NumberAnswer(center, 0.0, credit, feedback)
    decimal_count = -math.floor(math.log10(radius * _PRINTING_ERROR))
    return NumberAnswer(round(center, decimal_count) + 0.0, round(radius, decimal_count), credit, feedback)
