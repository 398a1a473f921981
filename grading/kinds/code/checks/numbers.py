"""Grades a number, an interval or a vector, in any container type."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from grading.core.schema import add_error_path
from grading.core.verdicts import PartVerdict, Status
from grading.draws.context import BuildContext
from grading.kinds.code.checks.hypothesis_tests import convert_to_test_key, get_component_names, select_components
from grading.kinds.code.checks.parameter_vectors import build_parameter_vector
from grading.kinds.code.checks.uncertainty import (
    estimate_precision,
    get_vector_convergence_error,
    get_vector_uncertainties,
)
from grading.kinds.code.conventions import (
    fit_ignoring_trials,
    get_conventional_values,
    get_conventional_vectors,
    get_values_ignoring_trials,
)
from grading.kinds.code.keys import NumbersKey, Vector
from grading.kinds.code.spec import VectorSpec
from grading.kinds.code.tolerances import (
    HIDDEN_TOLERANCE,
    Comparison,
    ToleranceConfig,
    get_max_rounding_exponent,
    make_exact_ranges,
)
from grading.quantities.assembly import DEFAULT_DIGITS
from grading.quantities.keys import AcceptedRange, Mistake, NumericKey
from grading.quantities.spec import EstimateSpec, IntervalSpec, QuantitySpec
from grading.sandbox import Frame, Numbers, Other, Value
from grading.sources.extended_models.base import ExtendedExpressions

VECTOR_DIGITS = 3
MAX_DIGITS = 10
MAX_ROUNDING_UNIT = 5  # in standard errors
# These mistakes approximate the key, and are accepted where they do not change the requested digits.
APPROXIMATIONS = ("normal-not-t",)
# A value is attributed to a mistake if its distance from it is below this fraction of its distance from the key.
DIAGNOSIS_DISTANCE_FRACTION = 0.25
# The same for a value that is within the key's tolerance.
REJECTION_DISTANCE_FRACTION = 0.02
_SHAPE_DIAGNOSES = {
    "number": "not-one-number",
    "interval": "not-two-limits",
    "vector": "not-a-vector",
    "test": "not-a-test",
}


def build_number(spec: QuantitySpec, context: BuildContext) -> NumbersKey:
    numeric = _build_with_all_mistakes(context.build_number_key, spec)
    return _complete_key(NumbersKey("number", numeric), [spec], context)


def build_interval(spec: IntervalSpec, context: BuildContext) -> NumbersKey:
    numeric = _build_with_all_mistakes(context.build_interval_key, spec)
    return _complete_key(NumbersKey("interval", numeric, any_order=True), spec.get_bound_specs(), context)


def build_test(name: str, context: BuildContext) -> NumbersKey:
    return convert_to_test_key(build_number(QuantitySpec(test=name, measure="p_value"), context))


def _build_with_all_mistakes[S: EstimateSpec](build: Callable[[S], NumericKey], spec: S) -> NumericKey:
    """A text-input key omits mistakes that equal it at the requested digits. Unrounded values distinguish them."""
    key = build(spec.model_copy(update={"digits": MAX_DIGITS, "decimals": None}))
    if key.exact:
        return key
    digits, decimals = spec.get_precision(DEFAULT_DIGITS)
    return replace(key, digits=digits, decimals=decimals, worked=())


def _complete_key(key: NumbersKey, specs: list[QuantitySpec], context: BuildContext) -> NumbersKey:
    uncertainties, convergence_error = estimate_precision(specs, key.numeric, context)
    mistakes = tuple(
        Mistake("scale-ignores-trials", values, make_exact_ranges(values))
        for values in get_values_ignoring_trials(specs, context)
    )
    return replace(
        key,
        numeric=replace(key.numeric, mistakes=mistakes + key.numeric.mistakes),
        conventions=get_conventional_values(specs, context),
        components=get_component_names(specs),
        uncertainties=uncertainties,
        convergence_error=convergence_error,
    )


def build_vector(spec: VectorSpec, context: BuildContext) -> NumbersKey:
    if spec.of == "predictions":
        with add_error_path("rows"):
            return stack_keys(
                [build_number(QuantitySpec(model=spec.model, prediction=row), context) for row in spec.expanded_rows]
            )
    with add_error_path("model"):
        fit = context.get_fit(spec.model)
    if isinstance(fit, ExtendedExpressions):
        return build_parameter_vector(fit, spec.of)
    model = fit.model
    estimates = model.params.to_numpy()
    with np.errstate(over="ignore"):
        ratios, inverted = np.exp(estimates), np.exp(-estimates)
    pearson, deviance, raw = (model.residuals(kind) for kind in ("pearson", "deviance", "response"))
    link_scale = "log-odds" if model.link == "logit" else "link-scale"
    subjects: dict[str, tuple[np.ndarray, dict[str, np.ndarray]]] = {
        "coefficients": (estimates, {"exponentiated": ratios}),
        "ratios": (ratios, {"not-exponentiated": estimates, "inverted": inverted}),
        "standard_errors": (model.bse.to_numpy(), {"variance": model.bse.to_numpy() ** 2}),
        "fitted": (model.fitted, {link_scale: model.linear_predictor, "observed": model.response}),
        "linear_predictor": (model.linear_predictor, {"response-scale": model.fitted}),
        "pearson_residuals": (pearson, {"deviance-residual": deviance, "response-residual": raw}),
        "deviance_residuals": (deviance, {"pearson-residual": pearson, "response-residual": raw}),
        "leverage": (model.leverage, {"cooks-distance": model.cooks_distance}),
        "cooks_distance": (model.cooks_distance, {"leverage": model.leverage}),
    }
    is_scaled_residual = spec.of in ("standardised_residuals", "studentised_residuals")
    if is_scaled_residual:
        standardised, studentised = model.standardised_residuals(), model.studentised_residuals()
        unscaled = {"response-residual": raw}
        subjects["standardised_residuals"] = (standardised, {"studentised-residual": studentised} | unscaled)
        subjects["studentised_residuals"] = (studentised, {"standardised-residual": standardised} | unscaled)
    expected, mistake_vectors = subjects[spec.of]
    if spec.of == "standard_errors" and (fits := fit_ignoring_trials(model)):
        mistake_vectors["scale-ignores-trials"] = fits[0].bse
    conventions = get_conventional_vectors(model, spec.of)
    if spec.of == "standardised_residuals" and not model.is_linear:
        conventions.append(model.standardised_residuals("pearson"))
    if spec.of in ("leverage", "cooks_distance") or is_scaled_residual:
        has_weight = model.prior_weights > 0  # R's influence measures omit the other rows.
        full_vectors = [vector for vector in (expected, *conventions) if len(vector) == len(has_weight)]
        conventions += [] if has_weight.all() else [vector[has_weight] for vector in full_vectors]
    if spec.of == "ratios" and model.design.has_intercept and model.rank > 1:
        conventions.append(ratios[1:])  # exp() of the intercept is no ratio, so it may be left out.
    sorted_mistakes = {
        code: _sort_values(values) for code, values in mistake_vectors.items() if not np.isinf(values).any()
    }
    mistakes = tuple(Mistake(code, values, make_exact_ranges(values)) for code, values in sorted_mistakes.items())
    link = {"fitted": model.link, "ratios": "log"}.get(spec.of, "identity")
    numeric = NumericKey(
        _sort_values(expected), make_exact_ranges(_sort_values(expected)), mistakes, digits=VECTOR_DIGITS, link=link
    )
    if link not in ("log", "logit", "probit", "cloglog"):
        numeric = replace(numeric, fineness=fit.get_tolerance_scale())
    errors = get_vector_uncertainties(model, spec.of)
    # argsort() puts NaN last.
    sorted_errors = [] if errors is None else errors[np.argsort(expected)][: len(numeric.values)]
    return NumbersKey(
        "vector",
        numeric,
        tuple(map(_sort_values, conventions)),
        # The rows may have been reordered, and patsy puts the terms in another order than R.
        any_order=True,
        uncertainties=tuple(np.nan_to_num(sorted_errors, posinf=0).tolist()),
        convergence_error=get_vector_convergence_error(model),
        undefined_count=int(np.isnan(expected).sum()) if spec.of == "cooks_distance" or is_scaled_residual else 0,
    )


def stack_keys(keys: Sequence[NumbersKey]) -> NumbersKey:
    """Combine the keys of several quantities of one kind. A mistake is retained if all of them have it."""
    items = [key.numeric for key in keys]

    def concatenate_parts(parts: Sequence[NumericKey | Mistake]) -> dict:
        return {"values": tuple(part.values[0] for part in parts), "bands": tuple(part.bands[0] for part in parts)}

    mistakes = []
    for first in items[0].mistakes:
        # One code may have several forms, such as the 80% and the 90% limit, which come in the same order in each.
        corresponding = [_find_corresponding_mistake(first, items[0], item) for item in items]
        if None not in corresponding:
            mistakes.append(replace(first, **concatenate_parts([mistake for mistake in corresponding if mistake])))
    methods = zip(*(item.alternatives for item in items), strict=False)
    alternatives = tuple(tuple(ranges[0] for ranges in method) for method in methods)
    return NumbersKey(
        "vector",
        replace(items[0], **concatenate_parts(items), mistakes=tuple(mistakes), alternatives=alternatives),
        uncertainties=tuple(key.uncertainties[0] for key in keys),
        convergence_error=max(key.convergence_error for key in keys),
    )


def _find_corresponding_mistake(mistake: Mistake, source: NumericKey, target: NumericKey) -> Mistake | None:
    source_forms, target_forms = (
        [other for other in key.mistakes if (other.code, other.parameters) == (mistake.code, mistake.parameters)]
        for key in (source, target)
    )
    index = source_forms.index(mistake)
    return target_forms[index] if index < len(target_forms) else None


def extract_numbers(value: Value) -> Numbers | None:
    return value.to_numbers() if isinstance(value, Frame) else value if isinstance(value, Numbers) else None


def grade_numbers(key: NumbersKey, value: Value, config: ToleranceConfig) -> PartVerdict:
    numbers = extract_numbers(value)
    selected = select_components(key, numbers) if numbers else None
    if numbers is None or selected is None:
        is_text = isinstance(value, Other) and value.text is not None
        return PartVerdict.incorrect(
            "text-for-number" if is_text else _SHAPE_DIAGNOSES[key.shape], _get_shape_parameters(key)
        )
    candidates = [selected]
    if isinstance(value, Frame) and len(numbers.columns or ()) > 1:
        # A frame often has row labels or x values next to the requested column.
        candidates += [tuple(column) for column in numbers.to_array().T if key.shape == "vector"]
    verdicts = [grade_vector(key, candidate, config) for candidate in candidates]
    return max(verdicts, key=lambda verdict: verdict.score)


def grade_vector(key: NumbersKey, actual: Vector, config: ToleranceConfig) -> PartVerdict:
    if key.any_order:
        actual = _sort_values(actual) if key.shape == "vector" else tuple(sorted(actual))
    methods = [*key.numeric.method_ranges, *map(make_exact_ranges, key.conventions)]
    candidates = [(_drop_undefined(actual, ranges, key.undefined_count), ranges) for ranges in methods]
    candidates = [(values, ranges) for values, ranges in candidates if len(values) == len(ranges)]
    if not candidates:
        return PartVerdict.incorrect(_SHAPE_DIAGNOSES[key.shape], _get_shape_parameters(key))
    comparisons = [Comparison(values, ranges, key) for values, ranges in candidates if all(map(math.isfinite, values))]
    if not comparisons:
        return PartVerdict.incorrect("not-finite-value")
    if any(comparison.is_converged() for comparison in comparisons):
        return PartVerdict.correct()

    distance = min(comparison.distance for comparison in comparisons)
    if matching := [comparison for comparison in comparisons if comparison.matches(config)]:
        # One rounded number can equal a mistake by chance; a whole vector does not.
        is_strict = config.is_strict and not key.numeric.has_authored_tolerance
        is_comparable = len(actual) > 2 or any(comparison.is_close(config) for comparison in matching)
        mistake = _find_reproduced_mistake(key, actual, distance) if is_strict and is_comparable else None
        return _create_mistake_verdict(mistake) if mistake else PartVerdict.correct()
    mistakes = _find_matching_mistakes(key, actual, distance)
    is_approximation = any(mistake.code in APPROXIMATIONS for mistake in mistakes)
    if is_approximation and (not config.is_strict or key.numeric.accepts(actual)):
        return PartVerdict.correct()
    is_rounding = any(comparison.matches(ToleranceConfig(accepts_any_digits=True)) for comparison in comparisons)
    # An integer response, submitted for its fitted values, is no rounding of them.
    if is_rounding and (len(actual) <= 2 or not _find_reproduced_mistake(key, actual, distance)):
        return PartVerdict.incorrect("too-few-digits")
    if mistakes:
        return _create_mistake_verdict(mistakes[0])
    return PartVerdict.incorrect("wrong-value")


def _create_mistake_verdict(mistake: Mistake) -> PartVerdict:
    return PartVerdict(Status.from_score(mistake.credit), mistake.credit, mistake.code, mistake.parameters)


def _drop_undefined(actual: Vector, ranges: Sequence[AcceptedRange], undefined_count: int) -> Vector:
    """Of a sorted vector with up to `undefined_count` extra elements, keep those that are nearest to `ranges`."""
    if not 0 < len(actual) - len(ranges) <= undefined_count:
        return actual
    retained: list[float] = []
    index = 0
    for expected, _ in ranges:
        while index - len(retained) < len(actual) - len(ranges) and (
            not math.isfinite(actual[index]) or abs(actual[index + 1] - expected) < abs(actual[index] - expected)
        ):
            index += 1
        retained.append(actual[index])
        index += 1
    return tuple(retained)


def _find_reproduced_mistake(key: NumbersKey, actual: Vector, key_distance: float) -> Mistake | None:
    for mistake in key.numeric.mistakes:
        if mistake.code not in (*APPROXIMATIONS, "rounded-early") and len(mistake.values) == len(actual):
            # A mistake's range may be wide enough to contain a correct value, so only the values of its methods count.
            methods = np.column_stack([mistake.values, mistake.bands])
            distance = np.abs(methods - np.array(actual)[:, None]).min(axis=1).max()
            if distance <= REJECTION_DISTANCE_FRACTION * key_distance:
                return mistake
    return None


def _find_matching_mistakes(key: NumbersKey, actual: Vector, key_distance: float) -> list[Mistake]:
    """In the key's order, except that a mistake which is much nearer than the others comes first."""
    if not all(map(math.isfinite, actual)):
        return []
    # A mistake may be on another scale, to which the key's standard errors do not apply.
    relative_key = replace(key, uncertainties=())
    distances = []
    for mistake in key.numeric.mistakes:
        if len(mistake.bands) == len(actual):
            comparison = Comparison(actual, mistake.bands, relative_key)
            is_near = comparison.distance <= DIAGNOSIS_DISTANCE_FRACTION * key_distance
            if is_near and comparison.matches(ToleranceConfig(is_strict=False)):
                distances.append((comparison.distance > REJECTION_DISTANCE_FRACTION * key_distance, mistake))
    return [mistake for _, mistake in sorted(distances, key=lambda pair: pair[0])]


