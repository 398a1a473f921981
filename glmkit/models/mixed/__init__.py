"""Linear and generalized linear mixed models, as lme4's lmer() and glmer() fit them."""

from glmkit.formula.parser import parse_formula
from glmkit.formula.random_effects import has_random_effects
from glmkit.models.glm.model import GlmFit
from glmkit.models.mixed.comparisons import compare_mixed
from glmkit.models.mixed.results import MixedModel
from glmkit.models.model_type import ModelType

MODEL_TYPE = ModelType(
    results_class=MixedModel,
    links={"gaussian": ("identity",), "binomial": ("logit", "probit", "cloglog"), "poisson": ("log",)},
    compare=compare_mixed,
    accepts_formula=lambda formula: has_random_effects(parse_formula(formula)),
    nested_classes=(GlmFit,),
)
