"""Quantities of one row of a fit."""

from collections.abc import Iterator

import numpy as np

from grading.core.schema import SpecError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import resolve_number
from grading.quantities.linear.diagnostics import derive_scaled_residual
from grading.quantities.methods import combine_methods
from grading.quantities.spec import QuantitySpec, RowSpec
from grading.sources.fit_expressions import FitExpressions
from grading.sources.software import generate_row_diagnostics
from grading.sources.subsets import get_row_numbers


def derive_row(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.row
    fit, measure = scope.get_fit(spec.model), spec.row.measure
    model, index = fit.model, _find_row_index(spec.row, fit, scope)

    def create_leaf(label: str, values: np.ndarray) -> Expression:
        return fit.create_leaf(f"{label} {index}", values[index])

    if measure == "number":
        number = create_leaf("row", get_row_numbers(model))
        return Derivation(number, _generate_row_number_mistakes(fit, number, index), minimum=1, is_integer=True)
    observed = create_leaf("observed", model.response)
    if measure == "observed":
        is_integer = bool((model.response % 1 == 0).all())
        return Derivation(
            observed, [MistakeRule("fitted-not-observed", create_leaf("fitted", model.fitted))], is_integer=is_integer
        )
    results = (float(values[index]) for values in generate_row_diagnostics(model, measure))
    if measure in ("leverage", "cooks_distance"):
        leverage, cook = create_leaf("leverage", model.leverage), create_leaf("Cook", model.cooks_distance)
        if measure == "leverage":
            return Derivation(
                leverage, [MistakeRule("cooks-distance", cook)], minimum=0, maximum=1, software_results=results
            )
        return Derivation(cook, [MistakeRule("leverage", leverage)], minimum=0, software_results=results)

    eta = fit.build_combination(fit.convert_row(model.design.matrix[index].tolist(), float(model.offset[index])))
    fitted = fit.build_mean(eta)
    if measure == "fitted":
        rules = [
            MistakeRule("log-odds" if model.link == "logit" else "link-scale", eta),
            MistakeRule("observed", observed),
        ]
        return Derivation(fitted, rules, link=model.link)
    residual, variance = (
        ("-", observed, fitted),
        build_product(1 / model.prior_weights[index], fit.build_variance(fitted)),
    )
    residuals = {
        "response_residual": residual,
        "pearson_residual": ("/", residual, ("sqrt", variance)),
        "deviance_residual": create_leaf("deviance residual", model.residuals("deviance")),
    }
    if measure in ("standardised_residual", "studentised_residual"):
        return derive_scaled_residual(spec, fit, index, residuals)
    value = residuals.pop(measure)
    rules = [
        MistakeRule("residual-sign", ("negate", value)),
        MistakeRule("squared-residual", ("^", value, 2.0), minor=True),
    ]
    rules += [MistakeRule(name.replace("_", "-"), other, minor=True) for name, other in residuals.items()]
    if measure == "pearson_residual":
        rules.append(MistakeRule("divided-by-variance", ("/", residual, variance), minor=True))
        if model.is_linear:
            # `resid_pearson` of statsmodels' OLS is also divided by the residual standard deviation.
            scaled = Derivation(("/", value, ("sqrt", fit.dispersion)))
            return combine_methods({"r": Derivation(value, rules), "statsmodels": scaled}, spec.method)
    return Derivation(value, rules, software_results=results if measure == "deviance_residual" else ())


def _find_row_index(spec: RowSpec, fit: FitExpressions, scope: Scope) -> int:
    """The index among the rows that the fit used."""
    model = fit.model
    if spec.number in ("most_influential", "largest_residual"):
        residuals = model.residuals("pearson" if spec.measure == "pearson_residual" else "deviance")
        if spec.measure == "standardised_residual":
            residuals = model.standardised_residuals()
        elif spec.measure == "studentised_residual":
            residuals = model.studentised_residuals()
        sizes = np.nan_to_num(model.cooks_distance if spec.number == "most_influential" else np.abs(residuals))
        if spec.measure == "number" and np.isclose(sizes, sizes.max(), rtol=1e-6).sum() > 1:
            raise SpecError(("number",), "Several rows tie for the first place, so no one row number is right.")
        return int(sizes.argmax())
    number = resolve_number(scope, spec.number)
    if not len(matches := np.flatnonzero(get_row_numbers(model) == number)):
        raise SpecError(("number",), f"Row {number:g} is not among the rows that the model uses.")
    return int(matches[0])


def _generate_row_number_mistakes(fit: FitExpressions, number: Expression, index: int) -> Iterator[MistakeRule]:
    model = fit.model
    yield MistakeRule("counted-from-zero", ("+", number, -1.0))
    yield MistakeRule("index-among-used-rows", index + 1.0)
    yield MistakeRule("index-among-used-rows", float(index), form="from zero")
    for code, sizes in (
        ("largest-leverage", model.leverage),
        ("largest-residual", np.abs(model.residuals("deviance"))),
        ("most-influential", np.nan_to_num(model.cooks_distance)),
    ):
        yield MistakeRule(code, float(get_row_numbers(model)[sizes.argmax()]))
