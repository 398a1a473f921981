"""Quantities of the fitted curve: the variance at a point, and where the mean reaches a value."""

import math
from collections.abc import Callable, Iterator

import numpy as np
lazy from scipy.optimize import brentq

from grading.core.schema import SpecError, create_unknown_name_error
from grading.numbers.expressions import Expression, evaluate
from grading.quantities.derivation import Derivation, MistakeRule, Scope
from grading.quantities.estimates import OF_A_SUM, resolve_number
from grading.quantities.spec import QuantitySpec
from grading.sources.fit_expressions import FitExpressions, LinearCombination


def derive_variance(spec: QuantitySpec, scope: Scope) -> Derivation:
    fit = scope.get_fit(spec.model)
    row = {column: scope.resolve_cell(cell) for column, cell in (spec.variance or {}).items()}
    mean = fit.build_mean(fit.build_combination(fit.get_linear_predictor(row)))
    function = fit.build_variance(mean)
    value = ("*", fit.dispersion, function) if fit.model.test == "t" else function

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("mean-not-variance", mean)
        yield MistakeRule("standard-deviation", ("sqrt", value))
        yield MistakeRule("dispersion-ignored", function)
        if fit.model.theta is not None:
            yield MistakeRule("alpha-not-theta", ("+", mean, ("*", ("^", mean, 2.0), fit.theta)))

    return Derivation(value, generate_mistakes(), minimum=0, link="log")


def derive_crossing(spec: QuantitySpec, scope: Scope) -> Derivation:
    assert spec.crossing
    fit, column = scope.get_fit(spec.model), spec.crossing.column
    if column not in fit.model.design.predictors or fit.model.data[column].dtype.kind not in "iuf":
        raise create_unknown_name_error("numeric predictor", column, fit.model.design.predictors)
    mean = resolve_number(scope, spec.crossing.mean)
    with np.errstate(all="ignore"):
        target = float(fit.model.link_function(mean))
    if not math.isfinite(target):
        raise SpecError(("mean",), f"The model's mean never equals {mean}.")
    fixed = {name: scope.resolve_cell(cell) for name, cell in spec.crossing.at.items()}
    observed = fit.model.data[column].to_numpy(dtype=float)[fit.model.design.rows]
    xs = np.linspace(observed.min(), observed.max(), 4)
    fit.get_linear_predictor({**fixed, column: float(xs[0])})  # raises SpecError for a missing predictor
    rows = np.column_stack(fit.model.design_rows({**{name: [x] * 4 for name, x in fixed.items()}, column: xs}))

    if line := _find_linear_form(fit, xs, rows):
        return _derive_linear_crossing(fit, *line, mean, target, lambda x: x)
    if xs[0] > 0 and (line := _find_linear_form(fit, np.log(xs), rows)):
        return _derive_linear_crossing(fit, *line, mean, target, lambda x: ("exp", x))
    root = _find_unique_root(
        lambda x: evaluate(fit.build_combination(fit.get_linear_predictor({**fixed, column: x}))) - target,
        xs[0],
        xs[-1],
    )
    return Derivation(fit.create_leaf(f"crossing {column} {mean} {fixed}", root))


def _find_linear_form(
    fit: FitExpressions, xs: np.ndarray, rows: np.ndarray
) -> tuple[LinearCombination, LinearCombination] | None:
    """The linear predictor's intercept and slope in x, if it is a straight line."""
    slope = (rows[-1] - rows[0]) / (xs[-1] - xs[0])
    base = rows[0] - slope * xs[0]
    if not np.allclose(rows, base + np.outer(xs, slope)):
        return None
    base, slope = base.round(9).tolist(), slope.round(12).tolist()
    return fit.convert_row(base[:-1], base[-1]), fit.convert_row(slope[:-1], slope[-1])


def _derive_linear_crossing(
    fit: FitExpressions,
    base: LinearCombination,
    slope: LinearCombination,
    mean: float,
    target: float,
    back_transform: Callable[[Expression], Expression],
) -> Derivation:
    def solve_for(eta: float) -> Expression:
        return ("/", ("-", eta, fit.build_combination(base)), fit.build_combination(slope))

    def generate_mistakes() -> Iterator[MistakeRule]:
        yield MistakeRule("wrong-sign", back_transform(("negate", solve_for(target))))
        yield MistakeRule("upside-down", back_transform(("/", 1.0, solve_for(target))))
        yield MistakeRule("link-ignored", back_transform(solve_for(mean)))
        yield MistakeRule("not-exponentiated", solve_for(target), OF_A_SUM)
        if fit.is_binomial:
            yield MistakeRule("complement", back_transform(solve_for(float(fit.model.link_function(1 - mean)))))

    return Derivation(back_transform(solve_for(target)), generate_mistakes())


def _find_unique_root(function: Callable[[float], float], low: float, high: float) -> float:

    grid = np.linspace(low, high, 25).tolist()
    changes = np.flatnonzero(np.diff([function(x) > 0 for x in grid]))
    if len(changes) != 1:
        raise SpecError((), f"Within the data the curve reaches this mean {len(changes)} times, and not once.")
    return float(brentq(function, grid[changes[0]], grid[changes[0] + 1]))
