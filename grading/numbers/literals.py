"""Parse a numeric literal, distinguishing the decimal separator from group separators."""

import re
from decimal import Decimal

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers.notation import localise_number, uses_decimal_comma

MAX_EXPONENT = 300

MANTISSA = r"(?:(?:[1-9]\d{0,2}(?:[ ']\d{3}(?!\d))+|\d+)(?:[.,]\d+)*\.?|[.,]\d+)"
_COMMA_GROUPS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DOT_GROUPS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?")


def parse_literal(mantissa: str, exponent: str | None, locale: str) -> Decimal:
    """The number with exactly the digits that were typed."""
    if exponent and abs(int(exponent)) > MAX_EXPONENT:
        raise InvalidAnswerError("exponent-too-large", limit=MAX_EXPONENT)
    digits = mantissa.replace(" ", "").replace("'", "")
    if digits.count(",") + digits.count(".") <= 1:
        if "," in digits and not exponent and not uses_decimal_comma(locale) and _COMMA_GROUPS.fullmatch(mantissa):
            decimal = localise_number(digits.replace(",", "."), locale)
            raise InvalidAnswerError("ambiguous-comma", typed=digits, decimal=decimal, whole=digits.replace(",", ""))
        digits = digits.replace(",", ".")
    elif _COMMA_GROUPS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _DOT_GROUPS.fullmatch(digits):
        digits = digits.replace(".", "").replace(",", ".")
    else:
        raise InvalidAnswerError("unclear-separators", typed=mantissa[:40])
    return Decimal(f"{digits}e{exponent or 0}")
