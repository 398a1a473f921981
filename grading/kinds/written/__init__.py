"""Free text, attached files, or the code of another part, graded manually against a rubric."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field, model_validator
lazy from django.http import QueryDict

from grading.core.answers import Answer
from grading.core.attachments import (
    HAND_IN_SUFFIXES,
    MAX_HAND_IN_COUNT,
    FileRule,
    build_file_input_context,
    read_posted_attachments,
)
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis, InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.schema import Id, Spec, Text
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext
lazy from grading.draws.context import BuildContext

MAX_LENGTH = 10_000


class CriterionSpec(Spec):
    text: Text = Field(min_length=1)
    points: float = Field(1, gt=0)


class WrittenSpec(Spec):
    rubric: dict[Id, CriterionSpec] = Field(min_length=1, max_length=20)
    model: str | None = Field(None, description="A model whose data the learner needs.")
    files: list[Literal["pdf", "image"]] = Field([], description="The types of file that the learner may attach.")
    of: Id | None = Field(None, description="A code part, whose code or notebook the rubric grades.")

    @model_validator(mode="after")
    def _check_single_input(self) -> Self:
        if self.of and self.files:
            raise ValueError('Give "of" or "files", not both. For a report beside the code, add another part.')
        return self


@dataclass(frozen=True, slots=True)
class WrittenKey:
    criteria: tuple[tuple[str, float], ...]  # id and points
    file_types: tuple[str, ...] = ()
    subject_part_id: str | None = None


class WrittenKind(Kind[WrittenSpec, WrittenKey]):
    spec_type = WrittenSpec
    key_type = WrittenKey
    needs_manual_grading = True
    diagnoses = {
        "text-too-long": Diagnosis(_("Too long"), _("This answer is too long. Keep it within %(limit)s characters."))
    }

    def build_key(self, spec: WrittenSpec, context: BuildContext) -> WrittenKey:
        if spec.model:
            context.get_fit(spec.model)
        criteria = tuple((name, criterion.points) for name, criterion in spec.rubric.items())
        return WrittenKey(criteria, tuple(dict.fromkeys(spec.files)), spec.of)

    def get_texts(self, spec: WrittenSpec) -> dict[str, Any]:
        return {"rubric": {name: {"text": criterion.text} for name, criterion in spec.rubric.items()}}

    def grade_answer(self, key: WrittenKey, answer: Answer, context: GradingContext) -> PartVerdict:
        # A final answer cannot be shortened, so staff grade it as it is.
        if len(answer.text) > MAX_LENGTH and not (key.subject_part_id or context.is_final):
            raise InvalidAnswerError("text-too-long", limit=MAX_LENGTH)
        return PartVerdict(Status.UNMARKED)

    def generate_samples(self, key: WrittenKey) -> Iterator[SampleAnswer]:
        yield SampleAnswer(Answer("The mean rises with the predictor."), Status.UNMARKED)
        if not key.subject_part_id:
            yield SampleAnswer(Answer("a" * (MAX_LENGTH + 1)), Status.INVALID, "text-too-long")

    def get_feedback(self, key: WrittenKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        """Lists only the criteria that earned points, since the others would leak the key."""
        awarded = verdict.parameters.get("awarded", {})
        met: list[str] = []
        partly_met: list[str] = []
        for name, points in key.criteria:
            if awarded.get(name, 0) > 0:
                criteria = met if awarded[name] >= points else partly_met
                criteria.append(AuthoredMarkdown(text.get(f"rubric.{name}.text", name)))
        messages = super().get_feedback(key, verdict, text)
        if met:
            messages += [gettext("Your answer earns the marks for these points:"), *met]
        if partly_met:
            messages += [gettext("It earns part of the marks for these points:"), *partly_met]
        if comment := verdict.parameters.get("comment"):
            messages.append(gettext("Your teacher's comment: %(comment)s") % {"comment": comment})
        return messages

    def format_key(self, key: WrittenKey, text: ExerciseText, locale: str) -> AuthoredMarkdown:
        return AuthoredMarkdown(" ".join(text.get(f"rubric.{name}.text", "") for name, _points in key.criteria))

    def get_widget_variables(self, key: WrittenKey, context: WidgetContext) -> dict[str, Any]:
        variables = {"limit": MAX_LENGTH, "grades_other_part": bool(key.subject_part_id), "file_rule": None}
        if rule := self.get_file_rule(key):
            return variables | build_file_input_context(rule, context.answer.attachments if context.answer else ())
        return variables

    def get_file_rule(self, key: WrittenKey) -> FileRule | None:
        suffixes = tuple(suffix for file_type in key.file_types for suffix in HAND_IN_SUFFIXES[file_type])
        return FileRule(suffixes, MAX_HAND_IN_COUNT) if suffixes else None

    def get_subject_part_id(self, key: WrittenKey) -> str | None:
        return key.subject_part_id

    def read_form_answer(self, key: WrittenKey, form: QueryDict, name: str) -> Answer:
        if key.subject_part_id:
            return Answer("")
        return Answer(form.get(name, ""), attachments=read_posted_attachments(name, form) if key.file_types else ())


KIND = WrittenKind()
