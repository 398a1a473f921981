"""The protocol of an answer kind.

When a course is loaded, `build_key` turns the author's spec into a key, once for each variant. The key is a frozen
dataclass or pydantic model, and is stored as JSON. All other methods use only the key. Every web process imports a
kind's package, so it must import NumPy, pandas and glmkit lazily.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

from pydantic import TypeAdapter
lazy from django.http import QueryDict
lazy from django.utils.safestring import SafeString

from grading.core.answers import Answer
from grading.core.attachments import FileRule
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis, InvalidAnswerError, get_authored_id
from grading.core.exercise_text import ExerciseText
from grading.core.factors import FactorsByTable
from grading.core.schema import AuthoredMistake, Spec
from grading.core.verdicts import PartVerdict, Status
from grading.numbers.notation import Value
lazy from grading.draws.context import BuildContext
lazy from grading.quantities.keys import NumericKey
lazy from grading.sandbox import Sandbox


class QuestionData(Protocol):
    """The fields of `grading.questions.Question` that a kind may read."""

    @property
    def values(self) -> Mapping[str, Value]: ...
    @property
    def tables(self) -> Mapping[str, str]: ...
    @property
    def displays(self) -> Mapping[str, str]: ...
    @property
    def factors(self) -> FactorsByTable: ...


@dataclass(frozen=True, slots=True)
class GradingContext:
    question: QuestionData
    locale: str
    sandbox: Sandbox | None = None
    seed: int = 0
    withheld: bool = False  # feedback is hidden for now, so an `invalid` verdict must not depend on the key
    earlier_answers: dict[str, tuple[float, bool]] = field(default_factory=dict)  # (value, is_correct) by name
    is_final: bool = False  # the answer cannot be restated, so no verdict is `invalid`

    def get_carried_answers(self, names: Iterable[str]) -> dict[str, float]:
        """The learner's earlier answers under `names`. A wrong zero is omitted: it would make later parts trivial."""
        answers = {name: self.earlier_answers[name] for name in names if name in self.earlier_answers}
        return {name: value for name, (value, is_correct) in answers.items() if value or is_correct}


@dataclass(frozen=True, slots=True)
class WidgetContext:
    question: QuestionData
    text: ExerciseText  # this part's
    answer: Answer | None  # prefills the inputs
    name: str  # of the form field; further fields are named "<name>.<anything>"
    id: str  # of the main input, unique in the page; the label is "<id>-label", the preview "<id>-preview"
    locale: str


@dataclass(frozen=True, slots=True)
class SampleAnswer:
    """An answer with its expected verdict. A `diagnosis` of None is not checked."""

    answer: Answer
    status: Status
    diagnosis: str | None = None


def get_mistake_texts(mistakes: Mapping[str, AuthoredMistake]) -> dict[str, Any]:
    return {"mistakes": {mistake_id: {"feedback": mistake.feedback} for mistake_id, mistake in mistakes.items()}}


class Kind[SpecT: Spec, KeyT](ABC):
    spec_type: type[SpecT]
    key_type: type[KeyT]
    diagnoses: Mapping[str, Diagnosis] = {}
    table_copy_count = 0  # a bound on the size of a key, in multiples of the question's table
    runs_code = False
    needs_manual_grading = False
    supports_preview = False  # whether to show `preview_answer` while the learner types

    @abstractmethod
    def build_key(self, spec: SpecT, context: BuildContext) -> KeyT:
        """Raise SpecError with a path relative to the kind's YAML key. Call `context.reject_draw` to redraw."""

    @abstractmethod
    def grade_answer(self, key: KeyT, answer: Answer, context: GradingContext) -> PartVerdict:
        """Grade a non-blank answer."""

    @abstractmethod
    def generate_samples(self, key: KeyT) -> Iterable[SampleAnswer]:
        """A correct answer first, then every derived mistake and an invalid answer."""

    def get_verdict(self, key: KeyT, answer: Answer, context: GradingContext) -> PartVerdict:
        try:
            verdict = self.grade_answer(key, answer, context)
        except InvalidAnswerError as error:
            verdict = PartVerdict.invalid(error.code, error.parameters)
        is_unreadable = context.is_final and verdict.status is Status.INVALID
        return replace(verdict, status=Status.INCORRECT) if is_unreadable else verdict

    def preview_answer(self, key: KeyT, text: str, locale: str) -> str:
        """`text` as parsed, formatted for `locale`. It may depend on the key's shape, never on its value."""
        return text

    def get_visible_read_as(self, key: KeyT, verdict: PartVerdict) -> str:
        """The part of `verdict.read_as` that a learner may see. An option's id could leak the key."""
        return verdict.read_as if self.supports_preview else ""

    def get_texts(self, spec: SpecT) -> Mapping[str, Any]:
        """The translatable fields of the spec (those of type `Text`), nested as in the YAML."""
        return {}

    def get_feedback(self, key: KeyT, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        """Messages in the active language, which never contain the key. If empty, a generic one is shown."""
        if mistake_id := get_authored_id(verdict.diagnosis):
            return [AuthoredMarkdown(text[path])] if (path := f"mistakes.{mistake_id}.feedback") in text else []
        diagnosis = self.diagnoses.get(verdict.diagnosis or "")
        return [str(diagnosis.feedback) % verdict.parameters] if diagnosis else []

    def format_key(self, key: KeyT, text: ExerciseText, locale: str) -> str | Value:
        """The value of `{{ answer }}` in a solution: a number, plain text, or `AuthoredMarkdown`."""
        return ""

    def get_numeric_keys(self, key: KeyT) -> Sequence[NumericKey]:
        """The numeric keys of this part, to which the rules for variants apply."""
        return ()

    def get_widget_variables(self, key: KeyT, context: WidgetContext) -> Mapping[str, Any]:
        """Variables for the kind's widget.html, which also receives `name`, `id` and `value`, but no key."""
        return {}

    def get_file_rule(self, key: KeyT) -> FileRule | None:
        """The files that an answer may attach."""
        return None

    def get_subject_part_id(self, key: KeyT) -> str | None:
        """The part whose answer this one grades, if it has no input of its own."""
        return None

    def read_form_answer(self, key: KeyT, form: QueryDict, name: str) -> Answer:
        return Answer(form.get(name, ""))

    def format_answer(self, key: KeyT, answer: Answer, text: ExerciseText) -> list[str]:
        """A stored answer for display, one item per paragraph: plain text or `AuthoredMarkdown`."""
        return [answer.text]

    def render_answer(self, key: KeyT, answer: Answer) -> SafeString | None:
        """For an answer that paragraphs cannot show, such as code."""
        return None

    def render_solution(self, key: KeyT) -> SafeString | str:
        """Shown below the author's solution."""
        return ""

    def dump_key(self, key: KeyT) -> Any:
        return self._key_adapter.dump_python(key, mode="json")

    def load_key(self, stored: Any) -> KeyT:
        return self._key_adapter.validate_python(stored)

    @cached_property
    def _key_adapter(self) -> TypeAdapter[KeyT]:
        return TypeAdapter(self.key_type)
