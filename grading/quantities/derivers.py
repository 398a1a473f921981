"""Dispatch a quantity spec to the function that derives it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from django.utils import translation

from grading.core.diagnoses import InvalidAnswerError
from grading.core.schema import SpecError, add_error_path
from grading.numbers.builders import Count
from grading.numbers.diagnoses import DIAGNOSES
from grading.numbers.expressions import Expression, evaluate_finite
from grading.numbers.grammar import parse_author_expression
from grading.quantities import curves, inference, measures, rows
from grading.quantities.columns import derive_column
from grading.quantities.derivation import Derivation, Deriver, MistakeRule, Scope
from grading.quantities.estimate_derivation import derive_estimate
from grading.quantities.estimates import ESTIMATORS, generate_probability_mistakes, generate_ratio_mistakes
from grading.quantities.extended_models.registry import EXTENDED_DERIVERS
from grading.quantities.hand_calculation import find_leaves
from grading.quantities.hypothesis_tests.derivers import DERIVERS as TEST_DERIVERS
from grading.quantities.linear import derivers as linear
from grading.quantities.printed_tables import add_table_results
from grading.quantities.scripts import derive_variable
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import FitExpressions
from grading.sources.hypothesis_tests.results import UnresolvedTest
from grading.sources.tables import TableResult

_INTEGER_FUNCTIONS = (
    *("floor", "ceiling", "round_integer", "choose", "factorial"),
    *("qbinom", "qbinom_upper", "qpois", "qpois_upper"),
)


def derive_quantity(spec: QuantitySpec, scope: Scope) -> Derivation:
    deriver = _SOURCELESS_DERIVERS.get(spec.subject) or _find_deriver(spec, scope)
    with add_error_path(spec.subject):
        derivation = deriver(spec, scope)
    return _derive_absolute(derivation) if spec.absolute else derivation


def _find_deriver(spec: QuantitySpec, scope: Scope) -> Deriver:
    source_id = spec.source_id
    if source_id is None:
        raise SpecError(("model",), 'Name the model with "model", or another source with "test", "data" or "script".')
    if source_id.type == "script":
        raise SpecError((spec.subject,), f'A script has no {spec.subject}. Name its result with "variable".')
    with add_error_path(source_id.type):
        derivers = _DERIVERS_BY_RESULT_CLASS[type(scope.get_result(source_id))]
    quantity = f"measure {spec.measure}" if spec.measure else spec.subject
    if quantity not in derivers:
        message = f'The {source_id.type} "{source_id.name}" has no {quantity}. It has: {", ".join(derivers)}.'
        raise SpecError((spec.subject,), message)
    return derivers[quantity]


def _add_tolerance_scale(deriver: Deriver) -> Deriver:
    """For a quantity computed from a GLM's residuals, whose absolute tolerances scale with the dispersion."""
    return lambda spec, scope: replace(
        deriver(spec, scope), tolerance_scale=scope.get_fit(spec.model).get_tolerance_scale()
    )


def parse_arithmetic(text: str, scope: Scope) -> tuple[Expression, tuple[str, ...]]:
    """An author's arithmetic or condition, and the names that it uses."""
    operands: dict[str, None] = {}

    def resolve_name(name: str) -> Expression | None:
        operands[name] = None
        return scope.resolve_name(name)

    try:
        return parse_author_expression(text, resolve_name), tuple(operands)
    except InvalidAnswerError as error:
        if error.code == "unknown-name":
            message = f'"{error.parameters["name"]}" is not a value, a draw or an earlier part.'
        else:
            with translation.override(None):
                message = str(DIAGNOSES[error.code].feedback) % error.parameters
        raise SpecError((), message) from error


def _derive_value(spec: QuantitySpec, scope: Scope) -> Derivation:
    if isinstance(spec.value, str):
        return _derive_arithmetic(spec, scope)
    is_integer = isinstance(spec.value, int) and not spec.has_precision
    derivation = _classify_arithmetic(float(spec.value or 0))
    # A literal has no numerical error, however small it is.
    tolerance_scale = min(1.0, abs(derivation.expression) or 1.0)
    return replace(
        derivation, is_integer=is_integer, is_rounded=not spec.has_precision, tolerance_scale=tolerance_scale
    )


