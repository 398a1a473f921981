"""The design matrix of a formula on a few rows, typed into a grid or pasted from R, NumPy or pandas."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from grading.core.answers import Answer
from grading.core.diagnoses import AuthoredMarkdown, Diagnosis
from grading.core.exercise_text import ExerciseText
from grading.core.schema import add_error_path
from grading.core.verdicts import PartVerdict, Status
from grading.kinds.base import GradingContext, Kind, SampleAnswer, WidgetContext
from grading.kinds.matrix.key import MAX_COLUMNS, MatrixKey, MatrixSpec, Rows
from grading.kinds.matrix.parser import ParsedMatrix, format_matrix, parse_matrix
from grading.numbers import diagnoses as number_diagnoses
from grading.numbers.notation import format_decimal, localise_number, round_number
lazy from grading.draws.context import BuildContext
lazy from grading.kinds.matrix.comparison import compare_matrix
lazy from grading.kinds.matrix.key_builder import build_key

_PARSE_MESSAGES = {
    "not-a-matrix": _("This cannot be read as a matrix. Put each row on a line, with spaces between its numbers."),
    "unclear-rows": _("It is not clear where the rows end. Put each row on a line of its own."),
    "ragged-rows": _("The rows differ in length: %(first)s in row 1, but %(count)s in row %(row)s."),
    "row-count": _("The matrix needs one row for each observation, which makes %(wanted)s. This one has %(count)s."),
    "empty-cell": _("The cell in row %(row)s, column %(column)s is empty. Write 0 where you mean zero."),
    "unreadable-cell": _("“%(text)s”, in row %(row)s, column %(column)s, is not a number."),
    "too-many-cells": _("A matrix may have at most %(limit)s cells."),
}
DIAGNOSES = {
    **{code: number_diagnoses.DIAGNOSES[code] for code in ("too-long", "ambiguous-comma")},
    **{code: Diagnosis(_("Unreadable matrix"), message) for code, message in _PARSE_MESSAGES.items()},
    "too-few-digits": Diagnosis(
        _("Too few digits"), _("Some entries are rounded too far. Decimal places required: %(decimals)s.")
    ),
    "wrong-reference": Diagnosis(
        _("Wrong reference level"),
        _(
            "These dummies leave out another level than R does. The reference is the first level, and unless the "
            "formula says otherwise the levels are sorted, whatever their order in the data."
        ),
    ),
    "other-coding": Diagnosis(
        _("Another coding"),
        _(
            "These columns would give the same fit, but they are not the ones that R makes from this formula. "
            "Does the formula have an intercept, and which levels then get a column?"
        ),
    ),
    "factor-as-number": Diagnosis(
        _("Factor used as a number"),
        _("One column holds the codes of the groups. A factor enters as columns of 0 and 1, never as its codes."),
    ),
    "missing-term": Diagnosis(
        _("Missing term"),
        _("A column is missing. List the columns that each term needs, and ask whether there is an intercept."),
    ),
    "extra-term": Diagnosis(
        _("Extra term"), _("There are more columns here than R makes. Does every term, and every level, need one?")
    ),
    "column-order": Diagnosis(
        _("Columns out of order"),
        _(
            "These are the right columns in another order. R puts the intercept first, then the terms as written, "
            "with interactions last, and a factor's columns in the order of its levels."
        ),
    ),
    "row-order": Diagnosis(_("Rows out of order"), _("Keep the rows in the order in which the data give them.")),
    "transposed": Diagnosis(
        _("Transposed"), _("Rows and columns have changed places. Each row is one observation of the data.")
    ),
    "wrong-entries": Diagnosis(
        _("Wrong entries"), _("Some entries are not right. Name each column first, then fill it in row by row.")
    ),
}


class MatrixKind(Kind[MatrixSpec, MatrixKey]):
    spec_type = MatrixSpec
    key_type = MatrixKey
    diagnoses = DIAGNOSES
    supports_preview = True

    def build_key(self, spec: MatrixSpec, context: BuildContext) -> MatrixKey:

        with add_error_path("rows"):
            rows = {name: [context.resolve_cell(cell) for cell in cells] for name, cells in spec.rows.items()}
        return build_key(spec, rows)

    def grade_answer(self, key: MatrixKey, answer: Answer, context: GradingContext) -> PartVerdict:

        return compare_matrix(key, _parse_answer(key, answer.text, context.locale), context.withheld)

    def preview_answer(self, key: MatrixKey, text: str, locale: str) -> str:
        return format_matrix(_parse_answer(key, text, locale), locale)

    def generate_samples(self, key: MatrixKey) -> Iterator[SampleAnswer]:
        yield SampleAnswer(_create_answer(key.entries), Status.CORRECT)
        for entries, diagnosis in key.mistakes:
            yield SampleAnswer(_create_answer(entries), Status.INCORRECT, diagnosis)
        yield SampleAnswer(Answer("a matrix"), Status.INVALID, "not-a-matrix")

    def format_key(self, key: MatrixKey, text: ExerciseText, locale: str) -> str:
        def format_entry(value: float) -> str:
            return localise_number(
                format_decimal(round_number(value, None, key.decimals).normalize()), locale, latex=True
            )

        rows = r" \\ ".join(" & ".join(map(format_entry, row)) for row in key.entries)
        return AuthoredMarkdown(rf"$\begin{{pmatrix}} {rows} \end{{pmatrix}}$")

    def get_widget_variables(self, key: MatrixKey, context: WidgetContext) -> Mapping[str, Any]:
        return {
            "data_names": list(key.data),
            "data_rows": list(zip(*key.data.values(), strict=True)),
            "decimals": key.decimals,
            "max_columns": MAX_COLUMNS,
        }

    def render_answer(self, key: MatrixKey, answer: Answer) -> SafeString:
        return format_html("<pre>\n{}</pre>", answer.text)


def _parse_answer(key: MatrixKey, text: str, locale: str) -> ParsedMatrix:
    return parse_matrix(text, locale, len(key.entries), is_one_column=len(key.entries[0]) == 1)


def _create_answer(entries: Rows) -> Answer:
    return Answer("\n".join(" ".join(f"{entry:.10f}" for entry in row) for row in entries))


KIND = MatrixKind()
