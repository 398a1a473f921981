"""The columns of a table, as the data page and the forms' choices show them."""

from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from courses.authoring.builder.inputs import TaskInput
from courses.content.course_reader import read_course_file
from courses.content.data_sets import DataRegistry
from courses.content.displays.labels import format_cell
from courses.content.file_reader import FileReader
from courses.content.issues import CourseValidationError
from glmkit.hypothesis_tests.printing import format_numbers
from glmkit.variables.columns import format_label, read_column
from glmkit.variables.values import as_factor
from grading.core.schema import Cell
from grading.sandbox import Sandbox

MAX_LEVEL_COUNT = 50
HEAD_ROW_COUNT = 6


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # number, text, logical or factor
    missing_count: int
    distinct_count: int
    levels: list[Cell]  # in R's order; empty if there are more than MAX_LEVEL_COUNT
    level_labels: list[str]
    level_counts: list[int]
    summary: list[str]  # the minimum, median and maximum of numbers
    typical_value: Cell | None


def describe_columns(frame: pd.DataFrame) -> list[Column]:
    return [_describe_column(frame, name) for name in frame.columns]


def describe_data_file(task_input: TaskInput, sandbox: Sandbox | None) -> dict[str, Any]:
    """If course.yaml lists levels that the file no longer has, the table is shown without them, with the error."""
    path = task_input.arguments["path"]
    spec, document = read_course_file(task_input.files)
    reader, errors = FileReader(task_input.files, spec.language), []
    directory, name = str(PurePosixPath(path).parent), PurePosixPath(path).name
    try:
        data = DataRegistry(reader, spec.data, {}, document).load_data_set(name, directory, document, ())
    except CourseValidationError as error:
        data = DataRegistry(reader, {}, {}, document).load_data_set(name, directory, document, ())
        errors = task_input.locate_issues(error.errors)
    head = data.frame.head(HEAD_ROW_COUNT).astype(object).itertuples(index=False)
    return {
        "row_count": len(data.frame),
        "columns": [
            asdict(column) | {"warning": warning.message if (warning := data.warnings.get(column.name)) else ""}
            for column in describe_columns(data.frame)
        ],
        "head": [[format_cell(cell).text for cell in row] for row in head],
        "errors": errors,
    }


def _describe_column(frame: pd.DataFrame, name: str) -> Column:
    values = frame[name].dropna()
    counts = values.value_counts()
    counts_by_value = {
        int(value) if isinstance(value, float) and value.is_integer() else value: count
        for value, count in zip(counts.index.tolist(), counts.tolist(), strict=True)
    }
    levels = []
    if 0 < len(counts) <= MAX_LEVEL_COUNT:
        values_by_label = {format_label(value): value for value in counts_by_value}
        labels = as_factor(read_column(frame, name)).levels
        levels = [values_by_label[label] for label in labels if label in values_by_label]
    column_type, summary, typical_value = "text", [], next(iter(levels or counts_by_value), None)
    if isinstance(values.dtype, pd.CategoricalDtype):
        column_type = "factor"
    elif isinstance(typical_value, bool):
        column_type = "logical"
    elif pd.api.types.is_numeric_dtype(values):
        column_type = "number"
        if len(finite := values[np.isfinite(values)]):
            summary = [format_numbers([value], 4)[0] for value in finite.quantile([0, 0.5, 1])]
            typical_value = float(summary[1])
    level_labels, level_counts = list(map(format_label, levels)), [counts_by_value[level] for level in levels]
    missing_count = len(frame) - len(values)
    return Column(
        name, column_type, missing_count, len(counts), levels, level_labels, level_counts, summary, typical_value
    )
