"""The summaries of a table's columns."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from courses.authoring.builder.columns import describe_columns
from courses.authoring.builder.outputs.blocks import ExerciseFactory, OutputBlock, format_matrix, quote_expression
from courses.authoring.builder.outputs.question_texts import FREQUENCY_TEXTS, SUMMARY_TEXTS
from courses.authoring.drafting.builders import Yaml
from courses.authoring.drafting.context import quote_code
from courses.authoring.drafting.drafts import count_variants
from glmkit.hypothesis_tests.printing import format_numbers
from glmkit.variables.columns import format_label
from grading.draws.context import BuildContext

MAX_SUMMARISED_COLUMNS = 50
MAX_COUNTED_LEVELS = 12
SUMMARY_HEADINGS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "SD")  # in the order of SUMMARY_TEXTS


def generate_table_blocks(context: BuildContext, file: str) -> Iterator[OutputBlock]:
    frame, table = context.dataset.get_table(file), PurePosixPath(file).stem
    factory = ExerciseFactory({"data": file}, f"Use the table {quote_code(table)}.", create_resampled_variants(frame))
    columns = describe_columns(frame.iloc[:, :MAX_SUMMARISED_COLUMNS])
    numeric = [column.name for column in columns if column.type == "number" and column.missing_count < len(frame) - 1]
    if numeric:
        rows = [[format_numbers([value], 4)[0] for value in _summarise_column(frame[name])] for name in numeric]
        cells = dict(zip(SUMMARY_HEADINGS, zip(*rows, strict=True), strict=True))
        block = OutputBlock(f"summary({table})", format_matrix(numeric, cells))
        for name in numeric:
            quantities = {key: {"column": {"name": name, "summary": key}} for key in SUMMARY_TEXTS}
            block.mark_row(
                [name], *(factory.create_cell(SUMMARY_TEXTS[key], quantities[key], name) for key in quantities)
            )
        yield block
    for column in columns:
        if column.type == "number" or not 0 < len(column.levels) <= MAX_COUNTED_LEVELS:
            continue
        labels, counts = list(map(format_label, column.levels)), column.level_counts
        values = {"Freq": list(map(str, counts)), "Proportion": format_numbers([n / sum(counts) for n in counts], 3)}
        block = OutputBlock(f"table({table}${column.name})", format_matrix(labels, values))
        for label, level in zip(labels, column.levels, strict=True):
            subject, quantity = format_assignments({column.name: level}), {"name": column.name, "equals": level}
            block.mark_row(
                [label],
                *(
                    factory.create_cell(text, {"column": quantity | {"summary": key}}, subject)
                    for key, text in FREQUENCY_TEXTS.items()
                ),
            )
        yield block


def create_resampled_variants(frame: pd.DataFrame) -> Yaml:
    return {"count": count_variants(frame), "data": "resample", "conclusions": "vary"}


def describe_rows(subset: str | None, weights: str | None) -> list[str]:
    sentences = [f"Use only the rows where {quote_expression(subset)}."] if subset else []
    return sentences + ([f"The column {quote_code(weights)} holds the weights."] if weights else [])


def format_assignments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {format_label(value)}" for name, value in values.items())


def _summarise_column(column: pd.Series) -> list[float]:
    lower, median, upper = column.quantile([0.25, 0.5, 0.75])
    return [column.min(), lower, median, column.mean(), upper, column.max(), column.std()]
