"""Numbers, named vectors and text as R prints them."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched

CONSOLE_WIDTH = 80
WRAP_WIDTH = 71
BLANK = "____"


def format_numbers(values: Iterable[float], digits: int = 7) -> list[str]:
    """As R's `format` of a vector: one width and notation, showing each number to `digits` significant digits."""
    numbers = [float(value) + 0.0 for value in values]
    decimal_count = mantissa_decimal_count = 0
    for number in filter(math.isfinite, numbers):
        mantissa, exponent = f"{number:.{digits - 1}e}".split("e")
        required_count = len(mantissa.partition(".")[2].rstrip("0"))
        mantissa_decimal_count = max(mantissa_decimal_count, required_count)
        decimal_count = max(decimal_count, required_count - int(exponent))
    fixed = [f"{number:.{decimal_count}f}" for number in numbers]
    scientific = [f"{number:.{mantissa_decimal_count}e}" for number in numbers]
    texts = min(fixed, scientific, key=lambda candidates: max(map(len, candidates)))
    return [text.replace("inf", "Inf").replace("nan", "NaN").rjust(max(map(len, texts))) for text in texts]


def format_named_vector(values: Mapping[str, float], is_blank: bool = False) -> Iterator[str]:
    texts = [BLANK] * len(values) if is_blank else format_numbers(values.values())
    width = max(map(len, [*values, *texts]))
    for columns in batched(zip(values, texts, strict=True), max(1, CONSOLE_WIDTH // (width + 1)), strict=False):
        for row in zip(*columns, strict=True):
            yield "".join(f"{cell:>{width}} " for cell in row)


def wrap_text(text: str) -> list[str]:
    return textwrap.wrap(text, WRAP_WIDTH, break_on_hyphens=False)
