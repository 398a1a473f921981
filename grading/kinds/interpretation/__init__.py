"""A sentence to complete. Each blank is a number or a choice; the answer is a JSON object by blank."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.http import QueryDict
from django.utils.safestring import mark_safe
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter, ValidationError

from grading import markup
from grading.core.answers import Answer
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis, InvalidAnswerError
from grading.core.exercise_text import ExerciseText
from grading.core.schema import add_error_path
from grading.core.verdicts import NOT_GRADED, PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext, get_mistake_texts
from grading.kinds.choice import KIND as CHOICE
from grading.kinds.interpretation.spec import BLANK, Blank, InterpretationKey, InterpretationSpec
from grading.kinds.options import OptionsSpec
from grading.numbers.notation import Value
from grading.quantities.keys import NumericKey
lazy from grading.draws.context import BuildContext

_BLANKS_ADAPTER = TypeAdapter(dict[str, str | int | float])


class InterpretationKind(Kind[InterpretationSpec, InterpretationKey]):
    spec_type = InterpretationSpec
    key_type = InterpretationKey
    supports_preview = True
    diagnoses = {"empty-blank": Diagnosis(_("Incomplete sentence"), _("Fill in every blank of the sentence."))}

    def build_key(self, spec: InterpretationSpec, context: BuildContext) -> InterpretationKey:
        blanks = []
        for name, blank in spec.blanks.items():
            with add_error_path("blanks", name, *(["number"] if blank.number else [])):
                if blank.number:
                    key: Any = context.build_number_key(blank.number, f"{context.part_id}.{name}")
                else:
                    key = CHOICE.build_key(OptionsSpec(options=blank.options or {}, shuffle=blank.shuffle), context)
            blanks.append(Blank(name, blank.weight, key))
        return InterpretationKey(tuple(blanks))

    def get_texts(self, spec: InterpretationSpec) -> dict[str, Any]:
        choices = {name: OptionsSpec(options=blank.options) for name, blank in spec.blanks.items() if blank.options}
        return {
            "sentence": spec.sentence,
            "blanks": {name: CHOICE.get_texts(choice) for name, choice in choices.items()}
            | {name: get_mistake_texts(blank.number.mistakes) for name, blank in spec.blanks.items() if blank.number},
        }

    def grade_answer(self, key: InterpretationKey, answer: Answer, context: GradingContext) -> PartVerdict:
        submitted = _parse_blanks(answer.text)
        if not (context.is_final or all(submitted.get(blank.id) for blank in key.blanks)):
            raise InvalidAnswerError("empty-blank")
        checks = []
        for blank in key.blanks:
            text = submitted.get(blank.id)
            check = (
                blank.kind.get_verdict(blank.key, Answer(text), context)
                if text
                else PartVerdict.incorrect("unanswered")
            )
            checks.append(replace(check, id=blank.id, weight=blank.weight))
        return PartVerdict.from_checks(checks, read_as="; ".join(check.read_as for check in checks if check.read_as))

    def preview_answer(self, key: InterpretationKey, text: str, locale: str) -> str:
        submitted = _parse_blanks(text)
        numbers = [blank for blank in key.blanks if blank.is_number and submitted.get(blank.id)]
        return "; ".join(blank.kind.preview_answer(blank.key, submitted[blank.id], locale) for blank in numbers)

    def get_visible_read_as(self, key: InterpretationKey, verdict: PartVerdict) -> str:
        numbers = {blank.id for blank in key.blanks if blank.is_number}
        return "; ".join(check.read_as for check in verdict.checks if check.id in numbers and check.read_as)

    def generate_samples(self, key: InterpretationKey) -> Iterator[SampleAnswer]:
        by_blank = {blank.id: list(blank.kind.generate_samples(blank.key)) for blank in key.blanks}
        correct_texts = {name: samples[0].answer.text for name, samples in by_blank.items()}
        for name, samples in by_blank.items():
            for sample in samples:
                yield replace(sample, answer=_serialize_blanks({**correct_texts, name: sample.answer.text}))

    def get_feedback(self, key: InterpretationKey, verdict: PartVerdict, text: ExerciseText) -> list[str]:
        if not verdict.checks:  # a preview's verdict has a number parser's error code
            return super().get_feedback(key, verdict, text) or [
                sentence
                for blank in [blank for blank in key.blanks if blank.is_number][:1]
                for sentence in blank.kind.get_feedback(blank.key, verdict, text)
            ]
        blank_ids, blanks, messages = BLANK.findall(text.get("sentence", "")), {b.id: b for b in key.blanks}, []
        for check in sorted(
            verdict.checks, key=lambda check: blank_ids.index(check.id) if check.id in blank_ids else 0
        ):
            if check.id not in blanks or check.id not in blank_ids or check.diagnosis == NOT_GRADED:
                continue
            if check.status is not Status.CORRECT:
                messages.append(gettext("Look again at blank %(number)s.") % {"number": blank_ids.index(check.id) + 1})
            if check.diagnosis != "wrong-option" or f"blanks.{check.id}.options.{check.read_as}.feedback" in text:
                messages += blanks[check.id].kind.get_feedback(
                    blanks[check.id].key, check, text.get_subtree(f"blanks.{check.id}")
                )
        return messages

    def format_key(self, key: InterpretationKey, text: ExerciseText, locale: str) -> AuthoredMarkdown:
        def format_correct(blank: Blank) -> str:
            value = blank.kind.format_key(blank.key, text.get_subtree(f"blanks.{blank.id}"), locale)
            return f"**{value.text(locale) if isinstance(value, Value) else value}**"

        return AuthoredMarkdown(_fill_blanks(text.get("sentence", ""), key, format_correct))

    def get_numeric_keys(self, key: InterpretationKey) -> Sequence[NumericKey]:
        return [blank.key for blank in key.blanks if isinstance(blank.key, NumericKey)]

    def get_widget_variables(self, key: InterpretationKey, context: WidgetContext) -> dict[str, Any]:
        submitted, blanks = _parse_blanks(context.answer.text if context.answer else ""), {b.id: b for b in key.blanks}
        html = markup.render_inline(context.text.get("sentence", ""), context.question.values, context.locale)
        *pieces, suffix = BLANK.split(html)
        rendered = []
        for before, name in zip(pieces[::2], pieces[1::2], strict=True):
            value = submitted.get(name, "")
            inner = replace(context, text=context.text.get_subtree(f"blanks.{name}"), answer=Answer(value))
            inputs = blanks[name].kind.get_widget_variables(blanks[name].key, inner)
            rendered.append({"before": mark_safe(before), "id": name, "value": value, **inputs})
        return {"blanks": rendered, "suffix": mark_safe(suffix), "several_numbers": len(self.get_numeric_keys(key)) > 1}

    def read_form_answer(self, key: InterpretationKey, form: QueryDict, name: str) -> Answer:
        submitted = {b.id: b.kind.read_form_answer(b.key, form, f"{name}.{b.id}").text for b in key.blanks}
        return _serialize_blanks(submitted) if any(text.strip() for text in submitted.values()) else Answer("")

    def format_answer(self, key: InterpretationKey, answer: Answer, text: ExerciseText) -> list[str]:
        submitted = _parse_blanks(answer.text)

        def format_submitted(blank: Blank) -> str:
            [rendered] = blank.kind.format_answer(
                blank.key, Answer(submitted.get(blank.id, "")), text.get_subtree(f"blanks.{blank.id}")
            )
            return (
                f"**{rendered if isinstance(rendered, AuthoredMarkdown) else markup.escape_markdown(rendered or '…')}**"
            )

        return [AuthoredMarkdown(_fill_blanks(text.get("sentence", ""), key, format_submitted))]


def _parse_blanks(text: str) -> dict[str, str]:
    try:
        return {name: str(value).strip() for name, value in _BLANKS_ADAPTER.validate_json(text).items()}
    except ValidationError:
        return {}


def _serialize_blanks(submitted: dict[str, str]) -> Answer:
    return Answer(json.dumps(submitted, ensure_ascii=False))


def _fill_blanks(sentence: str, key: InterpretationKey, format_blank: Callable[[Blank], str]) -> str:
    texts = {blank.id: format_blank(blank) for blank in key.blanks}
    return BLANK.sub(lambda match: texts.get(match[1], "…"), sentence)


KIND = InterpretationKind()
