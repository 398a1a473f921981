"""The registry of model types: how each class of glmkit fit serves as a source."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from glmkit import HurdleModel, MixedModel, Model, MultinomialModel, OrdinalModel, ZeroInflatedModel
from grading.sources.extended_models.categorical import MultinomialExpressions, OrdinalExpressions
from grading.sources.extended_models.draws import find_draw_error
from grading.sources.extended_models.mixed import MixedExpressions
from grading.sources.extended_models.zero_counts import TwoPartExpressions
from grading.sources.fit_expressions import FitExpressions
from grading.sources.rules import find_design_change


@dataclass(frozen=True, slots=True)
class ModelAdapter:
    create_result: Callable[[str, Any], Any]  # from the model's name and fit, which it keeps as `name` and `model`
    find_draw_error: Callable[[Any, Any], str | None]  # from the results on drawn data and on the author's data


_ADAPTERS_BY_MODEL_CLASS: dict[type, ModelAdapter] = {
    Model: ModelAdapter(FitExpressions, find_design_change),
    OrdinalModel: ModelAdapter(OrdinalExpressions, find_draw_error),
    MultinomialModel: ModelAdapter(MultinomialExpressions, find_draw_error),
    ZeroInflatedModel: ModelAdapter(TwoPartExpressions, find_draw_error),
    HurdleModel: ModelAdapter(TwoPartExpressions, find_draw_error),
    MixedModel: ModelAdapter(MixedExpressions, find_draw_error),
}


def get_model_adapter(model: object) -> ModelAdapter:
    return _ADAPTERS_BY_MODEL_CLASS[type(model)]
