"""Reads the data of a test from a formula and a data frame."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glmkit.descriptive.errors import SampleError
from glmkit.descriptive.samples import drop_incomplete_rows, drop_missing
from glmkit.descriptive.tables import ContingencyTable, tabulate_factors
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Node
from glmkit.hypothesis_tests.figures import create_bivariate_sample
from glmkit.hypothesis_tests.samples import BivariateSample, Sample, Samples
from glmkit.variables.columns import read_column
from glmkit.variables.evaluation import Evaluator
from glmkit.variables.values import (
    Factor,
    Floats,
    Matrix,
    Value,
    as_factor,
    as_label,
    as_numbers,
    make_unknown_level_error,
)


def read_samples(formula: str, frame: pd.DataFrame, *, paired: bool = False) -> Samples:
    """From `y ~ 1`, `y ~ group` or `Pair(x, y) ~ 1`."""
    response, variables = _split_formula(formula)
    if response is None or len(variables) > 1:
        raise _create_form_error(formula, "y ~ 1, y ~ group or Pair(x, y) ~ 1")
    if response.kind == "call" and response.value == "Pair":
        if variables or len({node.text for node in response.operands}) != 2:
            raise _create_form_error(formula, "Pair(x, y) ~ 1")
        columns = {node.text: read_numbers(node, frame) for node in response.operands}
        pairs = map(Sample.from_values, columns, drop_incomplete_rows(dict(columns)), strict=True)
        return Samples(response.text, tuple(pairs), is_paired=True)
    if not variables:
        values = drop_missing(read_numbers(response, frame), response.text)
        return Samples(response.text, (Sample.from_values("x", values),), paired)
    return _read_long_pairs(response, variables[0], frame) if paired else _read_groups(response, variables[0], frame)


def read_groups(formula: str, frame: pd.DataFrame) -> Samples:
    response, variables = _split_formula(formula)
    if response is None or len(variables) != 1:
        raise _create_form_error(formula, "y ~ group")
    return replace(_read_groups(response, variables[0], frame), name=f"{response.text} and {variables[0].text}")


def _read_groups(response: Node, grouping: Node, frame: pd.DataFrame) -> Samples:
    values, factor = read_numbers(response, frame), as_factor(_evaluate(grouping, frame))
    codes = np.where(np.isfinite(values), factor.codes, -1)
    groups = [Sample.from_values(factor.levels[code], values[codes == code]) for code in np.unique(codes[codes >= 0])]
    if len(groups) < 2:
        raise grouping.make_error("single-level")
    return Samples(f"{response.text} by {grouping.text}", tuple(groups), grouping=grouping.text)


def _read_long_pairs(response: Node, grouping: Node, frame: pd.DataFrame) -> Samples:
    """The rows of the two groups are paired in their order. A missing response drops its whole pair."""
    values, factor = read_numbers(response, frame), as_factor(_evaluate(grouping, frame)).drop_unused_levels()
    rows = [np.flatnonzero(factor.codes == code) for code in range(len(factor.levels))]
    if len(rows) != 2 or len(rows[0]) != len(rows[1]):
        sizes = ", ".join(str(len(indices)) for indices in rows[:5])
        raise SampleError(f"`paired` requires 2 groups of equal size, but those of {grouping.text} have {sizes} rows.")
    arrays = drop_incomplete_rows({level: values[indices] for level, indices in zip(factor.levels, rows, strict=True)})
    groups = tuple(map(Sample.from_values, factor.levels, arrays, strict=True))
    return Samples(f"{response.text} by {grouping.text}", groups, True, grouping.text, np.column_stack(rows))


def read_bivariate(formula: str, frame: pd.DataFrame) -> BivariateSample:
    response, variables = _split_formula(formula)
    nodes = [response, *variables] if response else variables
    if len(nodes) != 2 or nodes[0].text == nodes[1].text:
        raise _create_form_error(formula, "~ x + y")
    return create_bivariate_sample({node.text: read_numbers(node, frame) for node in nodes})


def read_table(formula: str, frame: pd.DataFrame, *, weights: str | None = None) -> ContingencyTable:
    """From `~ a`, `~ a + b` or, as in R's `xtabs`, `count ~ a + b`."""
    response, variables = _split_formula(formula)
    # In `y ~ a`, y could be either the counts or a second classification.
    if len(variables) not in ((2,) if response else (1, 2)) or (response and weights):
        raise _create_form_error(formula, "~ a or ~ a + b, with `weights` naming the column of counts if there is one")
    frequencies = read_numbers(response, frame) if response else _read_weights(weights, frame)
    return tabulate_factors({node.text: as_factor(_evaluate(node, frame)) for node in variables}, frequencies)


