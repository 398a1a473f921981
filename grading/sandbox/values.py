"""The language-independent values that represent a run's variables and plots.

The learner's code can forge any of them, so their shapes are validated here. Numbers may be NaN or infinite.
"""

import io
import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, model_validator
lazy import numpy as np
lazy from PIL.PngImagePlugin import PngImageFile

from grading.sandbox.inside.runtime import MAX_CELLS, MAX_TEXT_LENGTH

MAX_IMAGE_PIXELS = 4096
MAX_IMAGE_BYTES = 2**20
# Grading runs outside the run's limits, and takes time for each column, line and set of points.
MAX_COLUMNS = 1000
MAX_SERIES = 1000


def replace_nul(text: str) -> str:
    """PostgreSQL rejects NUL in text, so it is replaced by its symbol."""
    return text.replace("\0", "␀")


def _validate_png(png: bytes) -> bytes | None:

    try:
        image = PngImageFile(io.BytesIO(png))
        image.verify()
    except Exception:  # Pillow has no common exception class for a corrupt file.
        return None
    return png if max(image.size) <= MAX_IMAGE_PIXELS and len(png) <= MAX_IMAGE_BYTES else None


Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH), AfterValidator(replace_nul)]
Vector = Annotated[tuple[float, ...], Field(max_length=MAX_CELLS)]


