"""Compare short texts."""

import re
import unicodedata
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape

# Not every combining mark: Thai vowels and tones distinguish words, and U+0338 is the stroke of ≠.
_ACCENT = re.compile(r"[\u0300-\u0337\u0339-\u036f]")
# A hat or a bar on a lone letter is notation: p̂ is not p.
_MARKED_SYMBOL = re.compile(r"(?<![^\W\d_]|[\u0300-\u036f])([^\W\d_][\u0302\u0304\u0305])(?![^\W\d_])")
# Letters that Unicode does not decompose into a base and an accent.
_BASE_LETTERS = str.maketrans("ıøØłŁđĐ", "ioOlLdD")
_PUNCTUATION = str.maketrans("‐‑‒–—−‘’“”", "------''\"\"")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")
_SPACING = re.compile(r"\s+|(?<=[^\W\d])-(?=[^\W\d])")
_QUOTED = re.compile(r"""(["'`])(.+)\1""")


@dataclass(frozen=True, slots=True)
class TextMatcher:
    case_sensitive: bool = False
    accent_sensitive: bool = False
    space_sensitive: bool = False
    wildcards: bool = False

    def normalise_text(self, text: str) -> str:
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).translate(_PUNCTUATION).strip()
        text = text.removesuffix(".") or text
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[2]
        if not self.case_sensitive:
            # I pairs with i in English and with ı in Turkish, so all four forms are one letter.
            text = text.casefold().replace("i\u0307", "i").replace("ı", "i")
        text = unicodedata.normalize("NFD", text)
        if not self.accent_sensitive:
            pieces = _MARKED_SYMBOL.split(text)
            pieces[::2] = [_ACCENT.sub("", piece).translate(_BASE_LETTERS) for piece in pieces[::2]]
            text = "".join(pieces)
        return text if self.space_sensitive else _SPACING.sub("", text)

    def matches_any(self, text: str, patterns: tuple[str, ...]) -> bool:
        actual, expected = self.normalise_text(text), map(self.normalise_text, patterns)
        if self.wildcards:
            return any(fnmatchcase(actual, "*".join(map(escape, pattern.split("*")))) for pattern in expected)
        return actual in expected
