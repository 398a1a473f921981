"""The labels of an ordered list's items. Options such as "i and iii only" refer to them."""

import re
from string import ascii_lowercase
from xml.etree.ElementTree import Element

_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*(lower|upper)-(alpha|latin|roman)")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def get_numbering(node: Element) -> str:
    """A value of HTML's `type` attribute. Moodle's editor writes a style instead."""
    if node.tag == "ol" and (style := _LIST_STYLE.search(node.get("style", "").lower())):
        letter = "i" if style[2] == "roman" else "a"
        return letter.upper() if style[1] == "upper" else letter
    return numbering if (numbering := node.get("type", "")) in ("a", "A", "i", "I") else "1"


def format_label(number: int, numbering: str) -> str:
    label = str(number)
    if numbering.lower() == "a":
        label = ascii_lowercase[(number - 1) % 26]
    elif numbering.lower() == "i" and 0 < number < 40:
        label = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
    return f"{label.upper() if numbering.isupper() else label}."
