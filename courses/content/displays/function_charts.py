"""Charts of arithmetic expressions in x, which need no model."""

import math

lazy import numpy as np

from courses.content.displays.labels import Label
from courses.content.displays.schemas import Chart, LegendEntry, create_rounded_layer
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import FunctionsSpec
from grading.core.diagnoses import InvalidAnswerError
from grading.core.schema import SpecError
lazy from grading.numbers.expressions import evaluate_finite
lazy from grading.numbers.grammar import parse_author_expression

POINT_COUNT = 241


def build_function_chart(spec: FunctionsSpec, _scope: DisplayScope) -> Chart:
    if not spec.start < spec.to:
        raise SpecError(("to",), 'The range is empty. Give "from" below "to".')
    grid = np.linspace(spec.start, spec.to, POINT_COUNT).tolist()
    layers = [
        create_rounded_layer("line", x=grid, y=_evaluate_function(label, arithmetic, grid), series=series)
        for series, (label, arithmetic) in enumerate(spec.lines.items())
    ]
    legend = [
        LegendEntry(label=Label(text=label), shapes=["line"], series=series) for series, label in enumerate(spec.lines)
    ]
    return Chart(x_label=Label(text=spec.x_label), y_label=Label(text=spec.y_label), layers=layers, legend=legend)


def _evaluate_function(label: str, arithmetic: str, grid: list[float]) -> list[float]:
    try:
        expression = parse_author_expression(arithmetic, lambda name: ("name", "x", 0.0) if name == "x" else None)
    except InvalidAnswerError as error:
        cause = " ".join([error.code.replace("-", " "), *map(str, error.parameters.values())])
        message = f'"{arithmetic}" cannot be read ({cause}). Write arithmetic in x, as in exp(0.5 * x).'
        raise SpecError(("lines", label), message) from error
    y_values = [evaluate_finite(expression, {"x": x}) for x in grid]
    if all(y is None for y in y_values):
        raise SpecError(("lines", label), f'"{arithmetic}" has no value in this range. Change "from" and "to".')
    return [math.nan if y is None else y for y in y_values]
