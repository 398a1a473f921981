"""The author's additions to a derived key: further accepted values (`also`) and their own `mistakes`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, cast

from grading.core.diagnoses import get_authored_code
from grading.core.schema import SpecError, add_error_path
from grading.core.verdicts import SINGLE_PART
from grading.numbers.expressions import Expression, evaluate_finite
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.derivers import derive_quantity
from grading.quantities.spec import EstimateSpec, IntervalSpec, QuantitySpec

type KeySpec = QuantitySpec | IntervalSpec


@dataclass(frozen=True)
class _KeyScope:
    """A scope in which arithmetic can also name the key itself."""

    scope: Scope
    key_names: Mapping[str, Expression]

    def resolve_name(self, name: str) -> Expression | None:
        return self.key_names[name] if name in self.key_names else self.scope.resolve_name(name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.scope, name)


def apply_overrides(bounds: Sequence[Derivation], spec: KeySpec, scope: Scope) -> Sequence[Derivation]:
    """`bounds` are in ascending order. The author's mistakes precede the derived ones, and so take precedence."""
    if not spec.also and not spec.mistakes:
        return bounds
    names = [SINGLE_PART] if len(bounds) == 1 else [f"{SINGLE_PART}.lower", f"{SINGLE_PART}.upper"]
    key_scope = cast(Scope, _KeyScope(scope, {name: b.expression for name, b in zip(names, bounds, strict=True)}))
    alternatives = [list(methods) for methods in _list_alternatives(bounds)]
    rules: list[list[MistakeRule]] = [[] for _ in bounds]
    for index, accepted in enumerate(spec.also):
        with add_error_path("also", index):
            others = _derive_bounds(accepted, spec, key_scope)
            if any(evaluate_finite(other.expression) is None for other in others):
                raise SpecError((), "This has no finite value on these data.")
        for methods, other, other_methods in zip(alternatives, others, _list_alternatives(others), strict=True):
            methods += [other, *other_methods]
    for mistake_id, mistake in spec.mistakes.items():
        with add_error_path("mistakes", mistake_id):
            for bound_rules, other in zip(rules, _derive_bounds(mistake, spec, key_scope), strict=True):
                bound_rules += [
                    MistakeRule(get_authored_code(mistake_id), solution, credit=mistake.credit)
                    for solution in (other.expression, *other.other_solutions)
                ]
    return [
        replace(bound, alternatives=tuple(methods), mistake_rules=chain(bound_rules, bound.mistake_rules))
        for bound, methods, bound_rules in zip(bounds, alternatives, rules, strict=True)
    ]


def _list_alternatives(bounds: Sequence[Derivation]) -> list[tuple[Derivation, ...]]:
    """Equally many for each bound, since methods are paired by index."""
    count = min(len(bound.alternatives) for bound in bounds)
    return [bound.alternatives[:count] for bound in bounds]


def _derive_bounds(spec: EstimateSpec, parent: KeySpec, scope: Scope) -> list[Derivation]:
    if spec.source_id is None and (source_id := parent.source_id):
        spec = spec.model_copy(update={source_id.type: source_id.name})
    bound_specs = spec.get_bound_specs() if isinstance(spec, IntervalSpec) else [cast(QuantitySpec, spec)]
    bounds = [derive_quantity(bound_spec, scope) for bound_spec in bound_specs]
    if any(isinstance(bound.expression, str) for bound in bounds):
        raise SpecError((), "This is text, and not a number.")
    return sorted(bounds, key=lambda bound: evaluate_finite(bound.expression) or 0.0)
