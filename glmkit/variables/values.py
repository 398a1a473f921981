"""The types that an expression can have. Plain numbers are a float array, with NaN for a missing one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from pyuca import Collator

from glmkit.errors import FormulaError, UnknownLevelError, describe_choices
from glmkit.formula.syntax import format_number

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Logical:
    values: Floats  # 0, 1 or NaN

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Matrix:
    values: Floats
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Contrast:
    name: str
    reference: str | None = None
    numbers_levels: bool = False  # names a dummy by its level's position, as R's C(f, base = 2) does


@dataclass(frozen=True)
class Factor:
    codes: Integers  # indices into `levels`, -1 where missing
    levels: tuple[str, ...]
    is_ordered: bool = False
    is_text: bool = False  # text has only the levels that occur in it
    contrast: Contrast | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def with_levels(self, levels: Sequence[str]) -> Factor:
        """The same values under other levels; one that is not among them becomes missing."""
        if tuple(levels) == self.levels and len(set(levels)) == len(levels):
            return self
        indices = {level: index for index, level in enumerate(levels)}
        recoded = np.array([*(indices.get(level, -1) for level in self.levels), -1])
        return replace(self, codes=recoded[self.codes], levels=tuple(levels))

    def require_levels(self, levels: Sequence[str]) -> Factor:
        """As `with_levels`, but raises UnknownLevelError for a value that is not in `levels`."""
        recoded = self.with_levels(levels)
        if recoded is self:
            return self
        unknown_codes = self.codes[(recoded.codes < 0) & (self.codes >= 0)]
        if len(unknown_codes):
            raise make_unknown_level_error(self.levels[unknown_codes[0]], levels)
        return recoded

    def get_used_levels(self) -> tuple[str, ...]:
        counts = np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]
        return tuple(level for level, count in zip(self.levels, counts, strict=True) if count)

    def drop_unused_levels(self) -> Factor:
        return self.with_levels(self.get_used_levels())

    def labels(self) -> list[str]:
        if (self.codes < 0).any():
            raise FormulaError("invalid-arguments")
        return [self.levels[code] for code in self.codes]


Value = Floats | Logical | Matrix | Factor


def make_unknown_level_error(level: str, levels: Sequence[str]) -> UnknownLevelError:
    return UnknownLevelError("unknown-level", {"level": level, **describe_choices(level, levels)})


@cache
def _get_collator() -> Any:

    return Collator()


@lru_cache(maxsize=4096)
def _get_sort_key(label: str) -> tuple[tuple[int, ...], str]:
    return _get_collator().sort_key(label), label


def collate_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Distinct labels in the order of R under ICU: signs, digits, letters; accents and case only break ties."""
    distinct = set(labels)
    if len(distinct) < 2:
        return tuple(distinct)
    return tuple(sorted(distinct, key=_get_sort_key))


def make_text_factor(codes: Integers, labels: Sequence[str]) -> Factor:
    return Factor(codes, tuple(labels), is_text=True).with_levels(collate_labels(labels))


def as_factor(value: Value) -> Factor:
    if isinstance(value, Factor):
        return value
    if isinstance(value, Logical):
        return Factor(np.nan_to_num(value.values, nan=-1).astype(np.intp), ("FALSE", "TRUE"))
    codes, distinct = pd.factorize(as_numbers(value), sort=True)
    labels = tuple(format_number(number) for number in distinct)
    # Numbers that differ only past 15 digits share a label, and so a level.
    return Factor(codes, labels).with_levels(tuple(dict.fromkeys(labels)))


def as_numbers(value: Value) -> Floats:
    if isinstance(value, Factor):
        raise FormulaError("needs-numbers")
    if isinstance(value, Matrix):
        if value.values.shape[1] != 1:
            raise FormulaError("wrong-length")
        return value.values[:, 0]
    return value.values if isinstance(value, Logical) else value


def as_scalar(value: Value | float) -> float:
    numbers = np.array([value]) if isinstance(value, int | float) else as_numbers(value)
    if len(numbers) != 1 or not np.isfinite(numbers[0]):
        raise FormulaError("invalid-arguments")
    return float(numbers[0])


def as_label(value: Value) -> str:
    if len(value) != 1:
        raise FormulaError("invalid-arguments")
    return as_factor(value).labels()[0]


def get_common_length(*values: Value) -> int:
    """Only a single value is recycled: R's silent recycling of longer vectors is never what a formula means."""
    lengths = {len(value) for value in values} - {1}
    if len(lengths) > 1:
        raise FormulaError("wrong-length")
    return lengths.pop() if lengths else 1


def is_missing(value: Value) -> Mask:
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(value.values.max(axis=1) if isinstance(value, Matrix) else as_numbers(value))


def take_rows(value: Value, rows: Integers) -> Value:
    if len(rows) == len(value):
        return value
    if isinstance(value, Factor):
        return replace(value, codes=value.codes[rows])
    return value[rows] if isinstance(value, np.ndarray) else replace(value, values=value.values[rows])
