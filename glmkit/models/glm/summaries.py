"""The text summary of a fit, in R's layout."""

from glmkit.fitting.theta import compute_theta_standard_error
from glmkit.models.formatting import (
    format_aligned,
    format_coefficient_table,
    format_dropped_rows,
    format_legend,
    format_statistic,
)
from glmkit.models.glm.model import GlmFit


def format_summary(model: GlmFit) -> str:
    weights = f", weights = {model.weights}" if model.weights else ""
    lines = [
        f"Formula: {model.design.formula.text}",
        f"Family: {model.family}, link = {model.link}{weights}",
        "",
        *_format_coefficients(model),
        "",
        f"(Dispersion parameter for {model.family} family taken to be {format_statistic(model.dispersion, 7)})",
        "",
        *_format_deviances(model),
        f"AIC: {format_statistic(model.aic, 5)}",
        "",
        f"Number of Fisher Scoring iterations: {model.iterations}",
    ]
    if model.theta is not None:
        error = compute_theta_standard_error(
            model.solution.likelihood, model.inverse_link(model.solution.eta), model.theta
        )
        lines += ["", f"Theta: {format_statistic(model.theta, 3)}", f"Std. Err.: {format_statistic(error, 3)}"]
    return "\n".join(lines)


def _format_coefficients(model: GlmFit) -> list[str]:
    aliased_count = len(model.params) - model.rank
    heading = (
        f"Coefficients: ({aliased_count} not defined because of singularities)" if aliased_count else "Coefficients:"
    )
    table = format_coefficient_table(model.params, model.bse, model.pvalues, model.test)
    return [heading, *table, *format_legend(model.pvalues)]


def _format_deviances(model: GlmFit) -> list[str]:
    null, residual = format_aligned([model.null_deviance, model.deviance], digits=5)
    width, df_width = max(len(null), len(residual)), len(str(model.df_null))
    lines = [
        f"    Null deviance: {null:>{width}}  on {model.df_null:>{df_width}}  degrees of freedom",
        f"Residual deviance: {residual:>{width}}  on {model.df_resid:>{df_width}}  degrees of freedom",
    ]
    return lines + format_dropped_rows(len(model.data) - len(model.design.rows))
