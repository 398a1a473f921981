"""The stored key of a number or an interval: the correct values, their precision, and the known mistakes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from grading.numbers.notation import Value, get_last_digit_exponent

# A little over half a unit, so that a value which lies halfway may be rounded either way.
HALF_UNIT = 0.51
_EXACT_TOLERANCE = 1e-9
_FLOATING_POINT_ERROR = 1e-10  # relative
INTEGER_TOLERANCE = HALF_UNIT / 10

AcceptedRange = tuple[float, float]  # the minimum and maximum over all solutions


@dataclass(frozen=True, slots=True)
class Mistake:
    code: str
    values: tuple[float, ...]  # one for each bound
    bands: tuple[AcceptedRange, ...]
    parameters: dict[str, Any] = field(default_factory=dict)
    minor: bool = False  # inherently close to the key, so never a reason to reject a draw
    credit: float = 0.0  # the score that the author gives it


@dataclass(frozen=True, slots=True)
class NumericKey:
    values: tuple[float, ...]  # unrounded: one number, or an interval's two bounds in order
    bands: tuple[AcceptedRange, ...]
    mistakes: tuple[Mistake, ...] = ()
    digits: int | None = None  # if digits and decimals are both None, the answer is an exact integer
    decimals: int | None = None
    minimum: float | None = None
    maximum: float | None = None
    link: str = "identity"  # R's name of the function that takes the value to the scale it was estimated on
    unit: str = ""  # "percent" or "p-value", which change how input is parsed
    allow_arithmetic: bool = True
    names: tuple[str, ...] = ()  # what later parts call these values
    carried: tuple[Any, ...] = ()  # for each solution, each bound as an expression over earlier parts
    worked: tuple[tuple[float, ...], ...] = ()  # hand-calculation results, accepted with no tolerance
    fineness: float = 1.0  # scales absolute tolerances for a quantity in small units
    alternatives: tuple[
        tuple[AcceptedRange, ...], ...
    ] = ()  # `bands` of each other accepted method; the gaps between are wrong
    operands: tuple[str, ...] = ()  # earlier parts named in the arithmetic: a wrong one must be carried, not skipped
    is_integer: bool = False  # the unrounded value is an integer whose last requested digit is the units digit
    absolute_tolerance: float | None = None  # the author's; the larger of the two applies
    relative_tolerance: float | None = None

    @property
    def has_authored_tolerance(self) -> bool:
        return self.absolute_tolerance is not None or self.relative_tolerance is not None

    @property
    def method_ranges(self) -> tuple[tuple[AcceptedRange, ...], ...]:
        return (self.bands, *self.alternatives)

    @property
    def exact(self) -> bool:
        return self.digits is None and self.decimals is None

    def get_half_unit(self, near: float) -> float:
        """Of the last requested digit."""
        return 0.5 * 10.0 ** get_last_digit_exponent(near, self.digits, self.decimals)

    def get_tolerance(self, near: float) -> float:
        if self.has_authored_tolerance:
            # A correct rounding to the required digits is always accepted.
            rounding = 0.0 if self.exact else self.get_half_unit(near)
            if not near and self.decimals is None:
                rounding = 0.0
            tolerance = max(self.absolute_tolerance or 0, (self.relative_tolerance or 0) * abs(near), rounding)
            return tolerance + _FLOATING_POINT_ERROR * max(abs(near), tolerance)
        return (
            _EXACT_TOLERANCE
            if self.exact
            else HALF_UNIT * 10.0 ** get_last_digit_exponent(near, self.digits, self.decimals)
        )

    def is_within(self, value: float, accepted_range: AcceptedRange, min_tolerance: float = 0.0) -> bool:
        low, high = accepted_range
        if self.is_integer and accepted_range in self.bands and abs(value - low) < 1:
            # 600.6 rounds to 601, but is not a rounding of 601.
            return abs(value - low) <= INTEGER_TOLERANCE
        if value < low:
            return value >= low - max(min_tolerance, self.get_tolerance(low))
        return value <= high + max(min_tolerance, self.get_tolerance(high))

    def accepts(self, values: tuple[float, ...]) -> bool:
        return any(all(map(self.is_within, values, ranges, strict=False)) for ranges in self.method_ranges)

    def matches_worked_result(self, values: tuple[float, ...], tolerances: Iterable[float]) -> bool:
        """Whether `values` are a rounding of one of `worked`, within `tolerances` and to the required digits."""
        margins = [
            max(min_tolerance, _EXACT_TOLERANCE * abs(x)) for x, min_tolerance in zip(values, tolerances, strict=True)
        ]
        return any(
            all(
                abs(x - bound) <= min(margin, self.get_tolerance(bound))
                for x, bound, margin in zip(values, result, margins, strict=True)
            )
            for result in self.worked
        )

    def contains_0_or_1(self, ranges: Iterable[AcceptedRange]) -> bool:
        return all(self.is_within(0, accepted_range) or self.is_within(1, accepted_range) for accepted_range in ranges)

    def create_values(self, values: tuple[float, ...]) -> list[Value]:
        return [Value(value, self.digits, self.decimals) for value in values]

    def round_values(self, values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(value.rounded_value for value in self.create_values(values))

    def accepts_rounded(self, values: tuple[float, ...]) -> bool:
        """Whether `values` are accepted, either unrounded or rounded to the required digits."""
        if self.worked and self.matches_worked_result(values, map(self.get_tolerance, values)):
            return True
        # Rounding is slow and moves a value by half a unit at most, so only one that is near needs it.
        near = self.is_integer or any(
            all(
                self.is_within(x, accepted_range, 21 * self.get_tolerance(x))
                for x, accepted_range in zip(values, ranges, strict=True)
            )
            for ranges in self.method_ranges
        )
        return self.accepts(values) or (near and self.accepts(self.round_values(values)))
