"""Parse one number. Input never reaches `eval`, and this module has no access to the key."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers import cleanup
from grading.numbers.characters import normalise_text
from grading.numbers.expressions import evaluate
from grading.numbers.grammar import MAX_LENGTH, parse_learner_expression
from grading.numbers.literals import MANTISSA, parse_literal
from grading.numbers.notation import format_decimal, round_number

_EVALUATED_DIGITS = 7
_LITERAL = re.compile(
    rf"(?P<before>(?:[+-] ?)?(?:% ?)?|% ?[+-])(?P<mantissa>{MANTISSA})"
    r"(?:[eE](?P<exponent>[+-]?\d+)| ?[*xX] ?10 ?(?:\^|\*\*) ?(?P<open>[({])?(?P<power>[+-]?\d+)(?(open)[)}]))?"
    r"(?P<after> ?%)?"
)
_EQUALS = re.compile(r"(?<![<>!=])==?|(?<![\d:]):(?!:)(?=\s|[-\d(\[])|(?<=[^\W\d]\d):(?=\s)")
_LIST_SEPARATOR = re.compile(r"[,;]\s")
_BOUND = re.compile(r"(?:[^\W\d][^<>]*|Pr\(.*\)\s*)?<=?\s*(?=[\d.])")
_RESTATED = re.compile(r"(\S+)(?: \(|,? or )([^()]+)\)?")  # "0.25 (25%)"
_SPACED_DECIMALS = re.compile(r"-?\d+[.,]\d{3}(?: \d{3})* \d{1,3}")  # "0,999 75"
_FLATTENED_POWER = re.compile(r"^(\W?[\d.,]+ ?[×x] ?10)(?=[-−–]\d+$)")  # pasting drops the superscript of 2.5 × 10⁻⁴
_NO_NUMBER = ("unknown-name", "unexpected-text", "unfinished", "needs-brackets")


@dataclass(frozen=True, slots=True)
class Notation:
    locale: str = "en"
    allow_arithmetic: bool = True
    in_percent: bool = False  # the quantity is a percentage, so that 80% means 80


@dataclass(frozen=True, slots=True)
class ParsedNumber:
    value: float
    literal: Decimal | None = None  # the digits that were typed; None for arithmetic
    percent: bool = False
    bound: bool = False  # "< 2e-16"

    @property
    def text(self) -> str:
        number = round_number(self.value, _EVALUATED_DIGITS, None).normalize() if self.literal is None else self.literal
        return ("< " if self.bound else "") + format_decimal(number or abs(number))


def parse_number(
    text: str, locale: str = "en", *, allow_arithmetic: bool = True, in_percent: bool = False
) -> ParsedNumber:
    """Raises InvalidAnswerError, with a code from `grading.numbers.diagnoses`."""
    notation = Notation(locale, allow_arithmetic, in_percent)
    text = preprocess_text(text)
    if _SPACED_DECIMALS.fullmatch(text):
        text = text.replace(" ", "")
    if bound := _BOUND.match(text):
        return replace(parse_unlabelled(text[bound.end() :], notation), bound=True)
    if (restated := _RESTATED.fullmatch(text)) and all(_LITERAL.fullmatch(group) for group in restated.groups()):
        first, second = (parse_unlabelled(group, notation) for group in restated.groups())
        if first.value == second.value:
            return first
    return parse_labelled(cleanup.strip_index(text), notation)


def preprocess_text(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InvalidAnswerError("too-long", limit=MAX_LENGTH)
    text = normalise_text(_FLATTENED_POWER.sub(r"\1^", text.strip())).strip().rstrip(".,; ")
    return text if _LITERAL.fullmatch(text) else cleanup.strip_noise(text)


def extract_result(text: str) -> str:
    """The result at the end of "x = exp(0.59) = 1.8", or of "Rate ratio: 1.8"."""
    signs = list(cleanup.find_outside_brackets(_EQUALS, text))
    if not signs or any(cleanup.find_outside_brackets(_LIST_SEPARATOR, text[signs[0].end() : signs[-1].start()])):
        return text
    return text[signs[-1].end() :].strip()


def parse_labelled(text: str, notation: Notation) -> ParsedNumber:
    """A number with an optional label and unit."""
    if literal := _LITERAL.fullmatch(text):
        return _convert_literal(literal, notation)
    text = extract_result(text)
    try:
        return parse_unlabelled(text, notation)
    except InvalidAnswerError as error:
        if (stripped := cleanup.strip_unit(cleanup.strip_labels(text))) != text and any(map(str.isdigit, stripped)):
            return parse_unlabelled(stripped, notation)
        if error.code in _NO_NUMBER and not any(map(str.isdigit, text)):
            raise InvalidAnswerError("not-a-number") from error
        raise


def parse_unlabelled(text: str, notation: Notation) -> ParsedNumber:
    text = cleanup.strip_brackets(text).strip("'")
    if literal := _LITERAL.fullmatch(text):
        return _convert_literal(literal, notation)
    expression = parse_learner_expression(text, notation.locale, 1.0 if notation.in_percent else 0.01)
    if not notation.allow_arithmetic:
        raise InvalidAnswerError("no-arithmetic")
    try:
        return ParsedNumber(_require_finite(evaluate(expression)))
    except OverflowError as error:
        raise InvalidAnswerError("too-large") from error
    except ZeroDivisionError as error:
        raise InvalidAnswerError("division-by-zero") from error
    except ValueError as error:
        raise InvalidAnswerError("undefined") from error


def _convert_literal(literal: re.Match[str], notation: Notation) -> ParsedNumber:
    number = parse_literal(literal["mantissa"], literal["exponent"] or literal["power"], notation.locale)
    if "-" in literal["before"]:
        number = number.copy_negate()
    percent = "%" in literal["before"] or bool(literal["after"])
    if percent and not notation.in_percent:
        number = number.scaleb(-2)
    return ParsedNumber(_require_finite(float(number)), number, percent)


def _require_finite(value: float) -> float:
    if not math.isfinite(value):
        raise InvalidAnswerError("undefined" if math.isnan(value) else "too-large")
    return value
