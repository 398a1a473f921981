"""Drawn data in which the predictors have no effect: they are permuted together, as in a permutation test."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Node
from glmkit.formula.terms import is_bar
from grading.sources.base import SourceSpec
from grading.sources.datasets import DrawnDataset


class ShuffledDataset(DrawnDataset):
    def __init__(self, sources: Sequence[SourceSpec], *arguments: Any) -> None:
        """The predictors are those of the formulas of `sources`."""
        super().__init__(*arguments)
        self._sources = sources

    def _draw_table(self, file: str, rng: np.random.Generator) -> pd.DataFrame:
        table = super()._draw_table(file, rng)
        formulas = [getattr(spec, "formula", None) for spec in self._sources if file in spec.list_files()]
        columns = find_predictors(filter(None, formulas), list(table.columns))
        order = rng.permutation(len(table))
        return table.assign(**{name: table[name].take(order).set_axis(table.index) for name in columns})


def find_predictors(formulas: Iterable[str], columns: list[str]) -> list[str]:
    """Responses, offsets and the groups of random effects are excluded, so that each row's outcome stays coherent."""
    predictors: set[str] = set()
    outcomes: set[str] = set()
    for formula in map(parse_formula, formulas):
        names = formula.right.names()
        predictors.update(columns if "." in names else names)
        # In `~ a + b`, the association is between the first column and the rest.
        outcomes.update(formula.response.names() if formula.response else names[:1])
        outcomes.update(_find_outcome_names(formula.right))
    return [name for name in columns if name in predictors - outcomes]


def _find_outcome_names(right: Node) -> Iterator[str]:
    for node in right.walk():
        if node.kind == "call" and node.value == "offset":
            yield from node.names()
        elif node.kind == "group" and is_bar(node.operands[0]):
            yield from node.operands[0].operands[-1].names()
