"""Columns derived from a response, such as a proportion next to its counts.

Unchanged, they would contradict a simulated response. Each is recomputed, or dropped if its rule is unknown or gives
impossible values.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from glmkit.models.simulation.precision import count_decimals, get_rounding_error, replace_values, to_float_array
from glmkit.models.simulation.relations import Relation, find_relations
from glmkit.variables.values import Floats

Rule = Callable[[Floats, Floats | float], Floats]

# A wide table has many column pairs to test; a few rows eliminate nearly all of them.
SCREENING_ROWS = slice(12)


def _make_rate_rule(base: int) -> Rule:
    return lambda y, other: base * y / other


# `other` is another column, or 1.
RULES: list[Rule] = [
    *map(_make_rate_rule, [1, 100, 1000, 10_000, 100_000, 1_000_000]),
    lambda y, other: other - y,
    lambda y, other: y * other,
    lambda y, other: y / (y + other),
    lambda y, other: np.log(y / other),
    lambda y, other: np.sqrt(y / other),
    lambda y, other: y - other,
    lambda y, other: y + other,
    lambda y, other: other / y,
    lambda y, other: 100 * y / (y + other),
    lambda y, other: 100 * (y - other) / other,
    lambda y, other: (y - other) / other,
]
# A fraction of the total or a z-score is linear in y too, but its constants depend on y.
UNARY_RULES: list[Rule] = [
    lambda y, _: y**2,
    lambda y, _: np.log1p(y),
    lambda y, _: np.log2(y),
    lambda y, _: np.log10(y),
    lambda y, _: y / np.nansum(y),
    lambda y, _: 100 * y / np.nansum(y),
    lambda y, _: y - np.nanmean(y),
    lambda y, _: (y - np.nanmean(y)) / np.nanstd(y, ddof=1),
    lambda y, _: (y - np.nanmean(y)) / np.nanstd(y),
    lambda y, _: np.nancumsum(y),
    lambda y, _: np.diff(y, prepend=np.nan),
    lambda y, _: np.append(np.nan, y[:-1]),
]
# With fewer rows, or fewer rows per bin, a column can be monotone in the response by chance.
MIN_MONOTONE_ROW_COUNT = 8
MIN_ROWS_PER_BIN = 3


@dataclass(frozen=True)
class ComputedColumn:
    name: str
    rule: Rule
    source: str
    other: str | None
    decimals: int | None

    @property
    def inputs(self) -> set[str]:
        return {self.source, self.other or self.source}

    def compute_values(self, frame: pd.DataFrame) -> Floats:
        exact = _apply_rule(
            self.rule, to_float_array(frame[self.source]), to_float_array(frame[self.other]) if self.other else 1.0
        )
        return exact if self.decimals is None else exact.round(self.decimals)


class DependentColumns:
    """Inferred from the data alone. `model_columns` are never treated as dependent."""

    def __init__(self, data: pd.DataFrame, responses: Sequence[str], model_columns: Collection[str]) -> None:
        self._data, self._response = data, responses[0]
        self._steps = _find_steps(data, responses, model_columns)
        explained = {*responses, *model_columns}
        for step in self._steps:
            explained |= {step.name, *step.inputs} if isinstance(step, ComputedColumn) else step.coefficients.keys()
        self._classes = self._classify_rows(data)
        self._splitting = [name for name in data.columns if name not in explained and self._is_splitting(data[name])]
        unexplained = [name for name in data.columns if name not in {*explained, *self._splitting}]
        predictors = [name for name in model_columns if name in data and name not in responses]
        self._binned = [name for name in unexplained if _is_binning(data, name, self._response, predictors)]
        self._untraceable = [
            name
            for name in unexplained
            if name not in self._binned
            and (_is_monotone(data, name, self._response, predictors) or _is_group_summary(data, name, self._response))
        ]

    def update(self, frame: pd.DataFrame, rng: np.random.Generator) -> None:
        """`frame` is the data with a new response."""
        dropped = set(self._untraceable)
        for step in self._steps:
            if isinstance(step, ComputedColumn):
                frame[step.name] = replace_values(frame[step.name], step.compute_values(frame))
                if dropped & step.inputs:
                    dropped.add(step.name)
            elif (solved := step.solve_target(self._data, frame)) is None or dropped & step.coefficients.keys():
                dropped.add(step.target)
            else:
                frame[step.target] = replace_values(frame[step.target], solved)
        for name in dropped:
            del frame[name]
        for name in self._binned:
            frame[name] = self._assign_bins(name, frame)
        if self._splitting:
            # A row whose outcome has changed takes these from a row that had that outcome.
            classes, donors = self._classify_rows(frame), np.arange(len(frame))
            for outcome in (0, 1):
                is_changed = (classes == outcome) & (self._classes != outcome)
                donors[is_changed] = rng.choice(np.flatnonzero(self._classes == outcome), is_changed.sum())
            frame[self._splitting] = self._data[self._splitting].take(donors).set_axis(frame.index)

    def _assign_bins(self, name: str, frame: pd.DataFrame) -> pd.Series:
        """For each row, the bin of the nearest observed response."""
        observed = self._data[[self._response, name]].dropna().sort_values(self._response)
        responses = to_float_array(observed[self._response])
        nearest = np.searchsorted((responses[1:] + responses[:-1]) / 2, to_float_array(frame[self._response]))
        return observed[name].take(nearest).set_axis(frame.index).where(frame[name].notna())

    def _classify_rows(self, frame: pd.DataFrame) -> Floats:
        """For each row, which of two outcomes it has, or whether its number is above zero."""
        column, observed = frame[self._response], self._data[self._response].dropna()
        is_upper = to_float_array(column) > 0 if is_numeric_dtype(column) else column.isin(observed[:1])
        return np.where(column.isna(), np.nan, is_upper)

    def _is_splitting(self, column: pd.Series) -> bool:
        """Whether `column` labels the two classes, or is a measure that was dichotomised to give the response."""
        lower, upper = (column[self._classes == outcome].dropna() for outcome in (0, 1))
        if lower.empty or upper.empty:
            return False
        if column.nunique() == 2:
            return not lower.isin(upper).any()
        if not is_numeric_dtype(column) or self._data[self._response].nunique() != 2:
            return False
        return not _is_row_numbering(column) and bool(lower.max() < upper.min() or upper.max() < lower.min())


def _is_row_numbering(column: pd.Series) -> bool:
    """In a table that is sorted by its response, the numbers of the rows or subjects are in that order too."""
    return bool(np.isin(np.diff(to_float_array(column)), (0, 1)).all())


def _is_binning(data: pd.DataFrame, name: str, response: str, predictors: Sequence[str]) -> bool:
    """Whether the column labels disjoint ranges of the response, as a letter grade does of a score."""
    complete = data[[name, response]].dropna()
    if not is_numeric_dtype(data[response]) or len(complete) < MIN_MONOTONE_ROW_COUNT:
        return False
    if not 2 <= complete[name].nunique() <= len(complete) / MIN_ROWS_PER_BIN:
        return False
    # A strong predictor separates the response too, and so does any column that is cut from that predictor.
    return _has_disjoint_ranges(data, name, response) and not any(
        _has_disjoint_ranges(data, name, predictor) for predictor in predictors
    )


def _has_disjoint_ranges(data: pd.DataFrame, name: str, measure: str) -> bool:
    complete = data[[name, measure]].dropna()
    if not is_numeric_dtype(complete[measure]):
        return bool(complete.groupby(measure)[name].nunique().max() == 1)
    ranges = complete.groupby(name)[measure].agg(["min", "max"]).sort_values("min").to_numpy()
    return bool((ranges[:-1, 1] < ranges[1:, 0]).all())


def _is_monotone(data: pd.DataFrame, name: str, response: str, predictors: Sequence[str]) -> bool:
    """Whether the column is in the order of the response, as a rank or a percentile is, and of no predictor."""

    def has_same_order(other: str) -> bool:
        complete = data[[other, name]].dropna()
        if not is_numeric_dtype(complete[other]) or complete.nunique().min() < MIN_MONOTONE_ROW_COUNT:
            return False
        first, second = to_float_array(complete[other]), to_float_array(complete[name])
        return any((np.diff(values[np.lexsort([values, first])]) >= 0).all() for values in (second, -second))

    if not is_numeric_dtype(data[name]) or _is_row_numbering(data[name]):
        return False
    return has_same_order(response) and not any(map(has_same_order, predictors))


def _is_group_summary(data: pd.DataFrame, name: str, response: str) -> bool:
    """Whether the rows that share a value of the column have that value as their mean, median or total response."""
    if not (is_numeric_dtype(data[name]) and is_numeric_dtype(data[response])):
        return False
    recorded, groups = (
        to_float_array(data[name]),
        pd.Series(to_float_array(data[response])).groupby(data[name].to_numpy()),
    )
    if not 2 <= groups.ngroups <= len(data) / 2 or np.isin(recorded, (0, 1)).all():
        return False
    summaries = (to_float_array(groups.transform(summary)) for summary in ("mean", "median", "sum"))
    return any(_is_within_tolerance(summary, recorded, get_rounding_error(recorded)) for summary in summaries)


def _find_steps(
    data: pd.DataFrame, responses: Sequence[str], model_columns: Collection[str]
) -> list[ComputedColumn | Relation]:
    """The steps that update the numeric columns, each after those that update its inputs."""
    numbers = {name: to_float_array(data[name]) for name in data.select_dtypes("number").columns}
    # Of two mutually dependent columns, the model's is held fixed, or else the earlier.
    names = sorted(numbers, key=lambda name: name not in model_columns)
    table = np.array([numbers[name] for name in names])
    tolerance = np.array([get_rounding_error(numbers[name]) for name in names])
    # Nearly any rule rounds to a binary column, so binary columns are excluded.
    resolved = {*responses, *model_columns, *(name for name in names if data[name].nunique() <= 2)}
    sources = [name for name in responses if name in numbers]
    steps: list[ComputedColumn | Relation] = []
    for source in sources:
        others = [None, *(name for name in names if name != source)]
        for other, rule in [*product([None], UNARY_RULES), *product(others, RULES)]:
            values = _apply_rule(rule, numbers[source], numbers[other] if other else 1.0)
            for index in np.flatnonzero(
                _is_within_tolerance(values[SCREENING_ROWS], table[:, SCREENING_ROWS], tolerance[:, SCREENING_ROWS])
            ):
                if names[index] not in {other, *resolved} and _is_within_tolerance(
                    values, table[index], tolerance[index]
                ):
                    steps.append(ComputedColumn(names[index], rule, source, other, count_decimals(table[index])))
                    sources.append(names[index])
                    resolved |= {names[index], other or source}
        # A relation that only restates an earlier step has no unresolved column, and is skipped.
        included = responses if source in responses else [source]
        columns = {name: numbers[name] for name in numbers if name in included or name not in sources}
        for relation in list(find_relations(source, columns, resolved)):
            steps.append(relation)
            sources.append(relation.target)
            resolved |= relation.coefficients.keys()
    return steps


def _apply_rule(rule: Rule, source: Floats, other: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        values = rule(source, other)
    return np.where(np.isfinite(values), values, np.nan)


def _is_within_tolerance(values: Floats, recorded: Floats, tolerance: Floats) -> np.ndarray:
    return np.asarray(((abs(values - recorded) <= tolerance) | np.isnan(recorded)).all(axis=-1))
