"""Strip the text around a number: console output from R, NumPy or pandas, labels, and units.

A one-line input turns a pasted line break into a space, so nothing here relies on line breaks alone.
"""

import re
from collections.abc import Iterator

from grading.numbers.grammar import get_canonical_name

_CONSOLE_NOISE = re.compile(
    r"""
      ^[ ]*(?:\#\#|\#>)                             # knitr and reprex
    | ^[ ]*(?:>|>>>|In[ ]?\[\d+\]:)[ ].*\n          # the command itself
    | Out[ ]?\[\d+\]:
    | attr\(,"conf\.level"\)\s*\[1\]\s*[\d.]+       # after the conf.int of a test
    | ^\s*[\d.]+[ ]percent[ ]confidence[ ]interval:
    | \bConfidenceInterval(?=\() | (?<=\()low= | (?<=,[ ])high=
    | Waiting[ ]for[ ]profiling[ ]to[ ]be[ ]done\.*
    | (?:Name:[^\n]*?,[ ]*)?dtype:[ ]*\w+
    | ,[ ]*dtype=[\w.'"]+
    | (?<!\S)(?:\[\d+,\]|\[,\d+\])
    | (?<!\S)\[\[?1\]\]?(?=\s+[-\d."\[])
    | 'log[ ]Lik\.' | \(df[ ]?=[ ]?\d+\)(?!\.\w)
    | \((?:to[ ])?\d[ ]?(?:s\.?f|d\.?p|sig\w*|dec\w*)[^\d()]*\) | \(rounded\)
    | ^\*\*(?=.*\*\*$) | ^[*xX][ ]?(?=\d+[.,]\d+$)  # bold, and the sign of a factor
    | (?<=\d)'[a-zçğıöşü]+                          # a Turkish suffix
    | (?<=[\d%])[ ]\((?:at[ ])?\d+[ ]?°[FC]\)       # where the value holds
    | (?<=\d)(?:[ ]\*{1,3}|\*\*)[ ]*$               # significance stars
    | \b(?:np\.|numpy\.)?(?:float\d*|int\d\d|array|tensor|c|Decimal)(?=\()
    | \\left | \\right | \\(?=exp|log|ln|sqrt|%) | [$`"]
    """,
    re.VERBOSE | re.MULTILINE,
)
_REPLACEMENTS = [
    (re.compile(r"\+ ?/ ?-|\+-(?= )|\\pm"), "±"),
    (re.compile(r"\+ ?\(-([\d.]+), ?\+?\1\)(?= ?\*)"), r"± \1"),  # R's + c(-1, 1) *
    (re.compile(r"\\times|\\cdot"), "*"),
    (re.compile(r"\\[dt]?frac(\{(?:[^{}]|\{[^{}]*\})*\})(\{(?:[^{}]|\{[^{}]*\})*\})"), r"(\1/\2)"),
    # 15 - 0.23(29) is a product, but 0.589(0.065) alone is an estimate with its standard error.
    (re.compile(r"(?<=\d)( ?[-+] ?[\d.,]+)(?=\(-?[\d.,]+\))"), r"\1*"),
    (re.compile(r"(?<=[\u0e01-\u0e4e])(?=\d)(?<!ร้อยละ)"), " "),  # Thai has no spaces between words
    (re.compile(r"\\approx|<-(?= )|~=|^\s*~"), "="),
    (re.compile(r"(?<=\d) ?(?:per ?cent\b|protsenti?\b|เปอร์เซ็นต์)|(?:\byüzde|ร้อยละ) ?(?=\d)", re.IGNORECASE), "%"),
    (re.compile(r"\b(?:minus|negative|eksi|miinus) (?=\d)", re.IGNORECASE), "-"),
]
_DECREASE = r"(?:decrease[sd]?|less|lower|fewer|smaller|drop|reduction|azal\w*|düş\w*|daha az|väiksem|vähem|ลดลง)"
_PERCENT_DECREASE = re.compile(
    rf"(?:a )?([\d.,]+ ?%|% ?[\d.,]+) {_DECREASE}|{_DECREASE} (?:of |by )?([\d.,]+ ?%)", re.IGNORECASE
)
# Words that change the value, and so must not be ignored.
_VALUE_CHANGING_WORD = re.compile(
    rf"{_DECREASE}|or|and|to|not|than|plus|minus|negative|half|twice|squared|cubed|root|over|under|below|above|inverse|k|i"
    r"|least|most|nan|inf|(?:hundred|thousand|[mb]illion)(?:th)?s?|bin|milyon|değil|veya|tuhat|miljonit?|või|พัน|ล้าน",
)
_WORD = r"(?:[^\W\d]|[\u0300-\u036f\u0e31-\u0e4e])++"
_UNIT = re.compile(
    rf"(?<=[\d%)])(?:\s*°\s*[FC]?|[xFCg*]|kg|[cm]m|-fold|-kord\w*|(?=[\u0e01-\u0e2eเ]){_WORD})?(?:[\s/]+°?{_WORD})*$"
)
_REMARK = re.compile(r" \(([^\d()]+)\)$|, ([^\d()]+)$")
_LABEL = re.compile(r"(\(?[^\W\d]\S*(?<![-+*/^(,<>]))\s+(?![+*/^]|-\s)")
_INDEX = re.compile(r"\d+(?:(?:\s{2,}|\n)(?=-?\d)| (?=(?:\d{1,2}|\d{4,})\.\d))")
_PERCENTILE_HEADING = re.compile(r"\d{1,2}(?:\.\d+)? %\s+(?=-?\d)")
_OPENING, _CLOSING = "([{", ")]}"


