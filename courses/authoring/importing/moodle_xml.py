"""Parses a Moodle XML file into question elements with their categories."""

import html
import math
import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from django.utils.translation import gettext as _

from courses.authoring.importing.report import BankError, ImportReport, QuestionError
from courses.content.files import MIB

MAX_BANK_BYTES = 64 * MIB
MAX_QUESTION_COUNT = 20_000
MAX_TAG_COUNT = 4_000_000
_DEFAULT_DESCRIPTION = "The default category for"
_CONTEXT_NAME = re.compile(r"\$\w+\$|top")
_CATEGORY_SEPARATOR = re.compile(r"(?<!/)/(?!/)")  # A doubled slash is part of a name.


@dataclass(frozen=True)
class BankQuestion:
    name: str
    category: tuple[str, ...]
    element: Element

    @property
    def type(self) -> str:
        return self.element.get("type", "")


def read_questions(data: bytes, report: ImportReport) -> list[BankQuestion]:
    root = _parse_xml(data)
    if root.tag != "quiz":
        raise BankError(_("This is not Moodle XML: its root element is <%(tag)s>, not <quiz>.") % {"tag": root.tag})
    questions: list[BankQuestion] = []
    category: tuple[str, ...] = ()
    for element in root.iterfind("question"):
        if element.get("type") == "category":
            category = _parse_category(element.findtext("category/text", ""))
            description = element.findtext("info/text", "").strip()
            if description and not description.startswith(_DEFAULT_DESCRIPTION):
                report.add_change(_("The description of a category was left out."), " / ".join(category) or "top")
        else:
            name = _clean_name(element.findtext("name/text", ""))
            questions.append(BankQuestion(name or f"#{len(questions) + 1}", category, element))
    if not questions:
        raise BankError(_("The file has no questions."))
    if len(questions) > MAX_QUESTION_COUNT:
        raise BankError(_("The file has over %(count)d questions. Split it.") % {"count": MAX_QUESTION_COUNT})
    return questions


def _parse_xml(data: bytes) -> Element:
    if len(data) > MAX_BANK_BYTES:
        raise BankError(_("The file is over %(size)d MiB.") % {"size": MAX_BANK_BYTES // MIB})
    if data.count(b"<") > MAX_TAG_COUNT:
        raise BankError(_("The file has over %(count)d tags. Split it.") % {"count": MAX_TAG_COUNT})
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _reject_definitions
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise BankError(_("This is not readable XML: %(error)s.") % {"error": error}) from error
    return builder.close()


def _reject_definitions(_name: str, system_id: str | None, _public_id: str | None, has_subset: object) -> None:
    if system_id or has_subset:
        raise BankError(_("The file has a DOCTYPE that can define entities. Moodle writes none, so remove it."))


def _parse_category(path: str) -> tuple[str, ...]:
    names = [_clean_name(name.replace("//", "/")) for name in _CATEGORY_SEPARATOR.split(path)]
    while names and _CONTEXT_NAME.fullmatch(names[0]):
        del names[0]
    return tuple(filter(None, names))


def _clean_name(name: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", html.unescape(name)).split())[:255]


def get_text(element: Element | None, path: str = "text") -> str:
    """Some generators write HTML as child elements instead of escaping it."""
    if element is None or (node := element.find(path)) is None:
        return ""
    if len(node):
        return html.escape(node.text or "") + "".join(tostring(child, "unicode", method="html") for child in node)
    return (node.text or "").strip()


def get_flag(element: Element, path: str, default: bool = False) -> bool:
    return default if element.find(path) is None else get_text(element, path) not in ("", "0", "false")


def get_number(element: Element, path: str, default: float = 0.0) -> float:
    return parse_float(text) if (text := get_text(element, path)) else default


def parse_float(text: str) -> float:
    try:
        if math.isfinite(number := float(text.replace(",", "" if "." in text else "."))):
            return number
    except ValueError:
        pass
    raise QuestionError(_("“%(text)s” is not a number.") % {"text": text[:50]})
