"""Canvas's questions, each of which has one field, as QTI 1.2 items."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from django.utils.html import escape
from django.utils.translation import gettext

from courses.authoring.exporting.fields import (
    ChoiceField,
    EssayField,
    ExportedPart,
    ExportedQuestion,
    Field,
    NumberAnswer,
    NumberField,
    Slot,
    TextAnswer,
    TextField,
)
from courses.authoring.exporting.items import add_element, format_number, join_paragraphs
from courses.authoring.exporting.limitations import Limitation
from grading.feedback import get_active_locale
from grading.numbers.notation import Value

RESPONSE_ID = "response1"
_WILDCARD = re.compile(r"(?<!\\)\*")
_MISTAKE_DIGITS = 4


@dataclass(frozen=True)
class CanvasQuestion:
    text: str
    field: Field
    points: float
    solution: str


def split_question(question: ExportedQuestion) -> tuple[list[CanvasQuestion], set[Limitation]]:
    """A question for each field. Each repeats the text before it, so that it can be answered alone."""
    questions, limitations, text = [], {Limitation.HINTS} if question.hints else set(), question.prompt
    for part in question.parts:
        layout = part.layout
        if layout.is_grid or not all(_is_supported(slot.field) for slot in layout.slots):
            limitations.add(Limitation.MATRIX if layout.is_grid else Limitation.PATTERN)
            continue
        limitations.update(layout.limitations)
        for slot in layout.slots:
            limitations.update(_generate_limitations(slot.field))
            part_text = part.prompt + join_paragraphs([*_render_blanks(part, slot), layout.instructions])
            if len(question.parts) > 1:
                part_text = f"<p><strong>{escape(gettext('Answer this part here:'))}</strong></p>{part_text}"
            points = round(part.get_fraction(slot), 4)
            questions.append(CanvasQuestion(text + part_text, slot.field, points, question.solution))
        text += part.prompt if layout.slots else ""
    return questions, limitations


def _render_blanks(part: ExportedPart, answered_slot: Slot) -> list[str]:
    if len(part.layout.segments) == 1:
        return []
    return [
        part.layout.fill_slots(lambda slot: "<strong>[ ? ]</strong>" if slot is answered_slot else "……"),
        escape(gettext("Give only what belongs in place of the question mark.")),
    ]


def _is_literal(answer: NumberAnswer | TextAnswer) -> bool:
    return answer.value is not None if isinstance(answer, NumberAnswer) else not _WILDCARD.search(answer.pattern)


def _is_supported(field: Field) -> bool:
    """Canvas accepts any listed answer in full, and has no wildcards or units."""
    if isinstance(field, ChoiceField | EssayField):
        return True
    has_units = isinstance(field, NumberField) and field.units
    return not has_units and all(_is_literal(answer) for answer in field.answers if answer.credit == 1)


def _generate_limitations(field: Field) -> Iterator[Limitation]:
    if isinstance(field, EssayField):
        return
    credits = [answer.credit for answer in field.answers]
    if isinstance(field, ChoiceField) and field.is_multiple:
        # Canvas adds and subtracts the same fraction for each right and wrong option.
        right_count = sum(credit > 0 for credit in credits)
        if any(abs(abs(credit) - 1 / right_count) > 1e-4 for credit in credits):
            yield Limitation.PARTIAL_CREDIT
    elif not {0, 1}.issuperset(credits) or (isinstance(field, ChoiceField) and credits.count(1) > 1):
        yield Limitation.PARTIAL_CREDIT
    if not isinstance(field, ChoiceField) and any(answer.credit < 1 and answer.feedback for answer in field.answers):
        yield Limitation.MISTAKES
    if isinstance(field, TextField) and field.is_case_sensitive:
        yield Limitation.IGNORED_CASE


class _ItemWriter:
    def __init__(self, item: Element, convert_html: Callable[[str], str]) -> None:
        self.item, self.convert_html = item, convert_html
        self.metadata = add_element(add_element(item, "itemmetadata"), "qtimetadata")
        self.presentation = add_element(item, "presentation")
        self.processing = add_element(item, "resprocessing")
        outcomes = add_element(self.processing, "outcomes")
        add_element(outcomes, "decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")

    def add_metadata(self, label: str, value: str) -> None:
        entry = add_element(self.metadata, "qtimetadatafield")
        add_element(entry, "fieldlabel", label)
        add_element(entry, "fieldentry", value)

    def add_html(self, parent: Element, html: str) -> None:
        text = f"<div>{self.convert_html(html)}</div>"
        add_element(add_element(parent, "material"), "mattext", text, texttype="text/html")

    def add_condition(self, *, is_correct: bool, feedback_id: str = "", feedback: str = "") -> Element:
        """Returns the empty element that holds the test."""
        condition = add_element(self.processing, "respcondition", **{"continue": "No" if is_correct else "Yes"})
        test = add_element(condition, "conditionvar")
        if is_correct:
            add_element(condition, "setvar", 100, action="Set", varname="SCORE")
        if feedback:
            add_element(condition, "displayfeedback", feedbacktype="Response", linkrefid=feedback_id)
            self.add_html(add_element(add_element(self.item, "itemfeedback", ident=feedback_id), "flow_mat"), feedback)
        return test

    def add_general_feedback(self, feedback_id: str, feedback: str) -> None:
        if feedback:
            add_element(self.add_condition(is_correct=False, feedback_id=feedback_id, feedback=feedback), "other")

    def add_text_input(self, **attributes: str) -> None:
        response = add_element(self.presentation, "response_str", ident=RESPONSE_ID, rcardinality="Single")
        add_element(add_element(response, "render_fib", **attributes), "response_label", ident="answer1")


def add_item(
    parent: Element, identifier: str, title: str, question: CanvasQuestion, convert_html: Callable[[str], str]
) -> None:
    writer, field = (
        _ItemWriter(add_element(parent, "item", ident=identifier, title=title), convert_html),
        question.field,
    )
    writer.add_html(writer.presentation, question.text)
    writer.add_general_feedback("general_fb", question.solution)
    match field:
        case NumberField():
            question_type = "numerical_question"
            _add_numbers(writer, field)
        case TextField():
            question_type = "short_answer_question"
            _add_texts(writer, field)
        case ChoiceField():
            question_type = "multiple_answers_question" if field.is_multiple else "multiple_choice_question"
            _add_choices(writer, field)
        case EssayField():
            question_type = "essay_question"
            writer.add_text_input()
    writer.add_metadata("question_type", question_type)
    writer.add_metadata("points_possible", format_number(question.points))


def _add_numbers(writer: _ItemWriter, field: NumberField) -> None:
    """Canvas's importer takes every range for a right answer, whatever its score, so a mistake must not be one."""
    writer.add_text_input(fibtype="Decimal")
    mistakes = []
    for number, answer in enumerate(field.answers, start=1):
        if answer.value is not None and answer.credit == 1:
            test = writer.add_condition(is_correct=True, feedback_id=f"{number}_fb", feedback=answer.feedback)
            add_element(test, "vargte", f"{answer.value - answer.tolerance:.15g}", respident=RESPONSE_ID)
            add_element(test, "varlte", f"{answer.value + answer.tolerance:.15g}", respident=RESPONSE_ID)
        else:
            value = "" if answer.value is None else Value(answer.value, _MISTAKE_DIGITS).text(get_active_locale())
            mistakes.append((value, answer.feedback))
    _add_mistakes(writer, mistakes)


