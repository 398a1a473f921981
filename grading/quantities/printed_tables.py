"""The results of an author's arithmetic when its probabilities and critical values are read from printed tables."""

from dataclasses import dataclass, replace
from itertools import chain

from grading.numbers.expressions import Expression, evaluate_finite
from grading.quantities.derivation import Derivation, MistakeRule

_Z_DECIMALS = 2
# Tables end about here: further out, their entries are 0 or 1.
_MAX_TABLE_Z = 3.85
_CRITICAL_VALUE_DECIMALS = {"qt": 3, "qchisq": 3, "qf": 2}
# 1.645 and 2.576 are so nearly halfway between two rows that textbooks give either row, or their midpoint.
_QUANTILE_NUDGE = 1e-3
_TIE_NUDGE = 1e-9


@dataclass(frozen=True, slots=True)
class _TableLookup:
    direction: int  # in which a z between two rows is rounded; 0 for the midpoint of a quantile's two rows
    probability_decimals: int | None = None
    quantile_decimals: int | None = None  # of a normal quantile from the last row of a t table

    def apply(self, expression: Expression) -> Expression:
        if not isinstance(expression, tuple):
            return expression
        operator, *arguments = call = tuple(map(self.apply, expression))
        if operator == "pnorm" and abs(evaluate_finite(arguments[0]) or 0) < _MAX_TABLE_Z:
            probability = ("pnorm", _round_z(arguments[0], self.direction * _TIE_NUDGE))
            return ("round", probability, self.probability_decimals) if self.probability_decimals else probability
        if operator == "qnorm":
            if self.quantile_decimals:
                return ("round", call, self.quantile_decimals)
            if self.direction:
                return _round_z(call, self.direction * _QUANTILE_NUDGE)
            return ("/", ("+", _round_z(call, -_QUANTILE_NUDGE), _round_z(call, _QUANTILE_NUDGE)), 2.0)
        decimals = _CRITICAL_VALUE_DECIMALS.get(operator.removesuffix("_upper"))
        return ("round", call, decimals) if decimals else call


_LOOKUPS = (
    *(_TableLookup(direction, decimals) for direction in (-1, 1) for decimals in (None, 4)),
    _TableLookup(0, 4),
    _TableLookup(1, 4, quantile_decimals=3),
)


def _round_z(z: Expression, nudge: float) -> Expression:
    return ("round", ("+", z, nudge), _Z_DECIMALS)


def add_table_results(derivation: Derivation, *, is_accepted: bool) -> Derivation:
    """Add each result from tables as a separate method, or else as a mistake."""
    results = [lookup.apply(derivation.expression) for lookup in _LOOKUPS]
    if all(result == derivation.expression for result in results):
        return derivation
    if is_accepted:
        return replace(derivation, alternatives=tuple(map(Derivation, results)))
    rules = (MistakeRule("rounded-early", result, minor=True, form=str(index)) for index, result in enumerate(results))
    return replace(derivation, mistake_rules=chain(derivation.mistake_rules, rules))
