"""Measures of a whole fit: deviances, likelihood, dispersion and counts."""

from collections.abc import Callable, Iterator

from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.inference import build_p_value_derivation
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import SIGNIFICANCE, FitExpressions


def derive_measure(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = scope.get_fit(spec.model)
    derivation = _MEASURES[spec.measure or ""](fit)
    if spec.measure in ("aic", "loglik"):
        in_statsmodels = Derivation(fit.statsmodels_aic if spec.measure == "aic" else fit.statsmodels_loglik)
        return combine_methods({"r": derivation, "statsmodels": in_statsmodels}, spec.method)
    if spec.measure == "deviance_p_value":
        scope.record_conclusion(f"{fit.name} fits", evaluate(derivation.expression) < SIGNIFICANCE)
    return derivation


def _derive_deviance(fit: FitExpressions) -> Derivation:
    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("null-deviance", fit.null_deviance)
        yield MistakeRule("deviance-drop", ("-", fit.null_deviance, fit.deviance))
        yield MistakeRule("pearson-not-deviance", fit.pearson, minor=True)
        if not fit.is_quasi:
            yield MistakeRule("aic-not-deviance", fit.aic, minor=True)

    return Derivation(fit.deviance, generate_mistakes(), minimum=0)


def _derive_null_deviance(fit: FitExpressions) -> Derivation:
    drop = ("-", fit.null_deviance, fit.deviance)
    rules = [MistakeRule("residual-deviance", fit.deviance), MistakeRule("deviance-drop", drop)]
    return Derivation(fit.null_deviance, rules, minimum=0)


def _derive_aic(fit: FitExpressions) -> Derivation:
    minus_two_loglik, from_deviance = build_product(-2, fit.loglik), ("+", fit.deviance, fit.penalty)
    rules = [
        MistakeRule("no-penalty", minus_two_loglik, minor=True),
        MistakeRule("parameter-count", ("+", fit.aic, -2.0), minor=True),
        MistakeRule(
            "factor-of-two", ("+", minus_two_loglik, build_product(0.5, fit.penalty)), minor=True, form="penalty"
        ),
        MistakeRule("factor-of-two", ("+", build_product(-1, fit.loglik), fit.penalty)),
        MistakeRule("wrong-sign", ("-", fit.penalty, minus_two_loglik)),
        MistakeRule("deviance-for-likelihood", from_deviance),
        MistakeRule("residual-deviance", fit.deviance, minor=True),
    ]
    # With 0/1 outcomes the saturated log-likelihood is zero, so the AIC also follows from the deviance.
    is_equivalent = abs(evaluate(from_deviance) - evaluate(fit.aic)) < 1e-6
    return Derivation(fit.aic, rules, [from_deviance] if is_equivalent else [])


def _derive_pearson_dispersion(fit: FitExpressions) -> Derivation:
    rules = [
        MistakeRule("deviance-not-pearson", ("/", fit.deviance, fit.df_residual), minor=True),
        MistakeRule("divided-by-n", ("/", fit.pearson, fit.nobs), minor=True),
        MistakeRule("not-divided-by-df", fit.pearson),
        MistakeRule("square-root", ("sqrt", fit.pearson_dispersion)),
        MistakeRule("upside-down", ("/", 1.0, fit.pearson_dispersion)),
        MistakeRule("assumed-dispersion", 1.0),
    ]
    return Derivation(fit.pearson_dispersion, rules, minimum=0, link="log")


def _derive_dispersion(fit: FitExpressions) -> Derivation:
    if fit.model.test == "t":
        return _derive_pearson_dispersion(fit)
    return Derivation(1.0, [MistakeRule("estimated-dispersion", fit.pearson_dispersion)], minimum=0, is_integer=True)


def _derive_pearson(fit: FitExpressions) -> Derivation:
    rules = [
        MistakeRule("deviance-not-pearson", fit.deviance, minor=True),
        MistakeRule("divided-by-df", fit.pearson_dispersion),
    ]
    return Derivation(fit.pearson, rules, minimum=0)


def _derive_df_residual(fit: FitExpressions) -> Derivation:
    rules = [
        MistakeRule("row-count", fit.nobs),
        MistakeRule("parameter-count", ("+", fit.df_residual, 1.0)),
        MistakeRule("null-df", float(fit.model.df_null)),
        MistakeRule("coefficient-count", fit.parameters),
    ]
    return Derivation(fit.df_residual, rules, minimum=0, is_integer=True)


def _derive_df_null(fit: FitExpressions) -> Derivation:
    rules = [MistakeRule("row-count", fit.nobs), MistakeRule("residual-df", fit.df_residual)]
    return Derivation(fit.df_null, rules, minimum=0, is_integer=True)


def derive_loglik(loglik: Expression) -> Derivation:
    rules = [MistakeRule("factor-of-two", build_product(factor, loglik), form=str(factor)) for factor in (2, -2)]
    return Derivation(loglik, [MistakeRule("wrong-sign", ("negate", loglik)), *rules])


def _derive_nobs(fit: FitExpressions) -> Derivation:
    rules = [MistakeRule("dropped-rows", float(len(fit.model.data))), MistakeRule("residual-df", fit.df_residual)]
    return Derivation(fit.nobs, rules, minimum=0, is_integer=True)


def _derive_parameter_count(fit: FitExpressions) -> Derivation:
    design = fit.model.design
    rules = [
        MistakeRule("parameter-count", ("+", fit.parameters, -float(design.has_intercept))),
        MistakeRule("terms-not-coefficients", float(len(design.term_labels) + design.has_intercept)),
        MistakeRule("reference-counted", ("+", fit.parameters, float(len(design.contrasts)))),
    ]
    return Derivation(fit.parameters, rules, minimum=0, is_integer=True)


def _derive_deviance_p_value(fit: FitExpressions) -> Derivation:
    rules = [
        MistakeRule("pearson-not-deviance", ("chi_squared_above", fit.pearson, fit.df_residual), minor=True),
        MistakeRule("null-deviance", ("chi_squared_above", fit.null_deviance, float(fit.model.df_null))),
        MistakeRule("wrong-df", ("chi_squared_above", fit.deviance, fit.nobs), minor=True),
    ]
    return build_p_value_derivation(("chi_squared_above", fit.deviance, fit.df_residual), rules)


_MEASURES: dict[str, Callable[[FitExpressions], Derivation]] = {
    "deviance": _derive_deviance,
    "null_deviance": _derive_null_deviance,
    "aic": _derive_aic,
    "dispersion": _derive_dispersion,
    "pearson": _derive_pearson,
    "pearson_dispersion": _derive_pearson_dispersion,
    "df_residual": _derive_df_residual,
    "df_null": _derive_df_null,
    "loglik": lambda fit: derive_loglik(fit.loglik),
    "theta": lambda fit: Derivation(fit.theta, [MistakeRule("alpha-not-theta", ("/", 1.0, fit.theta))], minimum=0),
    "nobs": _derive_nobs,
    "iterations": lambda fit: Derivation(
        fit.create_leaf("iterations", fit.model.iterations), minimum=0, is_integer=True
    ),
    "parameters": _derive_parameter_count,
    "deviance_p_value": _derive_deviance_p_value,
}
MEASURE_NAMES = tuple(_MEASURES)
