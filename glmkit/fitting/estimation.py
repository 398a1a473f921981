"""Maximises the likelihood with statsmodels, and verifies that the result is a maximum."""

import warnings
from collections.abc import Sequence
from itertools import islice

import numpy as np
lazy from statsmodels.genmod import families
lazy from statsmodels.genmod.generalized_linear_model import GLM

from glmkit.errors import ConvergenceError, GlmError, SeparationError
from glmkit.fitting.basis import Basis
from glmkit.fitting.likelihood import Likelihood
from glmkit.fitting.scoring import iterate_steps, take_scoring_step
from glmkit.fitting.separation import SOLVER_TOLERANCE, Separation, depends_on_extreme_rows, find_separation
from glmkit.variables.values import Floats

GUARDED_STEP_COUNT = 3
MAX_ITERATIONS = 30
MAX_DAMPED_ITERATIONS = 1000
# The last change in the linear predictor, relative to its size. With a canonical link each step squares the error,
# so what remains is far smaller than that change.
CANONICAL_TOLERANCE = 1e-5
TOLERANCE = 1e-10
# A large table starts from the fit to this many of its rows, which saves most of the passes over all of them.
PILOT_ROW_COUNT = 2000


def estimate_coordinates(
    likelihood: Likelihood, basis: Basis, names: Sequence[str], start: Floats | None = None
) -> Floats:
    """The coordinates of the maximum. `names` are the design's columns, for the error when there is no maximum."""
    if not basis.estimable_columns:
        if not np.isfinite(likelihood.compute_deviance(likelihood.offset)):
            raise _make_boundary_error(likelihood)
        return np.empty(0)
    coordinates = _fit_from_pilot(likelihood) if start is None else None
    if coordinates is None:
        coordinates = _run_irls(likelihood, _find_start(likelihood) if start is None else start)
    if coordinates is not None and not depends_on_extreme_rows(likelihood, likelihood.compute_means(coordinates)):
        return _require_interior(likelihood, coordinates)
    if separation := find_separation(likelihood):
        raise _make_separation_error(separation, likelihood, basis, names)
    return _require_interior(likelihood, _run_damped_irls(likelihood) if coordinates is None else coordinates)


def _fit_from_pilot(likelihood: Likelihood) -> Floats | None:
    """None if the table is small, or if undamped steps from the fit to a sample do not converge."""
    step = len(likelihood.y) // PILOT_ROW_COUNT
    if step < 5:
        return None
    pilot = likelihood.subsample_rows(step | 1)  # an odd stride, so that alternating rows are not all in one group
    if np.linalg.matrix_rank(pilot.matrix) < pilot.matrix.shape[1]:
        return None
    coordinates = _run_irls(pilot, _find_start(pilot))
    if coordinates is None or depends_on_extreme_rows(pilot, pilot.compute_means(coordinates)):
        return None
    for _ in range(MAX_ITERATIONS):
        previous, coordinates = coordinates, take_scoring_step(likelihood, likelihood.compute_predictor(coordinates))
        if np.abs(coordinates - previous).max() <= _get_tolerance(likelihood, previous):
            return coordinates if _is_in_range(likelihood, coordinates) else None
    return None


def _is_in_range(likelihood: Likelihood, coordinates: Floats) -> bool:
    eta = likelihood.compute_predictor(coordinates)
    return likelihood.family.is_in_range(eta, likelihood.family.link.inverse(eta))


def _find_start(likelihood: Likelihood) -> Floats | None:
    # The first steps from the raw responses are the ones that can leave the family's range, so they are guarded.
    guarded = list(
        islice(
            iterate_steps(likelihood, likelihood.get_starting_predictor(), require_descent=False), GUARDED_STEP_COUNT
        )
    )
    return guarded[-1][0] if guarded else None


