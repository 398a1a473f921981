"""The summary of a mixed model, in the layout of lme4."""

import numpy as np

from glmkit.models.formatting import format_aligned, format_coefficient_table, format_dropped_rows, format_legend
from glmkit.models.mixed.components import RESIDUAL, list_term_names
from glmkit.models.mixed.model import MixedFit


def format_summary(model: MixedFit) -> str:
    level_counts = {random.group_name: random.term.level_count for random in model.random_designs}
    groups = "; ".join(f"{name}, {count}" for name, count in level_counts.items())
    is_estimable = model.params.notna()
    # lme4 prints no p-values for a linear model, because its t statistics have no exact degrees of freedom.
    pvalues = None if model.is_gaussian else model.pvalues[is_estimable]
    test = "t" if model.is_gaussian else "z"
    lines = [
        _get_title(model),
        *model.format_header(),
        "",
        *_format_criteria(model),
        "",
        "Random effects:",
        *_format_random_effects(model),
        f"Number of obs: {model.nobs}, groups:  {groups}",
        *format_dropped_rows(len(model.data) - model.nobs),
        "",
        "Fixed effects:",
        *format_coefficient_table(model.params[is_estimable], model.bse[is_estimable], pvalues, test),
        *([] if pvalues is None else format_legend(pvalues)),
    ]
    if not is_estimable.all():
        lines.append(f"Dropped because of singularities: {', '.join(model.params.index[~is_estimable])}")
    return "\n".join(lines)


def _get_title(model: MixedFit) -> str:
    if model.is_gaussian:
        return f"Linear mixed model fit by {'REML' if model.is_reml else 'maximum likelihood'}"
    return "Generalized linear mixed model fit by maximum likelihood (Laplace Approximation)"


def _format_criteria(model: MixedFit) -> list[str]:
    if model.is_reml:
        return [f"REML criterion at convergence: {-2 * model.loglik:.1f}"]
    criteria = {"AIC": model.aic, "BIC": model.bic, "logLik": model.loglik, "deviance": -2 * model.loglik}
    cells = {name: f"{value:.1f}" for name, value in criteria.items()} | {"df.resid": str(model.df_resid)}
    width = max(map(len, [*cells, *cells.values()]))
    return [" ".join(cell.rjust(width) for cell in row) for row in (cells, cells.values())]


def _format_random_effects(model: MixedFit) -> list[str]:
    groups, names, variances, correlations = [], [], [], []
    for group, random, covariance in zip(
        list_term_names(model), model.random_designs, model.random_covariances, strict=True
    ):
        deviations = np.sqrt(covariance.diagonal())
        for index, row in enumerate(covariance / np.outer(deviations, deviations)):
            groups.append("" if index else group)
            names.append(random.design.columns[index])
            variances.append(covariance[index, index])
            correlations.append(" ".join(f"{value:5.2f}" for value in row[:index]))
    if model.is_gaussian:
        groups, names, correlations = [*groups, RESIDUAL], [*names, ""], [*correlations, ""]
        variances.append(model.sigma**2)
    columns = [
        (["Groups", *groups], str.ljust),
        (["Name", *names], str.ljust),
        (["Variance", *format_aligned(variances, digits=4)], str.rjust),
        (["Std.Dev.", *format_aligned(np.sqrt(variances).tolist(), digits=4)], str.rjust),
        ([" Corr" if any(correlations) else "", *correlations], str.ljust),
    ]
    padded = [[justify(cell, max(map(len, cells))) for cell in cells] for cells, justify in columns]
    return [" " + " ".join(row).rstrip() for row in zip(*padded, strict=True)]
