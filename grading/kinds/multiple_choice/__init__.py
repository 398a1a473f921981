"""Any number of several options. The answer is their ids, as a JSON list or with commas between them."""

import math
from collections.abc import Collection, Iterator
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter, ValidationError

from grading.core.answers import Answer
from grading.core.diagnoses import Diagnosis, InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.schema import SpecError
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import SampleAnswer, WidgetContext
from grading.kinds.options import OptionsKey, OptionsKind, OptionsSpec, get_option_feedback, get_option_texts
lazy from grading.draws.context import BuildContext

_ID_LIST = TypeAdapter(list[str])
# Credits such as three times 0.3333333 count as a full score.
_MIN_FULL_SCORE = 0.99999


class MultipleChoiceKind(OptionsKind):
    diagnoses = {
        **OptionsKind.diagnoses,
        "extra-option": Diagnosis(_("Chose a false statement"), _("At least one of your choices does not hold.")),
        "missed-option": Diagnosis(_("Missed a true statement"), _("What you chose is true, but it is not all.")),
    }

    def build_key(self, spec: OptionsSpec, context: BuildContext) -> OptionsKey:
        key = self.build_options(spec, context)
        if not key.correct_ids:
            raise SpecError(("options",), "At least one option must be right.")
        if key.has_credits and _sum_credits(key, key.correct_ids) < 1:
            raise SpecError(("options",), 'The "credit" of the right options must add up to 1.')
        return key

    def grade_selection(self, key: OptionsKey, answer: Answer) -> PartVerdict:
        selected = {key.get_option(option_id).id for option_id in _parse_ids(answer.text)}
        if not selected:
            raise InvalidAnswerError("empty")
        correct_ids = set(key.correct_ids)
        wrong_count = len(key.options) - len(correct_ids)
        # Selecting every option scores zero, however many are correct.
        score = max(
            0.0, len(selected & correct_ids) / len(correct_ids) - len(selected - correct_ids) / (wrong_count or 1)
        )
        if key.has_credits:
            score = _sum_credits(key, selected)
        diagnosis = None if score == 1 else "extra-option" if selected - correct_ids else "missed-option"
        return PartVerdict(Status.from_score(score), score, diagnosis, read_as=", ".join(sorted(selected)))

    def generate_samples(self, key: OptionsKey) -> Iterator[SampleAnswer]:
        correct_ids = key.correct_ids
        yield SampleAnswer(_create_answer(correct_ids), Status.CORRECT)
        for option in key.options:
            if not option.right and key.get_credit(option) < _MIN_FULL_SCORE:
                yield SampleAnswer(_create_answer([option.id]), Status.INCORRECT, "extra-option")
        if len(correct_ids) > 1 and _sum_credits(key, correct_ids[1:]) < 1:
            yield SampleAnswer(_create_answer(correct_ids[1:]), Status.PARTIAL, "missed-option")
        yield SampleAnswer(Answer("no idea"), Status.INVALID)

    def get_feedback(self, key: OptionsKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        return super().get_feedback(key, verdict, text) + get_option_feedback(
            key, _parse_ids(verdict.read_as), verdict, text
        )

    def get_widget_variables(self, key: OptionsKey, context: WidgetContext) -> dict[str, Any]:
        selected = _parse_ids(context.answer.text) if context.answer else []
        return {"options": self.render_options(key, context, selected)}

    def read_form_answer(self, key: OptionsKey, form: QueryDict, name: str) -> Answer:
        return _create_answer([key.resolve_token(token) for token in form.getlist(name)])

    def format_answer(self, key: OptionsKey, answer: Answer, text: ExerciseText) -> list[str]:
        return get_option_texts(_parse_ids(answer.text), text)


def _sum_credits(key: OptionsKey, ids: Collection[str]) -> float:
    total = math.fsum(key.get_credit(option) for option in key.options if option.id in ids)
    return 1.0 if total >= _MIN_FULL_SCORE else max(0.0, total)


def _parse_ids(text: str) -> list[str]:
    try:
        return _ID_LIST.validate_json(text)
    except ValidationError:
        return [name.strip() for name in text.split(",") if name.strip()]


def _create_answer(ids: list[str]) -> Answer:
    return Answer(", ".join(ids))


KIND = MultipleChoiceKind()