def _get_tolerance(likelihood: Likelihood, coordinates: Floats) -> float:
    has_units = likelihood.family.link.name in ("identity", "sqrt", "inverse", "1/mu^2")
    size = float(np.abs(coordinates).max()) if has_units else 1.0
    return size * (CANONICAL_TOLERANCE if likelihood.family.is_canonical else TOLERANCE)


def _run_irls(likelihood: Likelihood, start: Floats | None) -> Floats | None:

    if start is None:
        return None
    family = likelihood.family
    shape = {"alpha": 1 / family.theta} if family.theta else {}
    link = getattr(families.links, family.link.statsmodels_name)()
    with warnings.catch_warnings(action="ignore"):  # the caller checks the conditions that statsmodels warns of
        try:
            results = GLM(
                likelihood.y,
                likelihood.matrix,
                getattr(families, family.statsmodels_name)(link, check_link=False, **shape),
                offset=likelihood.offset if likelihood.offset.any() else None,
                var_weights=likelihood.weights,
                hasconst=False,
            ).fit(start, MAX_ITERATIONS, scale=1.0, tol_criterion="params", atol=_get_tolerance(likelihood, start))
        except ValueError:  # a step left the family's range
            return None
    return results.params if results.converged and _is_in_range(likelihood, results.params) else None


def _run_damped_irls(likelihood: Likelihood) -> Floats:
    """For fits where full steps overshoot or converge slowly, as they can with a non-canonical link."""
    previous = None
    descent = iterate_steps(likelihood, likelihood.get_starting_predictor(), require_descent=True)
    for coordinates, _ in islice(descent, MAX_DAMPED_ITERATIONS):
        _require_interior(likelihood, coordinates)
        if (
            previous is not None
            and np.abs(coordinates - previous).max() <= _get_tolerance(likelihood, coordinates) / 1000
        ):
            break
        previous = coordinates
    if previous is None:
        raise _make_boundary_error(likelihood)
    if not _is_stationary(likelihood, previous):
        raise ConvergenceError("no-convergence", {"limit": MAX_DAMPED_ITERATIONS})
    return previous


def _is_stationary(likelihood: Likelihood, coordinates: Floats) -> bool:
    """Whether a further step would move the estimates by less than a millionth of their standard errors."""
    weights, residuals = likelihood.compute_working_values(likelihood.compute_predictor(coordinates))
    directions = np.linalg.qr(likelihood.matrix * np.sqrt(weights)[:, None])[0]
    pearson = np.sqrt(weights) * residuals
    return bool(np.linalg.norm(pearson @ directions) <= 1e-6 * np.sqrt(np.mean(pearson**2)))


def _require_interior(likelihood: Likelihood, coordinates: Floats) -> Floats:
    """Some links reach the boundary of the mean's range at a finite predictor, where standard errors are invalid."""
    family = likelihood.family
    bounds = family.link.function(np.array(family.mean_range, dtype=float))
    for bound in bounds[np.isfinite(bounds)]:
        distances = np.abs(likelihood.compute_predictor(coordinates) - bound)
        if distances.min() <= 1e-9 * distances.max():
            raise _make_boundary_error(likelihood)
    return coordinates


def _make_boundary_error(likelihood: Likelihood) -> GlmError:
    return ConvergenceError("boundary", {"link": likelihood.family.link.name, "family": likelihood.family.name})


def _make_separation_error(
    separation: Separation, likelihood: Likelihood, basis: Basis, names: Sequence[str]
) -> GlmError:
    effects = np.abs(basis.to_coefficients @ separation.direction) / np.linalg.norm(basis.to_coefficients, axis=1)
    diverging = [
        names[column]
        for column, effect in zip(basis.estimable_columns, effects, strict=True)
        if effect > SOLVER_TOLERANCE
    ]
    code = "separation" if likelihood.family.mean_range[1] == 1 else "zero-counts"
    return SeparationError(
        code, {"rows": separation.row_count, "total": len(likelihood.y), "coefficients": ", ".join(diverging)}
    )
