"""Moodle's syntax for answers embedded in a question's text, such as `{1:NUMERICAL:%100%1.68:0.005}`."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from courses.authoring.exporting.fields import ChoiceField, ExportedPart, Field, NumberField, Slot, TextField
from courses.authoring.exporting.items import format_number, join_paragraphs

_MAX_WEIGHT_DENOMINATOR = 10_000
_SYNTAX_CHARACTER = re.compile(r"[&~#{}\\]")
# Moodle turns these into "}" and "#" after it has decoded the entities, which would damage LaTeX.
_ESCAPE_SEQUENCE = re.compile(r"(?<=\\)[}#]")
_FIELD_START = re.compile(r"\{(?=\d*:[A-Z]|#\d)")
# A drop-down list shows plain text only.
_RICH_CONTENT = re.compile(r"\\[(\[]|<(?:img|table|pre|sub|sup)\b")


def render_cloze(prompt: str, parts: Sequence[ExportedPart]) -> str:
    """The text of a question with a field for each slot of `parts`."""
    fractions = [part.get_fraction(slot) for part in parts for slot in part.layout.slots]
    weights = iter(_scale_to_integers(fractions))
    html = _escape_text(prompt)
    for part in parts:
        fields = "".join(
            _render_field(segment.field, next(weights)) if isinstance(segment, Slot) else _escape_text(segment)
            for segment in part.layout.segments
        )
        html += _escape_text(part.prompt) + join_paragraphs([fields, part.layout.instructions])
    return html


def _scale_to_integers(numbers: Sequence[float]) -> list[int]:
    ratios = [Fraction(number / min(numbers)).limit_denominator(_MAX_WEIGHT_DENOMINATOR) for number in numbers]
    multiplier = min(math.lcm(*(ratio.denominator for ratio in ratios)), _MAX_WEIGHT_DENOMINATOR)
    return [round(ratio * multiplier) for ratio in ratios]


def _render_field(field: Field, weight: int) -> str:
    match field:
        case NumberField():
            field_type = "NUMERICAL"
            texts = [
                "*" if answer.value is None else f"{format_number(answer.value)}:{format_number(answer.tolerance)}"
                for answer in field.answers
            ]
        case TextField():
            field_type = "SHORTANSWER_C" if field.is_case_sensitive else "SHORTANSWER"
            texts = [_encode_syntax(answer.pattern) for answer in field.answers]
        case ChoiceField():
            field_type = _get_choice_type(field)
            texts = [_encode_html(answer.label) for answer in field.answers]
        case _:
            raise TypeError(f"A cloze question cannot hold a {type(field).__name__}.")
    answers: Sequence[Any] = field.answers
    alternatives = "~".join(
        f"%{f'{100 * answer.credit:.7f}'.rstrip('0').removesuffix('.')}%{text}"
        + (f"#{_encode_html(answer.feedback)}" if answer.feedback else "")
        for text, answer in zip(texts, answers, strict=True)
    )
    return f"{{{weight}:{field_type}:{alternatives}}}"


def _get_choice_type(field: ChoiceField) -> str:
    if field.is_multiple:
        return "MULTIRESPONSE"
    if not field.is_inline:
        return "MULTICHOICE_V"
    return "MULTICHOICE_H" if any(_RICH_CONTENT.search(answer.label) for answer in field.answers) else "MULTICHOICE"


def _encode_character(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"


def _escape_text(html: str) -> str:
    return _FIELD_START.sub(_encode_character, html)


def _encode_syntax(text: str) -> str:
    return _SYNTAX_CHARACTER.sub(_encode_character, text)


def _encode_html(html: str) -> str:
    # With its quotation marks encoded, a data URL stays in the field. Moodle gives a field no files of its own.
    return _encode_syntax(_ESCAPE_SEQUENCE.sub(_encode_character, html)).replace('"', "&#34;")
