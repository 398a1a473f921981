"""Cloze questions. Each gap becomes a numbered marker in the prompt, and a part."""

import html
import re
from dataclasses import replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from courses.authoring.importing.moodle_xml import get_text, parse_float
from courses.authoring.importing.parts import (
    WeightedAnswer,
    create_choice_part,
    create_multiple_choice_part,
    create_number_fields,
    create_rules_part,
)
from courses.authoring.importing.reader import Part, QuestionReader, Variant
from courses.authoring.importing.report import QuestionError
from grading.specs import MAX_PARTS

_GAP_START = re.compile(
    r"""\{(?P<weight>[0-9]{0,9}):(?:
        (?P<number>NUMERICAL|NM)
      | (?P<text>SHORTANSWER(?:_C)?|SAC?|MWC?)
      | (?P<single>MULTICHOICE(?:_[VH]S?|_S)?|MC[VH]?S?)
      | (?P<multiple>MULTIRESPONSE(?:_HS?|_S)?|MRH?S?)
    ):""",
    re.VERBOSE,
)
_GAP_END = re.compile(r"(?<!\\)\}")
_CREDIT = re.compile(r"=|%(-?[0-9]+(?:[.,][0-9]*)?)%")


class _Alternative(NamedTuple):
    text: str
    credit: float
    has_percentage: bool
    feedback: str


def convert_cloze(reader: QuestionReader) -> Variant:
    node = reader.element.find("questiontext")
    source, offset = get_text(node), 0
    pieces: list[str] = []
    parts: list[Part] = []
    while (start := _GAP_START.search(source, offset)) and len(parts) <= MAX_PARTS:
        if (end := _GAP_END.search(source, start.end())) is None:
            raise QuestionError(_("A gap has no closing brace."))
        if not (weight := int(start["weight"] or 1)):
            raise QuestionError(_("A gap has a weight of 0."))
        number = len(parts) + 1
        part = _convert_gap(reader, start, _parse_alternatives(reader, source[start.end() : end.start()]))
        parts.append(replace(part, id=f"gap-{number}", prompt=rf"{reader.labels.answer} \[{number}\]", weight=weight))
        marker = f"[{number}]" if reader.text_format == "plain_text" else f"<strong>[{number}]</strong>"
        pieces += [source[offset : start.start()], marker]
        offset = end.end()
    if not parts:
        raise QuestionError(_("Its text has no gaps."))
    return Variant(reader.convert_source("".join(pieces) + source[offset:], node), parts)


def _parse_alternatives(reader: QuestionReader, body: str) -> list[_Alternative]:
    alternatives = []
    for source in re.split(r"(?<!\\)~", body):
        # An answer has at least one character, so a lone "=" is the answer itself.
        prefix = _CREDIT.match(source, 0, len(source) - 1)
        percentage = prefix[1] if prefix else None
        credit = round(parse_float(percentage) / 100, 9) if percentage else float(bool(prefix))
        pieces = re.split(r"(?<=[^\\&])#", source[prefix.end() if prefix else 0 :], maxsplit=1)
        text, feedback = map(_unescape_syntax, [*pieces, ""][:2])
        if text:
            markdown = reader.convert_source(feedback, None, is_inline=True)
            alternatives.append(_Alternative(text, credit, percentage not in (None, "0"), markdown))
    return alternatives


def _unescape_syntax(source: str) -> str:
    """Moodle decodes entities once, so HTML in a gap can have the characters of the gap syntax."""
    decoded = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), source)
    return re.sub(r"\\([}#])", r"\1", decoded).strip()


def _convert_gap(reader: QuestionReader, start: re.Match[str], alternatives: list[_Alternative]) -> Part:
    if start["number"]:
        answers = [WeightedAnswer(_parse_range(a.text), a.credit, a.feedback) for a in alternatives]
        return create_rules_part("number_rules", answers)
    if start["text"]:
        answers = [WeightedAnswer({"match": a.text}, a.credit, a.feedback) for a in alternatives]
        return create_rules_part("text_rules", answers, case_sensitive=start["text"].endswith("C"))
    answers = [
        WeightedAnswer({"text": reader.convert_source(a.text, None, is_inline=True)}, a.credit, a.feedback)
        for a in alternatives
    ]
    if start["single"]:
        return create_choice_part(answers, shuffle=start["single"].endswith("S"))
    # Moodle scales the positive credits to a total of 1. Without percentages, a wrong option cancels a right one.
    total = sum(answer.credit for answer in answers if answer.credit > 0) or 1
    has_percentages = any(alternative.has_percentage for alternative in alternatives)
    for index, answer in enumerate(answers):
        if answer.credit > 0 or not has_percentages:
            answers[index] = answer._replace(credit=round((answer.credit or -1) / total, 9))
    return create_multiple_choice_part(answers, reader.resources, shuffle=start["multiple"].endswith("S"))


def _parse_range(text: str) -> dict[str, float]:
    value, _separator, tolerance = text.partition(":")
    return create_number_fields(None if value == "*" else parse_float(value), parse_float(tolerance or "0"))
