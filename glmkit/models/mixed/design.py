"""The fixed and random design matrices of a mixed model, on the rows that are complete for both."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from glmkit.designs.matrix import Design, design
from glmkit.errors import DataError
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.formula.parser import parse_formula
from glmkit.formula.random_effects import Grouping, RandomEffect, split_random_effects
from glmkit.models.mixed.structure import RandomTerm
from glmkit.variables.evaluation import Evaluator
from glmkit.variables.values import Factor, Integers, Mask, as_factor, is_missing, take_rows

MAX_RANDOM_COLUMN_COUNT = 10


@dataclass(frozen=True, eq=False)
class RandomDesign:
    """One covariance matrix of the model: its grouping factor, and the columns whose coefficients vary."""

    effect: RandomEffect
    design: Design
    term: RandomTerm
    _factors: list[Factor]
    _evaluator: Evaluator

    @property
    def group_name(self) -> str:
        return self.effect.grouping.name

    @property
    def group_columns(self) -> list[str]:
        names = (name for node in self.effect.grouping.variables for name in node.names())
        return [name for name in dict.fromkeys(names) if name in self._evaluator.columns]

    @cached_property
    def levels(self) -> list[str]:
        first_rows = np.unique(self.term.codes, return_index=True)[1]
        return _join_labels([as_factor(take_rows(factor, first_rows)) for factor in self._factors])

    def label_rows(self, frame: pd.DataFrame) -> list[str]:
        """The level of each row of another table."""
        return _join_labels(_evaluate_grouping(self.effect.grouping, frame, self._evaluator))


def build_designs(formula: str, frame: pd.DataFrame, usable: Mask) -> tuple[Design, list[RandomDesign]]:
    """The random designs are in lme4's order, by decreasing level count."""
    fixed_formula, effects = split_random_effects(parse_formula(formula))
    evaluator = Evaluator()
    factors = [_evaluate_grouping(effect.grouping, frame, evaluator) for effect in effects]
    usable = usable & ~np.any([is_missing(factor) for each in factors for factor in each], axis=0)
    formulas = [fixed_formula, *(effect.formula for effect in effects)]
    fixed, *others = designs = [design(each, frame, drop_unused_levels=True, usable=usable) for each in formulas]
    if any(not np.array_equal(other.rows, fixed.rows) for other in others):
        usable = np.bincount(np.concatenate([each.rows for each in designs]), minlength=len(frame)) == len(designs)
        fixed, *others = (design(each, frame, drop_unused_levels=True, usable=usable) for each in formulas)

    random = []
    for effect, other, group_factors in zip(effects, others, factors, strict=True):
        used_factors = [as_factor(take_rows(factor, fixed.rows)) for factor in group_factors]
        codes = _combine_codes(used_factors)
        term = RandomTerm(effect.grouping.name, codes, int(codes.max()) + 1, other.matrix)
        _validate_term(effect, term)
        random.append(RandomDesign(effect, other, term, used_factors, evaluator))
    if any(first.term.level_count < second.term.level_count for first, second in pairwise(random)):
        random = sorted(random, key=lambda each: each.term.level_count)[::-1]
    return fixed, random


def _validate_term(effect: RandomEffect, term: RandomTerm) -> None:
    if term.level_count < 2:
        raise effect.node.make_error("single-level", {"text": term.group_name})
    is_valid_width = 0 < term.width <= MAX_RANDOM_COLUMN_COUNT
    if not is_valid_width or len(build_orthogonal_basis(term.matrix).estimable_columns) < term.width:
        raise effect.node.make_error("invalid-random-columns", {"limit": MAX_RANDOM_COLUMN_COUNT})
    if term.level_count * term.width > len(term.codes):
        raise create_identifiability_error(effect, term)


def create_identifiability_error(effect: RandomEffect, term: RandomTerm) -> DataError:
    counts = {"effects": term.level_count * term.width, "rows": len(term.codes)}
    return DataError("too-many-random-effects", {"text": effect.node.text, **counts}, effect.node.span)


def _evaluate_grouping(grouping: Grouping, frame: pd.DataFrame, evaluator: Evaluator) -> list[Factor]:
    return [as_factor(evaluator.evaluate_variable(node, frame)) for node in grouping.variables]


def _combine_codes(factors: list[Factor]) -> Integers:
    """Number the combinations that occur, with the first factor varying slowest."""
    codes = np.zeros(len(factors[0]), dtype=np.intp)
    for factor in factors:
        codes = pd.factorize(codes * len(factor.levels) + factor.codes, sort=True)[0]
    return codes


def _join_labels(factors: list[Factor]) -> list[str]:
    return [":".join(labels) for labels in zip(*(factor.labels() for factor in factors), strict=True)]
