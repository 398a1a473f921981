"""The numeric variables of a script."""

import math
from collections.abc import Iterator
from pathlib import PurePosixPath

from courses.authoring.builder.outputs.blocks import ExerciseFactory, OutputBlock
from courses.authoring.builder.outputs.question_texts import VARIABLE_TEXT
from courses.authoring.builder.outputs.tables import create_resampled_variants
from courses.authoring.drafting.context import join_items, quote_code
from courses.authoring.drafting.drafts import VARIANT_COUNT
from glmkit.hypothesis_tests.printing import format_numbers
from grading.draws.context import BuildContext
from grading.sandbox import Numbers
from grading.sources.base import SourceId

KINDS_BY_LENGTH = {1: "number", 2: "interval"}


def generate_script_blocks(context: BuildContext, name: str) -> Iterator[OutputBlock]:
    result, spec = context.get_script(name), context.dataset.get_spec(SourceId("script", name))
    if output := result.get_output().strip("\n"):
        yield OutputBlock("", output)
    tables = [quote_code(PurePosixPath(file).stem) for file in spec.list_generated_tables() or spec.list_files()]
    variants = {"count": VARIANT_COUNT} if result.is_random else None
    if not variants and spec.list_files():
        variants = create_resampled_variants(context.dataset.get_table(spec.list_files()[0]))
    factory = ExerciseFactory({"script": name}, f"Use the data in {join_items(tables)}." if tables else "", variants)
    variables = {
        variable: value.values
        for variable in result.variable_names
        if isinstance(value := result.get_variable(variable), Numbers)
        and len(value.values) in KINDS_BY_LENGTH
        and all(map(math.isfinite, value.values))
        and not result.is_logical(variable)
    }
    if not variables:
        return
    width = max(map(len, variables))
    lines = [f"{variable:<{width}} {' '.join(format_numbers(values))}" for variable, values in variables.items()]
    block = OutputBlock("ls.str()", "\n".join(lines))
    for variable, values in variables.items():
        cell = factory.create_cell(VARIABLE_TEXT, {"variable": variable}, variable, KINDS_BY_LENGTH[len(values)])
        # Only the author knows what the variable means.
        block.mark_row([variable], *[cell | {"needs_prompt": True}] * len(values))
    yield block
