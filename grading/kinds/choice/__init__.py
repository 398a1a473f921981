"""One of several options. The answer is the option's id."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.http import QueryDict
from pydantic import Field

from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.schema import SpecError
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import SampleAnswer, WidgetContext
from grading.kinds.options import OptionsKey, OptionsKind, OptionsSpec, get_option_feedback, get_option_texts
lazy from grading.draws.context import BuildContext


class ChoiceSpec(OptionsSpec):
    dropdown: bool = Field(False, description="Show the options in a drop-down list, as plain text.")


class ChoiceKind(OptionsKind):
    spec_type = ChoiceSpec

    def build_key(self, spec: OptionsSpec, context: BuildContext) -> OptionsKey:
        key = self.build_options(spec, context)
        if len(key.correct_ids) != 1:
            message = (
                f"Exactly one option must be right, but {len(key.correct_ids)} are. For several, use multiple_choice."
            )
            raise SpecError(("options",), message)
        if key.get_credit(key.get_option(key.correct_ids[0])) != 1:
            raise SpecError(("options", key.correct_ids[0], "credit"), 'The right option earns 1. Remove "credit".')
        return replace(key, dropdown=isinstance(spec, ChoiceSpec) and spec.dropdown)

    def grade_selection(self, key: OptionsKey, answer: Answer) -> PartVerdict:
        option = key.get_option(answer.text.strip())
        if option.right or option.credit == 1:
            return PartVerdict.correct(read_as=option.id)
        credit = key.get_credit(option)
        return PartVerdict(Status.from_score(credit), credit, "wrong-option", read_as=option.id)

    def generate_samples(self, key: OptionsKey) -> Iterator[SampleAnswer]:
        yield SampleAnswer(Answer(key.correct_ids[0]), Status.CORRECT)
        for option in key.options:
            if (credit := key.get_credit(option)) < 1:
                yield SampleAnswer(Answer(option.id), Status.from_score(credit), "wrong-option")
        yield SampleAnswer(Answer("no idea"), Status.INVALID)

    def get_feedback(self, key: OptionsKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        return get_option_feedback(key, [verdict.read_as], verdict, text) or super().get_feedback(key, verdict, text)

    def get_widget_variables(self, key: OptionsKey, context: WidgetContext) -> dict[str, Any]:
        selected = [context.answer.text] if context.answer else []
        return {"options": self.render_options(key, context, selected), "dropdown": key.dropdown}

    def read_form_answer(self, key: OptionsKey, form: QueryDict, name: str) -> Answer:
        return Answer(key.resolve_token(form.get(name, "")))

    def format_answer(self, key: OptionsKey, answer: Answer, text: ExerciseText) -> list[str]:
        return get_option_texts([answer.text], text)


KIND = ChoiceKind()
