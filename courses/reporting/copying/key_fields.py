"""The numeric keys of all variants of an exercise, and the probability that a number matches one by chance.

A learner's variant is drawn independently of what any other learner answers. So for an honest answer, the chance of
matching a classmate's key is the chance that a randomly drawn key accepts that number. This needs no model of how
learners go wrong, only the distribution of the keys.
"""

import math
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from grading.quantities.keys import HALF_UNIT, NumericKey

# Keys that span this ratio, as p-values do, are smoothed on the log scale.
MIN_LOG_SCALE_RATIO = 5
MIN_PROBABILITY = 1e-9
MAX_LATTICE_DENOMINATOR = 1_000_000


class KeyField:
    """One number or interval that an exercise asks for: a part, or a blank in one."""

    def __init__(self, keys: Mapping[int, NumericKey], *, is_continuous: bool) -> None:
        """`keys` is by drawn variant. Unless `is_continuous`, the variants may exhaust the possible keys."""
        self.keys, self.is_continuous = keys, is_continuous
        rows = [(variant, key, ranges) for variant, key in keys.items() for ranges in key.method_ranges]
        self._variants = np.array([variant for variant, _, _ in rows])
        self._ranges = np.array([ranges for _, _, ranges in rows])  # by row, bound, and low or high
        self._tolerances = np.array([[key.get_tolerance(low) for low, _ in ranges] for _, key, ranges in rows])
        values = np.array([key.values for key in keys.values()])
        self._is_log_scale = bool(values.min() > 0 and values.max() > MIN_LOG_SCALE_RATIO * values.min())
        self._bandwidths = _compute_bandwidths(self._transform(values))
        self._lattice_steps = np.array([_find_lattice_step(column.tolist()) for column in values.T])
        # Equal keys reveal an irregular lattice, as of odds ratios, which smoothing would hide.
        counts = Counter(tuple(f"{value:.9g}" for value in row) for row in values).values()
        self._tie_probability = sum(count * (count - 1) for count in counts) / (len(keys) * (len(keys) - 1))

    def match_answer(self, read_as: str) -> tuple[set[int], float]:
        """The variants whose key agrees with `read_as` to its last digit, and the chance that a random one does."""
        literals = [Decimal(text) for text in read_as.split("; ")]
        values = np.array([float(literal) for literal in literals])
        half_units = [HALF_UNIT * 10.0 ** min(0, int(literal.as_tuple().exponent)) for literal in literals]
        tolerances = np.minimum(self._tolerances, half_units)
        low, high = self._ranges[..., 0] - tolerances, self._ranges[..., 1] + tolerances
        variants = set(self._variants[((low <= values) & (values <= high)).all(axis=1)].tolist())
        # Digits finer than the lattice are no evidence: every possible key has them.
        padding = np.maximum(0, self._lattice_steps / 2 - tolerances)
        edges = (low - padding, high + padding)
        distances = [(self._transform(values) - self._transform(edge)) / self._bandwidths for edge in edges]
        # An interval's bounds are dependent, so the rarer of the two is an upper limit for both.
        smoothed = (ndtr(distances[0]) - ndtr(distances[1])).sum(axis=0).min() / len(self.keys)
        if self.is_continuous:
            observed = (len(variants) - 1) / (len(self.keys) - 1)
        else:
            observed = max(len(variants), 1) / len(self.keys)
        return variants, min(1.0, max(float(smoothed), observed, self._tie_probability, MIN_PROBABILITY))

    def _transform(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.log(np.maximum(values, np.finfo(float).tiny)) if self._is_log_scale else values


def _find_lattice_step(values: list[float]) -> float:
    """The common step of counts, proportions, or means of rounded data. 0 if `values` have none."""
    denominator = 1
    for value in values:
        fraction = Fraction(value).limit_denominator(MAX_LATTICE_DENOMINATOR)
        denominator = math.lcm(denominator, fraction.denominator)
        if denominator > MAX_LATTICE_DENOMINATOR or not math.isclose(fraction, value, rel_tol=1e-13):
            return 0.0
    return 1 / denominator


def _compute_bandwidths(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Silverman's rule, for each column."""
    lower_quartiles, upper_quartiles = np.quantile(values, [0.25, 0.75], axis=0)
    spreads = np.minimum(values.std(axis=0), (upper_quartiles - lower_quartiles) / 1.34)
    return np.maximum(0.9 * spreads * len(values) ** -0.2, 1e-100)
