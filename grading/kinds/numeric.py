"""The base class of the number and interval kinds."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.translation import gettext, ngettext

from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext, get_mistake_texts
from grading.kinds.comparison import grade_numbers
from grading.numbers import diagnoses as reading
from grading.numbers.notation import Value, get_last_digit_exponent, localise_number
from grading.numbers.parser import ParsedNumber
from grading.quantities import diagnoses as mistakes
from grading.quantities.keys import NumericKey
from grading.quantities.spec import IntervalSpec, QuantitySpec

_SAMPLE_DIGITS = 11
# A larger mistake value exceeds the parser's limits.
_MAX_SAMPLE_VALUE = 1e290


class NumericKind[SpecT: QuantitySpec | IntervalSpec](Kind[SpecT, NumericKey]):
    key_type = NumericKey
    diagnoses = reading.DIAGNOSES | mistakes.DIAGNOSES
    supports_preview = True

    @abstractmethod
    def parse_numbers(self, key: NumericKey, text: str, locale: str) -> Sequence[ParsedNumber]: ...

    def get_texts(self, spec: SpecT) -> dict[str, Any]:
        return get_mistake_texts(spec.mistakes)

    def grade_answer(self, key: NumericKey, answer: Answer, context: GradingContext) -> PartVerdict:
        return grade_numbers(key, self.parse_numbers(key, answer.text, context.locale), context)

    def preview_answer(self, key: NumericKey, text: str, locale: str) -> str:
        return _join_bounds([localise_number(number.text, locale) for number in self.parse_numbers(key, text, locale)])

    def generate_samples(self, key: NumericKey) -> Iterator[SampleAnswer]:
        yield SampleAnswer(_create_answer([Value(value, _SAMPLE_DIGITS) for value in key.values]), Status.CORRECT)
        yield SampleAnswer(_create_answer(key.create_values(key.values)), Status.CORRECT)
        for ranges in key.alternatives:
            yield SampleAnswer(_create_answer([Value(low, _SAMPLE_DIGITS) for low, _high in ranges]), Status.CORRECT)
        for mistake in key.mistakes:
            is_parsable = all(
                not value or 1 / _MAX_SAMPLE_VALUE < abs(value) < _MAX_SAMPLE_VALUE for value in mistake.values
            )
            if is_parsable and not key.accepts_rounded(mistake.values):
                answer = _create_answer([Value(value, _SAMPLE_DIGITS) for value in mistake.values])
                yield SampleAnswer(answer, Status.INCORRECT, mistake.code)
        yield SampleAnswer(Answer("no idea"), Status.INVALID)

    def get_feedback(self, key: NumericKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        if verdict.diagnosis not in mistakes.DIAGNOSES:
            return super().get_feedback(key, verdict, text)
        messages = [mistakes.get_mistake_message(verdict.diagnosis, verdict.parameters)]
        return [*messages, get_precision_message(key)] if verdict.diagnosis == "too-few-digits" else messages

    def format_key(self, key: NumericKey, text: ExerciseText, locale: str) -> str | Value:
        values = key.create_values(key.values)
        if key.has_authored_tolerance and not key.exact:
            values = [_round_for_solution(value, key) for value in key.values]
        return values[0] if len(values) == 1 else _join_bounds([value.text(locale) for value in values])

    def get_numeric_keys(self, key: NumericKey) -> Sequence[NumericKey]:
        return (key,)

    def get_widget_variables(self, key: NumericKey, context: WidgetContext) -> dict[str, Any]:
        return {"digits": get_precision_message(key), "arithmetic": key.allow_arithmetic}


def _round_for_solution(value: float, key: NumericKey) -> Value:
    """The required digits of a wide tolerance are too few for a solution."""
    exponent = min(
        get_last_digit_exponent(value, key.digits, key.decimals) - 1, get_last_digit_exponent(value, 3, None)
    )
    return Value(round(value, -exponent))


def get_precision_message(key: NumericKey) -> str:
    if key.has_authored_tolerance and key.exact:
        return gettext("Give the exact value.")
    if key.absolute_tolerance and key.decimals == 0:
        # Rounding a good estimate to an integer could take it outside the tolerance.
        tolerance = Value(max(key.absolute_tolerance, 0.5)).text(get_language() or "en")
        return gettext("Give your answer to within %(tolerance)s.") % {"tolerance": tolerance}
    if key.exact:
        return gettext("Give a whole number.")
    if key.decimals == 0:
        return gettext("Round to a whole number.")
    if key.decimals:
        message = ngettext("Give at least %(count)s decimal.", "Give at least %(count)s decimals.", key.decimals)
        return message % {"count": key.decimals}
    return ngettext(
        "Give at least %(count)s significant digit.", "Give at least %(count)s significant digits.", key.digits or 0
    ) % {"count": key.digits}


def _join_bounds(bounds: list[str]) -> str:
    return (
        bounds[0] if len(bounds) == 1 else gettext("%(lower)s to %(upper)s") % {"lower": bounds[0], "upper": bounds[1]}
    )


def _create_answer(values: list[Value]) -> Answer:
    return Answer("; ".join(value.code for value in values))
