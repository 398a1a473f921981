"""The printed result of a hypothesis test, and the quantities that R computes without printing them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd
from django.utils import translation

from courses.authoring.builder.columns import describe_columns
from courses.authoring.builder.labels import TEST_NAMES
from courses.authoring.builder.outputs.blocks import (
    NUMBER,
    ExerciseFactory,
    OutputBlock,
    format_matrix,
    quote_expression,
)
from courses.authoring.builder.outputs.question_texts import TEST_TEXTS
from courses.authoring.builder.outputs.tables import create_resampled_variants, describe_rows, format_assignments
from courses.authoring.drafting.context import quote_code
from glmkit import GlmError
from glmkit.hypothesis_tests.printing import format_numbers
from glmkit.hypothesis_tests.results import HypothesisTestResult, format_result
from grading.core.schema import SpecError
from grading.draws.context import BuildContext
from grading.quantities.spec import QuantitySpec
from grading.sources.base import SourceId
from grading.sources.hypothesis_tests.spec import HypothesisTestSpec

FURTHER_MEASURES = ("estimate", "standard_error", "critical_value", "cohens_d")
MAX_EXPECTED_CELLS = 200
# By argument and value. Any other argument is quoted as it is.
ARGUMENT_SENTENCES = {
    ("paired", True): "The observations are paired.",
    ("var_equal", True): "Assume equal variances.",
    ("var_equal", False): "Do not assume equal variances.",
    ("correct", True): "Apply the continuity correction.",
    ("correct", False): "Do not apply a continuity correction.",
    ("exact", True): "Use the exact distribution.",
    ("exact", False): "Use the large-sample approximation.",
    ("alternative", "less"): "The alternative is one-sided: less than the null value.",
    ("alternative", "greater"): "The alternative is one-sided: greater than the null value.",
    ("alternative", "two.sided"): "The alternative is two-sided.",
}


def generate_test_blocks(context: BuildContext, name: str) -> Iterator[OutputBlock]:
    test = context.get_result(SourceId("test", name)).resolve(context.resolve_cell)
    spec, result = test.spec, test.result
    table = context.dataset.get_table(spec.data) if spec.data else None
    variants = None if table is None else create_resampled_variants(table)
    displays = {f"{name}-output": {"test": {"test": name}}}
    factory = ExerciseFactory({"test": name}, _write_instruction(spec, result, table), variants, displays)
    level = spec.conf_level or 0.95
    yield _build_result(result, factory, level)
    values = {}
    for measure in FURTHER_MEASURES:
        with suppress(SpecError, GlmError):  # Each test has only some of them.
            values[measure] = float(context.evaluate_quantity(QuantitySpec(test=name, measure=measure)).value)
    if values:
        block = OutputBlock(
            "", format_matrix(list(values), {"": [format_numbers([x])[0] for x in values.values()]}).strip("\n")
        )
        for measure in values:
            text = TEST_TEXTS[measure]
            if measure == "critical_value":
                text = replace(text, question=f"What is the critical value at the {100 * (1 - level):.6g}% level?")
            elif measure == "estimate" and len(result.estimates) == 2:
                text = replace(text, question="What is the difference between the estimates of the two groups?")
            block.mark_row([measure], factory.create_cell(text, {"measure": measure}))
        yield block
    if (
        spec.method == "chisq.test"
        and spec.data
        and result.expected.ndim == 2
        and result.expected.size <= MAX_EXPECTED_CELLS
    ):
        yield _build_expected_counts(result, factory)


def _write_instruction(spec: HypothesisTestSpec, result: HypothesisTestResult, table: pd.DataFrame | None) -> str:
    with translation.override("en"):
        name = str(TEST_NAMES.get(spec.method, spec.method))
    if spec.data:
        stem = quote_code(PurePosixPath(spec.data).stem)
        formula = quote_expression(str(spec.formula))
        sentences = [f"Run this test on the table {stem}, with the formula {formula}: {name}."]
    else:
        sentences = [f"Run this test: {name}."]
    sentences += describe_rows(spec.subset, spec.weights)
    remaining = {}
    for argument, value in spec.arguments.items():
        if not isinstance(value, list) and (argument, value) in ARGUMENT_SENTENCES:
            sentences.append(ARGUMENT_SENTENCES[argument, value])
        elif argument != "weights":
            remaining[argument] = ", ".join(map(str, value)).join("[]") if isinstance(value, list) else value
    if remaining:
        sentences.append(f"Use {quote_code(format_assignments(remaining))}.")
    if groups := spec.order or _get_directed_groups(spec, result):
        sentences.append(f"Compare {quote_code(groups[0])} with {quote_code(groups[1])}, in that order.")
    if table is not None and spec.method in ("prop.test", "binom.test") and spec.success is None:
        response = str(spec.formula).lstrip("~ ").partition("~")[0].strip(" `")
        if response in table and len(labels := describe_columns(table[[response]])[0].level_labels) == 2:
            sentences.append(f"Count {quote_code(labels[1])} as a success.")
    return " ".join(sentences)


def _get_directed_groups(spec: HypothesisTestSpec, result: HypothesisTestResult) -> list[str] | None:
    """The two groups, if the hypothesis depends on their order."""
    if not spec.data or (spec.alternative in (None, "two.sided") and not spec.mu):
        return None
    if hasattr(result.data, "groups"):
        labels = [group.label for group in result.data.groups]
    else:
        labels = list(getattr(result.data, "levels", [[]])[0])
    return labels if len(labels) == 2 else None


def _build_result(result: HypothesisTestResult, factory: ExerciseFactory, level: float) -> OutputBlock:
    block = OutputBlock(f"{result.method}(...)", format_result(result).strip("\n"))

    def create_cell(measure: str, text: str = "") -> dict[str, object]:
        return factory.create_cell(TEST_TEXTS[text or measure], {"measure": measure}, result.statistic_name)

    if result.statistic is not None:
        block.mark_groups(r"^data: .*\n[^=]+= #", create_cell("statistic"))
    block.mark_groups(r", df =\s+#", create_cell("df"))
    block.mark_groups(
        r"num\sdf\s=\s+#,\sdenom\sdf\s=\s+#", create_cell("df", "df_numerator"), create_cell("df_residual")
    )
    block.mark_groups(r"p-value\s(?:=\s)?#", create_cell("p_value"))
    text = replace(
        TEST_TEXTS["interval"], question=f"Give the {100 * level:.6g}% confidence interval that goes with it."
    )
    interval = factory.create_cell(text, {}, kind="interval")
    if result.alternative in (None, "two.sided"):
        block.mark_groups(r"confidence interval:\n +# +#", interval, interval)
    if len(result.estimates) == 1:
        block.mark_groups(rf"^sample estimates:\n.*\n *({NUMBER})", create_cell("estimate"))
    return block


def _build_expected_counts(result: HypothesisTestResult, factory: ExerciseFactory) -> OutputBlock:
    assert result.expected is not None
    (row_variable, column_variable), (rows, columns) = result.data.variables, result.data.levels
    cells = {label: format_numbers(result.expected[:, index]) for index, label in enumerate(columns)}
    block = OutputBlock("chisq.test(...)$expected", format_matrix(rows, cells))
    for row in rows:
        positions = [{row_variable: row, column_variable: column} for column in columns]
        block.mark_row(
            [row],
            *(
                factory.create_cell(
                    TEST_TEXTS["expected"], {"measure": "expected", "cell": cell}, format_assignments(cell)
                )
                for cell in positions
            ),
        )
    return block
