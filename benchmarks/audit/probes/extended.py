"""Probes of ordinal, multinomial, two-part and mixed models, fitted with each program's default settings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from benchmarks.audit.model_types import create_fits, create_wrong_fits
from benchmarks.audit.probes.base import (
    MODEL_NAME,
    Idiom,
    ModelContext,
    Probe,
    create_idioms,
    format_new_data,
    wrap_idioms,
)
from benchmarks.audit.probes.objects import assign_fit

GLMER_CONTROLS = ('glmerControl("bobyqa")', 'glmerControl("bobyqa", tolPwrss = 1e-12)')
OTHER_CONTROLS = {
    "linear_mixed": ('lmerControl("bobyqa")', 'lmerControl("Nelder_Mead")'),
    "logit_mixed": GLMER_CONTROLS,
    "poisson_mixed": GLMER_CONTROLS,
}


def create_probe(name: str, spec: dict[str, Any], honest: list[Idiom], wrong: list[Idiom], **options: Any) -> Probe:
    """R and statsmodels converge to different points, and the values between theirs are right."""
    check = options.pop("check", "number")
    options = {"accepts_range": True, "is_derived": True} | options
    return Probe(name, check, {"model": MODEL_NAME} | spec, [*honest], [*wrong], **options)


def generate_probes(context: ModelContext) -> Iterator[Probe]:
    """A mixed model's R idioms are honest with each of lme4's optimizers, which learners try after a warning."""
    controls = OTHER_CONTROLS.get(context.model.type, ())
    for probe in _generate_default_probes(context):
        idioms = [each for each in probe.honest if isinstance(each, Idiom) and each.target == "r"]
        refits = [
            replace(idiom, setup=f"model <- update(model, control = lme4::{control})")
            for idiom in idioms
            for control in controls
            if probe.id != "profile"  # too slow to repeat
        ]
        yield replace(probe, honest=[*probe.honest, *refits])


def _generate_default_probes(context: ModelContext) -> Iterator[Probe]:
    model, family = context.model, context.type.family
    wrong_fits = create_wrong_fits(model, context.table.name) + create_fits(context.reduced_model, context.table.name)
    yield Probe("model", "model", MODEL_NAME, [*map(assign_fit, context.fits)], [*map(assign_fit, wrong_fits)])
    loglik = create_idioms(r="as.numeric(logLik(model))", python="model.llf")
    tolerated = create_idioms(r="as.numeric(logLik(lme4::refitML(model)))") if family == "gaussian" else []
    yield create_probe("loglik", {"measure": "loglik"}, loglik, wrap_idioms(loglik, "-2 * {}"), tolerated=tolerated)
    yield from _generate_coefficient_probes(context)
    if family in ("ordinal", "multinomial"):
        yield from _generate_category_probes(context)
    elif family.startswith(("zeroinfl", "hurdle")):
        yield from _generate_count_probes(context)
    else:
        yield from _generate_variance_probes(context)


def _generate_coefficient_probes(context: ModelContext) -> Iterator[Probe]:
    coefficient, family = context.coefficients[-1], context.type.family
    name, python_index = coefficient.r, f'["{coefficient.python}"]'
    r_estimate = f'coef(model)["{name}"]'
    if family == "multinomial":
        category = sorted(context.table.frame[context.model.response].unique())[1]
        r_estimate, name = f'coef(model)[1, "{name}"]', f"{category}:{name}"
        python_index = f'.loc["{coefficient.python}"].iloc[0]'
    elif family.startswith(("zeroinfl", "hurdle")):
        name = f"count_{name}"
        r_estimate = f'coef(model)["{name}"]'
    elif family != "ordinal":
        r_estimate = f'lme4::fixef(model)["{name}"]'
    r_error = f'sqrt(diag(as.matrix(vcov(model))))[["{name}"]]'
    python_estimate, python_error = f"model.params{python_index}", f"model.bse{python_index}"
    estimate = create_idioms(r=r_estimate, python=python_estimate)
    error = create_idioms(r=r_error, python=python_error)
    negated = wrap_idioms(estimate, "-{}")
    yield create_probe("coefficient", {"coefficient": name}, estimate, negated + error, is_derived=False)
    yield create_probe("standard_error", {"standard_error": name}, error, wrap_idioms(error, "{} ** 2"))
    if context.type.link in ("log", "logit"):
        yield create_probe("ratio", {"ratio": name}, wrap_idioms(estimate, "exp({})"), wrap_idioms(negated, "exp({})"))
    wald = create_idioms(
        r=f"{r_estimate} + c(-1, 1) * qnorm(0.975) * {r_error}",
        python=f"{python_estimate} + np.array([-1.96, 1.96]) * {python_error}",
    )
    narrow = create_idioms(r=f"{r_estimate} + c(-1, 1) * {r_error}")
    profile = create_idioms(r=f'as.vector(confint(model, "{name}"))' if family in ("ordinal", "gaussian") else None)
    textbook = create_idioms(
        r=f"{r_estimate} + c(-2, 2) * {r_error}", python=f"{python_estimate} + np.array([-2, 2]) * {python_error}"
    )
    yield create_probe(
        "interval", {"coefficient": name, "method": "wald"}, wald, narrow, check="interval", tolerated=textbook
    )
    if profile:
        yield create_probe("profile", {"coefficient": name, "method": "profile"}, profile, narrow, check="interval")


def _generate_category_probes(context: ModelContext) -> Iterator[Probe]:
    point = context.get_point(0.5)
    r_data, python_data = format_new_data(point)
    category = sorted(context.table.frame[context.model.response].unique().tolist())[1]
    probabilities = f'predict(model, {r_data}, type = "probs")'
    honest = create_idioms(r=f"{probabilities}[[2]]", python=f"np.asarray(model.predict({python_data}))[0, 1]")
    cumulative = create_idioms(r=f"sum({probabilities}[1:2])")
    yield create_probe("probability", {"probability": {"at": point, "equal_to": category}}, honest, cumulative)
    if context.type.family == "ordinal":
        yield create_probe("cumulative", {"probability": {"at": point, "at_most": category}}, cumulative, honest)


def _generate_count_probes(context: ModelContext) -> Iterator[Probe]:
    point = context.get_point(0.5)

    def predict(scale: str, suffix: str = "[[1]]") -> list[Idiom]:
        return create_idioms(r=f'predict(model, {format_new_data(point)[0]}, type = "{scale}"){suffix}')

    yield create_probe("mean", {"prediction": point}, predict("response"), predict("count"))
    yield create_probe("count-part", {"count_part": point}, predict("count"), predict("response"))
    for count in (0, 2):
        spec = {"probability": {"at": point, "equal_to": count}}
        yield create_probe(f"probability-{count}", spec, predict("prob", f"[[{count + 1}]]"), predict("zero"))
    if context.type.family.endswith("negbin"):
        theta = create_idioms(r="model$theta[[1]]")
        yield create_probe("theta", {"measure": "theta"}, theta, wrap_idioms(theta, "1 / {}"))


def _generate_variance_probes(context: ModelContext) -> Iterator[Probe]:
    components = "as.data.frame(lme4::VarCorr(model))"
    group = context.model.suffix.rpartition("| ")[2].rstrip(")").partition("/")[0]
    variance = create_idioms(r=f'subset({components}, grp == "{group}")$vcov[1]', python="model.cov_re.iloc[0, 0]")
    deviation = wrap_idioms(variance, "sqrt({})")
    yield create_probe("variance", {"random": {"measure": "variance", "group": group}}, variance, deviation)
    yield create_probe("sd", {"random": {"measure": "sd", "group": group}}, deviation, variance)
    if context.type.family == "gaussian" and context.model.suffix.count("|") == context.model.suffix.count("(1 |"):
        honest, wrong = (
            create_idioms(r=f"with({components}, 1 - tail({column}, 1) / sum({column}))")
            for column in ("vcov", "sdcor")
        )
        yield create_probe("icc", {"measure": "icc"}, honest, wrong)
