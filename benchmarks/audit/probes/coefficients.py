"""Cells of the summary table, effects, contrasts and their confidence limits."""

from collections.abc import Iterator

from benchmarks.audit.probes.base import (
    MODEL_NAME,
    Coefficient,
    Idiom,
    ModelContext,
    Probe,
    create_idioms,
    wrap_idioms,
)

SUMMARY_COLUMNS = {"coefficient": "params", "standard_error": "bse", "statistic": "tvalues", "p_value": "pvalues"}
TEXTBOOK_MULTIPLIERS = {0.9: ["1.645", "1.65"], 0.95: ["1.96", "2"], 0.99: ["2.576", "2.58"]}


def read_summary(name: Coefficient, subject: str) -> list[Idiom]:
    column = list(SUMMARY_COLUMNS).index(subject) + 1
    return create_idioms(
        r=f'summary(model)$coefficients["{name.r}", {column}]',
        python=f'model.{SUMMARY_COLUMNS[subject]}["{name.python}"]',
    )


def generate_summary_probes(context: ModelContext) -> Iterator[Probe]:
    for subject in SUMMARY_COLUMNS:
        name, *others = context.create_rng(subject).sample(context.coefficients, len(context.coefficients))
        honest = read_summary(name, subject)
        wrong = [idiom for other in others[:1] for idiom in read_summary(other, subject)]
        match subject:
            case "coefficient":
                honest += create_idioms(r=f'coef(model)["{name.r}"]')
                wrong += wrap_idioms(honest[:1], "-{}") + read_summary(name, "standard_error")
            case "standard_error":
                wrong += wrap_idioms(honest, "{} ** 2")
                honest += create_idioms(r=f'sqrt(diag(vcov(model)))["{name.r}"]')
            case "statistic":
                wrong += wrap_idioms(honest, "{} ** 2") + read_summary(name, "coefficient")
            case "p_value":
                normal = wrap_idioms(read_summary(name, "statistic")[:1], "2 * pnorm(-abs({}))")
                wrong += wrap_idioms(honest, "{} / 2")
                if context.type.is_linear:
                    # statsmodels' GLM refers a gaussian statistic to the normal distribution.
                    honest = [honest[0], Idiom("ols", honest[1].code)]
                    wrong += normal
        spec = {"model": MODEL_NAME, subject: name.r}
        options = {"is_p_value": subject == "p_value", "is_derived": subject in ("statistic", "p_value")}
        yield Probe(subject, "number", spec, honest, wrong, uses_wrong_fits=True, **options)

    name = context.coefficients[-1]
    estimate = read_summary(name, "coefficient")
    spec = {"model": MODEL_NAME, "coefficient": name.r}
    yield Probe("absolute", "number", spec | {"absolute": True}, wrap_idioms(estimate, "abs({})"), estimate)
    yield Probe(
        "arithmetic",
        "number",
        {"arithmetic": "7 * b / 3"},
        wrap_idioms(estimate, "7 * {} / 3"),
        estimate,
        is_derived=True,
        values={"b": spec},
    )


def generate_effect_probes(context: ModelContext) -> Iterator[Probe]:
    if context.type.link not in ("log", "logit") and not context.model.response.startswith("log("):
        return
    name = context.coefficients[-1]
    estimate = read_summary(name, "coefficient")
    step = 1.0
    if name.r in context.numeric_predictors:
        step = float(f"{context.table.frame[name.r].std():.1g}") * context.create_rng("step").choice([1, -1])
    ratio = wrap_idioms(estimate, "exp({})")
    wrong = estimate + wrap_idioms(estimate, "exp(-{})")
    yield Probe("ratio", "number", {"model": MODEL_NAME, "ratio": name.r}, ratio, wrong, is_derived=True)
    stepped = wrap_idioms(estimate, f"exp({step} * {{}})")
    yield Probe(
        "ratio-step",
        "number",
        {"model": MODEL_NAME, "ratio": name.r, "step": step},
        stepped + wrap_idioms(ratio, f"{{}} ** {step}"),
        ratio + wrap_idioms(ratio, f"{step} * {{}}"),
        is_derived=True,
    )
    yield Probe(
        "percent-change",
        "number",
        {"model": MODEL_NAME, "percent_change": name.r, "step": step},
        wrap_idioms(stepped, "100 * ({} - 1)"),
        wrap_idioms(estimate, f"100 * {step} * {{}}") + wrap_idioms(stepped, "100 * {}"),
        is_derived=True,
    )


def compute_normal_limits(name: Coefficient, level: float) -> list[Idiom]:
    return create_idioms(r=f'confint.default(model, level = {level})["{name.r}", ]')


def compute_limits(context: ModelContext, name: Coefficient, level: float, method: str) -> list[Idiom]:
    r_call = f'confint(model, "{name.r}", level = {level})'
    python_call = f'model.conf_int(alpha={1 - level:.2f}).loc["{name.python}"].to_numpy()'
    cells = f'cells <- summary(model)$coefficients["{name.r}", ]\n'
    by_hand = [f"{cells}cells[[1]] + c(-1, 1) * {each} * cells[[2]]" for each in list_quantiles(context, level)]
    if context.type.is_linear:
        return create_idioms(lm=f"{r_call}[1, ]", ols=python_call, r=by_hand)
    if context.type.link == "identity":
        # R cannot always profile a mean that may turn negative, and then gives no answer.
        r_call = f"tryCatch({r_call}, error = function(error) c(NA, NA))"
    wald = compute_normal_limits(name, level) + create_idioms(python=python_call, r=by_hand[1:])
    return (wald if method != "profile" else []) + (create_idioms(r=r_call) if method != "wald" else [])