def _derive_arithmetic(spec: QuantitySpec, scope: Scope) -> Derivation:
    expression, operands = parse_arithmetic(str(getattr(spec, spec.subject)), scope)
    is_count = not spec.has_precision and _has_count(expression) and _is_integer_arithmetic(expression)
    derivation = replace(_classify_arithmetic(expression), operands=operands, is_integer=is_count)
    return add_table_results(derivation, is_accepted=spec.method != "exact")


def _has_count(expression: Expression) -> bool:
    """Constants alone make no count: a drawn value may be an integer in some variants only."""
    return isinstance(expression, tuple) and (
        expression[0] in _INTEGER_FUNCTIONS or any(find_leaves(expression)) or any(map(_has_count, expression))
    )


def _is_integer_arithmetic(expression: Expression) -> bool:
    """Whether it only adds, subtracts and multiplies counts and integer constants."""
    match expression:
        case ("name", _, value):
            return isinstance(value, Count)
        case (operator, *_) if operator in _INTEGER_FUNCTIONS:
            return (evaluate_finite(expression) or 0.0).is_integer()
        case (operator, *arguments):
            return operator in ("+", "-", "*", "negate", "abs") and all(map(_is_integer_arithmetic, arguments))
    return float(expression).is_integer()


def _classify_arithmetic(expression: Expression) -> Derivation:
    """The outermost operation determines the type of quantity and its likely mistakes."""
    match expression:
        case ("exp", inner):
            return Derivation(expression, generate_ratio_mistakes(inner), minimum=0, link="log")
        case ("plogis", inner):
            return Derivation(expression, generate_probability_mistakes(inner), minimum=0, maximum=1, link="logit")
        case ("sqrt", inner):
            return Derivation(expression, [MistakeRule("no-square-root", inner)], minimum=0)
        case _ if 100.0 in _get_factors(expression):
            return Derivation(expression, [MistakeRule("factor-of-100", ("/", expression, 100.0))], unit="percent")
        case ("/", numerator, denominator):
            return Derivation(expression, [MistakeRule("upside-down", ("/", denominator, numerator))])
    return Derivation(expression, [MistakeRule("wrong-sign", ("negate", expression))])


def _get_factors(expression: Expression) -> list[Expression]:
    match expression:
        case ("*", left, right):
            return _get_factors(left) + _get_factors(right)
        case ("/", inner, _) | ("negate", inner):
            return _get_factors(inner)
    return [expression]


def _derive_absolute(signed: Derivation) -> Derivation:
    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("signed", signed.expression)
        yield from (replace(rule, expression=("abs", rule.expression)) for rule in signed.mistake_rules)

    solutions = (("abs", solution) for solution in signed.other_solutions)
    magnitude = ("abs", signed.expression)
    unsigned = replace(
        signed,
        expression=magnitude,
        mistake_rules=generate_mistakes(),
        other_solutions=solutions,
        minimum=0,
        maximum=None,
    )
    results = (("abs", result) for result in signed.software_results)
    alternatives = tuple(map(_derive_absolute, signed.alternatives))
    return replace(unsigned, link="identity", alternatives=alternatives, software_results=results)


_DERIVERS: dict[str, Deriver] = {
    **{subject: partial(derive_estimate, estimator) for subject, estimator in ESTIMATORS.items()},
    "standard_error": inference.derive_standard_error,
    "statistic": inference.derive_statistic,
    "p_value": inference.derive_p_value,
    "comparison": inference.derive_comparison,
    **{f"measure {name}": _add_tolerance_scale(measures.derive_measure) for name in measures.MEASURE_NAMES},
    "variance": _add_tolerance_scale(curves.derive_variance),
    "crossing": curves.derive_crossing,
    "row": _add_tolerance_scale(rows.derive_row),
    "column": derive_column,
}

# The registry of quantities. An inner key is a subject of `QuantitySpec`, or "measure <name>".
_DERIVERS_BY_RESULT_CLASS: dict[type, dict[str, Deriver]] = {
    UnresolvedTest: TEST_DERIVERS,
    TableResult: {"column": derive_column},
    FitExpressions: _DERIVERS | linear.DERIVERS,
    **EXTENDED_DERIVERS,
}
_SOURCELESS_DERIVERS: dict[str, Deriver] = {
    "arithmetic": _derive_arithmetic,
    "value": _derive_value,
    "variable": derive_variable,  # Its script may be the exercise's, and so not named.
}
