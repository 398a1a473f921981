"""Evaluate derivations into a stored key: every solution, every mistake, and the carry-forward expressions."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grading.core.diagnoses import get_authored_id
from grading.core.schema import SpecError
from grading.numbers.expressions import Expression, evaluate, evaluate_finite, substitute
from grading.numbers.notation import Value, get_last_digit_exponent
from grading.quantities.carry_forward import generate_carried_solutions
from grading.quantities.derivation import Derivation, MistakeRule, infer_subexpressions
from grading.quantities.hand_calculation import Substitution, compute_worked_results, find_leaves, round_estimates
from grading.quantities.keys import AcceptedRange, Mistake, NumericKey
from grading.quantities.spec import EstimateSpec

DEFAULT_DIGITS = 3
# The numerical error left in an exact zero after a fit converges.
_ZERO_TOLERANCE = 1e-11

Roundings = Sequence[Substitution]
Solutions = list[list[Expression]]  # the equivalent expressions for each bound


@dataclass(frozen=True)
class SoftwareFits:
    """The estimates that learners' programs give in place of the exact ones."""

    converged: Roundings = ()  # everything between them is accepted
    approximate: Roundings = ()  # the same, but within half a unit of the last requested digit
    separate: Roundings = ()  # each is accepted as a method of its own
    statsmodels: Iterable[Substitution] = ()  # the same, but evaluated only if the half unit limits `approximate`


def evaluate_derivation(derivation: Derivation, spec: EstimateSpec) -> Value:
    if isinstance(derivation.expression, str):
        return Value(derivation.expression)
    number = evaluate_finite(derivation.expression)
    if number is None:
        raise SpecError((), "This has no finite value on these data.")
    if abs(number) < _ZERO_TOLERANCE * derivation.tolerance_scale and derivation.minimum is None:
        number = 0.0
    if derivation.is_integer:
        return Value(round(number))
    return Value(number, *spec.get_precision(DEFAULT_DIGITS))


def get_roundings(printed: Iterable[tuple[Expression, Value]]) -> list[dict[Expression, Expression]]:
    """Substitutions of printed values: the estimates only, all values, and all values with those that they imply."""
    direct = {expression: value.rounded_value for expression, value in printed if isinstance(expression, tuple)}
    backwards = {
        inner: replacement
        for expression, rounded_value in direct.items()
        for inner, replacement in infer_subexpressions(expression, rounded_value)
    }
    substitutions = [
        {leaf: rounded_value for leaf, rounded_value in direct.items() if leaf[0] == "name"},
        direct,
        backwards | direct,
    ]
    return [
        rounding for index, rounding in enumerate(substitutions) if rounding and rounding not in substitutions[:index]
    ]


def assemble_key(
    bounds: Sequence[Derivation],
    spec: EstimateSpec,
    roundings: Roundings,
    earlier_parts: Mapping[str, Expression],
    software: SoftwareFits,
) -> NumericKey:
    """`bounds` are in order. `earlier_parts` holds what the parts before this one asked for."""
    printed = [evaluate_derivation(bound, spec) for bound in bounds]
    if any(isinstance(value.value, str) for value in printed):
        raise SpecError((), "This is text, and not a number.")
    values = tuple(float(value.value) for value in printed)
    solutions, *other_methods = _group_methods(bounds, _list_solutions(bounds))
    # A prompt that prints the answer itself with fewer digits does not lower the required precision.
    roundings = [
        {old: new for old, new in rounding.items() if not _is_key(old, new, solutions)} for rounding in roundings
    ]
    # R's own noise would narrow the tolerance of an exact zero.
    first, substitutions = bounds[0], [*roundings, *software.converged] if all(values) else roundings
    ranges = tuple(_compute_range(value, bound, substitutions) for bound, value in zip(solutions, values, strict=True))
    alternatives = {
        _get_ranges(method_solutions, substitutions): method_solutions for method_solutions in other_methods
    }
    operands = tuple(dict.fromkeys(name for bound in bounds for name in bound.operands if name in earlier_parts))
    key = NumericKey(
        values=values,
        bands=ranges,
        digits=printed[0].digits,
        decimals=printed[0].decimals,
        minimum=first.minimum if first.minimum is not None and values[0] >= first.minimum else None,
        maximum=first.maximum if first.maximum is not None and values[-1] <= first.maximum else None,
        link=first.link,
        unit=first.unit,
        allow_arithmetic=spec.allow_arithmetic,
        fineness=first.tolerance_scale,
        carried=tuple(
            carried
            for method_solutions in (solutions, *alternatives.values())
            for carried in generate_carried_solutions(method_solutions, roundings, earlier_parts, operands)
        ),
        alternatives=tuple(alternatives),
        # With a single operand, every carried expression already depends on it.
        operands=operands if len(operands) > 1 else (),
    )
    if tolerance := spec.tolerance:
        digits, decimals = spec.get_precision(DEFAULT_DIGITS)
        key = replace(key, absolute_tolerance=tolerance.absolute, relative_tolerance=tolerance.relative)
        key = replace(key, digits=digits, decimals=decimals)
    elif not key.exact:
        key = replace(key, is_integer=_is_integer(key))
        results = list(compute_worked_results(key, solutions, roundings))
        for method_ranges, method_solutions in alternatives.items():
            method_values = tuple(evaluate(bound[0]) for bound in method_solutions)
            results += compute_worked_results(
                replace(key, values=method_values, bands=method_ranges), method_solutions, roundings
            )
        key = replace(key, worked=tuple(dict.fromkeys(results)))
    if not key.exact and all(values):
        methods = [solutions, *alternatives.values()]
        key, is_limited = _allow_for_optimizers(key, methods, software.approximate)
        separate = [*software.separate, *(software.statsmodels if is_limited else ())]
        key = _accept_software_results(key, bounds, methods, separate)
    mistakes = list(_evaluate_mistakes(bounds, roundings))
    key = _drop_mistaken_worked_results(key, mistakes)
    return replace(key, mistakes=_deduplicate_mistakes(key, [*mistakes, *_generate_rounding_mistakes(solutions)]))


