"""Standardised and studentised residuals, and variance inflation factors."""

from collections.abc import Iterator

from glmkit.models.glm.diagnostics import compute_inflation_factors
from grading.core.schema import create_unknown_name_error
from grading.numbers.expressions import Expression
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import FitExpressions


def derive_scaled_residual(
    spec: QuantitySpec, fit: FitExpressions, index: int, residuals: dict[str, Expression]
) -> Derivation:
    """`residuals` holds the row's response, Pearson and deviance residuals, by the names of `RowMeasure`."""
    assert spec.row
    model = fit.model
    sigma = ("sqrt", ("/", fit.deviance, fit.df_residual) if model.is_linear else fit.dispersion)
    one_minus_leverage = ("-", 1.0, fit.create_leaf(f"leverage {index}", model.leverage[index]))
    pearson = residuals["pearson_residual"]
    residual = pearson if model.is_linear else residuals["deviance_residual"]
    scale = ("*", sigma, ("sqrt", one_minus_leverage))
    standardised = ("/", residual, scale)
    if model.is_linear:
        ratio = ("/", ("-", fit.df_residual, 1.0), ("-", fit.df_residual, ("^", standardised, 2.0)))
        studentised = ("*", standardised, ("sqrt", ratio))
    else:
        studentised = fit.create_leaf(f"studentised residual {index}", model.studentised_residuals()[index])
    is_standardised = spec.row.measure == "standardised_residual"
    value = standardised if is_standardised else studentised
    rules = [
        MistakeRule("residual-sign", ("negate", value)),
        MistakeRule("studentised-residual", studentised, minor=True)
        if is_standardised
        else MistakeRule("standardised-residual", standardised, minor=True),
        MistakeRule("response-residual", residuals["response_residual"], minor=True),
        MistakeRule("leverage-ignored", ("/", residual, sigma), minor=True),
        MistakeRule("leverage-ignored", ("/", pearson, sigma), minor=True, form="pearson"),
        MistakeRule("divided-by-variance", ("/", residual, ("^", scale, 2.0)), minor=True),
    ]
    if model.is_linear or not is_standardised:
        return Derivation(value, rules)
    # rstandard() scales the deviance residual, whereas statsmodels and many textbooks scale Pearson's.
    return combine_methods(
        {"deviance": Derivation(value, rules), "pearson": Derivation(("/", pearson, scale))}, spec.method
    )


def derive_vif(spec: QuantitySpec, scope: Scope) -> Derivation:
    """The generalized VIF of a term, or the VIF of one coefficient."""
    fit, name = scope.get_fit(spec.model), str(scope.resolve_cell(spec.vif or ""))
    design = fit.model.design
    unit = "term" if name in design.term_labels else "coefficient"
    factors = fit.model.vif(unit)
    if name not in factors:
        raise create_unknown_name_error(
            "term or coefficient", name, dict.fromkeys([*design.term_labels, *factors.index])
        )
    value = fit.create_leaf(f"VIF of {name}", factors[name])
    df = design.assign.count(design.term_labels.index(name) + 1) if unit == "term" else 1

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("tolerance-not-vif", ("/", 1.0, value))
        yield MistakeRule("auxiliary-r-squared", ("-", 1.0, ("/", 1.0, value)))
        yield MistakeRule("square-root", ("sqrt", value), minor=True)
        yield MistakeRule("scaled-gvif", ("^", value, 1 / (2 * df)), minor=True)
        for other, factor in factors.drop(name).items():
            yield MistakeRule("wrong-coefficient", float(factor), {"name": other}, minor=True)
        if fit.model.is_linear:
            yield MistakeRule("response-r-squared", ("/", fit.null_deviance, fit.deviance), minor=True)

    unweighted = fit.create_leaf(f"VIF of {name}", compute_inflation_factors(fit.model, unit, is_weighted=False)[name])
    methods = {"r": Derivation(value, generate_mistakes(), minimum=0), "statsmodels": Derivation(unweighted, minimum=0)}
    return combine_methods(methods, spec.method)
