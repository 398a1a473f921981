"""Density curves with shaded areas."""

import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator
lazy import numpy as np
lazy from scipy import stats

from courses.content.displays.labels import Label, format_message
from courses.content.displays.schemas import Chart, Layer, create_rounded_layer, to_rounded_list
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import DisplayKindSpec, Number
from grading.core.schema import SpecError

POINT_COUNT = 161
TAIL_PROBABILITY = 0.001
# R's parameter names. None marks a required parameter.
DEFAULT_PARAMETERS: dict[str, dict[str, float | None]] = {
    "normal": {"mean": 0, "sd": 1},
    "t": {"df": None},
    "chisq": {"df": None},
    "f": {"df1": None, "df2": None},
    "exponential": {"rate": 1},
}


class DensitySpec(DisplayKindSpec):
    distribution: Literal[*DEFAULT_PARAMETERS] = "normal"  # type: ignore[valid-type]
    mean: Number | None = None
    sd: Number | None = None
    df: Number | None = None
    df1: Number | None = None
    df2: Number | None = None
    rate: Number | None = None
    below: Number | None = Field(None, description="Shade the lower tail, up to this value.")
    above: Number | None = Field(None, description="Shade the upper tail, from this value.")
    between: tuple[Number, Number] | None = None
    ticks: list[Number] = Field([], max_length=12, description="The values to label on the axis.")
    x_label: str = "x"

    @model_validator(mode="after")
    def _check_parameters(self) -> Self:
        defaults = DEFAULT_PARAMETERS[self.distribution]
        for name in dict.fromkeys(name for names in DEFAULT_PARAMETERS.values() for name in names):
            is_given = getattr(self, name) is not None
            if is_given and name not in defaults:
                raise ValueError(f'"distribution: {self.distribution}" takes {" and ".join(defaults)}, not "{name}".')
            if not is_given and defaults.get(name, 0) is None:
                raise ValueError(f'"distribution: {self.distribution}" requires "{name}".')
        return self


def build_density_chart(spec: DensitySpec, scope: DisplayScope) -> Chart:
    distribution = _create_distribution(spec, scope)
    intervals = []
    if spec.below is not None:
        intervals.append((-np.inf, scope.evaluate_number(spec.below, "below")))
    if spec.above is not None:
        intervals.append((scope.evaluate_number(spec.above, "above"), np.inf))
    if spec.between:
        start, end = sorted(scope.evaluate_number(limit, "between") for limit in spec.between)
        intervals.append((start, end))
    ticks = sorted(scope.evaluate_number(tick, "ticks") for tick in spec.ticks)
    low, high = _get_x_range(distribution, [*ticks, *(x for ends in intervals for x in ends if np.isfinite(x))])

    densities = distribution.pdf(np.linspace(low, high, POINT_COUNT))
    # A density may be unbounded at zero.
    top = 1.05 * max(densities if np.isfinite(densities[0]) else densities[2:])

    def build_layer(shape: Literal["area", "line"], start: float, end: float) -> Layer:
        x = np.linspace(float(min(max(start, low), high)), float(min(max(end, low), high)), POINT_COUNT)
        y = np.minimum(distribution.pdf(x), 2 * top)
        return create_rounded_layer(shape, x=x, y=y, series=0)

    return Chart(
        description=format_message("shaded-density" if intervals else "density-curve"),
        x_label=Label(text=spec.x_label),
        y_label=format_message("density-axis"),
        layers=[*(build_layer("area", *ends) for ends in intervals), build_layer("line", low, high)],
        x_ticks=[round(tick, max(2, 3 - math.floor(math.log10(high - low)))) for tick in ticks],
        y_range=(0, to_rounded_list([top])[0]),
    )


def _create_distribution(spec: DensitySpec, scope: DisplayScope) -> Any:
    parameters = []
    for name, default in DEFAULT_PARAMETERS[spec.distribution].items():
        number: float | str | None = default if (specified := getattr(spec, name)) is None else specified
        assert number is not None
        parameters.append(value := scope.evaluate_number(number, name))
        if name != "mean" and value <= 0:
            raise SpecError((name,), f'"{name}" must be positive, and is {value:g}.')
    if spec.distribution == "exponential":
        return stats.expon(scale=1 / parameters[0])
    return {"normal": stats.norm, "t": stats.t, "chisq": stats.chi2, "f": stats.f}[spec.distribution](*parameters)


def _get_x_range(distribution: Any, marked_values: list[float]) -> tuple[float, float]:
    """Heavy tails are cut, and every marked value within the support is included."""
    minimum = distribution.support()[0]
    low, lower_quartile, upper_quartile, high = distribution.ppf([TAIL_PROBABILITY, 0.25, 0.75, 1 - TAIL_PROBABILITY])
    spread = upper_quartile - lower_quartile
    low = min([max(low, lower_quartile - 4 * spread), *(value - spread / 2 for value in marked_values)])
    high = max([min(high, upper_quartile + 4 * spread), *(value + spread / 2 for value in marked_values)])
    return (minimum if np.isfinite(minimum) else low), high
