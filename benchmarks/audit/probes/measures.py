"""Measures of a whole fit, and comparisons of two fits."""

from collections.abc import Iterator

from benchmarks.audit.model_types import create_fits
from benchmarks.audit.probes.base import (
    MODEL_NAME,
    REDUCED_MODEL_NAME,
    Idiom,
    ModelContext,
    Probe,
    create_idioms,
    wrap_idioms,
)

DEVIANCE = create_idioms(r="deviance(model)", sm_glm="model.deviance", ols="model.ssr")
NULL_DEVIANCE = create_idioms(r_glm="model$null.deviance", sm_glm="model.null_deviance", ols="model.centered_tss")
PEARSON = create_idioms(r='sum(residuals(model, type = "pearson")^2)', sm_glm="model.pearson_chi2")
LOGLIK = create_idioms(r="as.numeric(logLik(model))", python="model.llf")
AIC = create_idioms(r="AIC(model)", python="model.aic")
DF_RESIDUAL = create_idioms(r="df.residual(model)", python="model.df_resid")
NOBS = create_idioms(r="nobs(model)", python="model.nobs")


def divide_by_df(idioms: list[Idiom]) -> list[Idiom]:
    return wrap_idioms(idioms, "{} / df.residual(model)", "{} / model.df_resid")


def drop_python_with_weights(context: ModelContext, idioms: list[Idiom]) -> list[Idiom]:
    """statsmodels counts rows of weight 0 and rescales the likelihood, so a learner would not use it for these."""
    is_frequency_table = context.model.weights and context.type.is_binomial
    return [idiom for idiom in idioms if not is_frequency_table or idiom.target in ("r", "r_glm")]


def create_measure_probe(
    context: ModelContext, measure: str, honest: list[Idiom], wrong: list[Idiom], **options: bool | list[Idiom]
) -> Probe:
    spec = {"model": MODEL_NAME, "measure": measure}
    return Probe(measure, "number", spec, drop_python_with_weights(context, honest), wrong, **options)


def generate_measure_probes(context: ModelContext) -> Iterator[Probe]:
    yield create_measure_probe(context, "deviance", DEVIANCE, NULL_DEVIANCE[:1] + PEARSON + AIC[:1])
    yield create_measure_probe(context, "null_deviance", NULL_DEVIANCE, DEVIANCE)
    yield create_measure_probe(context, "pearson", PEARSON, DEVIANCE[:1] + divide_by_df(PEARSON))
    wrong = divide_by_df(DEVIANCE[:1]) + wrap_idioms(PEARSON[:1], "{} / nobs(model)")
    yield create_measure_probe(context, "pearson_dispersion", divide_by_df(PEARSON), wrong, is_derived=True)
    if context.type.has_dispersion:
        honest = create_idioms(r_glm="summary(model)$dispersion", lm="sigma(model)^2", python="model.scale")
        yield create_measure_probe(
            context, "dispersion", honest, wrong + wrap_idioms(honest, "sqrt({})")[:2], is_derived=True
        )
    else:
        honest = wrap_idioms(DEVIANCE[:1], "pchisq({}, df.residual(model), lower.tail = FALSE)")
        honest += create_idioms(sm_glm="from scipy import stats\nstats.chi2.sf(model.deviance, model.df_resid)")
        wrong = wrap_idioms(DEVIANCE[:1], "pchisq({}, df.residual(model))")
        yield create_measure_probe(context, "deviance_p_value", honest, wrong, is_p_value=True, is_derived=True)
    if not context.type.is_quasi:
        wrong = DEVIANCE[:2] + create_idioms(r=["BIC(model)", "-2 * as.numeric(logLik(model))"])
        # statsmodels' GLM takes a negative binomial's alpha as known, and leaves it out of the penalty.
        is_negative_binomial = context.type.family == "negative.binomial"
        honest = AIC + wrap_idioms(AIC[:1], "{} - 2") if is_negative_binomial else AIC
        yield create_measure_probe(context, "aic", honest, wrong)
        yield create_measure_probe(context, "loglik", LOGLIK, wrap_idioms(LOGLIK, "-2 * {}") + AIC[:1])
    if context.type.family == "negative.binomial":
        theta = create_idioms(r="model$theta", python='(1 / model.params["alpha"])')
        yield create_measure_probe(context, "theta", theta, wrap_idioms(theta, "1 / {}"))


