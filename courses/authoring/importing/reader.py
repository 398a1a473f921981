"""Reads the texts and answers of one question, for one item of its data set if it has one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from django.utils import translation
from django.utils.translation import gettext as _

from courses.authoring.importing.formulas import substitute_values
from courses.authoring.importing.markup.converter import convert_text
from courses.authoring.importing.moodle_xml import get_number, get_text, parse_float
from courses.authoring.importing.resources import QuestionResources

_MAX_DIGIT_COUNT = 15


class Labels(NamedTuple):
    """The texts that an import adds to a course, in the course's language."""

    true: str
    false: str
    answer: str
    figure: str
    criterion: str
    questions: str
    outcomes: tuple[str, str, str]  # correct, partial and incorrect


@cache
def get_labels(language: str) -> Labels:
    with translation.override(language):
        outcomes = (_("If you were right:"), _("If you were partly right:"), _("If you were wrong:"))
        criterion = _("The answer is right and complete.")
        return Labels(_("True"), _("False"), _("Answer"), _("Figure"), criterion, _("Questions"), outcomes)


@dataclass
class Part:
    kind_name: str
    spec: dict[str, Any]  # as in exercises.yaml, except that `options` is a list
    id: str = ""  # empty in an exercise without parts
    prompt: str = ""
    weight: float = 1


@dataclass
class Variant:
    prompt: str
    parts: list[Part]
    hints: list[str] = field(default_factory=list)
    solution: str = ""


@dataclass
class QuestionReader:
    element: Element
    resources: QuestionResources
    labels: Labels
    values: Mapping[str, str] | None = None  # of a calculated question's wildcards

    @property
    def text_format(self) -> str:
        text = self.element.find("questiontext")
        return "html" if text is None else text.get("format", "html")

    def read_markdown(self, node: Element | None, *, is_inline: bool = False, answer: Element | None = None) -> str:
        """`answer` sets the precision of the formulas in the text."""
        source = get_text(node)
        if self.values is not None:
            source = substitute_values(source, self.values, _get_precision(answer))
        return self.convert_source(source, node, is_inline=is_inline)

    def convert_source(self, source: str, node: Element | None, *, is_inline: bool = False) -> str:
        """`node` holds the format and the files of `source`."""
        self.resources.text_element = node
        text_format = self.text_format if node is None else node.get("format", self.text_format)
        return convert_text(source, text_format, self.resources, is_inline=is_inline)

    def read_prompt(self) -> str:
        prompt = self.read_markdown(self.element.find("questiontext"))
        # Moodle 1.9 stores the image beside the text.
        if (name := get_text(self.element, "image")) and (content := get_text(self.element, "image_base64")):
            self.resources.text_element = Element("questiontext")
            self.resources.text_element.append(file := Element("file", name=name.replace("/", "_")))
            file.text = content
            prompt += "\n\n" + self.resources.convert_image(file.attrib["name"], "").text
        return prompt

    def read_feedback(self, answer: Element) -> str:
        return self.read_markdown(answer.find("feedback"), is_inline=True, answer=answer)

    def list_answers(self) -> list[Element]:
        """Moodle ignores a blank answer."""
        return [answer for answer in self.element.iterfind("answer") if get_text(answer)]


def get_credit(answer: Element) -> float:
    return round(get_number(answer, "fraction") or parse_float(answer.get("fraction") or "0") / 100, 9)


def _get_precision(answer: Element | None) -> tuple[int, bool] | None:
    if answer is None or not get_text(answer, "correctanswerlength"):
        return None
    digit_count = min(max(int(get_number(answer, "correctanswerlength")), 0), _MAX_DIGIT_COUNT)
    return digit_count, get_number(answer, "correctanswerformat") == 1
