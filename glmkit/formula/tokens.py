"""Splits a formula into numbers, names, strings and symbols."""

import re
import unicodedata
from dataclasses import dataclass

from glmkit.errors import FormulaError

# Unicode variants of R's symbols. The mapping is one character to one, so offsets are preserved.
HOMOGLYPHS = str.maketrans(
    dict.fromkeys("−‐‑‒–—﹣－", "-")
    | dict.fromkeys("∼˜～〜", "~")
    | dict.fromkeys("×∗＊", "*")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("\u200b\ufeff\u2060", " ")
    | {"ˆ": "^", "＋": "+", "（": "(", "）": ")", "：": ":"}
)
TOKEN_PATTERN = re.compile(
    r"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<quoted>`[^`]+`)
    |(?P<symbol>%in%|%/%|%%|\*\*|\|\||[<>=!]=|[-+*/^:~(),\[\]<>=!&|])""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Token:
    kind: str  # number, name, string, symbol or end
    value: str
    start: int
    end: int


def is_name_character(character: str) -> bool:
    # Combining marks count as letters: Thai and Devanagari names require them.
    return character in "._" or unicodedata.category(character)[0] in "LMN"


def tokenize(source: str) -> list[Token]:
    text = source.translate(HOMOGLYPHS)
    tokens = []
    start = 0
    while start < len(text):
        match = TOKEN_PATTERN.match(text, start)
        end = match.end() if match else _find_name_end(text, start)
        kind = match.lastgroup if match else "name"
        if kind == "string":
            tokens.append(Token("string", re.sub(r"\\(.)", r"\1", source[start + 1 : end - 1]), start, end))
        elif kind == "quoted":
            tokens.append(Token("name", source[start + 1 : end - 1], start, end))
        elif kind != "space":
            tokens.append(Token(str(kind), "^" if text[start:end] == "**" else text[start:end], start, end))
        start = end
    return [*tokens, Token("end", "", len(text), len(text))]


def _find_name_end(text: str, start: int) -> int:
    end = start
    while end < len(text) and is_name_character(text[end]):
        end += 1
    if end == start:
        code = "unclosed" if text[start] in "\"'`" else "unexpected-text"
        rendered = text[start] if text[start].isprintable() else f"U+{ord(text[start]):04X}"
        raise FormulaError(code, {"text": rendered, "position": start + 1}, (start, start + 1))
    return end
