"""The keys of checks that name a script's variable."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import islice

from grading.core.exercise_text import find_placeholder_names
from grading.core.schema import SpecError, add_error_path
from grading.draws.context import BuildContext
from grading.kinds.code.checks import numbers
from grading.kinds.code.checks.tables import LABEL_COLUMN, extract_frame, extract_vectors
from grading.kinds.code.keys import Expected, NumbersKey, TableKey
from grading.kinds.code.spec import CodeSpec, ScriptFrameSpec, ScriptVariableSpec, ScriptVectorSpec
from grading.kinds.code.tolerances import MAX_CONVERGENCE_ERROR
from grading.numbers.notation import Value
from grading.quantities.spec import EstimateSpec, IntervalSpec, QuantitySpec
from grading.sandbox import Frame, Numbers
from grading.sources.base import SourceId
from grading.sources.hidden import Construction

# The key is stored for the visible and hidden data of every variant.
MAX_KEY_CELLS = 100_000
BOOTSTRAP_SAMPLE_COUNT = 4
BOOTSTRAP_DRAW_LIMIT = 12
# Bounds on a standard error as a fraction of its value, and the fraction for a value that does not vary.
MIN_RELATIVE_ERROR, MAX_RELATIVE_ERROR, DEFAULT_RELATIVE_ERROR = 1e-4, 0.5, 0.1


def build_script_key(spec: QuantitySpec | IntervalSpec | ScriptVariableSpec, context: BuildContext) -> Expected:
    match spec:
        case QuantitySpec():
            # A count is exact, which it would not be at the digits that `build_number` builds with.
            numeric = context.build_number_key(spec)
            key = NumbersKey("number", numeric) if numeric.exact else numbers.build_number(spec, context)
            return _add_precision(key, spec, context)
        case IntervalSpec():
            return _add_precision(numbers.build_interval(spec, context), spec, context)
        case ScriptFrameSpec():
            return _build_frame(spec, context)
    assert isinstance(spec, ScriptVectorSpec)
    return _build_vector(spec, context)


def find_parameter(name: str, context: BuildContext) -> Value | None:
    """The script's variable that `{{ name }}` prints, directly or through `values`."""
    if name in context.draw:
        return None
    if name in context.plan.values:
        return context.get_value(name) if context.plan.values[name][1].variable else None
    return context.find_script_value(name)


def get_parameters(spec: CodeSpec, key_scripts: Collection[str], context: BuildContext) -> dict[str, Value]:
    """The scripts' values that a learner's code may hold as literals, and that hidden data must therefore keep."""
    sources = [source for code in (spec.starter, spec.solution) for _, source in code if source]
    names = {name for source in sources for name in find_placeholder_names(source)}
    parameters = {name: value for name in sorted(names) if (value := find_parameter(name, context))}
    # On hidden data such a script has another seed, so it may draw other parameters too.
    reseeded = {
        name for name in key_scripts if context.dataset.get_spec(SourceId("script", name)).list_generated_tables()
    }
    for name in context.plan.given_names[-1] if reseeded else ():
        quantity = context.plan.values[name][1]
        if quantity.variable and (quantity.script or context.plan.script) in reseeded:
            parameters[name] = context.get_value(name)
    return parameters


def require_same_parameters(parameters: Mapping[str, Value], hidden: BuildContext) -> None:
    for name, value in parameters.items():
        hidden_value = find_parameter(name, hidden)
        if hidden_value is None or hidden_value.value != value.value:
            hidden.reject_draw(f'"{name}" changes, so draw it in another script than the one that generates the data')


def _build_vector(spec: ScriptVectorSpec, context: BuildContext) -> TableKey:
    with add_error_path("script"):
        result = context.get_script(spec.script)
    with add_error_path("variable"):
        value = result.get_variable(spec.variable)
        vectors = [] if isinstance(value, Frame) else extract_vectors(value)
        if not vectors:
            raise SpecError((), f"{result.describe_variable(spec.variable)}, and not a vector.")
    is_ordered = LABEL_COLUMN not in vectors[0] if spec.ordered is None else spec.ordered
    return _check_size(TableKey("vector", vectors[0], is_ordered, digits=spec.digits, decimals=spec.decimals))


def _build_frame(spec: ScriptFrameSpec, context: BuildContext) -> TableKey:
    with add_error_path("script"):
        result = context.get_script(spec.script)
    with add_error_path("variable"):
        if not (columns := extract_frame(result.get_variable(spec.variable))):
            raise SpecError((), f"{result.describe_variable(spec.variable)}, and not a data frame with columns.")
    if unknown_names := [name for name in spec.sorted_by if name not in columns]:
        raise SpecError(("sorted_by",), f'There is no column "{unknown_names[0]}". There are: {", ".join(columns)}.')
    sorted_by = tuple(spec.sorted_by)
    key = TableKey("frame", columns, bool(sorted_by), sorted_by, spec.extra_columns, spec.digits, spec.decimals)
    return _check_size(key)


def _check_size(key: TableKey) -> TableKey:
    if not 0 < (cell_count := sum(map(len, key.columns.values()))) <= MAX_KEY_CELLS:
        raise SpecError(("variable",), f"This has {cell_count} cells. A check compares from 1 to {MAX_KEY_CELLS}.")
    return key


def _add_precision(key: NumbersKey, spec: EstimateSpec, context: BuildContext) -> NumbersKey:
    """A script reports no standard error, so the tolerance rests on a small bootstrap of variant 0.

    That leaves room for another library's optimizer in a variance component, and little in the mean of a large table.
    """
    result, variable = context.get_script(spec.script), str(spec.variable)
    relative_errors = result.original.relative_errors
    if variable not in relative_errors and not key.numeric.exact:
        relative_errors[variable] = _estimate_relative_error(
            lambda other: _get_magnitude(other, result.name, variable), context, result.name
        )
    magnitude = max(map(abs, key.numeric.values))
    uncertainties = (relative_errors.get(variable, 0.0) * magnitude,) * len(key.numeric.values)
    return replace(key, uncertainties=uncertainties, convergence_error=MAX_CONVERGENCE_ERROR, must_vary=True)


def _get_magnitude(context: BuildContext, script: str, variable: str) -> float:
    value = context.get_script(script).get_variable(variable)
    magnitude = max(map(abs, value.values), default=math.nan) if isinstance(value, Numbers) else math.nan
    if not math.isfinite(magnitude):
        raise SpecError((), f'"{variable}" is not a finite number.')
    return magnitude


def _estimate_relative_error(get_value: Callable[[BuildContext], float], context: BuildContext, script: str) -> float:
    value = get_value(context)
    draws = context.draw_hidden_datasets(get_value, Construction.RESAMPLE, BOOTSTRAP_DRAW_LIMIT, Counter(), {script})
    deviations = [drawn_value - value for _, drawn_value in islice(draws, BOOTSTRAP_SAMPLE_COUNT)]
    if not (value and any(deviations)):
        return DEFAULT_RELATIVE_ERROR
    error = math.hypot(*deviations) / math.sqrt(len(deviations)) / value
    return min(max(error, MIN_RELATIVE_ERROR), MAX_RELATIVE_ERROR)
