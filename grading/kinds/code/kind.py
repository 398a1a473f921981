"""The Kind implementation for code exercises."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.safestring import SafeString
from django.utils.translation import gettext
lazy from django.http import QueryDict

from grading.core.answers import Answer
from grading.core.attachments import CODE_FILE_RULE, FileRule, build_file_input_context, read_posted_attachments
from grading.core.diagnoses import AuthoredMarkdown, get_authored_id
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext, get_mistake_texts
from grading.kinds.code import editor
from grading.kinds.code.diagnoses import DIAGNOSES, format_diagnosis
from grading.kinds.code.keys import CodeKey
from grading.kinds.code.spec import CodeSpec
from grading.notebooks.diagnoses import format_location
lazy from grading.draws.context import BuildContext
lazy from grading.kinds.code.building import build_key
lazy from grading.kinds.code.grader import grade_code


class CodeKind(Kind[CodeSpec, CodeKey]):
    spec_type = CodeSpec
    key_type = CodeKey
    diagnoses = DIAGNOSES
    runs_code = True
    table_copy_count = 2

    def build_key(self, spec: CodeSpec, context: BuildContext) -> CodeKey:

        return build_key(spec, context)

    def get_texts(self, spec: CodeSpec) -> dict[str, Any]:
        quantities = ((check.check_type, check.number or check.interval) for check in spec.checks)
        return {"checks": [quantity and {name: get_mistake_texts(quantity.mistakes)} for name, quantity in quantities]}

    def grade_answer(self, key: CodeKey, answer: Answer, context: GradingContext) -> PartVerdict:

        return grade_code(key, answer, context)

    def generate_samples(self, key: CodeKey) -> Iterator[SampleAnswer]:
        for language, code in _get_complete_solutions(key).items():
            yield SampleAnswer(Answer(code, language), Status.CORRECT)
        yield SampleAnswer(Answer("?"), Status.INVALID, "unknown-language")

    def get_feedback(self, key: CodeKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        """One message per check, failed checks first."""
        if not verdict.checks:
            return [*super().get_feedback(key, verdict, text), *filter(None, [format_location(verdict.parameters)])]
        return [
            _format_check_feedback(check, key, text)
            for check in sorted(verdict.checks, key=lambda check: check.score == 1)
        ]

    def get_widget_variables(self, key: CodeKey, context: WidgetContext) -> Mapping[str, Any]:
        answer = context.answer or Answer("")
        code = answer.text if answer.language and not answer.attachments else None
        editor_context = editor.build_editor_context(key.starters, answer.language, code)
        return editor_context | build_file_input_context(CODE_FILE_RULE, answer.attachments)

    def get_file_rule(self, key: CodeKey) -> FileRule:
        return CODE_FILE_RULE

    def read_form_answer(self, key: CodeKey, form: QueryDict, name: str) -> Answer:
        if attachments := read_posted_attachments(name, form):
            return Answer("", attachments=attachments)
        language, code = editor.read_posted_code(name, form)
        return Answer(code, language or None)

    def render_answer(self, key: CodeKey, answer: Answer) -> SafeString:
        return editor.render_listings({answer.language or "": answer.text})

    def render_solution(self, key: CodeKey) -> SafeString:
        return editor.render_listings(_get_complete_solutions(key))


def _get_complete_solutions(key: CodeKey) -> dict[str, str]:
    return {name: f"{key.starters[name].rstrip()}\n\n{code}".lstrip("\n") for name, code in key.solutions.items()}


def _format_check_feedback(check: PartVerdict, key: CodeKey, text: ExerciseText) -> str:
    if mistake_id := get_authored_id(check.diagnosis):
        paths = (
            f"checks.{index}.{check_type}.mistakes.{mistake_id}.feedback"
            for index, candidate in enumerate(key.checks)
            if candidate.variable == check.id
            for check_type in ("number", "interval")
        )
        feedback = next((text[path] for path in paths if path in text), format_diagnosis("wrong-value", {}))
        return AuthoredMarkdown(
            gettext("%(variable)s: %(feedback)s") % {"variable": f"`{check.id}`", "feedback": feedback}
        )
    names = {"variable": check.id, "column": check.parameters.get("in_column")}
    correct_message = gettext("That is right.") if check.id else gettext("The plot is right.")
    names["feedback"] = format_diagnosis(check.diagnosis, check.parameters) if check.diagnosis else correct_message
    if names["column"]:
        return gettext("%(variable)s, column %(column)s: %(feedback)s") % names
    return gettext("%(variable)s: %(feedback)s") % names if check.id else str(names["feedback"])
