"""The `model` source: a glmkit fit of a formula to a table."""

from functools import partial
from typing import Any

from grading.sources.base import SourceInput, SourceSpec
from grading.sources.resampling import Resampler
lazy import glmkit
lazy from glmkit.models.registry import find_model_type
lazy from grading.sources.extended_models.draws import resample_groups
lazy from grading.sources.model_types import get_model_adapter

# Stored fingerprints include these fields even at their defaults. Never extend this tuple.
_ALWAYS_HASHED_MODEL_FIELDS = ("data", "formula", "family", "link", "weights")


class ModelSpec(SourceSpec):
    data: str
    formula: str
    family: str = "gaussian"
    link: str | None = None
    weights: str | None = None
    subset: str | None = None

    def list_files(self) -> tuple[str, ...]:
        return (self.data,)

    def compute_result(self, source_input: SourceInput) -> Any:
        model = glmkit.fit(
            self.formula, source_input.tables[self.data], self.family, self.link, self.weights, self.subset
        )
        return get_model_adapter(model).create_result(source_input.name, model)

    def find_draw_error(self, drawn: Any, original: Any) -> str | None:
        return get_model_adapter(original.model).find_draw_error(drawn, original)

    def get_resampler(self) -> Resampler:
        if find_model_type(self.formula, self.family).results_class is glmkit.MixedModel:
            return partial(resample_groups, formula=self.formula)
        return super().get_resampler()

    def dump_logic(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ALWAYS_HASHED_MODEL_FIELDS} | super().dump_logic()
