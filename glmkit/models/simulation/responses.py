"""Draws a new response from a fitted model, and writes it back into the columns that the formula reads."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from glmkit.errors import UsageError
from glmkit.fitting.families import Binomial, Family
from glmkit.fitting.links import ArrayFunction
from glmkit.models.results import FittedModel
from glmkit.models.simulation.dependents import DependentColumns
from glmkit.models.simulation.precision import count_decimals, replace_values, to_float_array
from glmkit.variables.values import Factor, Floats, Integers, Logical

INVERSE_TRANSFORMS: dict[str, ArrayFunction] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda y: 10**y,
    "sqrt": np.square,
}
# The standard deviation of the distance between a row and its donor, as a fraction of the row count.
DONOR_RANK_SPREAD = 0.1


# Cached, because a model is simulated many times.
_dependents: WeakKeyDictionary[FittedModel, DependentColumns] = WeakKeyDictionary()


def simulate_response(
    model: FittedModel,
    family: Family,
    trials: Floats,
    means: Floats,
    dispersion: float,
    rng: np.random.Generator,
    group_codes: Sequence[Integers] = (),
) -> pd.DataFrame:
    """A copy of the data. Rows that the fit left out, or gave no weight, keep their response.

    `group_codes` holds each row's level of the grouping factors on which `means` depend.
    """
    node = model.response_node
    has_weight, is_binomial = model.prior_weights > 0, isinstance(family, Binomial)
    sizes = model.prior_weights[has_weight]
    is_counts = node.kind == "call" and node.value == "cbind"
    if is_binomial:
        sizes = trials[has_weight] if is_counts else sizes
        if (sizes != np.round(sizes)).any():
            raise model.make_simulation_error("the weights are not numbers of trials")
    if not dispersion > 0:
        raise model.make_simulation_error("the model leaves no residual variation")
    if is_binomial and not is_counts and (sizes != 1).any() and np.isin(model.response, (0, 1)).all():
        frequencies = _draw_frequencies(model, family, means, dispersion, group_codes, rng)
        rows, drawn = model.design.rows, {str(model.weights): frequencies}
    else:
        draws = family.draw_response(rng, means[has_weight], sizes, dispersion)
        rows, drawn = model.design.rows[has_weight], _map_draws_to_columns(model, draws, sizes)

    frame = model.data.copy()
    for name, values in drawn.items():
        column = frame[name]
        if name != model.weights and isinstance(model.design.response, Factor | Logical):
            column = column.copy()
            column.iloc[rows] = _label_outcomes(model, column.iloc[model.design.rows], values)
        else:
            numbers = to_float_array(column)
            numbers[rows] = values if family.is_discrete else _round_to_observed_precision(values, numbers[rows])
            column = replace_values(column, numbers)
        frame[name] = column
    return update_dependents(model, frame, list(drawn), rng)


def resample_response(model: FittedModel, rng: np.random.Generator) -> pd.DataFrame:
    """A copy of the data in which each row takes its response from a random row with a similar fitted value.

    Unlike `simulate_response`, it supports any response expression, because it copies the columns that the expression
    reads.
    """
    candidates = dict.fromkeys([*model.response_node.names(), *filter(None, [model.weights])])
    names = [name for name in candidates if name in model.data and name not in model.predictors]
    if not names:
        raise model.make_simulation_error("it reads only columns that are also predictors")
    if model.fitted.ndim > 1:
        raise model.make_simulation_error("its categories have no single fitted value")
    rows = model.design.rows[np.argsort(model.fitted)]
    ranks = np.arange(len(rows)) + rng.normal(scale=max(1, DONOR_RANK_SPREAD * len(rows)), size=len(rows))
    donors = np.arange(len(model.data))
    donors[rows] = rows[ranks.round().astype(int).clip(0, len(rows) - 1)]
    frame = model.data.copy()
    frame[names] = model.data[names].take(donors).set_axis(frame.index)
    return update_dependents(model, frame, names, rng)


def update_dependents(
    model: FittedModel, frame: pd.DataFrame, changed: list[str], rng: np.random.Generator
) -> pd.DataFrame:
    """`frame` is a copy of the data in which the columns `changed` have been simulated."""
    if model not in _dependents:
        model_columns = [*model.response_node.names(), *model.predictors, *filter(None, [model.weights])]
        _dependents[model] = DependentColumns(model.data, changed, model_columns)
    _dependents[model].update(frame, rng)
    return frame


def _draw_frequencies(
    model: FittedModel,
    family: Family,
    means: Floats,
    dispersion: float,
    group_codes: Sequence[Integers],
    rng: np.random.Generator,
) -> Floats:
    """For a frequency table, redistribute each group's total between its two outcome rows."""
    groups = np.column_stack([model.design.matrix, model.design.offset, *group_codes])
    order = np.lexsort(groups.T)
    failures, successes = (order[model.response[order] == outcome] for outcome in (0, 1))
    if not np.array_equal(groups[failures], groups[successes]):
        raise model.make_simulation_error("the weights are not numbers of trials")
    frequencies = model.prior_weights.copy()
    totals = frequencies[failures] + frequencies[successes]
    proportions = family.draw_response(rng, means[successes], np.maximum(totals, 1), dispersion)
    frequencies[successes] = np.round(proportions * totals)
    frequencies[failures] = totals - frequencies[successes]
    return frequencies


def _map_draws_to_columns(model: FittedModel, draws: Floats, sizes: Floats) -> dict[str, Floats]:
    node = model.response_node
    while node.kind == "call" and node.value in ("factor", "as.factor", "I") and len(node.operands) == 1:
        node = node.operands[0]
    if node.kind == "name":
        return {node.value: draws}
    first = node.operands[0]
    if node.kind == "call" and first.kind == "name":
        if node.value in INVERSE_TRANSFORMS and len(node.operands) == 1:
            return {first.value: INVERSE_TRANSFORMS[node.value](draws)}
        if node.value == "cbind" and len(node.operands) == 2:
            second, successes = node.operands[1], np.round(draws * sizes)
            if second.kind == "name":
                return {first.value: successes, second.value: sizes - successes}
            if (second.kind, second.value) == ("binary", "-") and second.operands[1].text == first.text:
                return {first.value: successes}
    raise UsageError("not-simulable", {"text": node.text, "reason": "store the response in a column of its own"})


def _label_outcomes(model: FittedModel, observed: pd.Series, draws: Floats) -> np.ndarray:
    """Map binary `draws` to the column's labels for failure and success."""
    failure, success = (observed[model.response == outcome].unique() for outcome in (0, 1))
    if len(failure) != 1 or len(success) != 1:
        raise model.make_simulation_error("it does not have exactly two levels")
    return np.where(draws > 0, success[0], failure[0])


def _round_to_observed_precision(values: Floats, observed: Floats) -> Floats:
    """Nonzero values never round to zero, which is outside the support of some families."""
    if (decimals := count_decimals(observed)) is None:
        return values
    rounded = values.round(decimals)
    return np.where(rounded == 0, np.sign(values) * 10.0**-decimals, rounded)
