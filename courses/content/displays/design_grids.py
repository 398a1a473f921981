"""A formula's design matrix on a few inline rows, in the layout of R's model.matrix()."""

from collections.abc import Mapping

from courses.content.displays.grids import build_numbered_rows
from courses.content.displays.labels import Label, format_code, format_message, format_number
from courses.content.displays.schemas import FormulaExplorer, Grid
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import DesignSpec, FormulaExplorerSpec
from grading.core.schema import Cell, add_error_path
lazy import glmkit

MAX_COLUMNS = 40


def build_design_grid(formula: str, rows: Mapping[str, list[Cell]]) -> Grid:
    # The matrix does not depend on the response, so `y ~ x` is accepted when `rows` has no y.
    response, tilde, terms = formula.partition("~")
    design_matrix = glmkit.design(
        formula if not tilde or response.strip() in rows else f"~{terms}", rows, max_columns=MAX_COLUMNS
    )
    inputs = {name: [rows[name][row] for row in design_matrix.rows] for name in design_matrix.predictors}
    columns = {index: column.round(4).tolist() for index, column in enumerate(design_matrix.matrix.T)}
    numbered = build_numbered_rows({**inputs, **{f"\0{index}": column for index, column in columns.items()}})
    terms_by_number = ", ".join(f"{position} = {term}" for position, term in enumerate(design_matrix.term_labels, 1))
    contrasts = ", ".join(f"{factor}: {contrast}" for factor, contrast in design_matrix.contrasts.items())
    facts = [(format_code("assign"), format_code(terms_by_number)), (format_code("contrasts"), format_code(contrasts))]
    return Grid(
        header=[format_message("row"), *map(format_code, inputs), *map(format_code, design_matrix.columns)],
        rows=numbered,
        footer=[[format_code("assign"), *[Label()] * len(inputs), *map(format_number, design_matrix.assign)]],
        inputs=len(inputs),
        facts_below=[(name, value) for name, value in facts if value.text],
    )


def build_design_table(spec: DesignSpec, _scope: DisplayScope) -> Grid:
    with add_error_path("formula"):
        grid = build_design_grid(spec.formula, spec.rows)
    return grid.model_copy(update={"facts_above": [(format_message("formula"), format_code(spec.formula))]})


def build_formula_explorer(spec: FormulaExplorerSpec, _scope: DisplayScope) -> FormulaExplorer:
    for index, example in enumerate(spec.examples):
        with add_error_path("examples", index):
            build_design_grid(example, spec.rows)
    with add_error_path("formula"):
        grid = build_design_grid(spec.formula, spec.rows)
    return FormulaExplorer(rows=spec.rows, formula=spec.formula, examples=spec.examples, grid=grid)
