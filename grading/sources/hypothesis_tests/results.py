"""A test in one variant: first with its table, and then with the drawn values in its arguments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from glmkit.descriptive import ContingencyTable
from glmkit.hypothesis_tests import HypothesisTestResult
from glmkit.hypothesis_tests.registry import compute_test, read_test_data
from glmkit.hypothesis_tests.samples import Samples
from grading.core.schema import Cell, SpecError, add_error_path
from grading.numbers.builders import Count
from grading.numbers.expressions import Expression
from grading.sources.hypothesis_tests.spec import HypothesisTestSpec
from grading.sources.tables import create_summary_leaf

_LAYOUT_ARGUMENTS = ("paired", "weights", "success")


@dataclass(frozen=True, eq=False)
class ResolvedTest:
    name: str
    spec: HypothesisTestSpec
    result: HypothesisTestResult
    has_drawn_arguments: bool

    def rerun(self, **options: Any) -> HypothesisTestResult:
        return compute_test(self.result.method, self.result.data, {**self.result.options, **options})

    def create_leaf(self, label: str, value: Any, *, is_count: bool = False) -> Expression:
        return ("name", f"test {self.name}: {label}", Count(value) if is_count else float(value))

    def create_summary_leaf(self, summary: str, group: str, value: float) -> Expression:
        """Given figures are identified by their group, because two groups often have the same."""
        return create_summary_leaf(summary, value) if self.spec.data else self.create_leaf(f"{summary} {group}", value)


@dataclass(frozen=True, eq=False)
class UnresolvedTest:
    """Variants that keep the author's data share one instance, although their drawn values differ."""

    name: str
    spec: HypothesisTestSpec
    table: pd.DataFrame | None
    _resolved: dict[str, ResolvedTest] = field(default_factory=dict)

    def resolve(self, resolve_cell: Callable[[Cell], Any]) -> ResolvedTest:
        def resolve_argument(value: Any) -> Any:
            return list(map(resolve_argument, value)) if isinstance(value, list) else resolve_cell(value)

        with add_error_path("tests", self.name, is_absolute=True):
            arguments = {name: resolve_argument(value) for name, value in self.spec.arguments.items()}
            if (key := repr(arguments)) not in self._resolved:
                data, options = self._read_data(arguments)
                result = compute_test(self.spec.method, _order_groups(data, self.spec.order), options)
                self._resolved[key] = ResolvedTest(self.name, self.spec, result, arguments != self.spec.arguments)
        return self._resolved[key]

    def get_layout(self) -> object:
        """What resampled data must share with the author's: the levels, and the rows of pairs that span two."""
        arguments = self.spec.arguments
        if self.table is None or str(self.spec.success).startswith("$"):
            return None
        data, _ = self._read_data({name: arguments[name] for name in _LAYOUT_ARGUMENTS if name in arguments})
        if isinstance(data, ContingencyTable):
            return data.levels, [(data.counts.sum(axis=axis) > 0).tolist() for axis in range(data.counts.ndim)]
        if isinstance(data, Samples):
            return [group.label for group in data.groups], data.pair_rows is None or data.pair_rows.tolist()
        return None

    def _read_data(self, arguments: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        table = None if self.table is None else self.spec.apply_subset(self.table)
        return read_test_data(self.spec.method, self.spec.formula, table, arguments)


def format_level(cell: Cell) -> str:
    """As glmkit names the level of a number, a logical or text."""
    return str(cell).upper() if isinstance(cell, bool) else f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _order_groups(data: Any, order: Sequence[Cell] | None) -> Any:
    if order is None:
        return data
    labels = [group.label for group in data.groups] if isinstance(data, Samples) else getattr(data, "levels", [[]])[0]
    requested = list(map(format_level, order))
    if len(labels) != 2:
        raise SpecError(("order",), '"order" applies to a test of two groups.')
    if sorted(requested) != sorted(labels):
        raise SpecError(("order",), f'"order" must list the two groups: {", ".join(labels)}.')
    if requested == list(labels):
        return data
    if isinstance(data, Samples):
        return replace(data, groups=data.groups[::-1])
    return replace(data, counts=data.counts[::-1], levels=(data.levels[0][::-1], *data.levels[1:]))
