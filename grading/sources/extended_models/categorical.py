"""The category probabilities of ordinal and multinomial models, as expressions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from glmkit import Design
from glmkit.variables.columns import read_column
from glmkit.variables.values import Factor, collate_labels
from grading.core.schema import Cell, SpecError, create_unknown_name_error
from grading.numbers.builders import build_sum
from grading.numbers.expressions import Expression
from grading.sources.extended_models.base import ExtendedExpressions, MistakenFit, Substitution, format_label
from grading.sources.extended_models.statsmodels_fits import fit_ordinal
from grading.sources.fit_expressions import LinearCombination
from grading.sources.software import interpolate_ordinal_limits


class CategoricalExpressions(ExtendedExpressions, ABC):
    @abstractmethod
    def build_probabilities(self, cells: Mapping[str, Any]) -> list[Expression]:
        """For each category, at the predictor values `cells`."""

    def has_same_response(self, other_model: Any) -> bool:
        """The order of the categories may differ, as between an ordinal and a multinomial model."""
        model = self.model
        if sorted(getattr(other_model, "categories", ())) != sorted(model.categories):
            return False
        order = [other_model.categories.index(category) for category in model.categories]
        is_same_weight = np.array_equal(model.prior_weights, other_model.prior_weights)
        return is_same_weight and np.array_equal(model.response, other_model.response[:, order])

    def get_category_index(self, cell: Cell) -> int:
        label = format_label(cell)
        if label not in self.model.categories:
            raise create_unknown_name_error("category", label, self.model.categories)
        return int(self.model.categories.index(label))


class OrdinalExpressions(CategoricalExpressions):
    def __init__(self, name: str, model: Any) -> None:
        super().__init__(name, model)
        self._interpolated_limits: dict[tuple[str, float], tuple[float, float] | None] = {}
        node = model.response_node
        while node.kind == "call" and len(node.operands) == 1 + node.keywords.count("ordered"):
            node = node.operands[0]
        if node.kind == "name" and isinstance(column := read_column(model.data, node.value), Factor) and column.is_text:
            levels = ", ".join(f'"{category}"' for category in model.categories)
            advice = f'List them under "factors" in course.yaml, or write ordered({node.text}, c({levels}))'
            raise SpecError(("formula",), f'The categories of "{node.text}" have no order. {advice} in their order.')

    def generate_statsmodels_substitutions(self) -> Iterator[Substitution]:
        if self.model.link in ("logit", "probit"):
            yield from self.substitute_statsmodels_fit(fit_ordinal)

    def get_interpolated_limits(self, name: str, level: float) -> tuple[float, float] | None:
        if name in self.list_slopes() and self.model.r_fit and (name, level) not in self._interpolated_limits:
            self._interpolated_limits[name, level] = interpolate_ordinal_limits(self.model, name, level)
        return self._interpolated_limits.get((name, level))

    def list_slopes(self) -> list[str]:
        return [name for name in self.estimates if name not in self.model.thresholds.index]

    def build_cumulative_predictors(self, cells: Mapping[str, Any]) -> list[Expression]:
        """The link of P(Y <= category), for each category but the last."""
        eta = self.build_combination(self.get_linear_predictor(cells))
        return [("-", self.get_coefficient(name), eta) for name in self.model.thresholds.index]

    def build_cumulative_probabilities(self, cells: Mapping[str, Any]) -> list[Expression]:
        """P(Y <= category), for each category but the last."""
        return [self.build_mean(predictor) for predictor in self.build_cumulative_predictors(cells)]

    def build_probabilities(self, cells: Mapping[str, Any]) -> list[Expression]:
        cumulative = self.build_cumulative_probabilities(cells)
        return [cumulative[0], *(("-", upper, lower) for lower, upper in pairwise([*cumulative, 1.0]))]

    def generate_mistaken_fits(self) -> Iterator[MistakenFit]:
        model, thresholds = self.model, self.model.thresholds
        signs = [1.0 if name in thresholds.index else -1.0 for name in self.estimates]
        yield MistakenFit("ordinal-sign", self.transform_estimates(np.diag(signs)))
        steps = zip(thresholds.index[1:], np.log(np.diff(thresholds)).tolist(), strict=True)
        unchanged = self.transform_estimates(np.eye(len(signs)))
        yield MistakenFit("threshold-increment", unchanged | {self.get_coefficient(name): step for name, step in steps})
        columns = [name for name in model.response_node.names() if name in model.data]
        is_text = len(columns) == 1 and model.data[columns[0]].dtype.kind not in "biuf"
        if is_text and collate_labels(model.categories) != model.categories:
            formula = f"factor(as.character(`{columns[0]}`)) ~ {model.design.formula.right.text}"
            if alphabetical := self.refit_model(formula, model.family, model.weights):
                yield MistakenFit("alphabetical-order", self.substitute_fit(alphabetical))
        yield from super().generate_mistaken_fits()


class MultinomialExpressions(CategoricalExpressions):
    convergence_error = 2e-3

    def list_linear_predictors(self, cells: Mapping[str, Any]) -> list[LinearCombination]:
        """The log odds of each other category against the baseline."""
        self.validate_cells(cells, self.model.predictors)
        return [self.encode_row(design, cells, prefix) for prefix, design in self.list_designs()]

    def build_odds(self, cells: Mapping[str, Any]) -> list[Expression]:
        """Of each category against the baseline, whose own are 1."""
        return [1.0, *(("exp", self.build_combination(linear)) for linear in self.list_linear_predictors(cells))]

    def build_probabilities(self, cells: Mapping[str, Any]) -> list[Expression]:
        odds = self.build_odds(cells)
        return [("/", category_odds, build_sum(odds)) for category_odds in odds]

    def generate_misread_coefficients(self) -> Iterator[MistakenFit]:
        logit_count = len(self.model.categories) - 1
        identity = np.eye(len(self.estimates) // logit_count)
        for index, category in enumerate(self.model.categories[1:]):
            contrasts = np.eye(logit_count)
            contrasts[:, index] = -1
            yield MistakenFit(
                "wrong-baseline", self.transform_estimates(np.kron(contrasts, identity)), {"name": category}
            )

    def list_designs(self) -> list[tuple[str, Design]]:
        others = self.model.categories[1:]
        return [(f"{category}:" if len(others) > 1 else "", self.model.design) for category in others]
