"""Diagnostics of one row and of all rows, and summaries of a column."""

from collections.abc import Iterator

from benchmarks.audit.probes.base import MODEL_NAME, Idiom, ModelContext, Probe, create_idioms, wrap_idioms

# To three decimals, where that keeps two significant digits.
ROUND_ESTIMATES = "model$coefficients <- ifelse(abs(coef(model)) < 0.01, coef(model), round(coef(model), 3))"


def create_row_idioms(context: ModelContext) -> dict[str, list[Idiom]]:
    """Return, by measure, idioms that give a vector labelled by row."""
    is_plain = not (context.model.weights or context.model.trials)

    def read_influence(attribute: str) -> str:
        # The default, observed information, has negative weights in this family, and statsmodels then raises.
        arguments = "observed=False" if context.type.family == "inverse.gaussian" else ""
        return f"pd.Series(model.get_influence({arguments}).{attribute}, index=model.fittedvalues.index)"

    def create_influence_idioms(r: str, attribute: str) -> list[Idiom]:
        # statsmodels has no influence measures for weighted least squares, and raises on a weight of 0.
        weights, python = context.model.weights, read_influence(attribute)
        has_zero_weight = weights and not context.table.frame[weights].all()
        return create_idioms(r=r, ols=is_plain and python, sm_glm=not has_zero_weight and python)

    linear_predictor = "model.family.link(model.fittedvalues)"
    return {
        "observed": create_idioms(r_glm="model$y"),
        "fitted": create_idioms(r="fitted(model)", ols="model.fittedvalues", sm_glm="model.fittedvalues"),
        "linear_predictor": create_idioms(r="predict(model)", sm_glm=linear_predictor),
        "response_residual": create_idioms(
            r='residuals(model, type = "response")', ols="model.resid", sm_glm=is_plain and "model.resid_response"
        ),
        "pearson_residual": create_idioms(
            r='residuals(model, type = "pearson")',
            sm_glm="model.resid_pearson",
            ols="pd.Series(model.resid_pearson, index=model.fittedvalues.index)",
        ),
        "deviance_residual": create_idioms(r='residuals(model, type = "deviance")', sm_glm="model.resid_deviance"),
        "leverage": create_influence_idioms("hatvalues(model)", "hat_matrix_diag"),
        "cooks_distance": create_influence_idioms("cooks.distance(model)", "cooks_distance[0]"),
    }


# The measure, the name of its vector check, and the measure that a learner takes for it.
ROW_MEASURES = [
    ("observed", None, "fitted"),
    ("fitted", "fitted", "observed"),
    ("linear_predictor", "linear_predictor", "fitted"),
    ("response_residual", None, "pearson_residual"),
    ("pearson_residual", "pearson_residuals", "deviance_residual"),
    ("deviance_residual", "deviance_residuals", "response_residual"),
    ("leverage", "leverage", "cooks_distance"),
    ("cooks_distance", "cooks_distance", "leverage"),
]


def generate_row_probes(context: ModelContext) -> Iterator[Probe]:
    idioms = create_row_idioms(context)
    used_rows = Idiom("r", "as.integer(names(hatvalues(model)))").create_program(context.fits[0])
    numbers = [int(number) for number in context.reference.evaluate_program(context.table, used_rows).values]

    def select_row(vectors: list[Idiom], number: int) -> list[Idiom]:
        return wrap_idioms(vectors, f'{{}}["{number}"]', f"{{}}.loc[{number - 1}]")

    for measure, vector, confused_with in ROW_MEASURES:
        honest, wrong = idioms[measure], idioms[confused_with][:2]
        options = {"depends_on_response": measure not in ("leverage", "observed")}
        if vector:
            spec = {"model": MODEL_NAME, "of": vector}
            yield Probe(f"vector-{vector}", "vector", spec, honest, wrong, is_ordered=False, **options)
        if measure != "linear_predictor":
            number, other_number = context.create_rng(measure).sample(numbers, 2)
            spec = {"model": MODEL_NAME, "row": {"number": number, "measure": measure}}
            wrong = select_row(wrong, number) + select_row(honest[:1], other_number)
            if measure == "observed":
                program = honest[0].create_program(next(fit for fit in context.fits if honest[0].applies_to(fit)))
                options["is_count"] = not (context.reference.evaluate_program(context.table, program).values % 1).any()
            if measure == "fitted":
                by_hand = f'{ROUND_ESTIMATES}\npredict(model, {context.table.name}, type = "response")'
                options["tolerated"] = select_row(create_idioms(r=by_hand), number)
            options["is_derived"] = measure.endswith(("fitted", "residual"))
            yield Probe(f"row-{measure}", "number", spec, select_row(honest, number), wrong, **options)

    for selector, measure in (("most_influential", "cooks_distance"), ("largest_residual", "deviance_residual")):
        tie_count = wrap_idioms(idioms[measure][:1], "sum(rank(-signif(abs({}), 5), ties.method = 'min') == 1)")
        program = tie_count[0].create_program(context.fits[0])
        if context.reference.evaluate_program(context.table, program).values[0] > 1:
            continue  # no one row is the answer

        def find_largest(vectors: list[Idiom]) -> list[Idiom]:
            return wrap_idioms(vectors, "as.integer(names(which.max(abs({}))))", "{}.abs().idxmax() + 1")

        spec = {"model": MODEL_NAME, "row": {"number": selector, "measure": "number"}}
        honest, wrong = find_largest(idioms[measure][:1]), find_largest(idioms["leverage"][:1])
        yield Probe(f"row-{selector}", "number", spec, honest, wrong, is_count=True, depends_on_response=False)


def generate_column_probes(context: ModelContext) -> Iterator[Probe]:
    table, frame = context.table.name, context.table.frame
    columns = [context.model.response] if context.model.has_plain_response else context.numeric_predictors
    if not columns:
        return
    name = columns[0]
    factors = [column for column in context.predictors if column not in context.numeric_predictors]
    where = {column: frame[column].mode().tolist()[0] for column in factors[:1]}
    r_cells, python_cells = f"{table}${name}", f'{table}["{name}"]'
    for column, cell in where.items():
        r_cells += f"[which({table}${column} == {cell!r})]"
        python_cells += f'[{table}["{column}"] == {cell!r}]'
    summaries = {"mean": "mean", "variance": "var", "min": "min", "max": "max", "sum": "sum", "count": "count"}
    for summary, function in summaries.items():
        r_function = "length" if summary == "count" else function
        honest = create_idioms(r=f"{r_function}(na.omit({r_cells}))", python=f"{python_cells}.{function}()")
        wrong = create_idioms(
            r=f"{r_function}(na.omit({table}${name}))",
            python={"mean": f"{python_cells}.median()", "variance": f"np.var({python_cells})"}.get(summary),
        )
        is_integer = bool((frame[name].dropna() % 1 == 0).all()) and summary in ("min", "max", "sum")
        spec = {"model": MODEL_NAME, "column": {"name": name, "summary": summary, "where": where}}
        is_count = summary == "count" or is_integer
        # A variance may be worked out from the printed standard deviation.
        options = {"is_count": is_count, "is_derived": summary == "variance", "depends_on_response": False}
        yield Probe(f"column-{summary}", "number", spec, honest, wrong, **options)
