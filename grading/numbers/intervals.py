"""Parse an interval. Expecting two numbers disambiguates commas and dashes."""

import re
from itertools import islice

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers import cleanup
from grading.numbers.notation import uses_decimal_comma
from grading.numbers.parser import (
    Notation,
    ParsedNumber,
    extract_result,
    parse_labelled,
    parse_unlabelled,
    preprocess_text,
)

Bounds = tuple[ParsedNumber, ParsedNumber]

_MAX_SPLITS = 12
_SPACE = re.compile(r"(?<![-+*/^\s])\s+(?![+*/^\s]|%(?!\d)|-\s|--)")
_DASH = re.compile(r"(?<=[\d)%°FC])\s*(?:--(?=\s)|-)")
# Ordered from least to most ambiguous.
_SEPARATORS = [
    re.compile(";"),
    re.compile(r"\s(?:to|and|ile|ila|ve|kuni|ja)\s|ถึง|และ|[&→]|->|\.{2,}|~|<=?[^<\d]*(?:\d\s*)?<=?", re.IGNORECASE),
    re.compile(r",\s|\s,"),
    _SPACE,
    _DASH,
    re.compile(","),
]
_LEVEL = re.compile(
    r"(?:\d\d(?:\.\d)? ?%|% ?\d\d)"
    r"(?: ?-?(?:C\.?I\b\.?|GA\b|U[VI]\b|interval|limits|Wald|profile|conf\w*|güven|usaldus\w*))+",
    re.I,
)
_PERCENTILES = re.compile(r"(?<!\S)(\d+\.?\d*) ?%(\s+|\s+-?[\d.]+\s+)(\d+\.?\d*) ?%(?=\s.*\d)", re.DOTALL)
_FUNCTION_CALL = re.compile(r"([\w.]+)(\(.*\))", re.DOTALL)
_AFTER_ESTIMATE = re.compile(r"(-?[\d.,]+%?) ([(\[].*[)\]])")
_ONE_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2} \d{3}\b")
_VALUE = re.compile(r"-?\d+(?:\.\d*)?(?:e[+-]?\d+)?")


def parse_interval(text: str, locale: str = "en", *, allow_arithmetic: bool = True, in_percent: bool = False) -> Bounds:
    """The two bounds, lower first. Raises InvalidAnswerError."""
    text = _PERCENTILES.sub(_strip_percentile_header, _LEVEL.sub("CI", preprocess_text(text)), count=1).strip()
    first, second = _parse_bounds(text, Notation(locale, allow_arithmetic, in_percent))
    if first.percent != second.percent and not in_percent:  # "58–63%"
        first, second = _convert_to_percent(first), _convert_to_percent(second)
    return (first, second) if first.value <= second.value else (second, first)


def _strip_percentile_header(percentages: re.Match[str]) -> str:
    """confint() heads its limits with their percentiles, which add up to 100."""
    return percentages[2] if abs(float(percentages[1]) + float(percentages[3]) - 100) < 1e-6 else percentages[0]


def _convert_to_percent(bound: ParsedNumber) -> ParsedNumber:
    if bound.percent or bound.literal is None:
        return bound
    return ParsedNumber(bound.value / 100, bound.literal.scaleb(-2), percent=True)


def _parse_bounds(text: str, notation: Notation) -> Bounds:
    if text.count("±") == 1:
        text = cleanup.strip_labels(extract_result(text))
        # "a ± b" is accepted even when `allow_arithmetic` is false, but both sides must then be literals.
        if not notation.allow_arithmetic:
            for side in text.split("±"):
                parse_labelled(side.strip(), notation)
        arithmetic_notation = Notation(notation.locale, True, notation.in_percent)
        return parse_labelled(text.replace("±", "-"), arithmetic_notation), parse_labelled(
            text.replace("±", "+"), arithmetic_notation
        )
    parse_error = None
    for candidate in dict.fromkeys([text, cleanup.strip_labels(extract_result(text))]):
        try:
            for parse_layout in (_parse_after_estimate, _parse_table, _parse_separated, _parse_call):
                if bounds := parse_layout(candidate, notation):
                    return bounds
        except InvalidAnswerError as error:
            parse_error = parse_error or error
    raise parse_error or InvalidAnswerError("not-two-numbers")


