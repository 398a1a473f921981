"""Finds sums and products of columns that hold in every row, such as gain = after - before or bmi = kg / m²."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmkit.models.simulation.precision import count_decimals, get_rounding_error, to_float_array
from glmkit.variables.values import Floats

MIN_RESIDUAL_DF = 4
# Relative to the standard deviation of the source column.
MAX_RESIDUAL_SD = 0.05
# A column belongs to a relation only if leaving it out multiplies the residuals by this much.
MIN_RESIDUAL_RATIO = 3
MIN_COMPLETE_FRACTION = 0.5


@dataclass(frozen=True)
class Relation:
    """The sum of each column, or of its logarithm, times its coefficient is constant. It is solved for `target`."""

    target: str
    coefficients: dict[str, float]
    is_logarithmic: bool

    def solve_target(self, original: pd.DataFrame, frame: pd.DataFrame) -> Floats | None:
        """None if no possible value fits `frame`, as when a part would have to be negative to give a total."""
        recorded = to_float_array(original[self.target])
        scale = np.log if self.is_logarithmic else np.positive
        change = np.zeros(len(frame))
        with np.errstate(all="ignore"):
            for name in self.coefficients.keys() - {self.target}:
                before, after = to_float_array(original[name]), to_float_array(frame[name])
                difference = np.where(np.isnan(before) | (before == after), 0, scale(after) - scale(before))
                change -= self.coefficients[name] / self.coefficients[self.target] * difference
            solved = recorded * np.exp(change) if self.is_logarithmic else recorded + change
        if (decimals := count_decimals(recorded)) is not None:
            solved = solved.round(decimals)
        present = solved[~np.isnan(recorded)]
        is_possible = np.isfinite(present).all() and (present.min() >= 0 or np.nanmin(recorded) < 0)
        return solved if is_possible else None


def find_relations(source: str, columns: Mapping[str, Floats], fixed: Collection[str]) -> Iterator[Relation]:
    """The relations between `source` and other `columns`, each solved for its last column that is not `fixed`."""
    if len(np.unique(columns[source][np.isfinite(columns[source])])) <= 2:
        return
    fixed, remaining = {*fixed, source}, dict(columns)
    for is_logarithmic in (False, True):
        candidates = dict(remaining)
        while coefficients := _fit_relation(source, candidates, fixed, is_logarithmic):
            others = [name for name in candidates if name in coefficients and name != source]
            if free := [name for name in others if name not in fixed]:
                yield Relation(free[-1], coefficients, is_logarithmic)
                fixed.update(others)
                del remaining[free[-1]]
            del candidates[(free or others)[-1]]


def _fit_relation(
    source: str, columns: Mapping[str, Floats], fixed: Collection[str], is_logarithmic: bool
) -> dict[str, float] | None:
    """The coefficients of a minimal set of columns that gives `source` to within their rounding."""
    with np.errstate(all="ignore"):
        values = {name: np.log(column) if is_logarithmic else column for name, column in columns.items()}
    rows = np.isfinite(values[source])
    required_count = max(MIN_COMPLETE_FRACTION * rows.sum(), MIN_RESIDUAL_DF + 2)
    names: list[str] = []
    for name, column in values.items():
        complete = rows & np.isfinite(column)
        has_enough_rows = complete.sum() >= max(required_count, len(names) + MIN_RESIDUAL_DF + 2)
        if name != source and has_enough_rows and np.ptp(column[complete]) > 0:
            names.append(name)
            rows = complete
    if not names or not np.ptp(values[source][rows]):
        return None
    spreads = {name: values[name][rows].std() or 1.0 for name in (source, *names)}
    scores = {name: (values[name][rows] - values[name][rows].mean()) / spreads[name] for name in spreads}

    def fit_regression(predictors: list[str]) -> tuple[Floats, Floats]:
        matrix = np.column_stack([scores[name] for name in predictors])
        slopes = np.linalg.lstsq(matrix, scores[source], rcond=1e-10)[0]
        return slopes, scores[source] - matrix @ slopes

    def estimate_residual_sd(predictors: list[str]) -> float:
        if not predictors:
            return 1.0
        return float(np.linalg.norm(fit_regression(predictors)[1]) / np.sqrt(rows.sum() - len(predictors) - 1))

    if (residual_sd := estimate_residual_sd(names)) > MAX_RESIDUAL_SD:
        return None
    # Of equivalent columns, the fixed ones and then the earlier ones are retained.
    for name in sorted(names, key=lambda name: (name in fixed, -names.index(name))):
        reduced = [other for other in names if other != name]
        if estimate_residual_sd(reduced) < MIN_RESIDUAL_RATIO * residual_sd + 1e-9:
            names = reduced
    slopes, residuals = fit_regression(names)
    coefficients = {source: -1 / spreads[source]} | {
        name: float(slope / spreads[name]) for name, slope in zip(names, slopes, strict=True)
    }
    tolerance = sum(
        abs(coefficient) * get_rounding_error(columns[name])[rows] / (columns[name][rows] if is_logarithmic else 1)
        for name, coefficient in coefficients.items()
    )
    # The fitted coefficients have errors of their own, of the order of the mean rounding error.
    return coefficients if (abs(residuals) <= tolerance + np.mean(tolerance)).all() else None
