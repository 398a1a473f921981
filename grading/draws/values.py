"""Draw the values of a variant in their order, so that each can depend on earlier ones."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from grading.core.schema import Cell, SpecError, add_error_path, create_unknown_name_error
from grading.draws.spec import CasesSpec, ComputedSpec, DrawSpec, RangeSpec, count_steps
from grading.numbers.expressions import Expression, evaluate_finite
from grading.numbers.notation import Value
from grading.quantities.conditions import parse_condition
from grading.quantities.derivation import Scope
from grading.quantities.derivers import parse_arithmetic

MAX_ATTEMPTS = 3000


class _UnusableDrawError(SpecError):
    """Other values may succeed."""


@dataclass(frozen=True)
class _Draw:
    """The values drawn so far, and the part of a `Scope` that arithmetic needs."""

    values: dict[str, Cell] = field(default_factory=dict)

    def resolve_name(self, name: str) -> Expression:
        if name not in self.values:
            raise create_unknown_name_error("earlier drawn value", name, self.values)
        if isinstance(value := self.values[name], str):
            raise SpecError((), f'"{name}" is text, so it cannot be used in arithmetic.')
        return float(value)

    def evaluate_operand(self, operand: float | str) -> float:
        if not isinstance(operand, str):
            return operand
        if (number := evaluate_finite(parse_arithmetic(operand, cast(Scope, self))[0])) is None:
            raise _UnusableDrawError((), f'"{operand}" has no finite value.')
        return _convert_integer(float(f"{number:.14g}"))

    def draw_value(self, spec: DrawSpec, seed: str | None) -> Cell:
        """Without a seed, the first choice."""
        match spec:
            case ComputedSpec():
                return _convert_integer(Value(self.evaluate_operand(spec.value), None, spec.decimals).rounded_value)
            case CasesSpec():
                if spec.by not in self.values:
                    raise create_unknown_name_error("earlier drawn value", spec.by, self.values)
                if self.values[spec.by] not in spec.cases:
                    raise create_unknown_name_error("case", self.values[spec.by], spec.cases)
                return spec.cases[self.values[spec.by]]
            case RangeSpec():
                start, to, step = map(self.evaluate_operand, (spec.start, spec.to, spec.step))
                try:
                    step_count = count_steps(start, to, step)
                except ValueError as error:
                    raise _UnusableDrawError((), f"{error} Here from={start}, to={to} and step={step}.") from error
                return round(start + _draw_index(step_count + 1, seed) * step, 10)
        return spec[_draw_index(len(spec), seed)]


def _draw_index(count: int, seed: str | None) -> int:
    return 0 if seed is None else random.Random(seed).randrange(count)


def _convert_integer(number: float) -> float:
    """Code prints a drawn 5.0 as it is, and `range(5.0)` fails."""
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def draw_values(
    specs: Mapping[str, DrawSpec], condition: str | None, seed: str | None, fixed: Mapping[str, Cell]
) -> dict[str, Cell]:
    """Values that satisfy `condition`. Those in `fixed` are retained, unless they are computed from others.

    Without a seed, the first choices are tried first, and then the same sequence of draws on every site.
    """
    attempt = 0
    while True:
        try:
            return _try_draw(specs, condition, f"{seed}/retry/{attempt}" if attempt else seed, fixed)
        except _UnusableDrawError as error:
            if (attempt := attempt + 1) == MAX_ATTEMPTS:
                raise SpecError(error.path, f"None of {MAX_ATTEMPTS} draws could be used. {error.message}") from error


def _try_draw(
    specs: Mapping[str, DrawSpec], condition: str | None, seed: str | None, fixed: Mapping[str, Cell]
) -> dict[str, Cell]:
    draw = _Draw()
    for name, spec in specs.items():
        if name in fixed and not isinstance(spec, ComputedSpec | CasesSpec):
            draw.values[name] = fixed[name]
            continue
        try:
            draw.values[name] = draw.draw_value(spec, seed and f"{seed}/{name}")
        except SpecError as error:
            raise type(error)(("draw", name), error.message) from error
    if condition:
        with add_error_path("require"):
            expression = parse_condition(condition, cast(Scope, draw))
        if not evaluate_finite(expression):
            raise _UnusableDrawError(("require",), f'"{condition}" is false.')
    return draw.values


def get_default_values(specs: Mapping[str, DrawSpec], condition: str | None) -> dict[str, Cell]:
    """The values of variant 0."""
    defaults = {name: s.default for name, s in specs.items() if isinstance(s, RangeSpec) and s.default is not None}
    return draw_values(specs, condition, None, defaults)
