"""Rounding and locale-aware formatting of numbers."""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol

_DECIMAL_CONTEXT = Context(prec=400, rounding=ROUND_HALF_UP)
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@lru_cache(maxsize=64)
def uses_decimal_comma(locale: str) -> bool:
    try:
        return get_decimal_symbol(Locale.parse(locale.replace("-", "_"))) == ","
    except UnknownLocaleError, ValueError:
        return False


def get_last_digit_exponent(number: float, digits: int | None, decimals: int | None) -> int:
    """The power of ten of the last required digit."""
    if decimals is not None:
        return -decimals
    return (math.floor(math.log10(abs(number))) if number else 0) - (digits or 1) + 1


def round_number(number: float, digits: int | None, decimals: int | None) -> Decimal:
    """Round half away from zero. If `digits` and `decimals` are None, only floating-point noise is removed."""
    exact = Decimal(f"{number:.12g}")
    if digits is None and decimals is None:
        return exact
    result = exact.quantize(
        Decimal(1).scaleb(get_last_digit_exponent(number, digits, decimals)), context=_DECIMAL_CONTEXT
    )
    if decimals is None and result.adjusted() > exact.adjusted():  # 9.996 became 10.00, which is a digit too many
        result = result.quantize(
            Decimal(1).scaleb(get_last_digit_exponent(float(result), digits, None)), context=_DECIMAL_CONTEXT
        )
    return result if result else abs(result)


def format_decimal(number: Decimal) -> str:
    """Machine-readable notation."""
    return f"{number:f}" if not number or -7 < number.adjusted() < 15 else f"{number:e}"


def localise_number(number: str, locale: str, *, latex: bool = False) -> str:
    """Convert the output of `format_decimal` to the notation of `locale`."""
    mantissa, _, exponent = number.partition("e")
    if uses_decimal_comma(locale):
        mantissa = mantissa.replace(".", "{,}" if latex else ",")
    if latex:
        return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa
    return mantissa.replace("-", "−") + (f" × 10{str(int(exponent)).translate(_SUPERSCRIPT)}" if exponent else "")


@dataclass(frozen=True, slots=True)
class Value:
    """What `{{ name }}` prints: an unrounded number with its digits, or a level."""

    value: float | str
    digits: int | None = None
    decimals: int | None = None

    @property
    def rounded_value(self) -> float:
        return float(round_number(float(self.value), self.digits, self.decimals))

    def text(self, locale: str = "en", *, latex: bool = False) -> str:
        if isinstance(self.value, str):
            return self.value
        return localise_number(self.code, locale, latex=latex)

    @property
    def code(self) -> str:
        """The value as a code literal, independent of locale."""
        return (
            self.value
            if isinstance(self.value, str)
            else format_decimal(round_number(self.value, self.digits, self.decimals))
        )