def _drop_mistaken_worked_results(key: NumericKey, mistakes: Sequence[Mistake]) -> NumericKey:
    """Drop each result that rounds to that of a major mistake which the key would otherwise reject."""
    if not key.worked:
        return key
    # z in place of t is minor, but is never accepted where it changes the requested digits.
    major = (each for each in mistakes if not each.minor or each.code == "normal-not-t")
    rejected = {key.round_values(each.values) for each in major if not key.accepts(each.values)}
    return replace(key, worked=tuple(result for result in key.worked if key.round_values(result) not in rejected))


def _allow_for_optimizers(key: NumericKey, methods: Sequence[Solutions], fits: Roundings) -> tuple[NumericKey, bool]:
    """Widen each range to the results of `fits`. The flag is whether half a unit of the last digit limited that."""
    if not fits:
        return key, False
    method_ranges, is_limited = [], False
    for ranges, solutions in zip(key.method_ranges, methods, strict=True):
        widened = []
        exact_ranges, fit_ranges = _get_ranges(solutions, []), _get_ranges(solutions, fits)
        for (low, high), (first, last), (lowest, highest) in zip(ranges, exact_ranges, fit_ranges, strict=True):
            floor, ceiling = first - key.get_half_unit(first), last + key.get_half_unit(last)
            is_limited |= lowest < floor or highest > ceiling
            widened.append((min(low, max(lowest, floor)), max(high, min(highest, ceiling))))
        method_ranges.append(tuple(widened))
    return replace(key, bands=method_ranges[0], alternatives=tuple(method_ranges[1:])), is_limited


def _accept_software_results(
    key: NumericKey, bounds: Sequence[Derivation], methods: Sequence[Solutions], software: Roundings
) -> NumericKey:
    """Add, as a separate method, each result of R or statsmodels that differs in the requested digits."""
    results = [
        [[substitute(solution, rounding) for solution in bound] for bound in solutions]
        for solutions in methods
        for rounding in software
    ]
    results += [
        [[bound] for bound in result] for result in zip(*(bound.software_results for bound in bounds), strict=False)
    ]
    for solutions in results:
        if all(evaluate_finite(bound[0]) is not None for bound in solutions):
            ranges = _get_ranges(solutions, [])
            extremes = list(zip(*ranges, strict=True))
            rounded = list(map(key.round_values, extremes))
            if not all(map(key.accepts, extremes + rounded)):
                key = replace(key, alternatives=(*key.alternatives, ranges))
    return key


def _list_solutions(bounds: Iterable[Derivation]) -> Solutions:
    return [list(dict.fromkeys([bound.expression, *bound.other_solutions])) for bound in bounds]


