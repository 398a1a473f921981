"""The result of a test, with the components and the printed form of R's `htest`."""

import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from glmkit.hypothesis_tests.printing import BLANK, format_named_vector, format_numbers, wrap_text
from glmkit.variables.values import Floats

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@dataclass(frozen=True, eq=False)
class HypothesisTestResult:
    title: str
    data: Any  # Samples, BivariateSample or ContingencyTable
    p_value: float
    statistic_name: str = ""
    statistic: float | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)  # R's `parameter`: usually degrees of freedom
    estimates: Mapping[str, float] = field(default_factory=dict)
    null_values: Mapping[str, float] = field(default_factory=dict)
    alternative: str | None = None
    conf_int: tuple[float, float] | None = None
    conf_level: float = 0.95
    standard_error: float | None = None
    expected: Floats | None = None
    residuals: Floats | None = None
    standardised_residuals: Floats | None = None
    data_name: str | None = None  # where R prints something other than `data.name`
    method: str = ""  # the key in `TESTS`
    options: Mapping[str, Any] = field(default_factory=dict)  # including defaults

    def __str__(self) -> str:
        return format_result(self)


def format_result(result: HypothesisTestResult, blank: Collection[str] = ()) -> str:
    """Prints `BLANK` for each of "statistic", "df", "p_value", "interval" and "estimate" that is in `blank`."""
    lines = ["", *(f"\t{line}" for line in wrap_text(result.title)), ""]
    lines += [
        f"data:  {result.data_name or result.data.name}",
        *wrap_text(", ".join(_format_statistics(result, blank))),
    ]
    if len(result.null_values) == 1:
        [(name, value)] = result.null_values.items()
        relation = _RELATIONS[result.alternative or "two.sided"]
        lines.append(f"alternative hypothesis: true {name} is {relation} {format_numbers([value])[0]}")
    elif result.alternative:
        lines.append(f"alternative hypothesis: {result.alternative}")
        lines += ["null values:", *format_named_vector(result.null_values)] if result.null_values else []
    if result.conf_int:
        limits = [BLANK] * 2 if "interval" in blank else format_numbers(result.conf_int)
        lines += [f"{100 * result.conf_level:.7g} percent confidence interval:", f" {' '.join(limits)}"]
    if result.estimates:
        lines += ["sample estimates:", *format_named_vector(result.estimates, "estimate" in blank)]
    return "\n".join([*lines, ""])


def _format_statistics(result: HypothesisTestResult, blank: Collection[str]) -> Iterator[str]:
    if result.statistic is not None:
        text = BLANK if "statistic" in blank else format_numbers([result.statistic], 5)[0]
        yield f"{result.statistic_name} = {text}"
    texts = format_numbers(result.parameters.values(), 5) if result.parameters else []
    for name, text in zip(result.parameters, texts, strict=True):
        yield f"{name} = {BLANK if 'df' in blank else text.strip()}"
    if "p_value" in blank:
        yield f"p-value = {BLANK}"
    elif result.p_value < sys.float_info.epsilon:
        yield "p-value < 2.2e-16"
    else:
        yield f"p-value = {format_numbers([result.p_value], 4)[0]}"