class SerializedValue(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", val_json_bytes="base64", defer_build=True)


class Numbers(SerializedValue):
    """A scalar (shape `()`), vector or matrix, in row-major order. R has no scalars: its numbers have shape `(1,)`."""

    kind: Literal["numbers"] = "numbers"
    values: Vector
    shape: Annotated[tuple[Annotated[NonNegativeInt, Field(le=10**7)], ...], Field(max_length=2)]
    names: tuple[Text, ...] | None = None
    columns: tuple[Text, ...] | None = None

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if math.prod(self.shape) != len(self.values):
            raise ValueError("the shape does not fit the values")
        for axis, labels in enumerate([self.names, self.columns]):
            if labels is not None and self.shape[axis : axis + 1] != (len(labels),):
                raise ValueError("the names do not fit the shape")
        return self

    def to_array(self) -> np.ndarray:
        return np.array(self.values, dtype=float).reshape(self.shape)


class Frame(SerializedValue):
    """A data frame. A column is all numbers (NaN where missing) or all text (None where missing)."""

    kind: Literal["frame"] = "frame"
    columns: dict[Text, Vector | tuple[Text | None, ...]]
    names: tuple[Text, ...]
    index_columns: dict[Text, Vector | tuple[Text | None, ...]] | None = None  # the named levels of a pandas index

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        columns = [*self.columns.values(), *(self.index_columns or {}).values()]
        if any(len(column) != len(self.names) for column in columns):
            raise ValueError("the columns differ in length")
        return self

    def to_numbers(self) -> Numbers:
        """The columns that hold numbers, as a matrix."""
        numeric = {
            name: cells for name, cells in self.columns.items() if all(isinstance(cell, float) for cell in cells)
        }
        values = [cell for row in zip(*numeric.values(), strict=True) for cell in row]
        shape = (len(self.names), len(numeric))
        return Numbers.model_validate({"values": values, "shape": shape, "names": self.names, "columns": list(numeric)})


class LargeFit(SerializedValue):
    """Replaces the design of a fit with more than `MAX_DESIGN_CELLS` cells. `linear_predictor` includes the offset."""

    rank: NonNegativeInt
    linear_predictor: Vector


class FittedModel(SerializedValue):
    """A fit as R would hold it, on the rows that it used.

    Families and links have R's names; a Poisson or binomial fit whose dispersion was estimated is quasipoisson or
    quasibinomial. A binomial `response` and `fitted` are proportions, and the trials are part of `weights`.
    `design.columns` names the coefficients as the learner's library does. R leaves NaN for an aliased one.

    With `large_fit`, `design` has no rows and `fitted` is empty. If such a fit has more than `MAX_FIT_ROWS` rows, those
    with the same response, offset and linear predictor are merged, and their weights summed.
    """

    kind: Literal["model"] = "model"
    family: Text
    link: Text
    formula: Text | None = None
    dispersion: float
    theta: float | None = None
    coefficients: Vector
    standard_errors: Vector
    design: Numbers
    response: Vector
    fitted: Vector
    offset: Vector
    weights: Vector
    large_fit: LargeFit | None = None

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        row_count, column_count = len(self.response), len(self.coefficients)
        design_shape = (0 if self.large_fit else row_count, column_count)
        if (
            self.design.shape != design_shape
            or self.design.columns is None
            or len(self.standard_errors) != column_count
        ):
            raise ValueError("the design does not fit the response and coefficients")
        predictions = self.large_fit.linear_predictor if self.large_fit else self.fitted
        if any(len(vector) != row_count for vector in (predictions, self.offset, self.weights)):
            raise ValueError("the vectors differ in length")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return self.design.columns or ()

    def get_linear_predictor(self) -> np.ndarray:
        if self.large_fit:
            return np.array(self.large_fit.linear_predictor)
        return self.design.to_array() @ np.nan_to_num(self.coefficients, nan=0) + np.array(self.offset)


class LikelihoodFit(SerializedValue):
    """A mixed, ordinal, multinomial, zero-inflated or hurdle fit. `family` and `link` have glmkit's names.

    For a mixed model, `loglik` omits the binomial coefficients, and under REML is that of an orthonormal design.
    """

    kind: Literal["likelihood"] = "likelihood"
    family: Text
    link: Text
    estimation: Literal["ml", "reml"] = "ml"
    loglik: float
    parameter_count: float
    observation_count: float  # including frequency weights and binomial trials
    response_mean: float | None = None  # of a mixed model's response, or of an ordinal model's category index
    coefficients: Vector  # without variances and theta
    covariance_parameter_count: float = 0
    level_counts: Vector = ()  # of each grouping factor; empty if unknown


class UnfittedModel(SerializedValue):
    """A statsmodels model whose `.fit()` was never called."""

    kind: Literal["unfitted"] = "unfitted"
    type: Text


class Other(SerializedValue):
    """Any other type, or a value over the size limits. `text` is the start of a string, and otherwise None."""

    kind: Literal["other"] = "other"
    type: Text
    text: Text | None = None
    items: Annotated[tuple[Text | None, ...], Field(max_length=MAX_CELLS)] | None = None  # of a vector of text


AnyValue = Numbers | Frame | FittedModel | LikelihoodFit | UnfittedModel | Other


def _enforce_size_limits(value: AnyValue) -> AnyValue:
    match value:
        case Frame():
            row_count, column_count = len(value.names), len(value.columns)
        case FittedModel():
            row_count, column_count = value.design.shape
        case Numbers(shape=(row_count, column_count)):
            pass
        case _:
            return value
    return (
        value
        if column_count <= MAX_COLUMNS and row_count * max(column_count, 1) <= MAX_CELLS
        else Other(type=value.kind)
    )


Value = Annotated[AnyValue, Field(discriminator="kind"), AfterValidator(_enforce_size_limits)]


class Series(SerializedValue):
    """One set of points, or one line in the order drawn, in data coordinates. NaN marks a gap."""

    x: Vector
    y: Vector

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.x) != len(self.y):
            raise ValueError("x and y differ in length")
        return self


def _keep_longest_series(layers: tuple[Series, ...]) -> tuple[Series, ...]:
    if len(layers) <= MAX_SERIES:
        return layers
    return tuple(sorted(layers, key=lambda layer: -len(layer.x))[:MAX_SERIES])


class Plot(SerializedValue):
    """One figure, with the points and lines of all its panels. `png` is None where nothing was drawn."""

    png: Annotated[bytes, AfterValidator(_validate_png)] | None = None
    points: Annotated[tuple[Series, ...], AfterValidator(_keep_longest_series)] = ()
    lines: Annotated[tuple[Series, ...], AfterValidator(_keep_longest_series)] = ()
