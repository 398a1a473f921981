"""Diagnostic charts: likelihood, residuals, influence and variance."""

lazy import numpy as np
lazy from scipy import optimize

from courses.content.displays.labels import Label, format_message
from courses.content.displays.model_views import CURVE_POINT_COUNT, ModelView, get_distinguishing_labels
from courses.content.displays.schemas import Chart, Layer, LegendEntry, create_rounded_layer, to_rounded_list
from courses.content.displays.scope import DisplayScope
from courses.content.displays.specs import LikelihoodSpec, MeanVarianceSpec, ModelDisplaySpec, ResidualsSpec
from grading.core.schema import SpecError, add_error_path
from grading.sources.subsets import get_row_numbers

LABELLED_ROW_COUNT = 3
PROFILE_HALF_WIDTH = 3.2  # in standard errors
PROFILE_POINT_COUNT = 41


def build_likelihood_chart(spec: LikelihoodSpec, scope: DisplayScope) -> Chart:
    """The profile likelihood: at each value of the coefficient, it is maximized over the others."""
    model = scope.get_view(spec.model).model
    with add_error_path("coefficient"):
        limits = model.combination_interval({spec.coefficient: 1}, method="profile")
    if np.isnan(model.loglik) or np.isnan(limits).any():
        raise SpecError((), "There is no likelihood to draw for a quasi family or an aliased coefficient.")
    index = model.design.columns.index(spec.coefficient)
    estimates, covariance = np.nan_to_num(model.params.to_numpy()), np.nan_to_num(model.cov_params.to_numpy())
    slope = covariance[index] / covariance[index, index]
    # Conditional on this coefficient the others are nearly normal, so this basis makes the search well scaled.
    variances, axes = np.linalg.eigh(covariance - np.outer(slope, covariance[index]))
    nuisance_basis = (axes * np.sqrt(np.abs(variances)))[:, len(estimates) - model.rank + 1 :]

    def compute_profile(value: float) -> float:
        start = estimates + slope * (value - estimates[index])
        if not nuisance_basis.size:
            return model.loglik_at(start)
        with np.errstate(all="ignore"):
            best = optimize.minimize(
                lambda step: -model.loglik_at(start + nuisance_basis @ step),
                np.zeros(nuisance_basis.shape[1]),
                tol=1e-3,
            )
        return -float(best.fun)

    half_width = PROFILE_HALF_WIDTH * np.sqrt(covariance[index, index])
    bounds = [*(estimates[index] + half_width * np.array([-1, 1])), *(limits + half_width * np.array([-0.1, 0.1]))]
    grid = np.linspace(min(bounds), max(bounds), PROFILE_POINT_COUNT)
    limit_logliks = [round(compute_profile(limit), 4) for limit in limits]
    return Chart(
        x_label=format_message("coefficient-of", spec.coefficient),
        y_label=format_message("loglik"),
        layers=[
            Layer(shape="rule", y=limit_logliks[:1]),
            Layer(
                shape="line", x=to_rounded_list(grid), y=[round(compute_profile(value), 4) for value in grid], series=0
            ),
            Layer(shape="marks", x=to_rounded_list(estimates[[index]]), y=[round(model.loglik, 4)], series=0),
            Layer(shape="marks", x=to_rounded_list(limits), y=limit_logliks, series=1),
        ],
        legend=[
            LegendEntry(label=format_message("maximum"), shapes=["marks"], series=0),
            LegendEntry(label=format_message("profile-limit"), shapes=["marks"], series=1),
        ],
    )


def build_residual_chart(spec: ResidualsSpec, scope: DisplayScope) -> Chart:
    view = scope.get_view(spec.model)
    rows, against_fit = view.plotted_rows, spec.against == "fitted"
    x = view.model.fitted if against_fit else view.get_numeric_column(spec.against, "against")
    points = create_rounded_layer("points", x=x[rows], y=view.model.residuals(spec.kind)[rows], series=0)
    return Chart(
        x_label=format_message("fitted") if against_fit else view.get_label(spec.against),
        y_label=format_message(f"{spec.kind}-residual"),
        layers=[Layer(shape="rule", y=[0]), points],
    )


def build_influence_chart(spec: ModelDisplaySpec, scope: DisplayScope) -> Chart:
    view = scope.get_view(spec.model)
    distances, numbers = np.nan_to_num(view.model.cooks_distance), get_row_numbers(view.model)
    rows, top_rows = view.plotted_rows, np.argsort(-distances)[:LABELLED_ROW_COUNT]
    notes = [str(number) for number in numbers[top_rows]]
    return Chart(
        x_label=format_message("row"),
        y_label=format_message("cooks-distance"),
        layers=[
            create_rounded_layer("stems", x=numbers[rows], y=distances[rows], series=0),
            Layer(
                shape="marks",
                x=to_rounded_list(numbers[top_rows]),
                y=to_rounded_list(distances[top_rows]),
                notes=notes,
                series=0,
            ),
        ],
    )


def build_mean_variance_chart(spec: MeanVarianceSpec, scope: DisplayScope) -> Chart:
    views = scope.get_views(spec.models)
    means, variances = _compute_binned_moments(views[0], spec.groups)
    top = min(1.0, max(means) * 1.08) if views[0].model.is_binomial else max(means) * 1.08
    grid = np.linspace(min(0, *means), top, CURVE_POINT_COUNT)
    lines = [
        create_rounded_layer("line", x=grid, y=model.dispersion * model.variance(grid), series=series)
        for series, model in enumerate(view.model for view in views)
    ]
    families = [view.model.family for view in views]
    labels = (
        [Label(text=name) for name in families] if len({*families}) == len(views) else get_distinguishing_labels(views)
    )
    return Chart(
        x_label=format_message("group-mean"),
        y_label=format_message("group-variance"),
        layers=[*lines, create_rounded_layer("marks", x=means, y=variances)],
        legend=[
            LegendEntry(label=format_message("observed"), shapes=["marks"]),
            *(LegendEntry(label=label, shapes=["line"], series=series) for series, label in enumerate(labels)),
        ],
    )


def _compute_binned_moments(view: ModelView, group_count: int) -> tuple[list[float], list[float]]:
    """Bins rows by fitted mean. Variances are of residuals, so a trend within a bin does not inflate them."""
    model = view.model
    used = model.prior_weights > 0
    fitted, response, weights = model.fitted[used].round(10), model.response[used], model.prior_weights[used]
    bins = np.searchsorted(np.quantile(fitted, np.linspace(0, 1, group_count + 1)[1:-1]), fitted)
    bin_masks = [mask for number in np.unique(bins) if (mask := bins == number).sum() > 1]
    if not bin_masks:
        raise SpecError(("groups",), "No group has two rows to take a variance of. Ask for fewer groups.")
    means = [float(np.average(response[mask], weights=weights[mask])) for mask in bin_masks]
    scaled = (response - fitted) * np.sqrt(weights)
    return means, [float(np.var(scaled[mask], ddof=1)) for mask in bin_masks]
