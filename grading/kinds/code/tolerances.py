"""Tolerances for numbers computed by code.

An unrounded value must be within a hundredth of its standard error and within half a unit of the last requested digit.
The tolerance is never below the difference between two converged fits. A rounded value is accepted if it is a correct
rounding, to the requested digits or to the conventional ones.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from scipy import special

from grading.kinds.code.keys import NumbersKey
from grading.numbers.notation import get_last_digit_exponent
from grading.quantities.assembly import DEFAULT_DIGITS
from grading.quantities.keys import HALF_UNIT, AcceptedRange, NumericKey

STANDARD_ERROR_FRACTION = 0.01
FLOATING_POINT_ERROR = 1e-11
# These apply to a quantity without a standard error, such as a dispersion or a p-value.
RELATIVE_TOLERANCE = 1e-3
ABSOLUTE_TOLERANCE = 1e-7
ABSOLUTE_LINK_TOLERANCE = 1e-4
# The `convergence_error` at which two fits may differ by the whole relative tolerance.
MAX_CONVERGENCE_ERROR = 5e-3
# In a vector, an element near zero has the tolerance of one that is this fraction of the largest.
MIN_ELEMENT_FRACTION = 0.05
# 1 - pchisq() cannot distinguish smaller p-values from zero.
MIN_P_VALUE = 1e-14
CONVENTIONAL_DECIMALS = 2
CONVENTIONAL_DIGITS = 2

type Transform = Callable[[np.ndarray], np.ndarray]
_LINKS: dict[str, tuple[Transform, Transform]] = {
    "log": (np.log, np.exp),
    "logit": (special.logit, special.expit),
    "probit": (special.ndtri, special.ndtr),
    "cloglog": (lambda mean: np.log(-np.log1p(-mean)), lambda eta: -np.expm1(-np.exp(eta))),
}


@dataclass(frozen=True, slots=True)
class ToleranceConfig:
    multiplier: float = 1.0  # multiplies every tolerance
    accepts_any_digits: bool = False  # whether a correct rounding counts at any precision
    is_strict: bool = True  # whether the requested digits and the derived mistakes narrow the tolerance


VISIBLE_TOLERANCE = ToleranceConfig()
# The hidden run only tests that a value depends on the data, so a borderline pass on the visible data must pass it too.
HIDDEN_TOLERANCE = ToleranceConfig(multiplier=4, accepts_any_digits=True, is_strict=False)


def make_exact_ranges(values: Sequence[float]) -> tuple[AcceptedRange, ...]:
    return tuple((value, value) for value in values)


class Comparison:
    """Finite submitted values against `ranges` of the same length, from one accepted method or one mistake."""

    def __init__(self, submitted: Sequence[float], ranges: Sequence[AcceptedRange], key: NumbersKey) -> None:
        self._key, self._submitted = key, np.array(submitted, dtype=float)
        limits = np.array(ranges, dtype=float).reshape(-1, 2)
        self._expected = self._submitted.clip(limits[:, 0], limits[:, 1])
        self._errors = np.abs(self._submitted - self._expected)
        self._max_magnitude = float(np.abs(limits).max()) if len(limits) > 1 else 0.0
        self._uncertainties = _look_up_uncertainties(key, self._expected)
        self.distance = float(self._errors.max(initial=0))

    def is_converged(self) -> bool:
        """Whether the difference is no more than that between two converged fits."""
        return bool((self._errors <= self._get_minimum_tolerances()).all())

    def is_close(self, config: ToleranceConfig = VISIBLE_TOLERANCE) -> bool:
        """Without allowing for rounding."""
        return bool((self._errors <= self._get_tolerances(config)).all())

    def matches(self, config: ToleranceConfig = VISIBLE_TOLERANCE) -> bool:
        tolerances = self._get_tolerances(config)
        indices = np.flatnonzero(self._errors > tolerances)
        if self._key.numeric.exact:
            return not len(indices)
        # A vector rounded beyond its own range no longer distinguishes its elements.
        spread = float(np.ptp(self._expected)) if self._key.shape == "vector" and len(indices) else 0.0
        is_constant = spread <= FLOATING_POINT_ERROR * self._max_magnitude
        max_exponent = (
            math.inf if is_constant or config.accepts_any_digits else get_last_digit_exponent(spread, 1, None)
        )
        # A value just beside a rounding boundary may be rounded either way.
        margins = np.minimum(tolerances, self._get_minimum_tolerances())
        return all(
            self._errors[index]
            <= HALF_UNIT * 10.0 ** min(self._get_rounding_exponent(int(index), config), max_exponent) + margins[index]
            for index in indices
        )

    def _get_rounding_exponent(self, index: int, config: ToleranceConfig) -> int:
        numeric, expected = self._key.numeric, float(self._expected[index])
        if config.accepts_any_digits:
            # The zeros of 17200 may be insignificant, but 20000 is no rounding of it.
            limit = max(0, get_last_digit_exponent(expected, numeric.digits, numeric.decimals) + 1)
        else:
            limit = get_max_rounding_exponent(expected, numeric, self._max_magnitude, float(self._uncertainties[index]))
        return min(_get_last_digit_exponent(float(self._submitted[index])), limit)

    def _get_tolerances(self, config: ToleranceConfig) -> np.ndarray:
        numeric, uncertainties = self._key.numeric, self._uncertainties
        if numeric.exact or numeric.has_authored_tolerance:
            return self._get_minimum_tolerances()
        tolerances = np.where(
            uncertainties > 0, STANDARD_ERROR_FRACTION * uncertainties, self._get_relative_tolerances()
        )
        if config.is_strict:
            tolerances = np.minimum(tolerances, self._get_half_units())
        return config.multiplier * np.maximum(tolerances, self._get_minimum_tolerances())

    def _get_minimum_tolerances(self) -> np.ndarray:
        magnitudes, error = np.abs(self._expected), self._key.convergence_error
        if (numeric := self._key.numeric).has_authored_tolerance:
            authored = np.maximum(numeric.absolute_tolerance or 0, (numeric.relative_tolerance or 0) * magnitudes)
            return authored + FLOATING_POINT_ERROR * magnitudes
        if numeric.exact:
            return np.maximum(1e-9 * magnitudes, 1e-6)
        relative = min(1, error / MAX_CONVERGENCE_ERROR) * self._get_relative_tolerances()
        tolerances = np.where(self._uncertainties > 0, error * self._uncertainties, relative)
        underflow = self._get_p_value_errors() if numeric.unit == "p-value" else 0.0
        return np.maximum(tolerances, FLOATING_POINT_ERROR * magnitudes + underflow)

    def _get_p_value_errors(self) -> np.ndarray:
        """A p-value from `1 - pchisq()` is a multiple of half the machine epsilon. R prints smaller ones alike."""
        epsilon = np.finfo(float).eps
        is_tiny = np.maximum(self._submitted, self._expected) < epsilon
        return np.where(is_tiny | (self._submitted % (epsilon / 2) == 0), MIN_P_VALUE, 0.0)

    def _get_half_units(self) -> np.ndarray | float:
        numeric = self._key.numeric
        if numeric.decimals is not None:
            return HALF_UNIT * 10.0**-numeric.decimals
        magnitudes = self._get_magnitudes()
        exponents = np.floor(np.log10(np.where(magnitudes > 0, magnitudes, 1)))
        return HALF_UNIT * 10.0 ** (exponents - (numeric.digits or 1) + 1)

    def _get_magnitudes(self) -> np.ndarray:
        fraction = MIN_ELEMENT_FRACTION if self._key.shape == "vector" else 0
        return np.maximum(np.abs(self._expected), fraction * self._max_magnitude)

    def _get_relative_tolerances(self) -> np.ndarray:
        """Relative on the scale on which the value was estimated."""
        numeric, expected = self._key.numeric, self._expected
        linear = RELATIVE_TOLERANCE * self._get_magnitudes() + ABSOLUTE_TOLERANCE * numeric.fineness
        is_p_value = numeric.unit == "p-value"
        if (functions := _LINKS.get("log" if is_p_value else numeric.link)) is None:
            return linear
        link, inverse_link = functions
        with np.errstate(all="ignore"):
            eta = link(expected)
            # A change of units shifts a logarithm, and must not widen the tolerance.
            size = np.abs(eta).clip(max=1 if numeric.link == "log" and not is_p_value else None)
            step = RELATIVE_TOLERANCE * size + ABSOLUTE_LINK_TOLERANCE * numeric.fineness
            return np.where(np.isfinite(eta), np.abs(inverse_link(eta + step) - expected), linear)


def get_max_rounding_exponent(
    expected: float, key: NumericKey, max_magnitude: float = 0.0, uncertainty: float = 0.0
) -> int:
    """The power of ten of the last digit that a rounding must keep."""
    # 0.99975 to two decimals is 1.00, so the distance to the nearest bound determines the precision.
    bounds = [bound for bound in (key.minimum, key.maximum) if bound is not None]
    if key.link == "log" and round(expected, CONVENTIONAL_DECIMALS) == 1:
        bounds.append(1.0)  # A ratio of 1.00 does not show the effect.
    magnitude = max_magnitude or min(abs(expected - bound) for bound in [0.0, *bounds])
    conventional = min(-CONVENTIONAL_DECIMALS, get_last_digit_exponent(magnitude, CONVENTIONAL_DIGITS, None))
    if uncertainty and key.digits != DEFAULT_DIGITS:
        # Fewer digits than the author requested are accepted only if they resolve the standard error.
        conventional = min(conventional, get_last_digit_exponent(uncertainty, 1, None))
    return max(conventional, get_last_digit_exponent(expected, key.digits, key.decimals))


def _look_up_uncertainties(key: NumbersKey, expected: np.ndarray) -> np.ndarray:
    """Interpolated by value, because another accepted method may differ from the key in order or length."""
    if not key.uncertainties:
        return np.zeros_like(expected)
    values = np.array(key.numeric.values)
    order = np.argsort(values)
    return np.interp(expected, values[order], np.array(key.uncertainties)[order])


def _get_last_digit_exponent(value: float) -> int:
    """Fifteen digits exclude floating-point error."""
    return int(Decimal(f"{value:.15g}").normalize().as_tuple().exponent)
