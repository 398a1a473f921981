"""Generalized linear models: R's glm() and MASS::glm.nb()."""

from glmkit.fitting.families import FAMILIES
from glmkit.models.glm.comparisons import compare
from glmkit.models.glm.results import Model
from glmkit.models.model_type import ModelType

MODEL_TYPE = ModelType(Model, {name: family.links for name, family in FAMILIES.items()}, compare)
