"""Grades a fitted model by its family, link, design and fitted values, and grades a design matrix."""

from dataclasses import replace

import numpy as np

from glmkit.fitting.families import get_family
from grading.core.schema import SpecError
from grading.core.verdicts import PartVerdict
from grading.designs import Coding, diagnose_design, spans_columns
from grading.draws.context import BuildContext
from grading.kinds.code.checks.likelihood_fits import build_likelihood_key
from grading.kinds.code.checks.numbers import extract_numbers
from grading.kinds.code.keys import LikelihoodKey, MatrixKey, ModelKey
from grading.kinds.code.tolerances import ToleranceConfig
from grading.sandbox import FittedModel, LikelihoodFit, UnfittedModel, Value
from grading.sandbox.inside.runtime import MAX_CELLS
from grading.sources.extended_models.base import ExtendedExpressions

# The linear predictor must be within both: a fraction of its range, and a fraction of its standard error.
LEAST_SQUARES_TOLERANCES = (1e-4, 0.01)
IRLS_TOLERANCES = (1e-3, 0.05)
# statsmodels stops a negative binomial fit much sooner than any other.
NEGATIVE_BINOMIAL_TOLERANCES = (5e-3, 0.1)
DISPERSION_TOLERANCE = 5e-3
THETA_TOLERANCE = 0.02


def build_matrix(name: str, context: BuildContext, coding: Coding) -> MatrixKey:
    matrix = context.get_model(name).design.matrix
    if matrix.size > MAX_CELLS:
        raise SpecError((), f"The design has {matrix.size} cells; a design check allows {MAX_CELLS}. Check the model.")
    return _make_matrix_key(matrix, coding)


def _make_matrix_key(matrix: np.ndarray, coding: Coding) -> MatrixKey:
    return MatrixKey(tuple(map(tuple, matrix.tolist())), coding)


def build_model(name: str, context: BuildContext, coding: Coding) -> ModelKey | LikelihoodKey:
    if isinstance(fit := context.get_fit(name), ExtendedExpressions):
        return build_likelihood_key(fit, coding)
    model = context.get_model(name)
    vectors = (model.response, model.prior_weights, model.offset, model.linear_predictor)
    response, weights, offset, predictor = (tuple(vector.tolist()) for vector in vectors)
    matrix = _make_matrix_key(model.design.matrix, coding)
    coefficients = tuple(model.params.fillna(0).tolist()) if coding == "same" else ()
    return ModelKey(
        model.family, model.link, model.theta, model.rank, response, weights, offset, predictor, matrix, coefficients
    )


def grade_matrix(key: MatrixKey, value: Value) -> PartVerdict:
    numbers = extract_numbers(value)
    if numbers is None or len(numbers.shape) != 2 or not numbers.values:
        return PartVerdict.incorrect("not-a-matrix")
    actual, expected = numbers.to_array(), np.array(key.rows)
    if not np.isfinite(actual).all():
        return PartVerdict.incorrect("not-finite-value")
    if len(actual) != len(expected):
        return PartVerdict.incorrect("wrong-rows")
    diagnosis = diagnose_design(expected, actual, key.coding)
    # In a balanced table another reference level looks like a row permutation, so permutations are not tried for it.
    if diagnosis in (None, "wrong-reference", "other-coding"):
        return PartVerdict.incorrect(diagnosis) if diagnosis else PartVerdict.correct()
    orders = [_find_row_order(expected, actual)] if len(np.unique(expected)) > 2 else []
    if numbers.names and all(name.isdecimal() for name in numbers.names):
        orders.append(np.argsort([int(name) for name in numbers.names]))
    if any(diagnose_design(expected, actual[order], key.coding) is None for order in orders):
        return PartVerdict.correct()
    return PartVerdict.incorrect(diagnosis)