def rejects_pasted_result(visible: NumbersKey, hidden: NumbersKey) -> bool:
    """Whether the visible result, pasted at any digits that pass, fails on the hidden data."""
    numeric = visible.numeric
    if numeric.exact:
        return True
    max_magnitude = max(map(abs, numeric.values)) if len(numeric.values) > 1 else 0.0
    uncertainties = visible.uncertainties or (0.0,) * len(numeric.values)
    pasted = [numeric.values]
    exponents = [
        get_max_rounding_exponent(value, numeric, max_magnitude, uncertainty)
        for value, uncertainty in zip(numeric.values, uncertainties, strict=True)
    ]
    # No sample changes a rounding that is much coarser than the standard error, so drawing more would be futile.
    if any(
        not uncertainty or 10.0**exponent <= MAX_ROUNDING_UNIT * uncertainty
        for exponent, uncertainty in zip(exponents, uncertainties, strict=True)
    ):
        pasted.append(tuple(round(value, -exponent) for value, exponent in zip(numeric.values, exponents, strict=True)))
    return not any(grade_vector(hidden, values, HIDDEN_TOLERANCE).score for values in pasted)


def is_degenerate(key: NumbersKey) -> bool:
    """Whether a value rounds to a bound of its range, where two correct fits agree on few digits."""
    numeric = key.numeric
    bounds = [bound for bound in (numeric.minimum, numeric.maximum) if bound is not None]
    return numeric.unit != "p-value" and any(abs(value - bound) < 1e-6 for value in numeric.values for bound in bounds)


def _get_shape_parameters(key: NumbersKey) -> dict[str, int]:
    return {"count": len(key.numeric.values)} if key.shape == "vector" else {}


def _sort_values(values: Sequence[float] | np.ndarray) -> Vector:
    """NaN, which stands for an aliased coefficient or a row left out, is dropped."""
    return tuple(sorted(float(value) for value in values if not math.isnan(value)))
