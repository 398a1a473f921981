"""Creates the parts of an exercise from Moodle's weighted answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from courses.authoring.importing.reader import Part
from courses.authoring.importing.report import QuestionError
from courses.authoring.importing.resources import QuestionResources

# Moodle counts a larger fraction as right, and accepts options whose fractions add up to within 0.005 of 1.
_MIN_FULL_CREDIT = 0.999999
_MAX_TOTAL_ERROR = 0.005


class WeightedAnswer(NamedTuple):
    fields: dict[str, Any]  # the keys that say what the answer is
    credit: float
    feedback: str = ""

    def to_yaml(self, **extra_fields: Any) -> dict[str, Any]:
        return {**self.fields, **extra_fields, **({"feedback": self.feedback} if self.feedback else {})}


def create_rules_part(kind_name: str, answers: Sequence[WeightedAnswer], **options: Any) -> Part:
    answers = _require_full_credit(answers)
    rules = {
        f"answer-{number}": answer.to_yaml(**({} if answer.credit == 1 else {"credit": answer.credit}))
        for number, answer in enumerate(answers, 1)
    }
    return Part(kind_name, {"answers": rules, **{name: value for name, value in options.items() if value}})


def create_choice_part(answers: Sequence[WeightedAnswer], *, shuffle: bool, dropdown: bool = False) -> Part:
    _check_option_count(answers)
    answers = _require_full_credit(answers)
    right = next(answer for answer in answers if answer.credit == 1)
    options = [
        answer.to_yaml(**({"right": True} if answer is right else {"credit": answer.credit} if answer.credit else {}))
        for answer in answers
    ]
    return Part("choice", {"options": options, "shuffle": shuffle, **({"dropdown": True} if dropdown else {})})


def create_multiple_choice_part(
    answers: Sequence[WeightedAnswer], resources: QuestionResources, *, shuffle: bool
) -> Part:
    _check_option_count(answers)
    total = sum(answer.credit for answer in answers if answer.credit > 0)
    if total < 1 - _MAX_TOTAL_ERROR:
        raise QuestionError(_("No answer earns full marks."))
    if total < 0.99999:
        resources.add_change(_("The credits of the right options were scaled to add up to full marks."))
        answers = [a._replace(credit=round(a.credit / total, 9)) if a.credit > 0 else a for a in answers]
    options = [a.to_yaml(**({"right": True} if a.credit > 0 else {}), credit=a.credit) for a in answers]
    return Part("multiple_choice", {"options": options, "shuffle": shuffle})


def create_number_fields(value: float | None, tolerance: float) -> dict[str, float]:
    return {} if value is None else {"value": value, **({"tolerance": abs(tolerance)} if tolerance else {})}


def _check_option_count(answers: Sequence[WeightedAnswer]) -> None:
    if len(answers) < 2:
        raise QuestionError(_("A choice has fewer than two options."))


def _require_full_credit(answers: Sequence[WeightedAnswer]) -> list[WeightedAnswer]:
    if not any(answer.credit > _MIN_FULL_CREDIT for answer in answers):
        raise QuestionError(_("No answer earns full marks."))
    return [answer._replace(credit=1) if _MIN_FULL_CREDIT < answer.credit < 1 else answer for answer in answers]