def grade_model(key: ModelKey, value: Value, config: ToleranceConfig) -> PartVerdict:
    if isinstance(value, LikelihoodFit):
        if value.family == key.family:
            return PartVerdict.incorrect("wrong-random-effects")
        return PartVerdict.incorrect("wrong-family", {"family": value.family[:40]})
    if not isinstance(value, FittedModel):
        return PartVerdict.incorrect("not-fitted" if isinstance(value, UnfittedModel) else "not-a-model")
    diagnosis = _diagnose_model(key, value, config.multiplier)
    parameters: dict[str, dict[str, str | bool]] = {
        "wrong-family": {"family": value.family[:40]},
        "wrong-link": {"link": value.link[:40]},
        "wrong-response": {"is_binomial": key.family in ("binomial", "quasibinomial")},
    }
    return PartVerdict.incorrect(diagnosis, parameters.get(diagnosis)) if diagnosis else PartVerdict.correct()


class ReferenceFit:
    """The statistics that follow from a stored key."""

    def __init__(self, key: ModelKey) -> None:
        self.key, self.design, self.weights = key, np.array(key.matrix.rows), np.array(key.weights)
        self.predictor = np.array(key.linear_predictor)
        family = get_family(key.family, key.link)
        family = replace(family, theta=key.theta) if key.theta else family
        with np.errstate(all="ignore"):
            mean = family.link.inverse(self.predictor)
            variance = family.variance(mean)
            self._squared_residuals = (np.array(key.response) - mean) ** 2 / variance
            self._working_weights = np.nan_to_num(self.weights * family.link.slope(self.predictor) ** 2 / variance)
        self.is_quasi = family.is_quasi
        self.dispersion = self.estimate_dispersion(self.weights) if family.estimates_dispersion else 1.0

    def estimate_dispersion(self, weights: np.ndarray) -> float:
        """Zero for a saturated fit."""
        df_residual = np.count_nonzero(self.weights) - self.key.rank
        return float(np.nansum(weights * self._squared_residuals) / df_residual) if df_residual > 0 else 0.0

    def get_tolerance(self) -> float:
        """For the linear predictor."""
        key, magnitude, spread = self.key, np.abs(self.predictor).max(), np.ptp(self.predictor)
        is_linear = (key.family, key.link) == ("gaussian", "identity")
        range_fraction, error_fraction = (
            NEGATIVE_BINOMIAL_TOLERANCES if key.theta else LEAST_SQUARES_TOLERANCES if is_linear else IRLS_TOLERANCES
        )
        # The mean leverage is rank / rows, so this is the standard error of a typical row.
        error = np.sqrt(self.dispersion * key.rank / self._working_weights.sum())
        tolerance = min(range_fraction * (spread + magnitude / 100), error_fraction * error)
        # For a linear predictor that is zero throughout. That of a reciprocal link never is, however small.
        zero = 0.0 if key.link in ("inverse", "1/mu^2") else 1e-9 * min(1, np.abs(key.response).max())
        return float(tolerance + 1e-6 * spread + 1e-11 * magnitude + zero)


def _diagnose_model(key: ModelKey, model: FittedModel, multiplier: float) -> str | None:
    if model.family != key.family:
        return "wrong-family"
    if model.link != key.link:
        return "wrong-link"
    if not _is_finite(model):
        return "wrong-estimates"
    reference, predictor, rank = ReferenceFit(key), model.get_linear_predictor(), _get_rank(model)
    is_theta_correct = key.theta is None or abs((model.theta or 0) / key.theta - 1) <= multiplier * THETA_TOLERANCE
    tolerance = multiplier * reference.get_tolerance()
    is_same_fit = is_theta_correct and rank == key.rank and _has_same_predictions(key, model, predictor, tolerance)
    if is_same_fit:
        if key.matrix.coding == "same" and (diagnosis := _diagnose_coding(reference, model)):
            return diagnosis
        return _diagnose_dispersion(reference, model, multiplier)
    return _diagnose_terms(reference, model, rank) or ("wrong-estimates" if is_theta_correct else "wrong-theta")


