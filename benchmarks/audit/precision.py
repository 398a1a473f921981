"""The digits that an exercise requests, and whether two results differ in them."""

import math
import random
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

DEFAULT_DIGITS = 3
MAX_DECIMALS = 12
# Two values further apart than one unit of the last digit cannot round to the same text.
MIN_DIFFERENCE_IN_UNITS = 1.02


@dataclass(frozen=True)
class Precision:
    digits: int | None = None
    decimals: int | None = None

    @property
    def spec(self) -> dict[str, int]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def get_exponent(self, value: float) -> int:
        """Return the power of ten of the last requested digit."""
        if self.decimals is not None:
            return -self.decimals
        return (math.floor(math.log10(abs(value))) if value else 0) + 1 - (self.digits or DEFAULT_DIGITS)

    def get_unit(self, value: float) -> float:
        return 10.0 ** self.get_exponent(value)

    def format_value(self, value: float) -> str:
        rounded = Decimal(value).quantize(Decimal(1).scaleb(self.get_exponent(value)))
        return f"{rounded:f}" if not rounded or 1e-5 <= abs(value) < 1e12 else f"{rounded:e}"


def choose_precision(rng: random.Random, value: float) -> Precision:
    digits = rng.choice([None, None, 4, 5])
    if digits is None:
        return Precision()
    decimals = -Precision(digits).get_exponent(value)
    return Precision(decimals=decimals) if 0 <= decimals <= MAX_DECIMALS and rng.random() < 0.6 else Precision(digits)


def differs_from_all(values: np.ndarray, accepted: list[np.ndarray], precision: Precision, is_range: bool) -> bool:
    """Whether the number, or either end of the interval, differs in the requested digits from every accepted one."""
    for value, candidates in zip(np.sort(values), np.sort(accepted).T, strict=True):
        if is_range and candidates.min() <= value <= candidates.max():
            continue
        if all(abs(value - other) > MIN_DIFFERENCE_IN_UNITS * precision.get_unit(other) for other in candidates):
            return True
    return False


def vectors_differ(values: np.ndarray, expected: np.ndarray, is_ordered: bool) -> bool:
    """A vector has no requested digits, so it must differ by 1% of its largest item or by 10% of its range."""
    values, expected = values[np.isfinite(values)], expected[np.isfinite(expected)]
    if len(values) != len(expected):
        return True
    if not is_ordered:
        values, expected = np.sort(values), np.sort(expected)
    threshold = min(0.01 * np.abs(expected).max(), 0.1 * np.ptp(expected) or math.inf)
    return bool(np.abs(values - expected).max() > threshold)
