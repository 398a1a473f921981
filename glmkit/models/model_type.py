"""The registry entry that each model package exports."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from glmkit.models.comparison import Comparison
from glmkit.models.results import FittedModel


@dataclass(frozen=True)
class ModelType:
    results_class: type[FittedModel]
    # The links of each family, the default first.
    links: Mapping[str, Sequence[str]]
    # Takes the smaller and the larger model.
    compare: Callable[[Any, Any], Comparison]
    # Distinguishes model types that share a family.
    accepts_formula: Callable[[str], bool] = lambda formula: True
    # Other classes that `compare` accepts as the smaller model.
    nested_classes: tuple[type, ...] = ()