def has_same_terms(key: ModelKey, model: FittedModel) -> bool:
    """Whether `model` has the key's rows, response, weights, offset and terms, whatever its family and link."""
    return _is_finite(model) and _diagnose_terms(ReferenceFit(key), model, _get_rank(model)) is None


def _is_finite(model: FittedModel) -> bool:
    with np.errstate(all="ignore"):
        predictor = model.get_linear_predictor()
    vectors = (model.design.to_array(), predictor, model.response, model.weights, model.offset)
    return bool(model.response and model.coefficients) and all(np.isfinite(vector).all() for vector in vectors)


def _get_rank(model: FittedModel) -> int:
    return model.large_fit.rank if model.large_fit else _compute_rank(model.design.to_array())


def _diagnose_terms(reference: ReferenceFit, model: FittedModel, rank: int) -> str | None:
    key = reference.key
    if len(model.response) != len(key.response):
        return "wrong-rows"
    expected, actual = _align_rows(reference, model)
    for column, code in enumerate(["wrong-response", "wrong-weights", "wrong-offset"]):
        if not _is_same_column(expected[:, column], actual[:, column]):
            return code
    if model.large_fit:
        if rank > key.rank:
            return "extra-term"
        if rank < key.rank or not spans_columns(reference.design, actual[:, 3:] - actual[:, [2]]):
            return "missing-term"
        return None
    return diagnose_design(reference.design, actual[:, 3:], key.matrix.coding)


def _align_rows(reference: ReferenceFit, model: FittedModel) -> tuple[np.ndarray, np.ndarray]:
    """Each matrix has the response, weights and offset, and then the design or a large fit's linear predictor."""
    key, columns = reference.key, model.get_linear_predictor() if model.large_fit else model.design.to_array()
    expected = np.column_stack([key.response, key.weights, key.offset, reference.design])
    actual = np.column_stack([model.response, model.weights, model.offset, columns])
    is_aligned = _is_same_column(expected[:, 0], actual[:, 0])
    return expected, actual if is_aligned else actual[_find_row_order(expected, actual)]


def _is_same_column(expected: np.ndarray, actual: np.ndarray) -> bool:
    return bool(np.abs(expected - actual).max() <= _get_column_tolerance(expected))


def _get_column_tolerance(column: np.ndarray) -> float:
    """Relative to the range, so that neither the units nor a large mean affect it."""
    return float(1e-5 * np.ptp(column) + 1e-11 * np.abs(column).max())


def _diagnose_coding(reference: ReferenceFit, model: FittedModel) -> str | None:
    if not model.large_fit:
        if len(model.response) != len(reference.design):
            return None
        return diagnose_design(reference.design, _align_rows(reference, model)[1][:, 3:], "same")
    # Without the design, the coefficients identify the coding. R's NaN for an aliased one becomes 0 on both sides.
    expected = reference.key.coefficients
    if not expected:
        return None
    sorted_expected, sorted_actual = np.sort(expected), np.sort(np.nan_to_num(model.coefficients))
    tolerance = 1e-6 * np.abs(sorted_expected).max()
    is_same = len(expected) == len(sorted_actual) and np.allclose(sorted_actual, sorted_expected, 1e-2, tolerance)
    return None if is_same else "other-coding"


def _diagnose_dispersion(reference: ReferenceFit, model: FittedModel, multiplier: float) -> str | None:
    def is_submitted(dispersion: float) -> bool:
        return abs(model.dispersion - dispersion) <= multiplier * DISPERSION_TOLERANCE * dispersion + 1e-8

    if not (reference.is_quasi and reference.dispersion) or is_submitted(reference.dispersion):
        return None
    ignores_trials = model.family == "quasibinomial" and is_submitted(
        reference.estimate_dispersion(reference.weights > 0)
    )
    return "scale-ignores-trials" if ignores_trials else "wrong-dispersion"


