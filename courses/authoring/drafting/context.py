"""The facts about a fitted model that drafted exercises use."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import glmkit
from glmkit.formula.parser import parse_formula
from glmkit.formula.syntax import Node
from glmkit.models.categorical.base import CategoricalModel
from glmkit.models.zero_counts.base import TwoPartModel

COUNT_FAMILIES = ("poisson", "quasipoisson", "negative.binomial")

type RegressionModel = glmkit.Model | glmkit.MixedModel | CategoricalModel | TwoPartModel


@dataclass(frozen=True)
class Effect:
    coefficient: str
    step: float
    change: str  # a noun phrase for the comparison, to follow "for"
    fixed_terms_note: str  # a sentence on what is held fixed, or ""


@dataclass(frozen=True)
class DraftContext[M: RegressionModel = glmkit.Model]:
    """Describes a GLM. `extended_contexts` has a subclass for each other model type."""

    model: M
    table: str

    @property
    def design(self) -> glmkit.Design:
        return self.model.design

    @property
    def designs(self) -> list[glmkit.Design]:
        """One for each linear predictor."""
        return [self.design]

    @property
    def predictors(self) -> list[str]:
        """The columns that a prediction needs."""
        return list(dict.fromkeys(name for design in self.designs for name in design.predictors))

    @property
    def used_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.response.names(), *self.predictors, *filter(None, [self.model.weights])]))

    @property
    def coefficient_prefix(self) -> str:
        """What precedes the name of a column of `design` in the name of its coefficient."""
        return ""

    @property
    def response(self) -> Node:
        assert self.design.formula.response is not None
        return self.design.formula.response

    @property
    def is_binomial(self) -> bool:
        return self.model.family in ("binomial", "quasibinomial")

    @property
    def is_binary(self) -> bool:
        return self.is_binomial and bool(np.isin(self.model.response, (0, 1)).all())

    @property
    def is_linear(self) -> bool:
        return self.model.family == "gaussian" and self.model.link == "identity"

    @property
    def critical_value_text(self) -> str:
        """The multiplier of the standard error in a 95% interval."""
        return "the 97.5% quantile of t on the residual degrees of freedom" if self.is_linear else "1.96"

    @property
    def is_multiplicative(self) -> bool:
        return self.model.link in ("log", "logit")

    @property
    def mean(self) -> str:
        return "probability" if self.is_binomial else "mean"

    @property
    def effect_scale(self) -> str:
        """What a coefficient adds to or multiplies; followed by "of" and `outcome`."""
        return {"logit": "odds", "log": self.mean, "identity": self.mean}.get(self.model.link, "linear predictor")

    @property
    def outcome(self) -> str:
        """A noun phrase to follow "the mean of" or "the probability of"."""
        if not self.is_binomial:
            return quote_code(self.response.text)
        if levels := getattr(self.design.response, "levels", None):
            return f"{quote_code(self.response.text)} being other than {quote_code(levels[0])}"
        return quote_code(self.response.operands[0].text if self.response.value == "cbind" else self.response.text)

    @property
    def model_description(self) -> str:
        """The complete model specification, since an exercise may be assigned without its lesson."""
        model = self.model
        weights = f", weights {quote_code(model.weights)}" if model.weights else ""
        # Python and R collate case, signs and accents differently, and could choose different reference levels.
        references = "".join(
            f", reference {quote_code(levels[0])} for {quote_code(text)}"
            for text, levels in self.design.levels.items()
            if self.design.contrasts.get(text) == "contr.treatment" and levels[0] != min(levels)
        )
        return f"{quote_code(self.formula)} ({self.family_description}{weights}{references})"

    @property
    def family_description(self) -> str:
        return f"{self.model.family} family, {quote_code(self.model.link)} link"

    @property
    def formula(self) -> str:
        return parse_formula(self.model.formula).text

    def format_formula(self, term_labels: Sequence[str]) -> str:
        """The model's formula, with `term_labels` as the terms of `design`."""
        return f"{self.response.text} ~ {format_terms(self.design, term_labels)}"

    @cached_property
    def factor_columns(self) -> set[str]:
        nodes = (design.terms.variables[text] for design in self.designs for text in design.levels)
        return {name for node in nodes for name in node.names()}

    @cached_property
    def term_columns(self) -> list[str]:
        variables = self.design.terms.variables
        names = {name for term in self.design.terms.terms for text in term for name in variables[text].names()}
        return [name for name in self.design.predictors if name in names]

    @property
    def numeric_columns(self) -> list[str]:
        return [
            name
            for name in self.term_columns
            if name not in self.factor_columns and len(self.get_unique_values(name)) > 2
        ]

    @property
    def group_columns(self) -> list[str]:
        return [name for name in self.term_columns if name not in self.numeric_columns]

    def get_unique_values(self, column: str) -> list[Any]:
        return self.model.data[column].iloc[self.design.rows].drop_duplicates().sort_values().tolist()

    @cached_property
    def case(self) -> dict[str, Any]:
        """An observed row with a mid-range fitted value, so that its combination of values is realistic."""
        # A categorical model has a column of fitted values for each category.
        fitted = self.model.fitted.reshape(len(self.design.rows), -1)[:, -1]
        row = self.design.rows[np.argsort(fitted)[len(fitted) * 2 // 3]]
        cells = {name: self.model.data[name].iloc[[row]].tolist()[0] for name in self.predictors}
        return {name: cell if name in self.factor_columns else round_number(cell) for name, cell in cells.items()}

    def get_typical_values(self, column: str) -> list[float]:
        """Round values from the middle of a numeric column."""
        quantiles = np.quantile(self.get_unique_values(column), np.linspace(0.2, 0.8, 7), method="nearest")
        return list(dict.fromkeys(round_number(value) for value in quantiles.tolist()))

    @cached_property
    def effect(self) -> Effect | None:
        """The most interpretable coefficient; ties go to the largest absolute test statistic."""
        ranked = sorted(self._iter_effects(), key=lambda entry: entry[:2])
        return ranked[-1][2] if ranked else None

    @property
    def smaller_formula(self) -> str | None:
        """Without the last term, which no other term contains."""
        if not self.design.term_labels or (len(self.design.term_labels) == 1 and not self.design.has_intercept):
            return None
        return self.format_formula(self.design.term_labels[:-1])

    def _iter_effects(self) -> Iterator[tuple[int, float, Effect]]:
        terms, variables = self.design.terms.terms, self.design.terms.variables
        for index, (name, number) in enumerate(zip(self.design.columns, self.design.assign, strict=True)):
            coefficient = self.coefficient_prefix + name
            if not number or not np.isfinite(statistic := self.model.statistics.get(coefficient, np.nan)):
                continue
            term = terms[number - 1]
            columns = {column for text in term for column in variables[text].names()}
            overlapping_terms = [
                other for other in terms if any(columns & {*variables[text].names()} for text in other)
            ]
            is_main_effect_only = len(term) == 1 and overlapping_terms == [term]
            levels = self.design.levels.get(term[0], ())
            is_contrast = self.design.contrasts.get(term[0]) == "contr.treatment"
            if len(term) == 1 and is_contrast and self.design.assign.count(number) == len(levels):
                continue  # a per-group intercept is not a contrast
            step = 1.0 if levels else choose_step(float(np.std(self.design.matrix[:, index])))
            if is_main_effect_only and name == term[0]:
                rank, change = 2, f"a rise of {step:g} in {quote_code(name)}"
            elif is_main_effect_only and is_contrast:
                level = quote_code(name.removeprefix(term[0]))
                subject = term[0] if "cut" in term[0] or len(columns) > 1 else min(columns)
                rank, change = (
                    2,
                    f"the level {level} of {quote_code(subject)} against the reference {quote_code(levels[0])}",
                )
            else:
                rank, change = (
                    int(len(term) == 1),
                    f"a rise of {step:g} in the design matrix's column {quote_code(name)}",
                )
            others = "terms" if rank == 2 else "columns"
            fixed_terms_note = f" The other {others} are held fixed." if len(terms) > 1 or rank < 2 else ""
            yield rank, abs(float(statistic)), Effect(coefficient, to_int_if_integral(step), change, fixed_terms_note)


type AnyContext = DraftContext[Any]


def format_terms(design: glmkit.Design, term_labels: Sequence[str]) -> str:
    """The right side of a formula, with the offsets and intercept of `design`."""
    return " + ".join([*term_labels, *design.terms.offsets] or ["1"]) + ("" if design.has_intercept else " - 1")


def quote_code(text: object) -> str:
    """Formats `text` as Markdown inline code, so that the author's data cannot be parsed as markup."""
    formatted = str(text).upper() if isinstance(text, bool) else " ".join(str(text).split())
    return "`" + formatted.replace("`", "'").replace("{{", "{ {") + "`"


def join_items(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def round_number(value: Any) -> Any:
    return to_int_if_integral(float(f"{value:.3g}")) if isinstance(value, float) else value


def choose_step(standard_deviation: float) -> float:
    return (
        1.0
        if 0.3 <= standard_deviation < 7 or not standard_deviation
        else 10.0 ** round(math.log10(standard_deviation))
    )


def to_int_if_integral(value: float) -> float:
    return int(value) if value.is_integer() else value
