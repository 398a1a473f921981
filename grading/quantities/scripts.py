"""A script's variable as a quantity."""

import math

from grading.core.schema import SpecError
from grading.numbers.builders import Count
from grading.numbers.notation import Value
from grading.quantities.derivation import Derivation, Scope
from grading.quantities.spec import QuantitySpec
lazy from grading.sandbox import Numbers, ScriptText
lazy from grading.sources.scripts.results import ScriptResult

# A number with no more significant digits than this was rounded by the script, and is printed as it is.
MAX_ROUNDED_DIGITS = 7
MAX_PRINTED_ITEMS = 200


def derive_variable(spec: QuantitySpec, scope: Scope) -> Derivation:
    result, variable = scope.get_script(spec.script), str(spec.variable)
    value = result.get_variable(variable)
    if isinstance(value, ScriptText) and len(value.values) <= MAX_PRINTED_ITEMS and not spec.end:
        return Derivation(", ".join("NA" if item is None else item for item in value.values))
    if not isinstance(value, Numbers) or not 0 < len(value.values) <= MAX_PRINTED_ITEMS:
        raise SpecError((), f"{result.describe_variable(variable)}. Assign a number or text to it.")
    if spec.end and len(value.values) != 2:
        raise SpecError((), f"{result.describe_variable(variable)}, and not the two limits of an interval.")
    if not all(map(math.isfinite, value.values)):
        raise SpecError((), f'The variable "{variable}" of the script "{result.name}" is missing or infinite.')
    if spec.end:
        limit = min(value.values) if spec.end == "lower" else max(value.values)
        return _derive_number(result, spec, f"{variable}.{spec.end}", limit)
    if len(value.values) > 1:
        return Derivation(", ".join(_format_item(number, spec) for number in value.values))
    if result.is_logical(variable):
        return Derivation((">", ("name", f"script {result.name}: {variable}", value.values[0]), 0.0), is_integer=True)
    return _derive_number(result, spec, variable, value.values[0])


def _derive_number(result: ScriptResult, spec: QuantitySpec, label: str, number: float) -> Derivation:
    has_precision = spec.has_precision or spec.tolerance is not None
    is_integer = result.is_integer(str(spec.variable))
    return Derivation(
        ("name", f"script {result.name}: {label}", Count(number) if is_integer else number),
        is_integer=is_integer and not has_precision,
        is_rounded=_is_rounded(number) and not has_precision,
        # A script's units are unknown, so no value is so small that it counts as zero.
        tolerance_scale=min(1.0, abs(number)) or 1.0,
    )


def _is_rounded(number: float) -> bool:
    return math.isclose(number, float(f"{number:.{MAX_ROUNDED_DIGITS}g}"), rel_tol=1e-13)


def _format_item(number: float, spec: QuantitySpec) -> str:
    if not spec.has_precision:
        return Value(number, None if _is_rounded(number) else 3).code
    return Value(number, spec.digits, spec.decimals).code
