"""Converts MathJax's TeX and MathML to the TeX that a course's Markdown accepts."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from grading.markup import find_markup_errors

_REPLACEMENTS = [
    (re.compile(r"(?<!\\)%.*\n"), "\n"),
    (re.compile(r"(?<!\\)%"), r"\\%"),
    (re.compile(r"\s+"), " "),
    (re.compile(r"\\(?:mbox|hbox|textnormal)\b"), r"\\text"),
    (re.compile(r"\\(?:nonumber|notag)\b|\\label\{[^{}]*\}"), ""),
    (re.compile(r"\\(begin|end)\{(?:eqnarray|align|split)\*?\}"), r"\\\1{aligned}"),
    (re.compile(r"\\(?:begin|end)\{(?:equation|displaymath)\*?\}"), ""),
    # Chromium misplaces a stretchy line over one letter.
    (re.compile(r"\\overline(?=\{[A-Za-z]\})"), r"\\bar"),
    # An empty group keeps `\frac{{a}}{b}` from being read as a placeholder.
    (re.compile(r"\{(?=\{ *[A-Za-z_][\w-]* *\}\})"), "{{}"),
    (re.compile(r"\\ $"), ""),
]
_TEMPLATES = {
    "mfrac": (2, r"\frac{{{0}}}{{{1}}}"),
    "mroot": (2, r"\sqrt[{1}]{{{0}}}"),
    "msub": (2, "{{{0}}}_{{{1}}}"),
    "msup": (2, "{{{0}}}^{{{1}}}"),
    "msubsup": (3, "{{{0}}}_{{{1}}}^{{{2}}}"),
    "munder": (2, r"\underset{{{1}}}{{{0}}}"),
    "mover": (2, r"\overset{{{1}}}{{{0}}}"),
    "munderover": (3, "{{{0}}}_{{{1}}}^{{{2}}}"),
}
_ACCENTS = dict.fromkeys("^ˆ\u0302", "hat") | dict.fromkeys("¯‾\u0304", "overline") | dict.fromkeys("~˜\u0303", "tilde")
_ESCAPES = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim "} | {char: f"\\{char}" for char in "{}$&#_%"}
MATHML_TAGS = {*_TEMPLATES, "math", "mi", "mn", "mo", "mtext", "mrow", "msqrt", "mfenced", "mtable", "mtr", "mtd"}
MATHML_TAGS |= {"semantics", "annotation", "mstyle"}


@lru_cache(maxsize=4096)
def normalise_latex(latex: str) -> str | None:
    """One line that the course's converter accepts, or None."""
    for pattern, replacement in _REPLACEMENTS:
        latex = pattern.sub(replacement, latex)
    latex = latex.strip()
    has_delimiter = "$" in re.sub(r"\\.", "", latex) or latex.endswith("\\")
    return None if has_delimiter or any(find_markup_errors(f"${latex}$", ())) else latex


def escape_latex(text: str) -> str:
    return "".join(_ESCAPES.get(char, char) for char in text)


def convert_mathml(node: Element) -> str:
    """Pandoc and most editors keep the TeX source as an annotation."""
    if (annotation := node.find("semantics/annotation[@encoding='application/x-tex']")) is not None:
        return annotation.text or ""
    children = [convert_mathml(child) for child in node if child.tag != "annotation"]
    text = re.sub(r"[\u2061-\u2064]", "", (node.text or "").strip())
    if node.tag == "mover" and len(node) == 2 and (accent := _ACCENTS.get((node[1].text or "").strip())):
        return rf"\{accent}{{{children[0]}}}"
    if node.tag in _TEMPLATES and len(children) == _TEMPLATES[node.tag][0]:
        return _TEMPLATES[node.tag][1].format(*children)
    match node.tag:
        case "mtext":
            return rf"\text{{{escape_latex(node.text or '')}}}"
        case "mi" if len(text) > 1:
            return rf"\mathrm{{{escape_latex(text)}}}"
        case "msqrt":
            return rf"\sqrt{{{' '.join(children)}}}"
        case "mfenced":
            return escape_latex(node.get("open", "(")) + ", ".join(children) + escape_latex(node.get("close", ")"))
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(children) + r"\end{matrix}"
        case "mtr":
            return " & ".join(children)
    return escape_latex(text) + " ".join(children)
