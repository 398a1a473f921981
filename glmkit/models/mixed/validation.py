"""Rejects mixed models that are not identifiable, and fits on the boundary of the parameter space."""

from collections.abc import Sequence

import numpy as np

from glmkit.errors import DataError, SingularFitError
from glmkit.models.mixed.design import RandomDesign, create_identifiability_error
from glmkit.models.mixed.estimation import MixedEstimates, MixedProblem

MAX_DENSE_SIZE = 2000
MAX_COUPLING_CELL_COUNT = 20_000_000
# Of the relative covariance factor for orthonormalized columns, so independent of the units of the data.
MIN_SINGULAR_VALUE = 2e-3
MIN_CURVATURE = 1e-3
MIN_RELATIVE_RESIDUAL = 1e-12


def validate_problem(problem: MixedProblem, designs: Sequence[RandomDesign]) -> None:
    structure, response = problem.structure, problem.likelihood.response - problem.offset
    if structure.dense_size > MAX_DENSE_SIZE or structure.dense_size * structure.block_size > MAX_COUPLING_CELL_COUNT:
        limits = {"size": structure.size, "limit": MAX_DENSE_SIZE, "cells": MAX_COUPLING_CELL_COUNT}
        raise DataError("too-many-levels", limits)
    if not problem.is_gaussian:
        return
    for design in designs:
        # One effect per row cannot be distinguished from the residual.
        if design.term.level_count * design.term.width == len(response):
            raise create_identifiability_error(design.effect, design.term)
    residuals = response - problem.matrix @ (response @ problem.matrix) / len(response)
    if np.abs(residuals).max() <= MIN_RELATIVE_RESIDUAL * np.abs(response).max():
        raise DataError("exact-fit")


def validate_estimates(problem: MixedProblem, estimates: MixedEstimates, designs: Sequence[RandomDesign]) -> None:
    for design, factor in zip(designs, problem.structure.build_factors(estimates.covariance_parameters), strict=True):
        if np.linalg.svd(factor, compute_uv=False)[-1] < MIN_SINGULAR_VALUE:
            code = "zero-variance" if len(factor) == 1 else "singular-covariance"
            text = f"{design.effect.formula.right.text} | {design.group_name}"
            raise SingularFitError(code, {"text": text}, design.effect.node.span)
    if np.linalg.eigvalsh(estimates.hessian)[0] < MIN_CURVATURE:
        raise SingularFitError("unidentified-variances")
