"""An analysis computes every quantity of a test at once: by each accepted method, and with each likely mistake.

One mistake, such as a wrong standard error, is then recognised in the statistic, the p-value and the limits alike.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from grading.numbers.expressions import Expression
from grading.sources.hypothesis_tests.results import ResolvedTest

# By the name of the measure, with "lower" and "upper" for the confidence limits.
type Quantities = dict[str, Expression]


@dataclass(frozen=True)
class Request:
    test: ResolvedTest
    measure: str
    level: float
    is_wald: bool  # whether the quantity has `method: wald`
    cell: Mapping[str, str]


@dataclass(frozen=True)
class Method:
    quantities: Quantities
    roundings: Sequence[Quantities] = ()  # the same method by hand; values between these are right too


@dataclass(frozen=True)
class Miscalculation:
    code: str
    quantities: Quantities
    parameters: Mapping[str, Any] = field(default_factory=dict)
    minor: bool = False
    form: str = ""


@dataclass(frozen=True)
class Analysis:
    methods: Sequence[Method]  # the first that has the measure gives the printed key
    mistakes: Iterable[Miscalculation]
    reverse_groups: Callable[[Quantities], Quantities] | None = None
    is_order_open: bool = False


@dataclass(frozen=True)
class MethodChoice:
    """The methods for each value of a logical argument, and the diagnosis of each when the author names the other."""

    accepted: list[Method]
    rejected: list[Miscalculation]

    @classmethod
    def from_argument(cls, argument: bool | None, options: Mapping[bool, tuple[str, list[Method]]]) -> MethodChoice:
        choice = cls([], [])
        for value, (code, methods) in options.items():
            if argument in (None, value):
                choice.accepted.extend(methods)
            else:
                choice.rejected.append(Miscalculation(code, methods[0].quantities, minor=True))
        return choice


def select_quantities(quantities: Quantities, *names: str) -> Quantities:
    return {name: quantities[name] for name in names if name in quantities}


def map_methods(convert: Callable[[Quantities], Quantities], methods: Iterable[Method]) -> list[Method]:
    return [Method(convert(method.quantities), list(map(convert, method.roundings))) for method in methods]


def map_mistakes(
    convert: Callable[[Quantities], Quantities], mistakes: Iterable[Miscalculation]
) -> Iterator[Miscalculation]:
    return (replace(mistake, quantities=convert(mistake.quantities)) for mistake in mistakes)


def negate_effect(quantities: Quantities, signed: Sequence[str] = ("statistic", "estimate", "cohens_d")) -> Quantities:
    """The quantities that change when the two groups are exchanged."""
    sources = {name: name for name in signed} | {"lower": "upper", "upper": "lower"}
    return {name: ("negate", quantities[source]) for name, source in sources.items() if source in quantities}


def build_square(expression: Expression) -> Expression:
    return ("^", expression, 2.0)