def _compute_rank(design: np.ndarray) -> int:
    magnitudes = np.abs(design).max(axis=0)
    return int(np.linalg.matrix_rank(design / np.where(magnitudes > 0, magnitudes, 1)))


def _has_same_predictions(key: ModelKey, model: FittedModel, predictor: np.ndarray, tolerance: float) -> bool:
    """Whether the fits have the same weighted distribution of predictions.

    This is invariant to the coding, the row order and the grouping of trials.
    """
    is_count_family = key.family.endswith(("binomial", "poisson"))
    if not is_count_family and len(model.response) != len(key.response):
        return False
    offset, weights, key_offset = np.array(model.offset), np.array(model.weights), np.array(key.offset)
    expected, expected_weights = np.array(key.linear_predictor), np.array(key.weights)
    with np.errstate(all="ignore"):
        if not is_count_family:  # The dispersion absorbs any common factor of the weights.
            weights = weights * expected_weights.sum() / weights.sum()
        if _has_same_distribution(expected, expected_weights, predictor, weights, tolerance):
            return True
        if not key.family.endswith("poisson") or key.link != "log":
            return False
        # Counts with an offset and rates weighted by their exposure are one model, in any unit of exposure.
        expected_exposure, actual_exposure = expected_weights * np.exp(key_offset), weights * np.exp(offset)
        unit = expected_exposure.sum() / actual_exposure.sum()
        return _has_same_distribution(
            expected - key_offset,
            expected_exposure,
            predictor - offset - np.log(unit),
            actual_exposure * unit,
            tolerance,
        )


def _has_same_distribution(
    expected: np.ndarray, expected_weights: np.ndarray, actual: np.ndarray, weights: np.ndarray, tolerance: float
) -> bool:
    if not np.isclose(expected_weights.sum(), weights.sum(), rtol=1e-6):
        return False
    steps = [_compute_quantile_steps(*fit) for fit in ((expected, expected_weights), (actual, weights))]
    edges = np.unique(np.concatenate([[0], *(fractions for _, fractions in steps)]))
    midpoints = ((edges[:-1] + edges[1:]) / 2)[np.diff(edges) > 1e-9]
    expected_quantiles, actual_quantiles = (
        values[np.searchsorted(fractions, midpoints).clip(max=len(values) - 1)] for values, fractions in steps
    )
    return bool(np.all(np.abs(expected_quantiles - actual_quantiles) <= tolerance))


def _compute_quantile_steps(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(values)
    return values[order], np.cumsum(weights[order]) / weights.sum()


def _find_row_order(expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """The permutation of `actual` rows that best aligns them with `expected`, by the columns that both have."""
    sorted_expected, sorted_actual = np.sort(expected, axis=0), np.sort(actual, axis=0)
    shared: list[tuple[int, int]] = []
    for column in range(expected.shape[1]):
        matching = np.flatnonzero(
            (
                np.abs(sorted_actual - sorted_expected[:, [column]])
                <= _get_column_tolerance(sorted_expected[:, column])
            ).all(axis=0)
        )
        if unmatched := [other for other in matching if other not in dict(shared).values()]:
            shared.append((column, int(unmatched[0])))
    order = np.arange(len(actual))
    if shared:
        expected_columns, actual_columns = map(list, zip(*reversed(shared), strict=True))
        # Rounding removes floating-point error from the sort keys, in any units.
        origin, unit = sorted_expected[0, expected_columns], np.ptp(sorted_expected[:, expected_columns], axis=0)
        expected_keys, actual_keys = (
            ((columns - origin) / np.where(unit > 0, unit, 1)).round(9).T
            for columns in (expected[:, expected_columns], actual[:, actual_columns])
        )
        order[np.lexsort(expected_keys)] = np.lexsort(actual_keys)
    return order
