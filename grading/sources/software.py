"""What R and statsmodels print where their algorithms give other numbers than a fully converged fit."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
lazy from scipy.interpolate import make_interp_spline
lazy from statsmodels.discrete.discrete_model import Probit

from glmkit.fitting.critical_values import get_normal_quantile, get_t_quantile
from glmkit.fitting.profiles import compute_profile_deviance
from grading.sources.statsmodels_fits import fit_joint_negative_binomial, fit_with_statsmodels
lazy from glmkit import Model

# The defaults of R's profile() and spline().
_PROFILE_STEPS_TO_END, _MAX_PROFILE_STEPS, _SPLINE_POINTS_PER_STEP = 5, 9, 3
_DISCRETE_MODELS = (("negative.binomial", "log"), ("binomial", "probit"))


def compute_software_estimates(model: Model) -> list[tuple[np.ndarray, np.ndarray]]:
    """The estimates that are not aliased and their covariance, in R's glm() and in statsmodels' discrete models."""
    results = []
    if (stopped := model.where_r_stops()) and (iterates := model.get_r_iterates()):
        estimates, _, dispersion = stopped
        root = iterates[0].solution.covariance_root
        results.append((estimates, dispersion * root @ root.T))
    # These use the observed information, and the negative binomial estimates alpha along with the coefficients.
    if (model.prior_weights == 1).all() and (model.family, model.link) in _DISCRETE_MODELS:
        with warnings.catch_warnings(action="ignore"):
            if model.theta:
                fit = fit_joint_negative_binomial(model)
            else:
                matrix = model.design.matrix[:, model.params.notna().to_numpy()]
                fit = Probit(model.response, matrix, offset=model.offset).fit(disp=False)
            if fit.mle_retvals["converged"] and fit.normalized_cov_params is not None and (fit.bse > 0).all():
                results.append((fit.params[: model.rank], fit.cov_params()[: model.rank, : model.rank]))
    return results


def interpolate_profile_limits(model: Model, name: str, level: float) -> tuple[float, float] | None:
    """The limits that R's confint() prints. It traces the profile in even steps, and interpolates between them."""
    solution, index = model.solution, list(model.params.dropna().index).index(name)
    estimates, errors, dispersion = model.where_r_stops() or (
        solution.coefficients,
        model.bse.dropna(),
        model.dispersion,
    )
    outer_level = 1 - (1 - level) / 4
    has_known_variance = model.family in ("binomial", "poisson")
    max_root = get_normal_quantile(outer_level) if has_known_variance else get_t_quantile(outer_level, model.df_resid)
    direction, last_etas = solution.basis.to_coefficients[index], dict.fromkeys((False, True), solution.eta)

    def compute_root(value: float) -> float:
        side = value > estimates[index]
        with np.errstate(all="ignore"):
            deviance, last_etas[side] = compute_profile_deviance(solution.likelihood, last_etas[side], direction, value)
        return math.sqrt(max(deviance - model.deviance, 0) / dispersion)

    return _interpolate_limits(compute_root, estimates[index], np.asarray(errors)[index], max_root, level)


def interpolate_ordinal_limits(model: Any, name: str, level: float) -> tuple[float, float] | None:
    def compute_root(value: float) -> float:
        return math.sqrt(max(model.compute_r_profile_deviance(name, value) - model.r_fit.deviance, 0))

    max_root = get_normal_quantile(1 - (1 - level) / 4)
    return _interpolate_limits(compute_root, model.r_fit.params[name], model.r_fit.bse[name], max_root, level)


def _interpolate_limits(
    compute_root: Callable[[float], float], estimate: float, standard_error: float, max_root: float, level: float
) -> tuple[float, float] | None:
    step_size = standard_error * max_root / _PROFILE_STEPS_TO_END
    if not step_size > 0:
        return None
    signed_roots = {estimate: 0.0}
    for sign in (-1, 1):
        for step in range(1, _MAX_PROFILE_STEPS + 1):
            value = estimate + sign * step * step_size
            if not math.isfinite(root := compute_root(value)):
                return None
            signed_roots[value] = sign * root
            if root >= max_root:
                break
    values, roots = zip(*sorted(signed_roots.items()), strict=True)
    grid = np.linspace(values[0], values[-1], _SPLINE_POINTS_PER_STEP * len(values))
    cutoff = get_normal_quantile(level)
    if len(values) < 4:
        return None
    # At each end, R's spline has the third derivative of the cubic through the last four points.
    ends = [
        [(3, make_interp_spline(values[end], roots[end])(values[end][1], nu=3))] for end in (slice(4), slice(-4, None))
    ]
    spline = make_interp_spline(values, roots, bc_type=ends)
    low, high = np.interp([-cutoff, cutoff], spline(grid), grid, left=np.nan, right=np.nan).tolist()
    return low, high


def generate_row_diagnostics(model: Model, measure: str) -> Iterator[np.ndarray]:
    """`measure` is leverage, cooks_distance or deviance_residual."""
    yield from list_r_row_diagnostics(model, measure)
    if measure != "deviance_residual" and not model.is_linear:
        yield from list_statsmodels_influence(fit_with_statsmodels(model), measure)


def list_r_row_diagnostics(model: Model, measure: str) -> list[np.ndarray]:
    """R's vector where glm() stops early: it keeps the weights with which it took the last step."""
    if not ((stopped := model.where_r_stops()) and (iterates := model.get_r_iterates())):
        return []
    before, last = iterates
    if measure == "deviance_residual":
        return [last.residuals("deviance")]
    return [before.leverage if measure == "leverage" else last.compute_cooks_distance(before.leverage, stopped[2])]


def list_statsmodels_influence(fits: list[Any], measure: str) -> list[np.ndarray]:
    """statsmodels uses the observed information, which differs from the expected one under a non-canonical link."""
    with warnings.catch_warnings(action="ignore"):
        try:
            influences = [fit.get_influence() for fit in fits[:1]]
        except np.linalg.LinAlgError:  # It takes the square root of weights that can be negative.
            return []
        return [each.hat_matrix_diag if measure == "leverage" else each.cooks_distance[0] for each in influences]
