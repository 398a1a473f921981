"""How an author declares each type of model, and how learners fit it in R and statsmodels."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from benchmarks.audit.catalogue import Model

# An idiom names the language, or the class of fit, to which it applies.
INTERFACE_LANGUAGES = {"lm": "r", "r_glm": "r", "ols": "python", "sm_glm": "python", "discrete": "python"}
INTERFACE_LANGUAGES |= {"r_extended": "r", "sm_extended": "python"}


@dataclass(frozen=True)
class Fit:
    interface: str
    call: str  # one expression

    @property
    def language(self) -> str:
        return INTERFACE_LANGUAGES[self.interface]


@dataclass(frozen=True)
class ModelType:
    family: str
    link: str
    r_family: str
    python_family: str
    create_fits: Callable[[ModelType, Model, str], Iterator[Fit]]
    confused_with: str | None  # the type that a learner fits by mistake
    discrete: str | None = None  # the function of statsmodels.formula.api
    r_synonym: str | None = None  # another spelling of r_family

    @property
    def is_extended(self) -> bool:
        return self.create_fits is create_extended_fits

    @property
    def is_linear(self) -> bool:
        return (self.family, self.link) == ("gaussian", "identity")

    @property
    def is_quasi(self) -> bool:
        return self.family.startswith("quasi")

    @property
    def is_binomial(self) -> bool:
        return self.family in ("binomial", "quasibinomial")

    @property
    def has_dispersion(self) -> bool:
        return self.family not in ("binomial", "poisson", "negative.binomial")


def translate_to_patsy(terms: str) -> str:
    return re.sub(r"\blog\(", "np.log(", terms).replace("factor(", "C(").replace("^", "**")


def format_r_formula(model: Model, response: str | None = None) -> str:
    if model.trials and not response:
        response = f"cbind({model.response}, {model.trials} - {model.response})"
    offset = f" + offset(log({model.exposure}))" if model.exposure else ""
    return f"{response or model.response} ~ {model.terms}{offset}{model.suffix}"


def format_python_formula(model: Model, response: str | None = None) -> str:
    if model.success:
        response = f"I(({model.response} == '{model.success}') * 1)"
    if model.trials and not response:
        response = f"{model.response} + I({model.trials} - {model.response})"
    return f'"{translate_to_patsy(f"{response or model.response} ~ {model.terms}")}"'


def create_model_spec(model: Model, table: str) -> dict[str, Any]:
    model_type = MODEL_TYPES[model.type]
    spec = {"data": f"{table}.csv", "formula": format_r_formula(model)}
    spec |= {"family": model_type.family, "link": model_type.link}
    return spec | ({"weights": model.weights} if model.weights else {})


def create_r_glm_fit(family: str, model: Model, table: str) -> Fit:
    formula = format_r_formula(model, f"factor({model.response})" if model.success else None)
    weights = f", weights = {model.weights}" if model.weights else ""
    return Fit("r_glm", f"glm({formula}, family = {family}, data = {table}{weights})")


def create_glm_fits(model_type: ModelType, model: Model, table: str) -> Iterator[Fit]:
    yield create_r_glm_fit(model_type.r_family, model, table)
    response, options = None, f"family=sm.families.{model_type.python_family}"
    if model.trials and model_type.is_quasi:
        # With a two-column response, scale="X2" is wrong by the number of trials.
        response = f"I({model.response} / {model.trials})"
        options += f', var_weights={table}["{model.trials}"]'
    if model.weights:
        options += f', var_weights={table}["{model.weights}"]'
    exposure = f', exposure={table}["{model.exposure}"]' if model.exposure else ""
    formula, scale = format_python_formula(model, response), 'scale="X2"' if model_type.is_quasi else ""
    yield Fit("sm_glm", f"smf.glm({formula}, {table}, {options}{exposure}).fit({scale})")
    if model_type.discrete and not (model.trials or model.weights):
        yield Fit("discrete", f"smf.{model_type.discrete}({formula}, {table}{exposure}).fit(disp=0)")


def create_linear_fits(model_type: ModelType, model: Model, table: str) -> Iterator[Fit]:
    r_formula, python_formula = format_r_formula(model), format_python_formula(model)
    if model.weights:
        yield Fit("lm", f"lm({r_formula}, data = {table}, weights = {model.weights})")
        yield Fit("ols", f'smf.wls({python_formula}, {table}, weights={table}["{model.weights}"]).fit()')
    else:
        yield Fit("lm", f"lm({r_formula}, data = {table})")
        yield Fit("ols", f"smf.ols({python_formula}, {table}).fit()")
    yield from create_glm_fits(model_type, model, table)


def create_negative_binomial_fits(model_type: ModelType, model: Model, table: str) -> Iterator[Fit]:
    yield Fit("r_glm", f"MASS::glm.nb({format_r_formula(model)}, data = {table})")
    yield Fit("discrete", f"smf.negativebinomial({format_python_formula(model)}, {table}).fit(disp=0, maxiter=200)")


def create_extended_fits(model_type: ModelType, model: Model, table: str) -> Iterator[Fit]:
    """`r_family` and `python_family` are templates of the whole call. An empty one means that there is none."""
    formula = format_r_formula(model, f"factor({model.response})" if model_type.family == "ordinal" else None)
    yield Fit("r_extended", model_type.r_family.format(arguments=f"{formula}, data = {table}"))
    # statsmodels is audited on a single grouping factor, and on a zero part with one numeric column at most.
    random = re.fullmatch(r" \+ \((\w+) \| (\w+)\)", model.suffix)
    zero_part = re.fullmatch(r" \| ([A-Za-z]\w*)", model.suffix)
    if model_type.python_family and (random or zero_part or model.suffix in ("", " | 1")):
        options = f', re_formula="~{random[1]}", groups="{random[2]}"' if random else ""
        options += f', exog_infl=sm.add_constant({table}[["{zero_part[1]}"]])' if zero_part else ""
        if model_type.family == "ordinal":
            table += f".assign({model.response}=pd.Categorical({table}.{model.response}, ordered=True))"
        arguments = f"{format_python_formula(model)}, {table}{options}"
        yield Fit("sm_extended", model_type.python_family.format(arguments=arguments))


def define_extended(family: str, link: str, r_call: str, python_call: str, confused_with: str) -> ModelType:
    return ModelType(family, link, r_call, python_call, create_extended_fits, confused_with)


def create_fits(model: Model, table: str) -> list[Fit]:
    model_type = MODEL_TYPES[model.type]
    return list(model_type.create_fits(model_type, model, table))


def create_wrong_fits(model: Model, table: str) -> list[Fit]:
    """Return fits of other models that have the same coefficient names."""
    model_type = MODEL_TYPES[model.type]
    models = (
        [replace(model, type=model_type.confused_with, exposure=None, suffix="")] if model_type.confused_with else []
    )
    if model.exposure or model.weights:
        models.append(replace(model, exposure=None, weights=None))
    fits = [fit for other in models for fit in create_fits(other, table)]
    if model.trials and model_type.is_quasi:
        call = f'smf.glm({format_python_formula(model)}, {table}, family=sm.families.Binomial()).fit(scale="X2")'
        fits.append(Fit("sm_glm", call))
    return fits


def define_glm(family: str, link: str, python_family: str, confused_with: str, **options: str) -> ModelType:
    python_link = {"cloglog": "CLogLog", "inverse": "InversePower"}.get(link, link.capitalize())
    python_call = f"{python_family}(sm.families.links.{python_link}())"
    r_call = f'{family}(link = "{link}")'
    return ModelType(family, link, r_call, python_call, create_glm_fits, confused_with, **options)


ORDERED_MODEL = '__import__("statsmodels.miscmodels.ordinal_model").miscmodels.ordinal_model.OrderedModel'
MODEL_TYPES = {
    "ordinal": define_extended(
        "ordinal",
        "logit",
        "MASS::polr({arguments}, Hess = TRUE)",
        ORDERED_MODEL + '.from_formula({arguments}, distr="logit").fit(method="bfgs", disp=0)',
        "linear",
    ),
    "multinomial": define_extended(
        "multinomial",
        "logit",
        "nnet::multinom({arguments}, Hess = TRUE, trace = FALSE)",
        "smf.mnlogit({arguments}).fit(disp=0)",
        "ordinal",
    ),
    "zero_inflated": define_extended(
        "zeroinfl.poisson",
        "log",
        "pscl::zeroinfl({arguments})",
        "sm.ZeroInflatedPoisson.from_formula({arguments}).fit(maxiter=200, disp=0)",
        "poisson",
    ),
    "hurdle": define_extended("hurdle.negbin", "log", 'pscl::hurdle({arguments}, dist = "negbin")', "", "poisson"),
    "linear_mixed": define_extended(
        "gaussian", "identity", "lme4::lmer({arguments})", "smf.mixedlm({arguments}).fit()", "linear"
    ),
    "logit_mixed": define_extended("binomial", "logit", "lme4::glmer({arguments}, family = binomial)", "", "logit"),
    "poisson_mixed": define_extended("poisson", "log", "lme4::glmer({arguments}, family = poisson)", "", "poisson"),
    "linear": ModelType("gaussian", "identity", "gaussian", "Gaussian()", create_linear_fits, None),
    "logit": ModelType("binomial", "logit", "binomial", "Binomial()", create_glm_fits, "probit", "logit"),
    "probit": define_glm("binomial", "probit", "Binomial", "logit", discrete="probit"),
    "cloglog": define_glm("binomial", "cloglog", "Binomial", "logit"),
    "poisson": ModelType("poisson", "log", "poisson", "Poisson()", create_glm_fits, "linear", "poisson"),
    "poisson_identity": define_glm("poisson", "identity", "Poisson", "poisson"),
    "quasipoisson": define_glm(
        "quasipoisson", "log", "Poisson", "poisson", r_synonym='quasi(link = "log", variance = "mu")'
    ),
    "quasibinomial": define_glm("quasibinomial", "logit", "Binomial", "logit"),
    "negative_binomial": ModelType("negative.binomial", "log", "", "", create_negative_binomial_fits, "poisson"),
    "gamma": define_glm("Gamma", "inverse", "Gamma", "gamma_log"),
    "gamma_log": define_glm("Gamma", "log", "Gamma", "linear"),
    "gaussian_log": define_glm("gaussian", "log", "Gaussian", "linear"),
    "inverse_gaussian_log": define_glm("inverse.gaussian", "log", "InverseGaussian", "gamma_log"),
}
