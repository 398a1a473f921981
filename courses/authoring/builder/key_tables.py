"""What an author sees of each part's key: its value, its accepted ranges, and the feedback on each known mistake."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.safestring import SafeString

from courses.content.answer_checks import get_text_samples
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import Status
from grading.feedback import get_active_locale, get_diagnosis_label, render_feedback, render_message
from grading.grader import grade_answers
from grading.kinds.code.keys import CodeKey, NumbersKey
from grading.numbers.notation import Value, get_last_digit_exponent
from grading.quantities.keys import AcceptedRange, NumericKey
from grading.questions import Part, Question
from grading.widgets import render_answer

MISTAKE_DIGITS = 5
_LONG_NUMBER = re.compile(r"-?\d*\.\d{5,}(?:e[-+]?\d+)?")


@dataclass(frozen=True)
class MistakeRow:
    answer: SafeString
    label: str
    messages: list[SafeString]
    score: float


@dataclass(frozen=True)
class KeyTable:
    key: SafeString
    accepted: list[list[tuple[str, str]]]  # for each accepted method, the (lowest, highest) answer for each bound
    mistakes: list[MistakeRow]


def build_key_tables(question: Question, text: ExerciseText) -> list[KeyTable]:
    locale, tables = get_active_locale(), []
    for part in question.parts:
        key = part.kind.format_key(part.key, text.get_part(part.id), locale)
        if isinstance(part.key, CodeKey):
            key = _format_checks(part.key)
        accepted = [
            tuple(_format_range(numeric_key, accepted_range) for accepted_range in ranges)
            for numeric_key in part.kind.get_numeric_keys(part.key)
            for ranges in numeric_key.method_ranges
        ]
        tables.append(
            KeyTable(
                render_message(key.text(locale) if isinstance(key, Value) else key, question),
                [list(ranges) for ranges in dict.fromkeys(accepted)],
                list(_generate_mistake_rows(question, part, text)),
            )
        )
    return tables


def _format_checks(key: CodeKey) -> str:
    """The variables that must hold a number or an interval. Other results are too long to print."""
    return "; ".join(
        f"{check.variable} = {', '.join(Value(value, MISTAKE_DIGITS).code for value in check.visible.numeric.values)}"
        for check in key.checks
        if isinstance(check.visible, NumbersKey) and check.visible.shape in ("number", "interval")
    )


def _format_range(key: NumericKey, accepted_range: AcceptedRange) -> tuple[str, str]:
    """Each limit is rounded inwards, so that the printed number is itself accepted."""
    low, high = accepted_range
    if key.is_integer or (key.exact and not key.has_authored_tolerance):
        return Value(low).text(get_active_locale()), Value(high).text(get_active_locale())
    limits = []
    for value, sign in ((low, -1), (high, 1)):
        tolerance = key.get_tolerance(value)
        exponent = get_last_digit_exponent(tolerance, 2, None)
        limit = round(value + sign * tolerance, -exponent)
        if not key.is_within(limit, accepted_range):
            limit = round(limit - sign * 10.0**exponent, -exponent)
        limits.append(Value(limit).text(get_active_locale()))
    return limits[0], limits[1]


def _generate_mistake_rows(question: Question, part: Part, text: ExerciseText) -> Iterator[MistakeRow]:
    for sample in get_text_samples(question):
        if sample.part != part.id or sample.status not in (Status.INCORRECT, Status.PARTIAL):
            continue
        verdict = grade_answers(question, sample.answers).get_part(part.id)
        assert verdict
        answer = sample.answers[part.id]
        if part.kind.get_numeric_keys(part.key):
            answer = Answer(_LONG_NUMBER.sub(lambda match: Value(float(match[0]), MISTAKE_DIGITS).code, answer.text))
        yield MistakeRow(
            render_answer(question, part, text, answer),
            get_diagnosis_label(verdict.diagnosis),
            render_feedback(verdict, question, text),
            verdict.score,
        )