def strip_noise(text: str) -> str:
    text = _CONSOLE_NOISE.sub("", text)
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    text = text.strip()
    return f"-{decrease[1] or decrease[2]}" if (decrease := _PERCENT_DECREASE.fullmatch(text)) else text


def find_outside_brackets(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    depth = position = 0
    for match in pattern.finditer(text):
        skipped = text[position : match.start()]
        depth += sum(map(skipped.count, _OPENING)) - sum(map(skipped.count, _CLOSING))
        position = match.start()
        if depth == 0:
            yield match


def strip_brackets(text: str, opening: str = _OPENING, closing: str = _CLOSING) -> str:
    """The text inside any brackets that enclose all of it."""
    text = text.strip()
    while len(text) > 1 and text[0] in opening and text[-1] in closing and _is_balanced(text[1:-1]):
        text = text[1:-1].strip()
    return text


def _is_balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character in _OPENING) - (character in _CLOSING)
        if depth < 0:
            return False
    return depth == 0


def _is_ignorable(word: str) -> bool:
    return word == "OR" or not (_VALUE_CHANGING_WORD.fullmatch(word.lower()) or get_canonical_name(word))


def strip_labels(text: str) -> str:
    """Drop the words before a number: "weight", "(Intercept)", "about"."""
    while (label := _LABEL.match(text)) and _is_balanced(label[1]) and (label[1] == "lower" or _is_ignorable(label[1])):
        text = text[label.end() :]
    return text


def strip_unit(text: str) -> str:
    """Drop what follows a number: "°F", "times", "satellites per kg", "(almost certain)"."""
    unbracketed = _REMARK.sub(r" \1\2", text)
    unit = _UNIT.search(unbracketed)
    return unbracketed[: unit.start()] if unit and all(map(_is_ignorable, re.findall(_WORD, unit[0]))) else text


def strip_index(text: str) -> str:
    """Drop the row number that R or pandas prints before a single value, or the heading of a confidence limit."""
    index = _INDEX.match(text) or _PERCENTILE_HEADING.match(text)
    return text[index.end() :] if index and len(text[index.end() :].split()) == 1 else text
