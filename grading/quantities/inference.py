"""Standard errors and tests: of one coefficient, and of one model against another."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import glmkit
from glmkit.models.glm.comparisons import compute_deviance_at_theta
from grading.core.schema import SpecError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression, evaluate
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import resolve_coefficient
from grading.quantities.methods import combine_methods
from grading.quantities.reference_levels import generate_reference_mistakes
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import SIGNIFICANCE, FitExpressions


def generate_table_mistakes(
    fit: FitExpressions, name: str, column: Callable[[str], Expression]
) -> Iterator[MistakeRule]:
    """Mistakes from reading the wrong cell of the summary table."""
    for other in fit.get_other_coefficients(name):
        yield MistakeRule("wrong-coefficient", column(other), {"name": other})
    for get_cell in (fit.get_coefficient, fit.get_standard_error, fit.build_statistic):
        yield MistakeRule("wrong-column", get_cell(name), form=get_cell.__name__)


def build_p_value_derivation(
    expression: Expression, rules: Iterable[MistakeRule], *solutions: Expression
) -> Derivation:
    all_rules = chain([MistakeRule("wrong-tail", ("-", 1.0, expression))], rules)
    return Derivation(expression, all_rules, solutions, 0, 1, link="log", unit="p-value")


def derive_standard_error(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit, name = scope.get_fit(spec.model), resolve_coefficient(spec, spec.standard_error or "", scope)
    error = fit.get_standard_error(name)

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield from generate_table_mistakes(fit, name, fit.get_standard_error)
        yield MistakeRule("variance", ("^", error, 2.0))
        yield from generate_reference_mistakes(fit, name, fit.build_combination_error)
        if fit.is_quasi:
            yield MistakeRule("dispersion-ignored", ("/", error, ("sqrt", fit.dispersion)))
            yield MistakeRule("dispersion-not-rooted", ("*", error, ("sqrt", fit.dispersion)))

    return Derivation(error, generate_mistakes(), minimum=0, link="log")


def derive_statistic(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit, name = scope.get_fit(spec.model), resolve_coefficient(spec, spec.statistic or "", scope)
    value = fit.build_statistic(name)

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield from generate_table_mistakes(fit, name, fit.build_statistic)
        yield MistakeRule("wrong-sign", ("negate", value))
        yield MistakeRule("upside-down", ("/", 1.0, value))
        yield MistakeRule("squared-statistic", ("^", value, 2.0))
        yield from generate_reference_mistakes(fit, name, fit.build_combination_statistic)
        if fit.is_quasi:
            yield MistakeRule("dispersion-ignored", ("*", value, ("sqrt", fit.dispersion)))

    return Derivation(value, generate_mistakes())


def derive_p_value(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit, name = scope.get_fit(spec.model), resolve_coefficient(spec, spec.p_value or "", scope)
    lower_tail = ("negate", ("abs", fit.build_statistic(name)))
    normal_p_value = build_product(2, ("pnorm", lower_tail))

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("one-sided", build_product(0.5, fit.build_p_value(name)))
        yield from generate_table_mistakes(fit, name, fit.build_p_value)
        yield from generate_reference_mistakes(
            fit, name, lambda linear: fit.build_two_sided_tail(fit.build_combination_statistic(linear))
        )
        if fit.model.is_linear:
            yield MistakeRule("normal-not-t", normal_p_value, minor=True)
        if fit.is_quasi:
            yield MistakeRule(
                "dispersion-ignored", build_product(2, ("pnorm", ("*", lower_tail, ("sqrt", fit.dispersion))))
            )

    methods = {fit.model.test: build_p_value_derivation(fit.build_p_value(name), generate_mistakes())}
    if not fit.model.is_linear:
        # The GLM of statsmodels tests with z even where the dispersion is estimated.
        methods.setdefault("z", Derivation(normal_p_value, minimum=0, maximum=1, link="log", unit="p-value"))
    return combine_methods(methods, spec.method)


def derive_comparison(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.comparison
    larger, smaller = scope.get_fit(spec.model), scope.get_fit(spec.comparison.against)
    if not isinstance(smaller, FitExpressions):
        message = f'A GLM is compared only with a GLM. Exchange the models: make "{smaller.name}" the "model".'
        raise SpecError(("against",), message)
    question = f"{larger.name} against {smaller.name}"
    if spec.comparison.measure == "aic_difference":
        difference = ("-", smaller.aic, larger.aic)
        scope.record_conclusion(f"{question} by AIC", evaluate(difference) > 0)
        rules = [
            MistakeRule("wrong-sign", ("negate", difference)),
            MistakeRule("no-penalty", _build_likelihood_ratio(smaller, larger)),
        ]
        in_statsmodels = Derivation(("-", smaller.statsmodels_aic, larger.statsmodels_aic))
        return combine_methods({"r": Derivation(difference, rules), "statsmodels": in_statsmodels}, spec.method)

    test = glmkit.compare(smaller.model, larger.model)
    scope.record_conclusion(question, test.p_value < SIGNIFICANCE)
    adds_theta = smaller.model.family != larger.model.family
    df = ("-", smaller.df_residual, larger.df_residual)
    df = ("+", df, 1.0) if adds_theta else df
    if spec.comparison.measure == "df":
        rules = [MistakeRule("residual-df", fit.df_residual, form=fit.name) for fit in (smaller, larger)]
        return Derivation(df, [*rules, MistakeRule("coefficient-count", larger.parameters)], minimum=0, is_integer=True)

    drop = ("-", smaller.deviance, larger.deviance)

    def derive_test_p_value(value: Expression) -> Derivation:
        def build_upper_tail(df: Expression) -> Expression:
            return ("f_above", value, df, larger.df_residual) if test.test == "F" else ("chi_squared_above", value, df)

        def generate_mistakes() -> Iterator[MistakeRule]:
            yield MistakeRule("wrong-df", build_upper_tail(1.0), form="one")
            yield MistakeRule("wrong-df", build_upper_tail(larger.df_residual), form="residual")
            if test.test == "F":
                yield MistakeRule("dispersion-ignored", ("chi_squared_above", drop, df))
                yield MistakeRule("chi-squared-not-f", ("chi_squared_above", ("*", value, df), df), minor=True)

        # Software differs on the correction for theta on the boundary of its range, so both p-values are accepted.
        unadjusted = evaluate(build_upper_tail(df))
        adjusted = (
            build_product(test.p_value / unadjusted, build_upper_tail(df))
            if adds_theta and unadjusted
            else build_upper_tail(df)
        )
        return build_p_value_derivation(adjusted, generate_mistakes(), build_upper_tail(df))

    methods = {
        name: derive_test_p_value(value)
        if spec.comparison.measure == "p_value"
        else Derivation(value, _generate_statistic_mistakes(smaller, larger, value, drop, test.test), minimum=0)
        for name, value in _build_test_statistics(smaller, larger, drop, df).items()
    }
    return combine_methods(methods, spec.method)


def _build_test_statistics(
    smaller: FitExpressions, larger: FitExpressions, drop: Expression, df: Expression
) -> dict[str, Expression]:
    """By method. drop1() estimates the dispersion from the deviance, and holds theta at the larger model's."""
    if larger.model.test == "t":
        mean_drop, mean_deviance = ("/", drop, df), ("/", larger.deviance, larger.df_residual)
        return {"anova": ("/", mean_drop, larger.dispersion), "drop1": ("/", mean_drop, mean_deviance)}
    if larger.model.theta is None:
        return {"anova": drop, "drop1": drop}
    statistics = {"anova": _build_likelihood_ratio(smaller, larger)}
    if smaller.model.theta is not None:
        deviance = compute_deviance_at_theta(smaller.model, larger.model)
        statistics["drop1"] = (
            "-",
            smaller.create_leaf(f"deviance at the theta of {larger.name}", deviance),
            larger.deviance,
        )
    return statistics


def _build_likelihood_ratio(smaller: FitExpressions, larger: FitExpressions) -> Expression:
    return build_product(2, ("-", larger.loglik, smaller.loglik))


def _generate_statistic_mistakes(
    smaller: FitExpressions, larger: FitExpressions, value: Expression, drop: Expression, test: str
) -> Iterator[MistakeRule]:
    yield MistakeRule("wrong-sign", ("negate", value))
    for fit in (smaller, larger):
        yield MistakeRule("one-deviance", fit.deviance, form=fit.name)
    if test == "F":
        yield MistakeRule("dispersion-ignored", drop)
        yield MistakeRule("not-divided-by-df", ("/", drop, larger.dispersion))
    else:
        yield MistakeRule("factor-of-two", build_product(0.5, value), form="half")
        yield MistakeRule("factor-of-two", build_product(2, value), form="double")
        yield MistakeRule("aic-difference", ("-", smaller.aic, larger.aic), minor=True)
        yield MistakeRule("against-null", ("-", larger.null_deviance, larger.deviance))
