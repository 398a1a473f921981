"""Write a question bank as Moodle XML."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote
from xml.etree.ElementTree import Element, indent, tostring

from courses.authoring.exporting.banks import Bank, BankExercise, Selection
from courses.authoring.exporting.cloze import render_cloze
from courses.authoring.exporting.fields import (
    ChoiceField,
    EssayField,
    ExportedPart,
    ExportedQuestion,
    Field,
    NumberField,
    TextField,
    Units,
)
from courses.authoring.exporting.items import (
    ExportedFile,
    add_element,
    check_export_size,
    extract_files,
    format_number,
    iter_exercise_variants,
    join_paragraphs,
)
from courses.authoring.exporting.limitations import ExportReport, Limitation
from grading.core.attachments import HAND_IN_SUFFIXES

# Moodle refuses a file in which a question other than a cloze has any other credit, positive or negative.
_ALLOWED_CREDITS = (0, 0.05, 0.3, 0.4, 0.6, 2 / 3, 0.7, 0.75, 0.8, 5 / 6, 0.9, *(1 / count for count in range(1, 11)))
_CREDIT_TOLERANCE = 1e-5
_MAX_NAME_LENGTH = 200


def write_moodle_xml(bank: Bank, selection: Selection, report: ExportReport) -> bytes:
    """Each exercise is a category of its variants, from which a quiz can draw a random question."""
    content = bytearray(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
    for number, (exercise, variants) in enumerate(iter_exercise_variants(bank, selection, report), start=1):
        for element in _create_exercise_elements(bank, exercise, number, variants, report):
            indent(element)
            content += tostring(element, encoding="unicode").encode() + b"\n"
            check_export_size(len(content))
    return bytes(content + b"</quiz>\n")


def _create_exercise_elements(
    bank: Bank, exercise: BankExercise, number: int, variants: Sequence[ExportedQuestion], report: ExportReport
) -> Iterator[Element]:
    variants_by_index = defaultdict(list)
    for question in variants:
        report.add_limitations(exercise.slug, (entry for part in question.parts for entry in part.layout.limitations))
        for index, parts in enumerate(_group_parts(question.parts)):
            variants_by_index[index].append(replace(question, parts=parts))
    is_split = len(variants_by_index) > 1
    report.add_limitations(exercise.slug, [Limitation.SPLIT] * is_split)
    for index, questions in variants_by_index.items():
        title = exercise.title[:_MAX_NAME_LENGTH] + (f" ({index + 1})" if is_split else "")
        yield _create_category([bank.title, exercise.lesson_title, f"{number}. {title}"])
        for replica_number, question in enumerate(questions, start=1):
            report.question_count += 1
            # R/exams names its replicas in this way, and `fitmark import` groups them by it.
            yield _create_question(f"R{replica_number} Q{number} : {title}", question)


def _group_parts(parts: Sequence[ExportedPart]) -> list[list[ExportedPart]]:
    """The parts of each Moodle question. A cloze question cannot hold an essay or units."""
    embedded, separate = [], []
    for part in parts:
        if part.layout.slots:
            field = part.layout.slots[0].field
            if isinstance(field, EssayField) or (isinstance(field, NumberField) and field.units):
                separate.append([part])
            else:
                embedded.append(part)
    return [embedded, *separate] if embedded else separate


def _create_category(names: Iterable[str]) -> Element:
    element = Element("question", type="category")
    # A slash is doubled, and must not touch a separator.
    path = "/".join(name.strip("/ ")[:250].replace("/", "//") or "-" for name in names)
    add_element(add_element(element, "category"), "text", f"$course$/top/{path}")
    return element


def _create_question(name: str, question: ExportedQuestion) -> Element:
    element, part = Element("question"), question.parts[0]
    add_element(add_element(element, "name"), "text", name)
    field = part.layout.slots[0].field
    if len(question.parts) == len(part.layout.segments) == 1 and _has_allowed_credits(field):
        _add_html(element, "questiontext", question.prompt + part.prompt + join_paragraphs([part.layout.instructions]))
        add_element(element, "defaultgrade", 1)
        _add_field(element, field)
    else:
        element.set("type", "cloze")
        _add_html(element, "questiontext", render_cloze(question.prompt, question.parts))
    _add_html(element, "generalfeedback", question.solution)
    add_element(element, "penalty", 0)
    for hint in question.hints:
        _add_html(element, "hint", hint)
    return element


def _has_allowed_credits(field: Field) -> bool:
    if isinstance(field, EssayField) or (isinstance(field, NumberField) and field.units):
        return True
    return all(abs(abs(a.credit) - _find_allowed_credit(a.credit)) < _CREDIT_TOLERANCE for a in field.answers)


def _find_allowed_credit(credit: float) -> float:
    return min(_ALLOWED_CREDITS, key=lambda allowed: abs(abs(credit) - allowed))


def _add_field(element: Element, field: Field) -> None:
    match field:
        case NumberField():
            element.set("type", "numerical")
            for number in field.answers:
                answer = _add_answer(element, number.credit, number.feedback)
                add_element(answer, "text", "*" if number.value is None else format_number(number.value))
                add_element(answer, "tolerance", format_number(number.tolerance))
            if field.units:
                _add_units(element, field.units)
        case TextField():
            element.set("type", "shortanswer")
            add_element(element, "usecase", int(field.is_case_sensitive))
            for text in field.answers:
                add_element(_add_answer(element, text.credit, text.feedback), "text", text.pattern)
        case ChoiceField():
            element.set("type", "multichoice")
            add_element(element, "single", "false" if field.is_multiple else "true")
            # The options are already in this variant's order, which the author may have fixed.
            add_element(element, "shuffleanswers", "false")
            add_element(element, "answernumbering", "none")
            for choice in field.answers:
                _set_html(_add_answer(element, choice.credit, choice.feedback), choice.label)
        case EssayField():
            element.set("type", "essay")
            add_element(element, "responseformat", "editor")
            _add_html(element, "graderinfo", field.rubric)
            if field.file_types:
                add_element(element, "responserequired", 0)
                add_element(element, "attachments", -1)  # unlimited
                add_element(
                    element,
                    "filetypeslist",
                    ",".join(suffix for name in field.file_types for suffix in HAND_IN_SUFFIXES[name]),
                )


def _add_answer(element: Element, credit: float, feedback: str) -> Element:
    percentage = 100 * _find_allowed_credit(credit) * (-1 if credit < 0 else 1)
    answer = add_element(element, "answer", fraction=format_number(round(percentage, 5)))
    _add_html(answer, "feedback", feedback)
    return answer


def _add_units(element: Element, units: Units) -> None:
    container = add_element(element, "units")
    for name, multiplier in units.multipliers:
        unit = add_element(container, "unit")
        add_element(unit, "multiplier", format_number(multiplier))
        add_element(unit, "unit_name", name)
    add_element(element, "unitgradingtype", 0 if not units.penalty else 2 if units.is_penalty_of_maximum else 1)
    add_element(element, "unitpenalty", format_number(units.penalty))
    add_element(element, "showunits", 2 if units.is_listed else 0)  # a drop-down list, or typed with the number
    add_element(element, "unitsleft", int(units.is_prefix))


def _add_html(parent: Element, tag: str, html: str) -> None:
    _set_html(add_element(parent, tag), html)


def _set_html(element: Element, html: str) -> None:
    files: dict[str, ExportedFile] = {}

    def store_file(file: ExportedFile) -> str:
        name = file.name if files.get(file.name, file) == file else f"{file.digest}-{file.name}"
        files[name] = file
        return f"@@PLUGINFILE@@/{quote(name)}"

    element.set("format", "html")
    add_element(element, "text", extract_files(html, store_file))
    for name, file in files.items():
        add_element(element, "file", base64.b64encode(file.content).decode(), name=name, path="/", encoding="base64")