def read_proportions(
    formula: str, frame: pd.DataFrame, *, success: str | float | None = None, weights: str | None = None
) -> ContingencyTable:
    """From `y ~ 1` or `y ~ group`, with a binomial GLM's response. Each group is a row of successes and failures."""
    response, variables = _split_formula(formula)
    if response is None and len(variables) == 1:
        response, variables = variables[0], []
    if response is None or len(variables) > 1:
        raise _create_form_error(formula, "y ~ 1 or y ~ group")
    groups = Factor(np.zeros(len(frame), dtype=np.intp), ("all",))
    if variables:
        groups = as_factor(_evaluate(variables[0], frame)).drop_unused_levels()
        if len(groups.levels) < 2:
            raise variables[0].make_error("single-level")
    outcomes = _read_outcomes(response, frame, success) * _read_weights(weights, frame)[:, None]
    outcomes[np.isnan(outcomes).any(axis=1)] = np.nan
    factors = {
        variables[0].text if variables else "group": Factor(groups.codes.repeat(2), groups.levels),
        "outcome" if variables and variables[0].text != "outcome" else "result": Factor(
            np.tile([0, 1], len(frame)), ("success", "failure")
        ),
    }
    name = " by ".join(node.text for node in (response, *variables))
    return replace(tabulate_factors(factors, outcomes.ravel()), name=name)


def _read_outcomes(response: Node, frame: pd.DataFrame, success: str | float | None) -> Floats:
    """Each row's successes and failures."""
    value = _evaluate(response, frame)
    if isinstance(value, Matrix) and value.values.shape[1] == 2:
        return value.values
    factor = as_factor(value)
    if success is None and len(factor.levels) != 2:
        raise SampleError(f"{response.text} has {len(factor.levels)} levels, not 2; name one of them as `success`.")
    level = factor.levels[1] if success is None else as_label(read_column(pd.DataFrame({"x": [success]}), "x"))
    if level not in factor.levels:
        raise make_unknown_level_error(level, factor.levels)
    is_success = np.where(factor.codes < 0, np.nan, factor.codes == factor.levels.index(level))
    return np.column_stack([is_success, 1 - is_success])


def _split_formula(formula: str) -> tuple[Node | None, list[Node]]:
    def list_summands(node: Node) -> list[Node]:
        if node.kind == "binary" and node.value == "+":
            return [summand for operand in node.operands for summand in list_summands(operand)]
        if node.kind in ("binary", "unary"):
            raise node.make_error("invalid-term")
        return [] if node.text == "1" else [node]

    parsed = parse_formula(formula)
    return parsed.response, list_summands(parsed.right)


def _evaluate(node: Node, frame: pd.DataFrame) -> Value:
    return Evaluator().evaluate_variable(node, frame)


def read_numbers(node: Node, frame: pd.DataFrame) -> Floats:
    if isinstance(value := _evaluate(node, frame), Factor):
        raise node.make_error("needs-numbers")
    if np.isinf(numbers := as_numbers(value)).any():
        raise node.make_error("not-finite", {"row": int(np.isinf(numbers).argmax()) + 1})
    return numbers


def _read_weights(name: str | None, frame: pd.DataFrame) -> Floats:
    return as_numbers(read_column(frame, name)) if name else np.ones(len(frame))


def _create_form_error(formula: str, expected_forms: str) -> SampleError:
    return SampleError(f"This test does not take the formula “{formula}”. Write it as {expected_forms}.")
