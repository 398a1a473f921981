"""Map the many ways of writing a digit, a sign or a space to ASCII.

NFKC is no use here: it turns 10⁴ into 104 and 1½ into 11⁄2.
"""

import re
import unicodedata

_ASCII_EQUIVALENTS = {
    "-": "−‐‑‒–—―﹣˗➖",
    "*": "×⋅∙·∗✕✖",
    "/": "÷⁄∕",
    ".": "٫。",
    ",": "،、",
    "'": "’‘ʼ٬",
    '"': "“”„",
    "%": "٪﹪",
    "=": "≈≃≅≐∼",
    "^": "ˆ",
    "°": "º˚",
    "°F": "℉",
    "°C": "℃",
    "<=": "≤⩽",
    ">=": "≥⩾",
    "!=": "≠",
    "...": "…",
    "pi": "π",
    "e": "ℯ𝑒",
}
_TABLE = {
    ord(character): ascii_text for ascii_text, characters in _ASCII_EQUIVALENTS.items() for character in characters
}
_TABLE.update({full_width: chr(full_width - 0xFEE0) for full_width in range(0xFF01, 0xFF5F)})
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_SUPERSCRIPT_TABLE = str.maketrans(_SUPERSCRIPTS, "0123456789+-")
_POWER = re.compile(f"[{_SUPERSCRIPTS}]+")
_THIN_GROUP_SPACE = re.compile(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))|(?<=\d{3})[\u2009\u202f](?=\d{1,2}(?![\d.,]))")
# British journals raise the decimal point. Between two whole numbers and nothing else, a product is far less likely.
_RAISED_POINT = re.compile(r"^(\s*\W?\d+)·(?=\d+\s*%?\s*$)")


def normalise_text(text: str) -> str:
    if text.isascii():
        return text.replace("\t", "  ").replace("\r", "")
    text = _RAISED_POINT.sub(r"\1.", _THIN_GROUP_SPACE.sub("", text))
    text = _POWER.sub(lambda power: f"^({power[0].translate(_SUPERSCRIPT_TABLE)})", text)
    return "".join(map(_normalise_character, text.translate(_TABLE)))


def _normalise_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if character == "\r" or unicodedata.category(character) == "Cf":  # zero-width and direction marks
        return ""
    if character.isspace() and character != "\n":
        return "  " if character == "\t" else " "
    return character
