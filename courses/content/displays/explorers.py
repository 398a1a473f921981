"""Precomputed data for the interactive explorers."""

import math

lazy import numpy as np

from courses.content.displays.model_views import CURVE_POINT_COUNT
from courses.content.displays.schemas import (
    MAX_POINTS,
    CoefficientExplorer,
    PredictionExplorer,
    Slider,
    to_rounded_list,
)
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import CoefficientExplorerSpec, PredictionExplorerSpec
from grading.core.schema import SpecError

# The (family, link) pairs whose likelihood the client script implements.
SUPPORTED_FAMILY_LINKS = {("poisson", "log"), ("binomial", "logit"), ("gaussian", "identity")}
SLIDER_HALF_WIDTH = 5  # in standard errors


def build_coefficient_explorer(spec: CoefficientExplorerSpec, scope: DisplayScope) -> CoefficientExplorer:
    view = scope.get_view(spec.model)
    model, x = view.model, view.get_numeric_column(spec.x, "x")
    is_line = model.design.has_intercept and model.rank == len(model.params) == 2 and not model.design.levels
    if not is_line or {*model.design.predictors} - {view.exposure} != {spec.x}:
        raise SpecError(("model",), f'The explorer needs a model with an intercept and one slope, for "{spec.x}".')
    has_other_offset = model.offset.any() and not view.exposure
    if (model.family, model.link) not in SUPPORTED_FAMILY_LINKS or has_other_offset or len(x) > MAX_POINTS:
        raise SpecError(
            ("model",),
            f"The explorer needs a poisson, binomial or gaussian model with its usual link, at most {MAX_POINTS} "
            "rows, and no offset other than offset(log(column)).",
        )
    # A count with an exposure has the same likelihood as its rate with the exposure for a weight.
    rows, y, weights = view.plotted_rows, view.get_observed({}), model.prior_weights * np.exp(model.offset)
    grid = np.linspace(x.min(), x.max(), CURVE_POINT_COUNT)
    null_coefficients = (float(model.link_function(np.average(y, weights=weights))), 0.0)
    sliders = [
        _create_slider(
            min(estimate - SLIDER_HALF_WIDTH * error, start - error),
            max(estimate + SLIDER_HALF_WIDTH * error, start + error),
            start,
            200,
        )
        for estimate, error, start in zip(model.params, model.bse, null_coefficients, strict=True)
    ]
    root = np.linalg.cholesky(model.cov_params.to_numpy())
    return CoefficientExplorer.model_validate(
        {
            "x_label": view.get_label(spec.x),
            "y_label": view.get_response_label({}),
            "family": model.family,
            "link": model.link,
            "x": to_rounded_list(x[rows]),
            "column": model.design.matrix[rows, 1].round(10).tolist(),
            "y": y[rows].round(10).tolist(),
            "weights": weights[rows].round(8).tolist(),
            "curve_x": to_rounded_list(grid),
            "curve_column": to_rounded_list(model.design_rows(view.build_prediction_rows({spec.x: grid}, {}))[0][:, 1]),
            "estimates": to_rounded_list(model.params),
            "covariance_root": [to_rounded_list(row) for row in root],
            "loglik": round(model.loglik, 4),
            "sliders": sliders,
        }
    )


def build_prediction_explorer(spec: PredictionExplorerSpec, scope: DisplayScope) -> PredictionExplorer:
    view = scope.get_view(spec.model)
    start, stop = view.get_x_range(spec)
    if spec.initial is not None and not start <= spec.initial <= stop:
        raise SpecError(("start",), f"The slider cannot start outside its range, {start:g} to {stop:g}.")
    slider = _create_slider(start, stop, (start + stop) / 2 if spec.initial is None else spec.initial, 50)
    grid = np.linspace(slider.low, slider.high, round((slider.high - slider.low) / slider.step) + 1)
    cases = view.build_prediction_rows({spec.x: grid}, spec.at)
    fitted, (low, high) = view.model.predict(cases), view.model.predict_interval(cases).to_numpy().T
    if not np.isfinite(np.concatenate([fitted, low, high])).all():
        raise SpecError((), 'The prediction or its interval is not finite over this range. Narrow "from" and "to".')
    decimals = 3 if view.model.is_binomial else max(0, 2 - math.floor(math.log10(np.median(np.abs(fitted)) or 1)))
    rows = view.plotted_rows
    return PredictionExplorer(
        x_label=view.get_label(spec.x),
        y_label=view.get_response_label(spec.at),
        is_probability=view.model.is_binomial,
        x=to_rounded_list(view.get_numeric_column(spec.x, "x")[rows]),
        y=to_rounded_list(view.get_observed(spec.at)[rows]),
        slider=slider,
        # Rounded here and not in the browser, because an exercise beside the explorer may ask for more digits.
        fitted=fitted.round(decimals).tolist(),
        low=low.round(decimals).tolist(),
        high=high.round(decimals).tolist(),
        decimals=decimals,
    )


def _create_slider(low: float, high: float, initial: float, min_step_count: int) -> Slider:
    """The step is 1, 2 or 5 times a power of ten."""
    max_step = (high - low) / min_step_count
    power = math.floor(math.log10(max_step))
    step = max(size * 10.0**power for size in (1, 2, 5) if size * 10.0**power <= max_step * 1.000001)
    decimals = max(0, -power)
    bounds = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    first, last, start = (
        round(count * step, decimals) for count in (*bounds, min(max(round(initial / step), bounds[0]), bounds[1]))
    )
    return Slider(low=first, high=last, step=round(step, decimals), initial=start, decimals=decimals)
