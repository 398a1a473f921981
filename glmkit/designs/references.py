"""How the coefficients of a design change when a treatment-coded factor gets another reference level."""

import math
from collections.abc import Iterator
from itertools import product

from glmkit.designs.coding import CodedTerm

# A column of the design is a product of one column of each variable in its term: (variable, column name) pairs.
type Components = frozenset[tuple[str, str]]


def generate_releveled_coefficients(
    columns: list[str], coded: list[CodedTerm], name: str, factors: list[str]
) -> Iterator[dict[str, float]]:
    """For each other reference level of each of `factors`, the multipliers of the present coefficients."""
    components: list[Components] = [frozenset()] * (len(columns) - sum(map(_count_columns, coded)))
    for term in coded:
        choices = [[(variable.text, column) for column in variable.names] for variable in reversed(term)]
        components += map(frozenset, product(*choices))
    names = dict(zip(components, columns, strict=True))
    own = components[columns.index(name)]
    for factor in factors:
        others = frozenset(pair for pair in own if pair[0] != factor)
        variables = {text for text, _ in others} | {factor}
        term = next((term for term in coded if {variable.text for variable in term} == variables), [])
        # A factor that has a column for every level has no reference in this term.
        for variable in (v for v in term if v.text == factor and len(v.names) < len(v.levels)):
            for column in variable.names:
                if (reference := names[others | {(factor, column)}]) == name:
                    yield {name: -1.0}  # the coefficient of the present reference level
                else:
                    yield {name: 1.0, reference: 1.0 if others == own else -1.0}


def _count_columns(term: CodedTerm) -> int:
    return math.prod(len(variable.names) for variable in term)
