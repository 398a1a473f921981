"""What the Moodle and QTI writers share: the variants to write, their data files, and XML text."""

import base64
import hashlib
import mimetypes
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import unescape
from xml.etree.ElementTree import Element, SubElement

from django.utils import translation
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from courses.authoring.exporting.banks import Bank, BankExercise, Selection
from courses.authoring.exporting.fields import ExportedQuestion
from courses.authoring.exporting.limitations import ExportError, ExportReport
from courses.authoring.exporting.rendering import render_file, render_question
from courses.content.displays.schemas import Picture
from courses.content.files import MIB
from grading.core.csv_tables import mark_missing_text
from grading.questions import Question

MAX_EXPORT_BYTES = 200 * MIB

# The attributes that `render_file` writes. An author's own quotation marks are escaped, so text cannot match.
_DATA_URL = re.compile(r'(?:download="(?P<name>[^"]*)" )?(?P<attribute>src|href)="data:(?P<type>[^;"]+);base64,(.*?)"')
_INVALID_XML_CHARACTER = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_TABLE_STYLES = {
    "<table": '<table style="border-collapse: collapse; margin: 0.5em 0"',
    "<th": '<th style="border: 1px solid #999; padding: 0.2em 0.6em"',
    "<td": '<td style="border: 1px solid #999; padding: 0.2em 0.6em"',
}
_TABLE_TAG = re.compile(rf"(?:{'|'.join(_TABLE_STYLES)})(?=[ >])")


@dataclass(frozen=True)
class ExportedFile:
    name: str
    content: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:16]


def iter_exercise_variants(
    bank: Bank, selection: Selection, report: ExportReport
) -> Iterator[tuple[BankExercise, list[ExportedQuestion]]]:
    """Each selected exercise with its distinct variants. A variant's prompt ends with links to its data."""
    for exercise in selection.select_exercises(bank, report):
        variants: dict[str, ExportedQuestion] = {}
        with translation.override(bank.language):
            for question in exercise.load_questions(exercise.list_variants(selection.pool)):
                rendered = render_question(question, exercise.text, bank.load_image, uses_latex=True)
                rendered = replace(rendered, prompt=rendered.prompt + _render_data_links(question))
                variants.setdefault(repr(rendered), rendered)
                report.add_limitations(exercise.slug, rendered.limitations)
        yield exercise, list(variants.values())


def describe_levels(question: Question, table_name: str) -> list[str]:
    """A CSV file or a printed table cannot record the order of a factor's levels, on which a key can depend."""
    return [
        gettext("Levels of %(column)s, in order: %(levels)s.")
        % {"column": column, "levels": ", ".join(map(str, factor["levels"]))}
        for column, factor in question.factors.get(table_name, {}).items()
    ]


def _render_data_links(question: Question) -> str:
    paragraphs = []
    for name, csv_text in question.tables.items():
        content = base64.b64encode(mark_missing_text(csv_text).encode()).decode()
        link = render_file(
            Picture(media_type="text/csv", base64=content, file_name=f"{name}.csv"), escape(f"{name}.csv")
        )
        levels = "".join(f"<br>{escape(sentence)}" for sentence in describe_levels(question, name))
        paragraphs.append(format_html("<p>{} {}{}</p>", gettext("Data:"), link, SafeString(levels)))
    return "".join(paragraphs)


def extract_files(html: str, store_file: Callable[[ExportedFile], str]) -> str:
    """Replace each data URL with the URL that `store_file` returns, and give tables borders."""

    def replace_url(match: re.Match[str]) -> str:
        return f'{match["attribute"]}="{store_file(_decode_file(match))}"'

    return add_table_borders(_DATA_URL.sub(replace_url, html))


def list_linked_files(html: str) -> list[ExportedFile]:
    """The distinct files that `html` offers for download."""
    return list(dict.fromkeys(_decode_file(match) for match in _DATA_URL.finditer(html) if match["name"]))


def _decode_file(match: re.Match[str]) -> ExportedFile:
    file = ExportedFile(re.sub(r"[^\w.-]", "_", unescape(match["name"] or "")), base64.b64decode(match[4]))
    return replace(file, name=file.name or f"figure-{file.digest}{mimetypes.guess_extension(match['type']) or ''}")


def add_table_borders(html: str) -> str:
    return _TABLE_TAG.sub(lambda match: _TABLE_STYLES[match[0]], html)


def add_element(parent: Element, tag: str, text: object = None, /, **attributes: str) -> Element:
    """Characters that XML cannot hold are replaced, since one would make the whole file unreadable."""
    element = SubElement(parent, tag, {name: clean_xml_text(value) for name, value in attributes.items()})
    element.text = None if text is None else clean_xml_text(str(text))
    return element


def clean_xml_text(text: str) -> str:
    return _INVALID_XML_CHARACTER.sub("\ufffd", text)


def format_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def join_paragraphs(fragments: Sequence[str]) -> str:
    return "".join(f"<div>{fragment}</div>" for fragment in fragments if fragment)


def check_export_size(byte_count: int) -> None:
    if byte_count > MAX_EXPORT_BYTES:
        message = gettext("The export is larger than %(limit)s MiB. Export fewer lessons at a time.")
        raise ExportError(message % {"limit": MAX_EXPORT_BYTES // MIB})
