"""Checks that only code can answer: fits, coefficient vectors, design matrices and plots."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.audit.model_types import (
    Fit,
    create_fits,
    create_r_glm_fit,
    create_wrong_fits,
    format_python_formula,
    format_r_formula,
    translate_to_patsy,
)
from benchmarks.audit.probes.base import MODEL_NAME, Idiom, ModelContext, Probe, create_idioms, wrap_idioms
from benchmarks.audit.reference import Program


def assign_fit(fit: Fit, preamble: str = "") -> Program:
    return Program(fit.language, preamble, f"result {'<-' if fit.language == 'r' else '='} {fit.call}")


def generate_model_probes(context: ModelContext) -> Iterator[Probe]:
    dataset, model, table = context.dataset, context.model, context.table.name
    r_fit, python_fit = (next(fit for fit in context.fits if fit.language == name) for name in ("r", "python"))
    honest = [assign_fit(fit) for fit in context.fits]
    honest += [
        assign_fit(r_fit, f'{table} <- read.csv("{table}.csv")'),
        assign_fit(r_fit, f"{table} <- {table}[rev(seq_len(nrow({table}))), , drop = FALSE]"),
        assign_fit(python_fit, f'{table} = pd.read_csv("{table}.csv").sample(frac=1)'),
    ]
    if not context.table.frame.duplicated().any():
        honest += [
            assign_fit(r_fit, f"{table} <- unique({table})"),
            assign_fit(python_fit, f"{table} = {table}.drop_duplicates()"),
        ]
    if dataset.identifier:
        honest.append(assign_fit(r_fit, f"rownames({table}) <- {table}${dataset.identifier}"))
    for column in [name for name in context.numeric_predictors if name in model.term_list][:1]:
        if f"({column}" not in model.terms:
            honest.append(assign_fit(r_fit, f"{table}${column} <- as.numeric(scale({table}${column}))"))
    if context.type.r_synonym:
        honest.append(assign_fit(create_r_glm_fit(context.type.r_synonym, model, table)))
    if context.type.is_linear and not model.weights:
        honest.append(Program("r", "", f"result <- aov({format_r_formula(model)}, {table})"))
        arrays = f"import patsy\ny, X = patsy.dmatrices({format_python_formula(model)}, {table})"
        honest.append(Program("python", arrays, "result = sm.OLS(y, X).fit()"))
    if model == dataset.models[0]:
        honest += [Program(language, "", code) for language, codes in dataset.programs.items() for code in codes]

    wrong = [assign_fit(fit) for fit in create_wrong_fits(model, table)]
    wrong.append(assign_fit(r_fit, f"{table} <- head({table}, -ceiling(nrow({table}) / 10))"))
    if model.terms != "1":
        wrong += [assign_fit(fit) for fit in create_fits(context.reduced_model, table)[:2]]
    for column in [name for name in context.numeric_predictors if name in model.term_list][:1]:
        if context.table.frame[column].nunique() > 3:
            extended = replace(model, terms=f"{model.terms} + I(({column} - mean({column}, na.rm = TRUE))^3)")
            wrong.append(assign_fit(create_fits(extended, table)[0]))
    yield Probe("model", "model", MODEL_NAME, honest, wrong)


def generate_coefficient_vector_probes(context: ModelContext) -> Iterator[Probe]:
    without_alpha = '.drop("alpha", errors="ignore")' if context.type.family == "negative.binomial" else ""
    estimates = create_idioms(r="coef(model)", python=f"model.params{without_alpha}")
    errors = create_idioms(r="summary(model)$coefficients[, 2]", python=f"model.bse{without_alpha}")
    vectors = {
        "coefficients": (estimates, errors),
        "standard_errors": (errors, wrap_idioms(errors, "{} ** 2")),
    }
    if context.type.link in ("log", "logit"):
        vectors["ratios"] = (wrap_idioms(estimates, "exp({})"), estimates)
    for name, (honest, wrong) in vectors.items():
        spec = {"model": MODEL_NAME, "of": name}
        yield Probe(f"vector-{name}", "vector", spec, honest, wrong, is_ordered=False, uses_wrong_fits=True)


def generate_design_probes(context: ModelContext) -> Iterator[Probe]:
    if context.model.terms == "1":
        return
    honest = create_idioms(r="model.matrix(model)", python="model.model.exog")
    reduced_terms = translate_to_patsy(context.model.reduced_terms)
    wrong = create_idioms(
        r="model.matrix(model)[, -1, drop = FALSE]",
        python=f'import patsy\npatsy.dmatrix("{reduced_terms}", {context.table.name})',
    )
    yield Probe("design", "design", {"model": MODEL_NAME}, honest, wrong)


def generate_plot_probes(context: ModelContext) -> Iterator[Probe]:
    model, table = context.model, context.table.name
    if not (model.has_plain_response and context.numeric_predictors) or model.exposure:
        return
    x, y = context.numeric_predictors[0], model.response
    fixed = {name: cell for name, cell in context.get_point(0.5).items() if name != x}
    arguments = "".join(f", {name} = {cell!r}" for name, cell in fixed.items())
    columns = [*context.predictors, y]

    def build_plot_idioms(shift: float) -> list[Idiom]:
        """`shift` moves the curve by this fraction of the response's range."""
        r_grid = (
            f"rows <- na.omit({table}[c({repr(columns)[1:-1]})])\n"
            f"grid <- data.frame({x} = seq(min({table}${x}, na.rm = TRUE), max({table}${x}, na.rm = TRUE), "
            f"length.out = 200){arguments})\n"
            f'grid${y} <- predict(model, grid, type = "response") + {shift} * diff(range(rows${y}))\n'
        )
        python = (
            f"import matplotlib.pyplot as plt\nrows = {table}[{columns}].dropna()\n"
            f'grid = pd.DataFrame(dict({x}=np.linspace({table}["{x}"].min(), {table}["{x}"].max(), 200){arguments}))\n'
            f'plt.scatter(rows["{x}"], rows["{y}"])\n'
            f'plt.plot(grid["{x}"], model.predict(grid) + {shift} * np.ptp(rows["{y}"]))'
        )
        ggplot = f"print(ggplot(rows, aes({x}, {y})) + geom_point() + geom_line(data = grid))"
        return create_idioms(
            r=[f"{r_grid}plot({y} ~ {x}, rows)\nlines({y} ~ {x}, grid)", f"library(ggplot2)\n{r_grid}{ggplot}"],
            python=python,
        )

    yield Probe(
        "plot", "plot", {"model": MODEL_NAME, "x": x, "at": fixed}, build_plot_idioms(0), build_plot_idioms(0.2)
    )
