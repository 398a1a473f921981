"""Draws a categorical response, and writes it back into the columns that the formula reads."""

import numpy as np
import pandas as pd

from glmkit.models.likelihood.results import LikelihoodModel
from glmkit.models.simulation.precision import write_counts
from glmkit.models.simulation.responses import update_dependents
from glmkit.variables.values import Floats, Integers, Matrix

# With fewer rows for each category, a column can be constant within categories by chance.
MIN_ROWS_PER_CATEGORY = 3


def simulate_categories(
    model: LikelihoodModel, probabilities: Floats, trials: Floats, rng: np.random.Generator
) -> pd.DataFrame:
    """A copy of the data. Rows that the fit dropped keep their response."""
    frame = model.data.copy()
    if isinstance(model.design.response, Matrix):
        changed = _draw_count_columns(model, frame, probabilities, trials, rng)
    elif _has_unit_weights(model) and _pair_frequency_rows(model, probabilities) is None:
        changed = _draw_labels(model, frame, probabilities, rng)
    else:
        changed = _draw_frequencies(model, frame, probabilities, rng)
    return update_dependents(model, frame, changed, rng)


def _has_unit_weights(model: LikelihoodModel) -> bool:
    return bool(np.isin(model.prior_weights, (0, 1)).all())


def _draw_labels(
    model: LikelihoodModel, frame: pd.DataFrame, probabilities: Floats, rng: np.random.Generator
) -> list[str]:
    """Each row copies its response columns from a random row of the drawn category, so any expression works."""
    names = [name for name in dict.fromkeys(model.response_node.names()) if name in frame]
    if any(name in model.predictors for name in names):
        raise model.make_simulation_error("it reads a column that is also a predictor")
    has_weight = model.prior_weights > 0
    rows, observed = model.design.rows[has_weight], model.response[has_weight].argmax(axis=1)
    drawn = rng.multinomial(1, probabilities[has_weight]).argmax(axis=1)
    donors = np.arange(len(frame))
    for category in range(probabilities.shape[1]):
        donors[rows[drawn == category]] = rng.choice(rows[observed == category], (drawn == category).sum())
    names += _find_recodings(model, rows, observed, names)
    frame[names] = model.data[names].take(donors).set_axis(frame.index)
    return names


def _find_recodings(model: LikelihoodModel, rows: Integers, categories: Integers, names: list[str]) -> list[str]:
    """The columns that are functions of the category, such as its numeric code."""
    if len(rows) < MIN_ROWS_PER_CATEGORY * model.response.shape[1]:
        return []
    others = model.data.iloc[rows].drop(columns=[*names, *model.predictors, *filter(None, [model.weights])])
    is_recoding = (others.groupby(categories).nunique().max() == 1) & (others.nunique() > 1)
    return list(others.columns[is_recoding])


def _pair_frequency_rows(model: LikelihoodModel, probabilities: Floats) -> Integers | None:
    """For a frequency table, the index of the row for each group and category. None for any other table."""
    if model.weights is None:
        return None
    predictors = np.column_stack([model.design.matrix, model.design.offset])
    order = np.lexsort(predictors.T)
    by_category = [order[model.response[order, category] == 1] for category in range(probabilities.shape[1])]
    if not all(np.array_equal(predictors[rows], predictors[by_category[0]]) for rows in by_category):
        return None
    return np.column_stack(by_category)


def _draw_frequencies(
    model: LikelihoodModel, frame: pd.DataFrame, probabilities: Floats, rng: np.random.Generator
) -> list[str]:
    cells = _pair_frequency_rows(model, probabilities)
    if cells is None or (model.prior_weights % 1).any():
        raise model.make_simulation_error("the weights are not a count for each category of each group")
    totals = model.prior_weights[cells].sum(axis=1).astype(int)
    write_counts(
        frame, str(model.weights), model.design.rows[cells], rng.multinomial(totals, probabilities[cells[:, 0]])
    )
    return [str(model.weights)]


def _draw_count_columns(
    model: LikelihoodModel, frame: pd.DataFrame, probabilities: Floats, trials: Floats, rng: np.random.Generator
) -> list[str]:
    node = model.response_node
    if node.value != "cbind" or any(operand.kind != "name" for operand in node.operands):
        raise model.make_simulation_error("store the counts of each category in a column of its own")
    if (trials % 1).any() or not np.isin(model.prior_weights / np.maximum(trials, 1), (0, 1)).all():
        raise model.make_simulation_error("the counts are weighted or are not integers")
    has_weight = model.prior_weights > 0
    counts = rng.multinomial(trials[has_weight].astype(int), probabilities[has_weight])
    for name, column in zip(node.names(), counts.T, strict=True):
        write_counts(frame, name, model.design.rows[has_weight], column)
    return node.names()
