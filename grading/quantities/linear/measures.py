"""R-squared, the residual standard error, the overall F test and BIC."""

from collections.abc import Callable
from dataclasses import replace

from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.linear.variance_tables import FTest
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import FitExpressions


def derive_linear_measure(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = scope.get_fit(spec.model)
    fit.model.require_linear(f'"{spec.measure}"')
    return _MEASURES[spec.measure or ""](fit, scope)


def _build_r_squared(fit: FitExpressions) -> Expression:
    return ("-", 1.0, ("/", fit.deviance, fit.null_deviance))


def _build_adjusted_r_squared(fit: FitExpressions, df_residual: Expression) -> Expression:
    return ("-", 1.0, ("*", ("-", 1.0, _build_r_squared(fit)), ("/", fit.df_null, df_residual)))


def _derive_r_squared(fit: FitExpressions, scope: Scope) -> Derivation:
    value = _build_r_squared(fit)
    rules = [
        MistakeRule("r-not-r-squared", ("sqrt", value)),
        MistakeRule("adjusted-r-squared", _build_adjusted_r_squared(fit, fit.df_residual), minor=True),
        MistakeRule("unexplained-fraction", ("-", 1.0, value)),
        MistakeRule("squared-twice", ("^", value, 2.0), minor=True),
    ]
    return Derivation(value, rules, minimum=0, maximum=1)


def _derive_adjusted_r_squared(fit: FitExpressions, scope: Scope) -> Derivation:
    value, unadjusted = _build_adjusted_r_squared(fit, fit.df_residual), _build_r_squared(fit)
    rules = [
        MistakeRule("unadjusted-r-squared", unadjusted, minor=True),
        MistakeRule("r-not-r-squared", ("sqrt", unadjusted), minor=True),
        MistakeRule("unexplained-fraction", ("-", 1.0, value)),
    ]
    rules += [
        MistakeRule(
            "parameter-count", _build_adjusted_r_squared(fit, ("+", fit.df_residual, n)), minor=True, form=str(n)
        )
        for n in (1.0, -1.0)
    ]
    return Derivation(value, rules)


def _derive_sigma(fit: FitExpressions, scope: Scope) -> Derivation:
    variance = ("/", fit.deviance, fit.df_residual)
    rules = [
        MistakeRule("no-square-root", variance),
        MistakeRule("divided-by-n", ("sqrt", ("/", fit.deviance, fit.nobs)), minor=True),
        MistakeRule("parameter-count", ("sqrt", ("/", fit.deviance, ("+", fit.df_residual, 1.0))), minor=True),
        MistakeRule("sd-of-residuals", ("sqrt", ("/", fit.deviance, ("-", fit.nobs, 1.0))), minor=True),
        MistakeRule("sd-of-response", ("sqrt", ("/", fit.null_deviance, fit.df_null)), minor=True),
        MistakeRule("not-divided-by-df", ("sqrt", fit.deviance)),
    ]
    tolerance_scale = fit.get_tolerance_scale(fit.model.sigma)
    solutions = [("sqrt", fit.dispersion)]
    return Derivation(("sqrt", variance), rules, solutions, minimum=0, link="log", tolerance_scale=tolerance_scale)


def _create_overall_test(fit: FitExpressions) -> FTest:
    df = ("-", fit.parameters, float(fit.model.design.has_intercept))
    return FTest(fit, "all terms", ("-", fit.null_deviance, fit.deviance), df)


def _derive_f_statistic(fit: FitExpressions, scope: Scope) -> Derivation:
    test, r_squared = _create_overall_test(fit), _build_r_squared(fit)
    from_r_squared = ("/", ("/", r_squared, test.df), ("/", ("-", 1.0, r_squared), fit.df_residual))
    return replace(test.derive_statistic(), other_solutions=[from_r_squared])


def derive_bic(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = scope.get_fit(spec.model)
    minus_two_loglik, log_n = build_product(-2, fit.loglik), ("log", fit.nobs)
    parameter_count = build_product(0.5, fit.penalty)
    penalty = ("*", log_n, parameter_count)
    value, from_deviance = ("+", minus_two_loglik, penalty), ("+", fit.deviance, penalty)
    rules = [
        MistakeRule("aic-not-bic", fit.aic, minor=True),
        MistakeRule("bic-penalty", minus_two_loglik, minor=True),
        MistakeRule(
            "bic-penalty", ("+", minus_two_loglik, ("*", ("log10", fit.nobs), parameter_count)), {}, True, "10"
        ),
        MistakeRule("parameter-count", ("-", value, log_n), minor=True),
        MistakeRule("wrong-sign", ("-", penalty, minus_two_loglik)),
        MistakeRule("deviance-for-likelihood", from_deviance),
        # The `bic_deviance` of statsmodels.
        MistakeRule("deviance-for-likelihood", ("-", fit.deviance, ("*", log_n, fit.df_residual)), form="residual df"),
    ]
    # With 0/1 outcomes the saturated log-likelihood is zero.
    solutions = [from_deviance] if abs(evaluate(from_deviance) - evaluate(value)) < 1e-6 else []
    # For a glm, R's BIC() also counts the rows that have no weight.
    in_r = ("+", minus_two_loglik, ("*", ("log", float(len(fit.model.response))), parameter_count))
    in_statsmodels = ("+", build_product(-2, fit.statsmodels_loglik), ("*", log_n, fit.parameters))
    methods = {
        "r": Derivation(value, rules, solutions, software_results=[in_r]),
        "statsmodels": Derivation(in_statsmodels),
    }
    return combine_methods(methods, spec.method)


_MEASURES: dict[str, Callable[[FitExpressions, Scope], Derivation]] = {
    "r_squared": _derive_r_squared,
    "adj_r_squared": _derive_adjusted_r_squared,
    "sigma": _derive_sigma,
    "f_statistic": _derive_f_statistic,
    "f_p_value": lambda fit, scope: _create_overall_test(fit).derive_p_value(scope),
}
MEASURE_NAMES = tuple(_MEASURES)
