"""Models of a categorical response: nnet::multinom() and MASS::polr()."""

from glmkit.models.categorical.multinomial import MultinomialModel
from glmkit.models.categorical.ordinal import LATENT_DISTRIBUTIONS, OrdinalModel
from glmkit.models.likelihood.comparisons import compare_likelihoods
from glmkit.models.model_type import ModelType

MULTINOMIAL_TYPE = ModelType(MultinomialModel, {"multinomial": ["logit"]}, compare_likelihoods)
ORDINAL_TYPE = ModelType(OrdinalModel, {"ordinal": list(LATENT_DISTRIBUTIONS)}, compare_likelihoods)
