"""A quantity is derived as an expression over the fit's estimates, and so is each likely mistake.

Rounded coefficients in a prompt and a learner's earlier answers then need no special rules: they are substituted for
the corresponding subexpressions.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from grading.core.schema import Cell
from grading.numbers.builders import build_sum
from grading.numbers.expressions import Expression
from grading.quantities.spec import QuantitySpec
from grading.sources.base import SourceId
lazy from grading.sources.fit_expressions import FitExpressions
lazy from grading.sources.scripts.results import ScriptResult


@dataclass(frozen=True, slots=True)
class MistakeRule:
    """An unevaluated mistake. Rules with the same `identity` are equivalent expressions for one mistake."""

    code: str
    expression: Expression
    parameters: Mapping[str, Any] = field(default_factory=dict)
    minor: bool = False
    form: str = ""  # distinguishes forms of one mistake, such as 80.3 and 0.803 for a percent change
    credit: float = 0.0

    @property
    def identity(self) -> tuple[Any, ...]:
        return (self.code, self.form, *self.parameters.items())


@dataclass(frozen=True, slots=True)
class Derivation:
    """`other_solutions` and `mistake_rules` are usually generators, so a value that is only printed skips both."""

    expression: Expression
    mistake_rules: Iterable[MistakeRule] = ()
    other_solutions: Iterable[Expression] = ()
    minimum: float | None = None
    maximum: float | None = None
    is_integer: bool = False
    link: str = "identity"
    unit: str = ""
    tolerance_scale: float = 1.0  # see NumericKey.fineness
    alternatives: tuple[Derivation, ...] = ()  # the other accepted methods; see `combine_methods`
    software_results: Iterable[Expression] = ()  # from programs that compute it less exactly, or by another convention
    operands: tuple[str, ...] = ()  # the names in the author's arithmetic
    is_rounded: bool = False  # the source has rounded it already, so `{{ }}` prints all its digits


class Scope(Protocol):
    def get_result(self, source_id: SourceId) -> Any: ...
    def get_script(self, name: str | None) -> ScriptResult: ...
    def get_fit(self, model: str | None) -> FitExpressions: ...
    def resolve_cell(self, cell: Cell) -> Any: ...
    def resolve_name(self, name: str) -> Expression | None: ...
    def preserve_conclusion(self, model: str, coefficient: str) -> None: ...
    def record_conclusion(self, question: str, conclusion: bool) -> None: ...
    def reject_draw(self, reason: str) -> None: ...


type Deriver = Callable[[QuantitySpec, Scope], Derivation]


def regroup_sum(expression: Expression, known: Expression) -> Expression:
    """Make the sum `known` a single term of any longer sum that contains its terms, so that it can be substituted."""
    known_terms = Counter(_get_summands(known))

    def regroup(node: Expression) -> Expression:
        if not isinstance(node, tuple):
            return node
        terms = Counter(_get_summands(node))
        return (
            build_sum([known, *(terms - known_terms).elements()]) if known_terms <= terms else tuple(map(regroup, node))
        )

    return regroup(expression) if known_terms.total() > 1 else expression


def _get_summands(expression: Expression) -> list[Expression]:
    match expression:
        case ("+", left, right):
            return _get_summands(left) + _get_summands(right)
    return [expression]


def infer_subexpressions(known: Expression, replacement: Expression) -> Iterator[tuple[Expression, Expression]]:
    """The value of each subexpression if `known` equals `replacement`: a ratio determines its coefficient."""
    yield known, replacement
    match known:
        case ("exp", inner):
            yield from infer_subexpressions(inner, ("log", replacement))
        case ("sqrt", inner):
            yield from infer_subexpressions(inner, ("^", replacement, 2.0))
        case ("plogis", inner):
            yield from infer_subexpressions(inner, ("qlogis", replacement))
        case ("*", float(factor), tuple(inner)) if factor:
            yield from infer_subexpressions(inner, ("/", replacement, factor))
        case ("-", tuple(inner), float(constant)):
            yield from infer_subexpressions(inner, ("+", replacement, constant))