def _add_texts(writer: _ItemWriter, field: TextField) -> None:
    writer.add_text_input()
    test = writer.add_condition(is_correct=True)
    for answer in field.answers:
        if answer.credit == 1:
            add_element(test, "varequal", answer.pattern.replace(r"\*", "*"), respident=RESPONSE_ID)
    _add_mistakes(writer, [(a.pattern.strip("*"), a.feedback) for a in field.answers if a.credit < 1])


def _add_mistakes(writer: _ItemWriter, mistakes: Sequence[tuple[str, str]]) -> None:
    paragraphs = [
        f"<strong>{escape(gettext('If you answered %(answer)s:') % {'answer': answer})}</strong> {feedback}"
        if answer
        else feedback
        for answer, feedback in mistakes
        if feedback
    ]
    writer.add_general_feedback("general_incorrect_fb", join_paragraphs(paragraphs))


def _add_choices(writer: _ItemWriter, field: ChoiceField) -> None:
    cardinality = "Multiple" if field.is_multiple else "Single"
    response = add_element(writer.presentation, "response_lid", ident=RESPONSE_ID, rcardinality=cardinality)
    options = add_element(response, "render_choice")
    answers = {str(1000 + index): answer for index, answer in enumerate(field.answers)}
    for answer_id, answer in answers.items():
        writer.add_html(add_element(options, "response_label", ident=answer_id), answer.label)
        if answer.feedback:
            test = writer.add_condition(is_correct=False, feedback_id=f"{answer_id}_fb", feedback=answer.feedback)
            add_element(test, "varequal", answer_id, respident=RESPONSE_ID)
    test = writer.add_condition(is_correct=True)
    if not field.is_multiple:
        add_element(test, "varequal", max(answers, key=lambda key: answers[key].credit), respident=RESPONSE_ID)
        return
    conjunction = add_element(test, "and")
    for answer_id, answer in answers.items():
        parent = conjunction if answer.credit > 0 else add_element(conjunction, "not")
        add_element(parent, "varequal", answer_id, respident=RESPONSE_ID)
