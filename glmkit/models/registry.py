"""The registered model types, and the functions that dispatch to them."""

from typing import Any

from glmkit.designs.matrix import NewData, as_frame
from glmkit.errors import UsageError, require_option
from glmkit.models import categorical, glm, mixed, zero_counts
from glmkit.models.comparison import Comparison
from glmkit.models.model_type import ModelType
from glmkit.models.results import FittedModel
from glmkit.models.subsets import select_rows

# The first entry that has the family and accepts the formula is used.
MODEL_TYPES: list[ModelType] = [
    mixed.MODEL_TYPE,
    glm.MODEL_TYPE,
    categorical.MULTINOMIAL_TYPE,
    categorical.ORDINAL_TYPE,
    zero_counts.ZERO_INFLATED_TYPE,
    zero_counts.HURDLE_TYPE,
]


def find_model_type(formula: str, family: str) -> ModelType:
    require_option("family", family, dict.fromkeys(name for entry in MODEL_TYPES for name in entry.links))
    return next(entry for entry in MODEL_TYPES if family in entry.links and entry.accepts_formula(formula))


def fit(
    formula: str,
    frame: NewData,
    family: str = "gaussian",
    link: str | None = None,
    weights: str | None = None,
    subset: str | None = None,
) -> Any:
    """Return a `FittedModel` whose class depends on `family` and `formula`. `weights` names a column.

    `subset` is a condition in R's syntax. The model's `data` then holds the rows that satisfy it.
    """
    model_type = find_model_type(formula, family)
    links = model_type.links[family]
    link = links[0] if link is None else link
    require_option(f"link of the {family} family", link, links)
    data = as_frame(frame).copy(deep=False) if subset is None else select_rows(as_frame(frame), subset, formula)
    return model_type.results_class(formula, data, family, link, weights)


def compare(smaller: FittedModel, larger: FittedModel) -> Comparison:
    """Test `smaller` against `larger`, in which it must be nested."""
    model_type = next(entry for entry in MODEL_TYPES if isinstance(larger, entry.results_class))
    if not isinstance(smaller, (model_type.results_class, *model_type.nested_classes)):
        raise UsageError("not-nested", {"reason": "their families or links differ"})
    return model_type.compare(smaller, larger)
