"""The kinds of display. Web processes import their modules, which import NumPy, pandas and glmkit lazily."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

from pydantic import ValidationError, create_model, model_validator

from courses.content.displays import (
    box_plots,
    densities,
    design_grids,
    diagnostic_charts,
    explorers,
    fit_charts,
    frequencies,
    function_charts,
    grids,
    histograms,
    hypothesis_tests,
    model_tables,
    scatter_plots,
    script_displays,
    specs,
)
from courses.content.displays.schemas import DisplayData, serialize_display
from courses.content.displays.scope import DisplayScope
from grading.core.schema import Spec, SpecError, add_error_path


class DisplayKind(NamedTuple):
    spec_type: type[specs.DisplayKindSpec]
    build: Callable[[Any, DisplayScope], DisplayData]


DISPLAY_KINDS = {
    "curve": DisplayKind(specs.CurveSpec, fit_charts.build_curve_chart),
    "groups": DisplayKind(specs.GroupsSpec, fit_charts.build_group_chart),
    "functions": DisplayKind(specs.FunctionsSpec, function_charts.build_function_chart),
    "likelihood": DisplayKind(specs.LikelihoodSpec, diagnostic_charts.build_likelihood_chart),
    "residuals": DisplayKind(specs.ResidualsSpec, diagnostic_charts.build_residual_chart),
    "influence": DisplayKind(specs.ModelDisplaySpec, diagnostic_charts.build_influence_chart),
    "mean_variance": DisplayKind(specs.MeanVarianceSpec, diagnostic_charts.build_mean_variance_chart),
    "summary": DisplayKind(model_tables.SummarySpec, model_tables.build_summary_grid),
    "anova": DisplayKind(model_tables.AnovaSpec, model_tables.build_anova_grid),
    "iterations": DisplayKind(specs.ModelDisplaySpec, grids.build_iteration_grid),
    "compare": DisplayKind(specs.CompareSpec, grids.build_comparison_grid),
    "data": DisplayKind(specs.DataSpec, grids.build_data_grid),
    "predictions": DisplayKind(specs.PredictionsSpec, grids.build_prediction_grid),
    "design": DisplayKind(specs.DesignSpec, design_grids.build_design_table),
    "formula_explorer": DisplayKind(specs.FormulaExplorerSpec, design_grids.build_formula_explorer),
    "coefficient_explorer": DisplayKind(specs.CoefficientExplorerSpec, explorers.build_coefficient_explorer),
    "prediction_explorer": DisplayKind(specs.PredictionExplorerSpec, explorers.build_prediction_explorer),
    "histogram": DisplayKind(histograms.HistogramSpec, histograms.build_histogram),
    "box_plot": DisplayKind(box_plots.BoxPlotSpec, box_plots.build_box_plot),
    "scatter_plot": DisplayKind(scatter_plots.ScatterPlotSpec, scatter_plots.build_scatter_plot),
    "qq_plot": DisplayKind(scatter_plots.QqPlotSpec, scatter_plots.build_qq_plot),
    "bar_chart": DisplayKind(frequencies.BarChartSpec, frequencies.build_bar_chart),
    "cross_table": DisplayKind(frequencies.CrossTableSpec, frequencies.build_cross_table),
    "density": DisplayKind(densities.DensitySpec, densities.build_density_chart),
    "test": DisplayKind(hypothesis_tests.HypothesisTestDisplaySpec, hypothesis_tests.build_test_output),
    "plot": DisplayKind(script_displays.PlotSpec, script_displays.build_plot),
    "output": DisplayKind(script_displays.OutputSpec, script_displays.build_output),
}
_KIND_FIELDS: dict[str, Any] = {name: (kind.spec_type | None, None) for name, kind in DISPLAY_KINDS.items()}
_WithKinds: Any = create_model("WithDisplayKinds", __base__=Spec, **_KIND_FIELDS)


class DisplaySpec(_WithKinds):
    @property
    def kind_name(self) -> str:
        return self.require_one_of(*DISPLAY_KINDS)

    @property
    def kind_spec(self) -> specs.DisplayKindSpec:
        return getattr(self, self.kind_name)

    @model_validator(mode="after")
    def _check_single_kind(self) -> Self:
        self.require_one_of(*DISPLAY_KINDS)
        return self


def compute_display(name: str, display: DisplaySpec, scope: DisplayScope) -> str:
    """The stored form of `display` in the variant of `scope`."""
    with add_error_path("displays", name, display.kind_name, is_absolute=True):
        spec = _resolve_draws(display.kind_spec, scope)
        return serialize_display(DISPLAY_KINDS[display.kind_name].build(spec, scope))


def compute_displays(
    displays: Mapping[str, DisplaySpec], scope: DisplayScope
) -> tuple[dict[str, str], list[SpecError]]:
    bodies, errors = {}, []
    for name, display in displays.items():
        try:
            bodies[name] = compute_display(name, display, scope)
        except SpecError as error:
            errors.append(error)
    return bodies, errors


def _resolve_draws(spec: specs.DisplayKindSpec, scope: DisplayScope) -> specs.DisplayKindSpec:
    """Replaces each value that is exactly `$name` by the value drawn for the variant."""

    def resolve(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: resolve(child) for key, child in node.items()}
        if isinstance(node, list | tuple):
            return [resolve(child) for child in node]
        if not (isinstance(node, str) and node.startswith("$")):
            return node
        is_drawn = node[1:] in scope.context.draw or scope.context.find_script_value(node[1:])
        return scope.context.resolve_cell(node) if is_drawn else node

    try:
        return type(spec).model_validate(resolve(spec.model_dump(by_alias=True, exclude_unset=True)))
    except ValidationError as error:
        first = error.errors()[0]
        raise SpecError(first["loc"][:1], f"The drawn value {first['input']!r} is invalid: {first['msg']}.") from error
