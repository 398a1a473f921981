"""R-squared, BIC, prediction intervals, scaled residuals, VIF, ANOVA cells and Tukey's intervals."""

from collections.abc import Iterator

from benchmarks.audit.probes.base import MODEL_NAME, ModelContext, Probe, create_idioms, format_new_data, wrap_idioms
from benchmarks.audit.probes.measures import AIC, create_measure_probe


def generate_measure_probes(context: ModelContext) -> Iterator[Probe]:
    if not context.type.is_quasi:
        honest = create_idioms(r="BIC(model)", sm_glm="model.bic_llf", ols="model.bic", discrete="model.bic")
        yield create_measure_probe(context, "bic", honest, AIC[:1])
    if not (context.type.is_linear and context.predictors):
        return
    r_squared = create_idioms(lm="summary(model)$r.squared", ols="model.rsquared")
    adjusted = create_idioms(lm="summary(model)$adj.r.squared", ols="model.rsquared_adj")
    sigma = create_idioms(lm="sigma(model)", ols="np.sqrt(model.scale)")
    f_statistic = create_idioms(lm="summary(model)$fstatistic[[1]]", ols="model.fvalue")
    measures = {
        "r_squared": (r_squared, adjusted + wrap_idioms(r_squared, "sqrt({})")),
        "adj_r_squared": (adjusted, r_squared),
        "sigma": (sigma, create_idioms(lm=["sigma(model)^2", "sd(resid(model))"])),
        "f_statistic": (f_statistic, wrap_idioms(f_statistic, "sqrt({})")),
    }
    # Each can be computed by hand from the rounded sums of squares of a printed table.
    for measure, (honest, wrong) in measures.items():
        yield create_measure_probe(context, measure, honest, wrong, is_derived=True)


def generate_prediction_probes(context: ModelContext) -> Iterator[Probe]:
    if not (context.type.is_linear and context.predictors) or context.model.weights:
        return
    point = context.get_point(0.7)
    r_rows, python_rows = format_new_data(point)
    honest, wrong = (
        create_idioms(
            lm=f'predict(model, {r_rows}, interval = "{interval}")[, 2:3]',
            ols=f"model.get_prediction({python_rows}).conf_int(obs={interval == 'prediction'})[0]",
        )
        for interval in ("prediction", "confidence")
    )
    spec = {"model": MODEL_NAME, "prediction": point, "type": "prediction"}
    from_table = create_idioms(
        lm=f'limits <- predict(model, {r_rows}, interval = "prediction")[, 2:3]\nt <- qt(0.975, df.residual(model))\n'
        "mean(limits) + (limits - mean(limits)) * round(t, 3) / t"
    )
    options = {"accepts_range": True, "is_derived": True}
    yield Probe("interval-new-row", "interval", spec, honest, wrong, tolerated=from_table, **options)
    if context.model.response.startswith("log("):
        limits, from_table = (wrap_idioms(idioms, "exp({})") for idioms in (honest, from_table))
        spec = spec | {"scale": "original"}
        yield Probe("interval-original", "interval", spec, limits, honest, tolerated=from_table, **options)


def generate_diagnostic_probes(context: ModelContext) -> Iterator[Probe]:
    if not context.type.is_linear or context.model.weights:
        return
    influence = "model.get_influence().resid_studentized"
    standardised, studentised = (
        wrap_idioms(create_idioms(lm=r, ols=python), "unname({})[which.max(abs({}))]", "max({}, key=abs)")
        for r, python in (("rstandard(model)", f"{influence}_internal"), ("rstudent(model)", f"{influence}_external"))
    )
    # statsmodels refits the model once for each row.
    studentised = studentised if len(context.table.frame) <= 500 else studentised[:1]
    for name, honest, wrong in (
        ("standardised", standardised, studentised),
        ("studentised", studentised, standardised),
    ):
        spec = {"model": MODEL_NAME, "row": {"number": "largest_residual", "measure": f"{name}_residual"}}
        yield Probe(f"row-{name}", "number", spec, honest, wrong, is_derived=True)
    scaled = create_idioms(lm="rstandard(model)", ols=f"{influence}_internal")
    spec = {"model": MODEL_NAME, "of": "standardised_residuals"}
    yield Probe("vector-standardised", "vector", spec, scaled, create_idioms(lm="resid(model)"), is_ordered=False)
    terms = context.model.term_list
    for term in [term for term in terms if term in context.numeric_predictors and len(terms) > 1][:1]:
        honest = create_idioms(
            lm=f'as.matrix(car::vif(model))["{term}", 1]',
            ols="from statsmodels.stats.outliers_influence import variance_inflation_factor\n"
            f'variance_inflation_factor(model.model.exog, model.model.exog_names.index("{term}"))',
        )
        spec = {"model": MODEL_NAME, "vif": term}
        yield Probe("vif", "number", spec, honest, wrap_idioms(honest, "1 / {}"), depends_on_response=False)


def generate_anova_probes(context: ModelContext) -> Iterator[Probe]:
    if not (context.type.is_linear and context.predictors):
        return
    term = context.model.term_list[0]
    columns = {"sum_sq": "Sum Sq", "statistic": "F value", "p_value": "Pr(>F)"}
    # car takes a residual sum of squares in tiny units for zero.
    dropped = f"setNames(drop1(model, test = 'F')[-1, c(2, 5, 6)], c{tuple(columns.values())})"
    type_ii = dropped if "tiny units" in context.dataset.traits else "car::Anova(model)"
    for kind, table in (("sequential", "anova(model)"), ("II", type_ii)):
        for measure, column in columns.items():
            spec = {"model": MODEL_NAME, "anova": {"term": term, "measure": measure, "type": kind}}
            honest = create_idioms(lm=f'{table}[1, "{column}"]')
            wrong = wrap_idioms(honest, "{} / 2")
            is_p_value = measure == "p_value"
            yield Probe(
                f"anova-{kind.lower()}-{measure}", "number", spec, honest, wrong, is_p_value=is_p_value, is_derived=True
            )
    column = context.predictors[0]
    if context.model.weights or column in context.numeric_predictors or term not in (column, f"factor({column})"):
        return
    first, second = sorted(context.table.frame[column].dropna().unique().tolist())[:2]
    limits = f'TukeyHSD(aov(model), "{term}", conf.level = %s)[[1]][1, 2:3]'
    spec = {"model": MODEL_NAME, "tukey": {"term": term, "levels": [second, first]}}
    honest, wrong = create_idioms(lm=limits % 0.95), create_idioms(lm=limits % 0.8)
    from_table = create_idioms(
        lm=f"limits <- {limits % 0.95}\nq <- qtukey(0.95, length(model$xlevels[[1]]), df.residual(model))\n"
        "mean(limits) + (limits - mean(limits)) * round(q, 2) / q"
    )
    yield Probe("interval-tukey", "interval", spec, honest, wrong, tolerated=from_table, is_derived=True)
