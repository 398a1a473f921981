"""Models of counts with a separate part for the zeros: pscl::zeroinfl() and pscl::hurdle()."""

from glmkit.models.likelihood.comparisons import compare_likelihoods
from glmkit.models.model_type import ModelType
from glmkit.models.zero_counts.hurdle import HurdleModel
from glmkit.models.zero_counts.inflated import ZeroInflatedModel

ZERO_INFLATED_TYPE = ModelType(
    ZeroInflatedModel, {"zeroinfl.poisson": ["log"], "zeroinfl.negbin": ["log"]}, compare_likelihoods
)
HURDLE_TYPE = ModelType(HurdleModel, {"hurdle.poisson": ["log"], "hurdle.negbin": ["log"]}, compare_likelihoods)
