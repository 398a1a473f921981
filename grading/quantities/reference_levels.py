"""What a coefficient would be if a factor had another reference level."""

from collections.abc import Callable, Iterator

from grading.numbers.expressions import Expression
from grading.quantities.derivation import MistakeRule
from grading.sources.fit_expressions import LinearCombination, ModelExpressions

# A factor with more levels would add so many mistakes that a guess could match one.
MAX_LEVEL_COUNT = 12


def generate_reference_mistakes(
    fit: ModelExpressions, name: str, build_value: Callable[[LinearCombination], Expression]
) -> Iterator[MistakeRule]:
    """`build_value` computes the requested quantity of a combination of coefficients."""
    for prefix, design in fit.list_designs():
        if not name.startswith(prefix) or (column := name.removeprefix(prefix)) not in design.columns:
            continue
        for multipliers in design.list_releveled_coefficients(column, MAX_LEVEL_COUNT):
            linear = LinearCombination(tuple((prefix + other, value) for other, value in multipliers.items()))
            if all(other in fit.estimates for other, _ in linear.multipliers):
                yield MistakeRule("wrong-reference", build_value(linear), minor=True, form=str(multipliers))
