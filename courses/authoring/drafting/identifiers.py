"""Column identifiers that need no quoting in R, Python or a formula. The original names become axis labels."""

import keyword
import re
import unicodedata
from collections.abc import Iterable, Mapping

from glmkit.formula.syntax import RESERVED_WORDS

# Keywords of both languages, and names that the generated code and formulas use.
RESERVED_NAMES = {
    *keyword.kwlist,
    *RESERVED_WORDS,
    "TRUE",
    "FALSE",
    "NA",
    "Inf",
    "C",
    "I",
    "Q",
    "np",
    "pd",
    "sm",
    "smf",
    "plt",
}
TRANSLITERATIONS = str.maketrans({"ı": "i", "ß": "ss", "ø": "o", "Ø": "O", "%": " percent ", "#": " number "})


def to_identifier(original: str, fallback: str) -> str:
    letters = unicodedata.normalize("NFKD", original.translate(TRANSLITERATIONS)).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[A-Za-z0-9]+", letters))[:40]
    if not name or name[0].isdigit():
        name = f"{fallback}_{name}".rstrip("_")
    return f"{name}_" if name in RESERVED_NAMES else name


def create_identifiers(columns: Iterable[str]) -> dict[str, str]:
    originals = list(columns)
    names = {
        name: name for name in originals if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and name not in RESERVED_NAMES
    }
    for position, column in enumerate(originals, 1):
        if column not in names:
            name = to_identifier(column, f"x{position}")
            while name in names.values():
                name += f"_{position}"
            names[column] = name
    return {column: names[column] for column in originals}


def rename_formula_columns(formula: str, names: Mapping[str, str]) -> str:
    """A non-identifier column name may be unquoted, in backticks, or in patsy's Q("name")."""
    renamed = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if names[name] != name)
    if not renamed:
        return formula
    pattern = rf"""`({renamed})`|Q\(["']({renamed})["']\)|"[^"]*"|'[^']*'|`[^`]*`|(?<![\w.])({renamed})(?![\w.(])"""
    return re.sub(pattern, lambda match: names.get(match[1] or match[2] or match[3], match[0]), formula)