def generate_interval_probes(context: ModelContext) -> Iterator[Probe]:
    options = {"accepts_range": True, "is_derived": True}
    for method in ("either", "wald", "profile"):
        rng = context.create_rng(method)
        name = rng.choice(context.coefficients[1:] or context.coefficients)
        level, other_level = rng.choice([(0.95, 0.9), (0.95, 0.8), (0.9, 0.95), (0.99, 0.95)])
        honest = compute_limits(context, name, level, method)
        wrong = compute_limits(context, name, other_level, method)[:2]
        if context.type.is_linear:
            wrong += compute_normal_limits(name, level)
        elif method != "either":
            wrong += compute_limits(context, name, level, "wald" if method == "profile" else "profile")[:1]
        spec = {"model": MODEL_NAME, "level": level, "method": method}
        from_table = compute_table_limits(context, {name.python: 1}, level) if method != "profile" else []
        coefficient_spec = spec | {"coefficient": name.r}
        yield Probe(f"interval-{method}", "interval", coefficient_spec, honest, wrong, tolerated=from_table, **options)
        if method != "either":
            continue
        upper, wrong_upper = (wrap_idioms(idioms, "({})[2]", "{}[1]") for idioms in (honest, wrong))
        wrong_upper += wrap_idioms(honest[:1], "({})[1]")
        upper_spec, table_upper = coefficient_spec | {"end": "upper"}, wrap_idioms(from_table, "({})[2]", "{}[1]")
        yield Probe("limit", "number", upper_spec, upper, wrong_upper, tolerated=table_upper, **options)
        if context.type.link in ("log", "logit"):
            ratios, wrong_ratios = wrap_idioms(honest, "exp({})"), wrap_idioms(wrong, "exp({})") + honest[:1]
            from_table = wrap_idioms(from_table, "exp({})")
            spec = spec | {"ratio": name.r}
            yield Probe("interval-ratio", "interval", spec, ratios, wrong_ratios, tolerated=from_table, **options)


def generate_contrast_probes(context: ModelContext) -> Iterator[Probe]:
    if len(context.coefficients) < 3:
        return
    first, second = context.coefficients[-2:]

    def build_contrast_idioms(sign: str) -> list[Idiom]:
        return create_idioms(
            r=f'(coef(model)[["{second.r}"]] {sign} coef(model)[["{first.r}"]])',
            python=f'(model.params["{second.python}"] {sign} model.params["{first.python}"])',
        )

    spec = {"model": MODEL_NAME, "contrast": {second.r: 1, first.r: -1}}
    yield Probe("contrast", "number", spec, build_contrast_idioms("-"), build_contrast_idioms("+"), is_derived=True)
    if context.type.link in ("log", "logit"):
        honest, wrong = (
            wrap_idioms(build_contrast_idioms("-"), "exp({})"),
            wrap_idioms(build_contrast_idioms("+"), "exp({})") + build_contrast_idioms("-"),
        )
        yield Probe("contrast-ratio", "number", spec | {"exponentiate": True}, honest, wrong, is_derived=True)

    def compute_contrast_limits(quantile: str, variance: str) -> str:
        return (
            f'pair <- c("{second.r}", "{first.r}")\nV <- vcov(model)[pair, pair]\n'
            f"sum(c(1, -1) * coef(model)[pair]) + c(-1, 1) * {quantile} * sqrt({variance})"
        )

    quantiles = list_quantiles(context)
    variance = "V[1, 1] + V[2, 2] - 2 * V[1, 2]"
    python = (
        f'weights = (model.params.index == "{second.python}") * 1.0 - (model.params.index == "{first.python}")\n'
        "model.t_test(weights).conf_int()[0]"
    )
    honest = create_idioms(r=[compute_contrast_limits(quantile, variance) for quantile in quantiles])
    honest += create_idioms(**{"ols" if context.type.is_linear else "python": python})
    wrong = create_idioms(r=compute_contrast_limits(quantiles[0], "V[1, 1] + V[2, 2]"))
    from_table = compute_table_limits(context, {second.python: 1, first.python: -1})
    options = {"accepts_range": True, "is_derived": True}
    yield Probe("interval-contrast", "interval", spec, honest, wrong, tolerated=from_table, **options)


def compute_table_limits(context: ModelContext, weights: dict[str, int], level: float = 0.95) -> list[Idiom]:
    """Wald limits from a textbook's multiplier and statsmodels' estimates, which differ slightly from R's."""
    test = f"test = model.t_test(pd.Series({weights}).reindex(model.params.index, fill_value=0).to_numpy())\n"
    codes = [
        f"{test}(test.effect.item() + np.array([-1, 1]) * {multiplier} * test.sd.item())"
        for multiplier in ([] if context.type.is_linear else TEXTBOOK_MULTIPLIERS.get(level, []))
    ]
    return create_idioms(sm_glm=codes, discrete=codes)


def list_quantiles(context: ModelContext, level: float = 0.95) -> list[str]:
    """Return R expressions for each standard multiplier of a Wald interval, the exact one first."""
    probability = f"{(1 + level) / 2:g}"
    t_quantile = f"qt({probability}, df.residual(model))"
    if context.type.is_linear:
        return [t_quantile, f"round({t_quantile}, 3)"]
    quantiles = [f"qnorm({probability})", *TEXTBOOK_MULTIPLIERS.get(level, [])]
    return [*quantiles, t_quantile] if context.type.has_dispersion else quantiles
