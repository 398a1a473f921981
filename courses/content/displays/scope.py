"""The inputs of a display: the tables, sources and drawn values of one variant."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from courses.content.displays.labels import ColumnLabels, Label, get_column_label
from courses.content.displays.model_views import ModelView
from courses.content.displays.specs import Number, TableDisplaySpec
from grading.core.schema import SpecError, add_error_path, create_unknown_name_error
from grading.sources.base import SourceId
lazy from glmkit.variables.columns import read_column
lazy from glmkit.variables.values import Factor, as_factor
lazy from grading.draws.context import BuildContext
lazy from grading.numbers.expressions import evaluate_finite
lazy from grading.quantities.derivers import parse_arithmetic
lazy from grading.sources.fit_expressions import FitExpressions


@dataclass(frozen=True)
class DisplayScope:
    context: BuildContext
    labels: Mapping[str, ColumnLabels]  # by file
    answer_digits: int = 0  # the most significant digits that the question asks for
    files_read: set[str] = field(default_factory=set)

    def get_result(self, source_id: SourceId) -> Any:
        with add_error_path(source_id.type):
            return self.context.get_result(source_id)

    def get_table(self, file: str) -> pd.DataFrame:
        if generator := self.context.dataset.find_generator(file):
            self.context.get_result(generator)
        else:
            self.files_read.add(file)
        return self.context.dataset.get_table(file)

    def get_view(self, name: str, key: str = "model") -> ModelView:
        with add_error_path(key):
            result = self.context.get_result(SourceId("model", name))
        if not isinstance(result, FitExpressions):
            raise SpecError(
                (key,), f'This display requires a linear or generalized linear model, which "{name}" is not.'
            )
        [file] = self.context.dataset.get_spec(SourceId("model", name)).list_files()
        return ModelView(name, result.model, self.labels.get(file, {}))

    def get_views(self, names: list[str]) -> list[ModelView]:
        return [self.get_view(name, "models") for name in names]

    def get_table_view(self, spec: TableDisplaySpec) -> TableView:
        with add_error_path("data"):
            view = TableView(self.get_table(spec.data), self.labels.get(spec.data, {}))
        for name, level in spec.where.items():
            view = TableView(view.frame[view.get_column(name, "where") == level], view.labels)
        if view.frame.empty:
            raise SpecError(("where",), f"`where={spec.where}` matches no rows of {spec.data}.")
        return view

    def evaluate_number(self, number: Number, *path: str | int) -> float:
        """`path` is where the author gave it."""
        if not isinstance(number, str):
            return float(number)
        with add_error_path(*path):
            value = evaluate_finite(parse_arithmetic(number.replace("$", ""), self.context)[0])
            if value is None:
                raise SpecError((), f'"{number}" has no finite value.')
        return value


@dataclass(frozen=True)
class TableView:
    """A table with its column labels. Each `key` parameter is the YAML key that names the column."""

    frame: pd.DataFrame
    labels: ColumnLabels

    def get_label(self, name: str) -> Label:
        return get_column_label(self.labels, name)

    def get_column(self, name: str, key: str) -> pd.Series:
        if name not in self.frame.columns:
            with add_error_path(key):
                raise create_unknown_name_error("column", name, self.frame.columns)
        return self.frame[name]

    def get_numbers(self, name: str, key: str) -> np.ndarray:
        """NaN where a value is missing."""
        self.get_column(name, key)
        values = read_column(self.frame, name)
        if not isinstance(values, np.ndarray):
            raise SpecError((key,), f'"{name}" is not numeric. For a factor, use a "bar_chart" or a "cross_table".')
        if not np.isfinite(values).any():
            raise SpecError((key,), f'"{name}" has only missing values.')
        return np.where(np.isfinite(values), values, np.nan)

    def get_factor(self, name: str, key: str, max_level_count: int) -> Factor:
        """Levels are in R's order."""
        self.get_column(name, key)
        factor = as_factor(read_column(self.frame, name))
        if not 0 < len(factor.levels) <= max_level_count:
            raise SpecError((key,), f'"{name}" has {len(factor.levels)} levels; "{key}" takes 1 to {max_level_count}.')
        return factor
