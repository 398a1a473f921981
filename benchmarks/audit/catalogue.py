"""The value types that describe a data set and its models."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Model:
    response: str
    terms: str  # in R's syntax; comparisons drop the last term
    type: str = "linear"  # a key of MODEL_TYPES
    trials: str | None = None  # the column of binomial totals
    exposure: str | None = None  # the column whose logarithm is the offset
    weights: str | None = None
    success: str | None = None  # the level of a text response that counts as 1
    suffix: str = field(default="", repr=False)  # follows the terms in R: random effects, or a zero part

    @property
    def term_list(self) -> list[str]:
        return self.terms.split(" + ")

    @property
    def reduced_terms(self) -> str:
        return " + ".join(self.term_list[:-1]) or "1"

    @property
    def has_plain_response(self) -> bool:
        return self.response.isidentifier() and not (self.trials or self.success)

    def find_predictors(self, columns: list[str]) -> list[str]:
        return [name for name in dict.fromkeys(re.findall(r"\w+", self.terms)) if name in columns]


@dataclass(frozen=True)
class Dataset:
    name: str
    source: str  # an R expression that gives the table; dots in column names become underscores
    models: list[Model]
    traits: str = ""  # what makes the table awkward, as comma-separated labels
    identifier: str | None = None  # a column of unique values
    sample_rate: float = 1  # the fraction of probes to use, for tables on which each answer is slow
    # Further honest programs that assign the first model to `result`, by language.
    programs: dict[str, list[str]] = field(default_factory=dict)
