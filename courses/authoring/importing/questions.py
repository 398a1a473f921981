"""Converts one question of a bank to the variants of an exercise, and records what changes."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from courses.authoring.importing.moodle_xml import BankQuestion, get_flag, get_number, get_text
from courses.authoring.importing.question_types import CONVERTERS
from courses.authoring.importing.reader import Labels, QuestionReader, Variant
from courses.authoring.importing.report import QuestionError
from courses.authoring.importing.resources import QuestionResources


@dataclass
class ConvertedQuestion:
    source: BankQuestion
    resources: QuestionResources
    variants: list[Variant] = field(default_factory=list)
    description: str = ""  # the Markdown of a "description", which is lesson text and has no variants
    comments: list[str] = field(default_factory=list)  # for exercises.yaml: what no key of it can hold


def convert_question(question: BankQuestion, labels: Labels, max_item_count: int) -> ConvertedQuestion:
    is_description = question.type == "description"
    resources = QuestionResources(question.element, labels.figure, allows_attachments=not is_description)
    converted, reader = ConvertedQuestion(question, resources), QuestionReader(question.element, resources, labels)
    if is_description:
        resources.add_change(_("A description became text of the lesson."))
        converted.description = reader.read_prompt()
        _report_unused_files(resources)
        return converted
    if question.type not in CONVERTERS:
        raise QuestionError(_("The question type “%(type)s” is not supported.") % {"type": question.type[:50]})
    if question.type.startswith("calculated"):
        converted.variants = _convert_items(question, reader, max_item_count)
    else:
        converted.variants = [_convert_variant(question, reader)]
    converted.comments = list(_describe_settings(reader))
    _report_unused_files(resources)
    if any(len(variant.parts) == 1 and _has_negative_credit(variant) for variant in converted.variants):
        resources.add_change(_("An answer with a negative grade scores 0."))
    elif any(map(_has_negative_credit, converted.variants)):
        resources.add_change(_("A negative total scores 0."))
    return converted


def list_data_items(element: Element) -> list[dict[str, str]]:
    """The wildcard values of each item that all the data sets of a calculated question have."""
    columns = {
        get_text(definition, "name/text"): {
            get_text(item, "number"): get_text(item, "value") for item in definition.iterfind("dataset_items/*")
        }
        for definition in element.iterfind("dataset_definitions/dataset_definition")
    }
    numbers = [number for number in next(iter(columns.values()), {}) if all(number in c for c in columns.values())]
    numbers.sort(key=lambda number: (len(number), number))
    return [{name: column[number] for name, column in columns.items()} for number in numbers]


def _convert_items(question: BankQuestion, reader: QuestionReader, max_item_count: int) -> list[Variant]:
    items: list[Mapping[str, str]] = list(list_data_items(question.element))
    if not items and question.element.find("dataset_definitions/*") is not None:
        raise QuestionError(_("Its wildcards have no values. Generate data set items in Moodle, and export it again."))
    if len(items) > max_item_count:
        message = _("Only the first %(count)d data set items were imported, to stay within the limit on variants.")
        reader.resources.add_change(message % {"count": max_item_count})
    if get_flag(question.element, "synchronize"):
        reader.resources.add_change(_("Its values are no longer synchronised with those of other questions."))
    variants, errors = [], []
    for values in itertools.islice(items or [{}], max_item_count):
        try:
            variants.append(
                _convert_variant(question, QuestionReader(question.element, reader.resources, reader.labels, values))
            )
        except QuestionError as error:
            errors.append(error)
    if not variants:
        raise errors[0]
    for failure in errors:
        reader.resources.add_change(_("A data set item was left out: %(reason)s") % {"reason": failure})
    return variants


def _convert_variant(question: BankQuestion, reader: QuestionReader) -> Variant:
    variant = CONVERTERS[question.type](reader)
    variant.hints = [text for hint in question.element.iterfind("hint") if (text := reader.read_markdown(hint))]
    paragraphs = list(filter(None, (reader.read_markdown(question.element.find("generalfeedback")), variant.solution)))
    # A solution replaces the default one, which prints the key. Moodle shows both.
    if paragraphs and variant.parts[0].kind_name != "written":
        keys = [f"{number}. {{{{ {part.id} }}}}" for number, part in enumerate(variant.parts, 1) if part.id]
        paragraphs.append(f"**{reader.labels.answer}:**" + ("\n\n" + "\n".join(keys) if keys else " {{ answer }}"))
    variant.solution = "\n\n".join(paragraphs)
    return variant


def _report_unused_files(resources: QuestionResources) -> None:
    used_names = {file.get("name") for file in resources.used_elements}
    if any(file.get("name") not in used_names for file in resources.question.iter("file")):
        resources.add_change(_("A file that its text does not refer to was left out."))


def _has_negative_credit(variant: Variant) -> bool:
    return any(
        answer.get("credit", 0) < 0
        for part in variant.parts
        if part.kind_name != "multiple_choice"
        for answer in (*part.spec.get("options", ()), *part.spec.get("answers", {}).values())
    )


def _describe_settings(reader: QuestionReader) -> Iterator[str]:
    element, add_change = reader.element, reader.resources.add_change
    if (points := get_number(element, "defaultgrade", 1)) != 1:
        add_change(_("Its default mark is kept only as a comment. An assignment sets the points."))
        yield f"defaultgrade: {points:g}"
    if get_number(element, "penalty") and element.get("type") != "truefalse":
        add_change(_("The penalty for each further try was removed. An assignment sets the attempts."))
    if any(element.find(path) is not None for path in ("shownumcorrect", "hint/shownumcorrect", "hint/clearwrong")):
        add_change(_("The settings that count the right responses or clear the wrong ones were removed."))
    tags = ", ".join(get_text(tag) for tag in element.iterfind("tags/tag"))
    for name, value in (("idnumber", get_text(element, "idnumber")), ("tags", tags)):
        if value:
            add_change(_("Its tags and ID number are kept only as comments."))
            yield f"{name}: {value}"
    if information := get_text(element, "graderinfo/text"):
        # Learners can read a rubric, so it must not receive this.
        add_change(_("The information for graders is kept only as a comment in exercises.yaml."))
        yield f"graderinfo: {information}"
    if get_flag(element, "hidden"):
        add_change(_("It was hidden or a draft in Moodle, and is now an ordinary exercise."))