def _parse_separated(text: str, notation: Notation) -> Bounds | None:
    inside = cleanup.strip_brackets(text, "([{]<", ")]}[>")
    if _ONE_DECIMAL_COMMA.fullmatch(inside) and (inside == text or uses_decimal_comma(notation.locale)):
        return None
    for separator in _SEPARATORS:
        splits, errors = _find_splits(inside, separator, notation)
        if len(splits) > 1:
            raise InvalidAnswerError("ambiguous-interval")
        if splits:
            return _resolve_dash(splits[0], inside, notation) if separator is _SPACE else splits[0]
        if specific_errors := [
            parse_error for parse_error in errors if parse_error.code in ("ambiguous-comma", "no-arithmetic")
        ]:
            raise specific_errors[0]
        if errors and separator in _SEPARATORS[:3]:
            has_extra_numbers = len(errors) > 1 or errors[0].code == "several-numbers"
            raise InvalidAnswerError("not-two-numbers") if has_extra_numbers else errors[0]
    return None


def _find_splits(
    text: str, separator: re.Pattern[str], notation: Notation
) -> tuple[list[Bounds], list[InvalidAnswerError]]:
    splits: dict[Bounds, None] = {}
    errors = []
    for match in islice(cleanup.find_outside_brackets(separator, text), _MAX_SPLITS):
        try:
            left, right = text[: match.start()].strip(), text[match.end() :].strip()
            splits[parse_labelled(left, notation), parse_labelled(right, notation)] = None
        except InvalidAnswerError as parse_error:
            errors.append(parse_error)
    return list(splits), errors


def _resolve_dash(spaced: Bounds, text: str, notation: Notation) -> Bounds:
    """In "1.58 -2.05" the sign is a dash, since a minus would put the bounds out of order."""
    dashed, _ = _find_splits(text, _DASH, notation) if spaced[0].value > spaced[1].value else ([], [])
    if len(dashed) != 1 or dashed[0][0].value > dashed[0][1].value:
        return spaced
    if spaced[0].value < 0:
        raise InvalidAnswerError("ambiguous-interval")
    return dashed[0]


def _parse_after_estimate(text: str, notation: Notation) -> Bounds | None:
    """As journals print it: "1.80 (95% CI 1.59 to 2.05)"."""
    if not (reported := _AFTER_ESTIMATE.fullmatch(text)):
        return None
    bounds = _parse_separated(cleanup.strip_labels(extract_result(reported[2][1:-1])), notation)
    return (
        bounds
        if bounds and bounds[0].value <= parse_unlabelled(reported[1], notation).value <= bounds[1].value
        else None
    )


def _parse_table(text: str, notation: Notation) -> Bounds | None:
    """Two decimals among row and column numbers, as R and pandas print them."""
    words = text.split()
    if not any(map(str.isdigit, words)) or len(_SPACED_THOUSANDS.findall(text)) == 2:
        return None
    values = [word for word in words if _VALUE.fullmatch(word) and not word.isdigit()]
    others = [word for word in words if word not in values and not word.isdigit()]
    if len(values) != 2 or words[-1] != values[-1] or any(cleanup.strip_labels(f"{word} 0") != "0" for word in others):
        return None
    return parse_unlabelled(values[0], notation), parse_unlabelled(values[1], notation)


def _parse_call(text: str, notation: Notation) -> Bounds | None:
    """A function of both bounds, as in exp(c(0.46, 0.72))."""
    call = _FUNCTION_CALL.fullmatch(text)
    bounds = call and _parse_separated(cleanup.strip_brackets(call[2]), notation)
    if not (call and bounds):
        return None
    return parse_unlabelled(f"{call[1]}({bounds[0].value!r})", notation), parse_unlabelled(
        f"{call[1]}({bounds[1].value!r})", notation
    )
