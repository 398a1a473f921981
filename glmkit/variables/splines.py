"""bs() and ns() of R's splines package. Parameters have R's names, with _ for a dot."""

from collections.abc import Callable

import numpy as np
lazy from scipy.interpolate import BSpline

from glmkit.errors import FormulaError
from glmkit.limits import MAX_CELLS, MAX_COLUMNS, MAX_POWER
from glmkit.variables.calls import Call, Function
from glmkit.variables.values import Floats, Matrix, Value, as_numbers, as_scalar


def build_b_spline(
    call: Call,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    degree: Value | float = 3,
    intercept: Value | bool = False,
    Boundary_knots: Value | None = None,
) -> Value:
    """Outside the boundary knots, the first and last polynomial pieces are extrapolated."""
    numbers, first_column = as_numbers(x), int(not as_scalar(intercept))
    if as_scalar(degree) not in range(1, MAX_POWER + 1):
        raise FormulaError("invalid-degree")
    order = int(as_scalar(degree)) + 1

    def fit_basis() -> BSpline:
        all_knots = _choose_knots(numbers, df, knots, Boundary_knots, order, min_df=order - first_column)
        return BSpline(all_knots, np.eye(len(all_knots) - order)[:, first_column:], order - 1)

    return _evaluate_basis(call.memoize(fit_basis), numbers)


def build_natural_spline(
    call: Call,
    x: Value,
    df: Value | None = None,
    knots: Value | None = None,
    intercept: Value | bool = False,
    Boundary_knots: Value | None = None,
) -> Value:
    """A cubic spline that is linear outside the boundary knots."""
    numbers, first_column = as_numbers(x), int(not as_scalar(intercept))

    def fit_basis() -> Callable[[Floats], Floats]:
        all_knots = _choose_knots(numbers, df, knots, Boundary_knots, 4, min_df=2 - first_column)
        boundary, b_splines = all_knots[[0, -1]], np.eye(len(all_knots) - 4)[:, first_column:]
        # Adding 0.0 clears negative zeros, whose sign would flip a Householder reflection relative to R's.
        second_derivatives = BSpline(all_knots, b_splines, 3)(boundary, nu=2) + 0.0
        null_space = np.linalg.qr(second_derivatives.T, mode="complete").Q[:, 2:]
        spline = BSpline(all_knots, b_splines @ null_space, 3)

        def evaluate(points: Floats) -> Floats:
            clipped = points.clip(*boundary)
            return spline(clipped) + (points - clipped)[:, None] * spline(clipped, nu=1)

        return evaluate

    return _evaluate_basis(call.memoize(fit_basis), numbers)


def _choose_knots(
    numbers: Floats, df: Value | None, knots: Value | None, boundary_knots: Value | None, order: int, min_df: int
) -> Floats:
    """The full knot vector, in which each boundary knot occurs `order` times. `knots` overrides `df`, as in R."""
    observed = numbers[~np.isnan(numbers)]
    if not len(observed):
        raise FormulaError("missing-values")
    if np.isinf(observed).any():
        raise FormulaError("not-finite", {"row": int(np.isinf(numbers).argmax()) + 1})
    boundary = np.sort([observed.min(), observed.max()] if boundary_knots is None else as_numbers(boundary_knots))
    if len(boundary) != 2 or not np.isfinite(boundary).all():
        raise FormulaError("invalid-arguments")
    if knots is not None:
        knot_count: float = len(knots)
    else:
        knot_count = 0 if df is None else as_scalar(df) - min_df
    if knot_count < 0 or knot_count % 1:
        raise FormulaError("invalid-arguments")
    if knot_count + min_df > MAX_COLUMNS or (knot_count + min_df) * len(numbers) > MAX_CELLS:
        raise FormulaError("too-large", {"columns": MAX_COLUMNS, "cells": MAX_CELLS})
    if knots is not None:
        interior = np.sort(as_numbers(knots))
    elif len(inside := observed[(observed >= boundary[0]) & (observed <= boundary[1])]):
        interior = np.quantile(inside, np.linspace(0, 1, int(knot_count) + 2)[1:-1])
    else:
        raise FormulaError("invalid-knots")
    # Versions of R disagree about an interior knot that equals a boundary knot.
    if not (boundary[0] < boundary[1] and ((interior > boundary[0]) & (interior < boundary[1])).all()):
        raise FormulaError("invalid-knots")
    return np.concatenate([np.repeat(boundary[0], order), interior, np.repeat(boundary[1], order)])


def _evaluate_basis(basis: Callable[[Floats], Floats], numbers: Floats) -> Matrix:
    columns = basis(numbers)
    return Matrix(columns, tuple(str(index + 1) for index in range(columns.shape[1])))


SPLINE_FUNCTIONS: dict[str, Function] = {"bs": build_b_spline, "ns": build_natural_spline}