def _group_methods(bounds: Sequence[Derivation], solutions: Solutions) -> list[Solutions]:
    """The solutions of each distinct method. A method within the range of `solutions` is merged into the first."""
    groups = [solutions]
    for method_bounds in zip(*(bound.alternatives for bound in bounds), strict=False):
        values = [value for bound in method_bounds if (value := evaluate_finite(bound.expression)) is not None]
        if len(values) < len(bounds):
            continue
        method_solutions = _list_solutions(method_bounds)
        if all(map(_is_inside, values, _get_ranges(solutions, []), strict=True)):
            groups[0] = [list(dict.fromkeys(old + new)) for old, new in zip(groups[0], method_solutions, strict=True)]
        else:
            groups.append(method_solutions)
    return groups


def _get_ranges(solutions: Solutions, roundings: Roundings) -> tuple[AcceptedRange, ...]:
    return tuple(_compute_range(evaluate(bound[0]), bound, roundings) for bound in solutions)


def _is_inside(value: float, accepted_range: AcceptedRange) -> bool:
    return math.isclose(value, min(max(value, accepted_range[0]), accepted_range[1]), rel_tol=1e-8)


def _is_integer(key: NumericKey) -> bool:
    """Zero is excluded: it has no significant digits."""
    return all(
        value
        and get_last_digit_exponent(value, key.digits, key.decimals) == 0
        and max(abs(x - round(value)) for x in accepted_range) < 1e-9
        for value, accepted_range in zip(key.values, key.bands, strict=True)
    )


def _is_key(old: Expression, new: Expression, solutions: list[list[Expression]]) -> bool:
    return isinstance(new, float) and any(old == bound[0] for bound in solutions)


def _compute_range(value: float, solutions: Sequence[Expression], roundings: Roundings) -> AcceptedRange:
    """`value` is that of the first solution."""
    others = [*solutions[1:], *(substitute(solution, rounding) for solution in solutions for rounding in roundings)]
    values = [value, *(other for other in map(evaluate_finite, others) if other is not None)]
    return min(values), max(values)


def _evaluate_mistakes(bounds: Sequence[Derivation], roundings: Roundings) -> Iterator[Mistake]:
    by_bound: list[dict[tuple, list[MistakeRule]]] = [{} for _ in bounds]
    for grouped, bound in zip(by_bound, bounds, strict=True):
        for rule in bound.mistake_rules:
            grouped.setdefault(rule.identity, []).append(rule)
    for identity, (rule, *_) in by_bound[0].items():
        results = []
        for grouped in by_bound:
            solutions = [solution.expression for solution in grouped.get(identity, ())]
            if solutions and (value := evaluate_finite(solutions[0])) is not None:
                results.append((value, _compute_range(value, solutions, roundings)))
        if len(results) == len(bounds):
            values, ranges = zip(*sorted(results), strict=True)
            yield Mistake(rule.code, values, ranges, dict(rule.parameters), rule.minor, rule.credit)


def _generate_rounding_mistakes(solutions: list[list[Expression]]) -> Iterator[Mistake]:
    estimates = set(find_leaves([bound[0] for bound in solutions]))
    if all(bound[0] in estimates for bound in solutions):
        return
    for decimals in (4, 3, 2):
        rounding = round_estimates(decimals, estimates)
        values = sorted(
            value for bound in solutions if (value := evaluate_finite(substitute(bound[0], rounding))) is not None
        )
        if len(values) == len(solutions):
            yield Mistake("rounded-early", tuple(values), tuple((value, value) for value in values), minor=True)


def _deduplicate_mistakes(key: NumericKey, mistakes: Iterable[Mistake]) -> tuple[Mistake, ...]:
    """Drop mistakes that equal the key or an earlier mistake, as "step-ignored" does for a step of 1."""
    distinct, seen = [], {_format_values(key.values)}
    authored_ranges: list[tuple[AcceptedRange, ...]] = []
    for mistake in mistakes:
        if get_authored_id(mistake.code):
            authored_ranges.append(mistake.bands)
        elif any(all(map(key.is_within, mistake.values, ranges, strict=True)) for ranges in authored_ranges):
            continue
        if (digits := _format_values(mistake.values)) not in seen and not (
            mistake.minor and _is_uninformative(key, mistake)
        ):
            distinct.append(mistake)
            seen.add(digits)
    return tuple(distinct)


def _is_uninformative(key: NumericKey, mistake: Mistake) -> bool:
    """A probability of 0 or 1 is as likely to be a guess as any specific mistake."""
    at_edge = key.maximum == 1 and key.contains_0_or_1(mistake.bands)
    return at_edge or key.accepts_rounded(mistake.values)


def _format_values(values: tuple[float, ...]) -> tuple[str, ...]:
    return tuple(f"{value + 0.0:.7e}" for value in values)
