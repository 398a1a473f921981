"""A lesson's fitted models with column labels and fixed covariate values, as displays need them."""

from collections.abc import Mapping
from dataclasses import dataclass

lazy import numpy as np
lazy import pandas as pd
lazy from numpy.typing import ArrayLike

from courses.content.displays.labels import ColumnLabels, Label, get_column_label
from courses.content.displays.schemas import sample_plotted_rows
from courses.content.displays.specs import XRangeSpec
from grading.core.schema import Cell, SpecError, add_error_path, create_unknown_name_error
lazy import glmkit

CURVE_POINT_COUNT = 120


@dataclass(frozen=True)
class ModelView:
    name: str
    model: glmkit.Model
    labels: ColumnLabels

    @property
    def plotted_rows(self) -> np.ndarray:
        """Indexes into the model's rows."""
        return sample_plotted_rows(np.flatnonzero(self.model.prior_weights > 0))

    @property
    def exposure(self) -> str | None:
        """The column of a rate model's offset(log(...))."""
        offsets = self.model.design.terms.offsets
        names = (
            name for name in self.model.design.predictors if list(offsets) == [f"offset(log({quote_column(name)}))"]
        )
        return next(names, None) if self.model.link == "log" else None

    def get_column(self, name: str, key: str) -> pd.Series:
        """Restricted to the rows that the model uses. `key` is the YAML key to report in an error."""
        if name not in self.model.data.columns:
            with add_error_path(key):
                raise create_unknown_name_error("column", name, self.model.data.columns)
        return self.model.data[name].iloc[self.model.design.rows]

    def get_numeric_column(self, name: str, key: str) -> np.ndarray:
        column = self.get_column(name, key)
        if not pd.api.types.is_numeric_dtype(column):
            raise SpecError((key,), f'"{name}" does not hold numbers. For a factor, use a "groups" display.')
        return column.to_numpy(dtype=float)

    def get_label(self, column: str) -> Label:
        return get_column_label(self.labels, column)

    def get_response_label(self, at: Mapping[str, Cell]) -> Label:
        response = self.model.design.formula.response
        assert response is not None
        names = list(response.names())
        if response.text.startswith("cbind("):
            return self.get_label(names[0]).model_copy(update={"phrase": "proportion"})
        label = self.get_label(names[0]) if response.text == quote_column(names[0]) else Label(text=response.text)
        if not self.exposure:
            return label
        unit, amount = self.get_label(self.exposure), at.get(self.exposure, 1)
        separator = " / " if amount == 1 else f" / {amount} "
        translations = {code: label.get_text(code) + separator + unit.get_text(code) for code in self.labels}
        return Label(text=label.text + separator + unit.text, translations=translations)

    def build_prediction_rows(self, varied: Mapping[str, ArrayLike | Cell], at: Mapping[str, Cell]) -> pd.DataFrame:
        for name in at:
            self.get_column(name, "at")
        unit = {self.exposure: 1} if self.exposure else {}
        return pd.DataFrame({**glmkit.plots.get_typical_row(self.model), **unit, **at, **varied})

    def get_observed(self, at: Mapping[str, Cell]) -> np.ndarray:
        """The response; for a rate model, scaled to the exposure that the fit is shown at."""
        if not self.exposure:
            return self.model.response
        return self.model.response / np.exp(self.model.offset) * float(at.get(self.exposure, 1))

    def get_x_range(self, spec: XRangeSpec) -> tuple[float, float]:
        x = self.get_numeric_column(spec.x, "x")
        start = np.nanmin(x) if spec.start is None else spec.start
        stop = np.nanmax(x) if spec.to is None else spec.to
        if not start < stop:
            raise SpecError((), f'The range of "{spec.x}" is empty. Give "from" below "to".')
        return float(start), float(stop)


def get_distinguishing_labels(views: list[ModelView]) -> list[Label]:
    """Of formula, family and link, only what the models differ in."""
    traits = [(view.model.design.formula.text, view.model.family, view.model.link) for view in views]
    differing = [index for index in range(3) if len({trait[index] for trait in traits}) > 1] or [1]
    return [Label(text=", ".join(trait[index] for index in differing), is_code=0 in differing) for trait in traits]


def quote_column(name: str) -> str:
    """Quotes the column name as a formula would."""
    return name if name.replace(".", "_").isidentifier() else f"`{name}`"
