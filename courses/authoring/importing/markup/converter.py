"""Writes a sanitised element tree as Markdown."""

import re
import textwrap
from collections.abc import Iterator
from typing import Protocol
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from courses.authoring.importing.markup.inline import Run, create_fence, format_code, format_line
from courses.authoring.importing.markup.list_labels import format_label, get_numbering
from courses.authoring.importing.markup.maths import convert_mathml, escape_latex, normalise_latex
from courses.authoring.importing.markup.tree import REMOVED_TAGS, parse_text
from courses.authoring.importing.report import QuestionError

MAX_TAG_COUNT = 20_000
_MAX_INDENT_DEPTH = 5  # The Markdown parser drops content that is nested much deeper.
_MAX_SPAN = 30
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PARAGRAPH_TAGS = {"p", "div", "hr", "li", "dl", "dt", "dd", "figure", "figcaption", "center", "section", "details"}
_PARAGRAPH_TAGS |= {"summary", "article", "aside", "header", "footer", "blockquote", *_HEADINGS}
_MARKERS = dict.fromkeys(("b", "strong", *_HEADINGS), "**") | dict.fromkeys(("i", "em", "u", "var", "cite"), "_")
_MARKERS |= dict.fromkeys(("s", "del", "strike"), "~~")
_SCRIPT_CHARACTERS = "0123456789+-−"
_SCRIPTS = {
    "sup": ("^", str.maketrans(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")),
    "sub": ("_", str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋")),
}
_REMOVED_ELEMENT = re.compile(rf"<({'|'.join(sorted(REMOVED_TAGS))})[\s/>]", re.IGNORECASE)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_COLOUR_STYLE = re.compile(r"color\s*:", re.IGNORECASE)
_MARKUP = re.compile(r"[<&{$\\\x00-\x1f\x7f-\x9f]")
_LINE_BREAK = "\\\n"


class Resources(Protocol):
    def add_change(self, message: str) -> None: ...

    def convert_image(self, source: str, alternative: str) -> Run: ...

    def convert_link(self, url: str, label: str, file_name: str) -> Run: ...


def convert_text(source: str, text_format: str, resources: Resources, *, is_inline: bool = False) -> str:
    """With `is_inline`, the result is one paragraph, as an option or a feedback message must be."""
    if not _MARKUP.search(source) and text_format != "markdown":
        return format_line([Run(source)])
    if source.count("<") > MAX_TAG_COUNT:
        raise QuestionError(_("A text has over %(count)d HTML tags.") % {"count": MAX_TAG_COUNT})
    if text_format != "plain_text":
        for tag in sorted({tag.lower() for tag in _REMOVED_ELEMENT.findall(source)}):
            resources.add_change(_("The HTML element <%(tag)s> was removed.") % {"tag": tag})
    if "multilang" in source or "{mlang" in source:
        resources.add_change(_("A text in several languages shows all of them."))
    return _Writer(resources, is_inline, 0).write_document(parse_text(source, text_format))


class _Writer:
    def __init__(self, resources: Resources, is_inline: bool, depth: int) -> None:
        self.resources, self.is_inline, self.depth = resources, is_inline, depth
        self.blocks: list[str] = []
        self.lines: list[str] = []  # of the open paragraph
        self.runs: list[Run] = []  # of the open line

    def write_document(self, node: Element, markers: tuple[str, ...] = ()) -> str:
        self._write_children(node, markers)
        self._end_paragraph()
        return (_LINE_BREAK if self.is_inline else "\n\n").join(self.blocks)

    def _end_line(self) -> str:
        line = format_line(self.runs) if any(run.text.strip() for run in self.runs) else ""
        if line:
            self.lines.append(line)
        self.runs = []
        return line

    def _end_paragraph(self) -> None:
        self._end_line()
        if self.lines:
            self.blocks.append(_LINE_BREAK.join(self.lines))
        self.lines = []

    def _add_block(self, markdown: str) -> None:
        self._end_paragraph()
        if markdown:
            self.blocks.append(markdown)

    def _write_children(self, node: Element, markers: tuple[str, ...]) -> None:
        self.runs.append(Run(node.text or "", False, markers))
        for child in node:
            self._write_element(child, markers)
            self.runs.append(Run(child.tail or "", False, markers))

    def _write_element(self, node: Element, markers: tuple[str, ...]) -> None:
        if "hidden" in node.attrib or _HIDDEN_STYLE.search(node.get("style", "")):
            self.resources.add_change(_("Hidden text was removed."))
            return
        if node.tag == "font" or _COLOUR_STYLE.search(node.get("style", "")):
            self.resources.add_change(_("Text colours were removed."))
        if node.tag in _MARKERS:
            markers = tuple(sorted({*markers, _MARKERS[node.tag]}))
        can_indent = not self.is_inline and self.depth < _MAX_INDENT_DEPTH
        match node.tag:
            case "br":
                if not self._end_line():
                    self._end_paragraph()
            case "tex" | "math":
                latex = convert_mathml(node) if node.tag == "math" else _extract_text(node)
                self._write_maths(latex, markers, is_display=node.get("display") == "block")
            case "sup" | "sub":
                self._write_script(node, markers)
            case "code" | "tt" | "kbd" | "samp":
                code = " ".join(_extract_text(node).split())
                self.runs.append(Run(format_code(code), True, markers) if code else Run(" "))
            case "pre":
                self._write_listing(_extract_text(node).expandtabs().strip("\n").rstrip())
            case "img":
                alternative = " ".join((node.get("alt") or node.get("title", "")).split())
                self.runs.append(self.resources.convert_image(node.get("src", ""), alternative))
            case "a" if node.get("href") or _extract_text(node).strip():
                self._write_link(node, markers)
            case "ul" | "ol":
                self._write_list(node, markers, can_indent and get_numbering(node) == "1")
            case "table":
                self._write_table(node)
            case "blockquote" if can_indent:
                quoted = _Writer(self.resources, False, self.depth + 1).write_document(node, markers)
                self._add_block(textwrap.indent(quoted, "> ", lambda _line: True))
            case tag if tag in _PARAGRAPH_TAGS:
                self._end_paragraph()
                self._write_children(node, markers)
                self._end_paragraph()
            case _:
                self._write_children(node, markers)

    def _write_maths(self, source: str, markers: tuple[str, ...], *, is_display: bool = False) -> None:
        if not source.strip():
            return
        if (latex := normalise_latex(source)) is None:
            self.resources.add_change(_("A formula cannot be typeset, and is shown as its TeX source."))
            self.runs.append(Run(format_code(" ".join(source.split())), True, markers))
        elif latex and is_display and not self.is_inline:
            self._add_block(f"$${latex}$$")
        elif latex:
            self.runs.append(Run(rf"$\displaystyle {latex}$" if is_display else f"${latex}$", True, markers))

    def _write_script(self, node: Element, markers: tuple[str, ...]) -> None:
        operator, characters = _SCRIPTS[node.tag]
        text = _extract_text(node).strip()
        if set(text) <= set(_SCRIPT_CHARACTERS):
            self.runs.append(Run(text.translate(characters), False, markers))
        else:
            self._write_maths(rf"{{}}{operator}{{\text{{{escape_latex(text)}}}}}", markers)

    def _write_listing(self, code: str) -> None:
        if self.is_inline:
            # Ordinary spaces would collapse, and misalign the columns of printed output.
            lines = [format_code(line.replace(" ", "\xa0")) for line in code.split("\n") if line.strip()]
            self._add_block(_LINE_BREAK.join(lines))
        elif code:
            self._add_block(f"{create_fence(code, 3)}\n{code}\n{create_fence(code, 3)}")

    def _write_link(self, node: Element, markers: tuple[str, ...]) -> None:
        for image in node.iter("img"):
            self._write_element(image, markers)
        text = _extract_text(node)
        link = self.resources.convert_link(node.get("href", ""), " ".join(text.split()), node.get("download", ""))
        before, after = (Run(" " if char.isspace() else "", False, markers) for char in (text[:1], text[-1:]))
        self.runs += [before, link._replace(markers=markers), after]

    def _write_list(self, node: Element, markers: tuple[str, ...], can_indent: bool) -> None:
        start = int(text) if re.fullmatch(r"[0-9]{1,6}", text := node.get("start", "")) else 1
        items = []
        for number, item in enumerate(node, start):
            label = "-" if node.tag == "ul" else format_label(number, get_numbering(node))
            wrapper = Element("div")
            wrapper.append(item)
            body = _Writer(self.resources, self.is_inline, self.depth + 1).write_document(wrapper, markers)
            if can_indent:
                items.append(f"{label} {textwrap.indent(body, ' ' * (len(label) + 1)).lstrip(' ')}")
            else:
                separator = "\n\n" if not self.is_inline and body.startswith(("```", "$$", "|", "- ", "> ")) else " "
                items.append(f"{format_line([Run(label)])}{separator}{body}".strip())
        self.runs.append(Run(node.text or "", False, markers))
        self._add_block((_LINE_BREAK if self.is_inline else "\n" if can_indent else "\n\n").join(items))

    def _write_table(self, node: Element) -> None:
        for caption in node.iterfind("caption"):
            self._add_block(self._convert_cell(caption))
        rows = list(self._read_rows(node))
        if not (width := max(map(len, rows), default=0)):
            return
        if self.is_inline:
            self.resources.add_change(_("A table inside an option, a feedback message or a cell became lines of text."))
            self._add_block(_LINE_BREAK.join(filter(None, (" | ".join(row).strip() for row in rows))))
            return
        cells = [[cell.replace("|", r"\|") for cell in row] + [""] * (width - len(row)) for row in rows]
        self._add_block("\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * width, *cells[1:]]))

    def _read_rows(self, table: Element) -> Iterator[list[str]]:
        """Markdown has no merged cells, so the cells that one covers are empty."""
        covered: set[tuple[int, int]] = set()
        for row_index, row in enumerate(table.iterfind("*/tr")):
            cells: list[str] = []
            for cell in row:
                while (row_index, len(cells)) in covered:
                    cells.append("")
                height, width = (_parse_span(cell.get(name, "")) for name in ("rowspan", "colspan"))
                if height * width > 1:
                    self.resources.add_change(_("Merged table cells were split."))
                covered |= {(row_index + y, len(cells) + x) for y in range(1, height) for x in range(width)}
                cells += [self._convert_cell(cell), *[""] * (width - 1)]
            yield cells

    def _convert_cell(self, cell: Element) -> str:
        return _Writer(self.resources, True, self.depth).write_document(cell).replace(_LINE_BREAK, " ")


def _parse_span(text: str) -> int:
    return min(int(text), _MAX_SPAN) if re.fullmatch(r"[1-9][0-9]{0,3}", text) else 1


def _extract_text(node: Element) -> str:
    texts = ("\n" if child.tag == "br" else _extract_text(child) for child in node)
    return (node.text or "") + "".join(text + (child.tail or "") for text, child in zip(texts, node, strict=True))