def generate_count_probes(context: ModelContext) -> Iterator[Probe]:
    options = {"is_count": True, "depends_on_response": False}
    df_null = create_idioms(r_glm="model$df.null", python="model.nobs - 1")
    parameters = create_idioms(r="length(coef(model))", python="model.df_model + 1")
    row_count = create_idioms(r=f"nrow({context.table.name})")
    yield create_measure_probe(context, "df_residual", DF_RESIDUAL, NOBS[:1] + df_null, **options)
    yield create_measure_probe(context, "df_null", df_null, NOBS[:1] + DF_RESIDUAL, **options)
    yield create_measure_probe(context, "nobs", NOBS, row_count + DF_RESIDUAL, **options)
    yield create_measure_probe(context, "parameters", parameters, create_idioms(python="model.df_model"), **options)
    if context.type.family != "negative.binomial":
        statsmodels_count = create_idioms(sm_glm='model.fit_history["iteration"]')
        honest = create_idioms(r_glm="model$iter")
        yield create_measure_probe(context, "iterations", honest, [], code_only=statsmodels_count, **options)


def generate_comparison_probes(context: ModelContext) -> Iterator[Probe]:
    if context.model.terms == "1":
        return
    reduced_fits = create_fits(context.reduced_model, context.table.name)
    context.create_rng("comparison").shuffle(reduced_fits)

    def build_comparison_idioms(**targets: str | list[str] | None) -> list[Idiom]:
        """The reduced model is fitted by the same interface as the full one."""
        idioms = [
            Idiom(fit.interface, idiom.code, f"small {'<-' if fit.language == 'r' else '='} {fit.call}")
            for idiom in create_idioms(**targets)
            for fit in [fit for fit in reduced_fits if idiom.applies_to(fit)][:1]
        ]
        return drop_python_with_weights(context, idioms)

    def create_probe(measure: str, honest: list[Idiom], wrong: list[Idiom], **options: bool) -> Probe:
        spec = {"model": MODEL_NAME, "comparison": {"against": REDUCED_MODEL_NAME, "measure": measure}}
        return Probe(f"comparison-{measure}", "number", spec, honest, wrong, **options)

    term = context.model.term_list[-1]
    python_ratio, python_df = "2 * (model.llf - small.llf)", "small.df_resid - model.df_resid"
    python_p_value = f"from scipy import stats\nstats.chi2.sf({python_ratio}, {python_df})"
    if context.type.has_dispersion:
        table, single = 'anova(small, model, test = "F")', f'drop1(model, test = "F")["{term}", '
        statistic = build_comparison_idioms(
            r=[f"{table}$F[2]", f'{single}"F value"]'], ols="model.compare_f_test(small)[0]"
        )
        p_value = build_comparison_idioms(
            r=[f'{table}[2, "Pr(>F)"]', f'{single}"Pr(>F)"]'], ols="model.compare_f_test(small)[1]"
        )
    elif context.type.family == "negative.binomial":
        single = f'drop1(model, test = "Chisq")["{term}", '
        statistic = build_comparison_idioms(
            r=['anova(small, model)[2, "LR stat."]', f'{single}"LRT"]'], python=python_ratio
        )
        r_ratio = "2 * as.numeric(logLik(model) - logLik(small))"
        r_p_value = f"pchisq({r_ratio}, df.residual(small) - df.residual(model), lower.tail = FALSE)"
        p_value = build_comparison_idioms(r=[r_p_value, f'{single}"Pr(>Chi)"]'], python=python_p_value)
    else:
        table, single = 'anova(small, model, test = "Chisq")', f'drop1(model, test = "Chisq")["{term}", '
        statistic = build_comparison_idioms(r=[f"{table}$Deviance[2]", f'{single}"LRT"]'], python=python_ratio)
        p_value = build_comparison_idioms(r=[f'{table}[2, "Pr(>Chi)"]', f'{single}"Pr(>Chi)"]'], python=python_p_value)
    wrong = build_comparison_idioms(r=["deviance(small)", "(deviance(small) - deviance(model)) / 2"])
    yield create_probe("statistic", statistic, wrong, is_derived=True)
    yield create_probe("p_value", p_value, wrap_idioms(p_value[:2], "{} / 2"), is_p_value=True, is_derived=True)
    df = build_comparison_idioms(r="df.residual(small) - df.residual(model)", python=python_df)
    yield create_probe("df", df, DF_RESIDUAL[:1], is_count=True, depends_on_response=False)
    if not context.type.is_quasi:
        difference = build_comparison_idioms(r="(AIC(small) - AIC(model))", python="(small.aic - model.aic)")
        wrong = wrap_idioms(difference[:1], "-{}") + build_comparison_idioms(
            r="2 * as.numeric(logLik(model) - logLik(small))"
        )
        yield create_probe("aic_difference", difference, wrong, is_derived=True)
