"""Convert our HTML and MathML to the JSON that `paper.typ` typesets.

Text reaches Typst only as JSON strings, so no author's or learner's text is ever parsed as Typst code.
"""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement

type Node = str | dict[str, Any]  # text, or {"tag": ..., "children": [...], further attributes}

_WHITESPACE = re.compile(r"[ \t\r\n]+")
# Function application and the like, which MathML marks and a font may draw.
_INVISIBLE_OPERATOR = re.compile("[\u2061-\u2064\ufe00-\ufe0f]")
_EM_LENGTH = re.compile(r"(-?\d*\.?\d+)em")
_MATH_TOKEN_TAGS = ("mi", "mn", "mo", "mtext")
_BLOCK_TAGS = frozenset(
    {"p", "div", "ul", "ol", "li", "table", "pre", "figure", "figcaption", "dl", "blockquote", "hr", "[document]"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "answer-space", "answer-options"}
)


@dataclass
class TreeBuilder:
    images: dict[str, bytes] = field(default_factory=dict)  # by the file name that the nodes use

    def convert_html(self, html: str) -> Node:
        return self._convert_element(BeautifulSoup(html, "html.parser"))

    def _convert_element(self, element: PageElement) -> Node:
        if not isinstance(element, Tag):
            # As in a browser, spaces beside a block are dropped. Typst would make a paragraph of them.
            text = _WHITESPACE.sub(" ", str(element))
            text = text.lstrip(" ") if _is_block(element.previous_sibling or element.parent) else text
            return text.rstrip(" ") if _is_block(element.next_sibling or element.parent) else text
        node: dict[str, Any] = {"tag": element.name}
        match element.name:
            case "math":
                return _convert_math(element) | {"is_block": element.get("display") == "block"}
            case "pre" | "code":
                return node | {"text": element.get_text().strip("\n")}
            case "img":
                content = base64.b64decode(str(element["src"]).partition(",")[2])
                self.images[name := hashlib.sha256(content).hexdigest()] = content
                return node | {"file": name, "alt": element.get("alt", "")}
            case "table":
                return node | self._convert_table(element)
            case "ul" | "ol" | "answer-options":
                items = [self._convert_element(item) for item in element.find_all("li", recursive=False)]
                return node | {"children": items, "attributes": element.attrs}
            case "a" if not element.has_attr("download") and element.get_text() != element.get("href"):
                node["url"] = element.get("href", "")
        children = [*filter(None, map(self._convert_element, element.children))]
        return node | {"children": children, "attributes": element.attrs}

    def _convert_table(self, table: Tag) -> dict[str, Any]:
        rows: list[list[dict[str, Any]]] = [
            [
                {
                    "body": self._convert_element(cell),
                    "span": int(str(cell.get("colspan", "1"))),
                    "align": _get_alignment(cell),
                }
                for cell in row.find_all(["th", "td"], recursive=False)
            ]
            for row in table.find_all("tr")
        ]
        header_row_count = len(table.thead.find_all("tr")) if table.thead else 0
        column_count = max((sum(cell["span"] for cell in row) for row in rows), default=1)
        return {"header": rows[:header_row_count], "rows": rows[header_row_count:], "column_count": column_count}


def _is_block(element: PageElement | None) -> bool:
    return isinstance(element, Tag) and element.name in _BLOCK_TAGS


def _get_alignment(cell: Tag) -> str:
    classes = cell.get_attribute_list("class")
    return "right" if {"number", "align-right"} & {*classes} else "center" if "align-center" in classes else "left"


def _convert_math(element: Tag) -> dict[str, Any]:
    node: dict[str, Any] = {"tag": element.name, "attributes": element.attrs}
    if element.name in _MATH_TOKEN_TAGS:
        return node | {"text": _INVISIBLE_OPERATOR.sub("", element.get_text())}
    if element.name == "mspace":
        width = _EM_LENGTH.fullmatch(str(element.get("width", "")))
        return node | {"width": float(width[1]) if width else 0.0}
    return node | {"children": [_convert_math(child) for child in element.children if isinstance(child, Tag)]}
