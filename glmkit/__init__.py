"""R's formulas, design matrices and regression models, for pandas. See docs/glmkit.md."""

from glmkit import plots
from glmkit.designs.matrix import Design, design, model_matrix
from glmkit.errors import (
    ConvergenceError,
    DataError,
    FormulaError,
    GlmError,
    InvalidResponseError,
    SeparationError,
    SingularFitError,
    UnknownColumnError,
    UnknownLevelError,
    UsageError,
)
from glmkit.models.categorical import MultinomialModel, OrdinalModel
from glmkit.models.comparison import Comparison
from glmkit.models.glm.results import Model
from glmkit.models.mixed.results import MixedModel
from glmkit.models.registry import compare, fit
from glmkit.models.results import FittedModel
from glmkit.models.zero_counts import HurdleModel, ZeroInflatedModel

__all__ = [
    "Comparison",
    "ConvergenceError",
    "DataError",
    "Design",
    "FittedModel",
    "FormulaError",
    "GlmError",
    "HurdleModel",
    "InvalidResponseError",
    "MixedModel",
    "Model",
    "MultinomialModel",
    "OrdinalModel",
    "SeparationError",
    "SingularFitError",
    "UnknownColumnError",
    "UnknownLevelError",
    "UsageError",
    "ZeroInflatedModel",
    "compare",
    "design",
    "fit",
    "model_matrix",
    "plots",
]
