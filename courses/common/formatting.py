"""Scores formatted for the active language."""

from decimal import Decimal

from babel.numbers import format_percent
from django.template.defaultfilters import floatformat

from grading.core.languages import get_language


def percent(fraction: float | None) -> str:
    if fraction is None:
        return ""
    # Only a full score may display as 100%.
    return format_percent(min(fraction, 0.99) if fraction < 1 else fraction, locale=get_language())


def points(value: float | Decimal | None) -> str:
    return "" if value is None else floatformat(round(value, 2), "-2")
