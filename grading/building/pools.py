"""An index of the variants built so far, so that a new draw is not compared with each of them in turn."""

import hashlib
import math
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from grading.building.key_rules import NumericParts, collect_numeric_keys, leaks_answer
from grading.core.schema import Cell
from grading.quantities.keys import NumericKey
from grading.questions import Part, Question

# An accepted value may be one tolerance from the key after it is rounded, which moves it by less than another.
_MARGIN_IN_TOLERANCES = 2.1


class VariantPool:
    """The practice or the assessed variants of a group of exercises."""

    def __init__(self, is_assessed: bool, capacity: int) -> None:
        self._is_assessed, self._capacity = is_assessed, capacity
        self._variants: list[list[NumericParts]] = []
        self._draws: set[Hashable] = set()
        self._data: set[Hashable] = set()
        self._spans: dict[int, np.ndarray] = {}  # by member; each has the axes variant, key, and (low, high)

    def add_variant(self, questions: Sequence[Question]) -> None:
        for member, question in enumerate(questions):
            spans = _compute_spans(question.parts, self._is_assessed)
            if member not in self._spans:
                self._spans[member] = np.empty((self._capacity, *spans.shape))
            self._spans[member][len(self._variants)] = spans
        self._variants.append([NumericParts.from_parts(question.parts) for question in questions])
        self._draws.add(frozenset(questions[0].draw.items()))
        self._data.add(get_data_identity(questions))

    def has_draw(self, draw: Mapping[str, Cell]) -> bool:
        return frozenset(draw.items()) in self._draws

    def has_data(self, questions: Sequence[Question]) -> bool:
        return get_data_identity(questions) in self._data

    def shares_answer(self, member: int, parts: Sequence[Part]) -> bool:
        """Whether `parts`, drawn for the other pool, would let a practice answer earn an assessed variant's points."""
        if not self._variants:
            return False
        stored, new = self._spans[member][: len(self._variants)], _compute_spans(parts, not self._is_assessed)
        overlaps = ((stored[..., 0] <= new[:, 1]) & (new[:, 0] <= stored[..., 1])).all(axis=1)
        candidates = (self._variants[index][member] for index in np.flatnonzero(overlaps))
        drawn = NumericParts.from_parts(parts)
        return len(new) > 0 and any(
            leaks_answer(drawn, other) if self._is_assessed else leaks_answer(other, drawn) for other in candidates
        )


def get_data_identity(questions: Sequence[Question]) -> Hashable:
    digests = tuple(question.script_digest for question in questions)
    tables = frozenset((name, hashlib.sha256(csv.encode()).digest()) for name, csv in questions[0].tables.items())
    return digests, tables, frozenset(questions[0].draw.items())


def _compute_spans(parts: Sequence[Part], is_assessed: bool) -> np.ndarray:
    """For the first bound of each key: a practice answer, or limits on what an assessed key can accept."""
    keys = collect_numeric_keys(parts)
    spans = [_compute_accepted_span(key) if is_assessed else (key.values[0], key.values[0]) for key in keys]
    return np.array(spans, dtype=float).reshape(-1, 2)


def _compute_accepted_span(key: NumericKey) -> tuple[float, float]:
    if key.exact:
        return -math.inf, math.inf
    values = [*(value for ranges in key.method_ranges for value in ranges[0]), *(result[0] for result in key.worked)]
    # Just past a power of ten, rounding moves a value ten times as far.
    magnitudes = [abs(value) + _MARGIN_IN_TOLERANCES * key.get_tolerance(value) for value in values]
    margin = _MARGIN_IN_TOLERANCES * max(map(key.get_tolerance, values + magnitudes))
    return min(values) - margin, max(values) + margin
