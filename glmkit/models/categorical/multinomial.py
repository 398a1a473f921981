"""The baseline-category logit model of nnet::multinom()."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from glmkit.designs.matrix import NewData
from glmkit.errors import FormulaError, GlmError
from glmkit.fitting.basis import build_orthogonal_basis
from glmkit.fitting.newton import maximize_loglik
from glmkit.limits import MAX_CELLS, MAX_COLUMNS
from glmkit.models.categorical.base import CategoricalModel
from glmkit.models.formatting import format_legend
from glmkit.models.likelihood.parameters import ParameterMap
from glmkit.models.likelihood.r_optimizer import SQRT_EPSILON, ROptimizer, create_linear_parameterization
from glmkit.variables.values import Floats

MULTINOM_TOLERANCE = 1e-8


@dataclass(frozen=True)
class MultinomialObjective:
    """Observations are on the last axis, so that sums over categories add contiguous arrays."""

    columns: Floats
    weights: Floats
    sufficient_statistics: Floats  # a row for each category but the baseline

    def __call__(self, coordinates: Floats) -> tuple[float, Floats, Floats]:
        logit_count, column_count = self.sufficient_statistics.shape
        eta = coordinates.reshape(logit_count, column_count) @ self.columns
        shift = eta.max(axis=0, initial=0)
        probabilities = np.exp(eta - shift)
        totals = probabilities.sum(axis=0) + np.exp(-shift)
        probabilities /= totals
        loglik = coordinates @ self.sufficient_statistics.ravel() - self.weights @ (np.log(totals) + shift)
        gradient = self.sufficient_statistics - (probabilities * self.weights) @ self.columns.T
        information = np.empty((logit_count, column_count, logit_count, column_count))
        for first in range(logit_count):
            weighted = self.weights * probabilities[first]
            for second in range(first + 1):
                covariances = weighted * ((first == second) - probabilities[second])
                information[first, :, second] = information[second, :, first] = (
                    self.columns * covariances
                ) @ self.columns.T
        return float(loglik), gradient.ravel(), information.reshape(gradient.size, gradient.size)


class MultinomialModel(CategoricalModel):
    """The first category is the baseline. Parameters are named `category:column`, or `column` with two categories."""

    def get_predictor_spaces(self) -> list[tuple[Floats, Floats]]:
        return [(self.design.matrix, self.design.offset)]

    def summary(self) -> str:
        lines, column_count = self.format_header(), len(self.design.columns)
        for index, category in enumerate(self.categories[1:]):
            table = self._format_table(slice(index * column_count, (index + 1) * column_count), f"{category}:")
            lines += ["", f"Coefficients ({category} against {self.categories[0]}):", *table]
        return "\n".join([*lines, *format_legend(self.pvalues), "", *self._format_footer()])

    def _fit_parameters(self) -> None:
        design, logit_count = self.design, len(self.categories) - 1
        if design.terms.offsets:
            raise design.terms.variables[design.terms.offsets[0]].make_error(
                "unsupported-offset", {"family": self.family}
            )
        if logit_count * len(design.columns) > MAX_COLUMNS or logit_count * design.matrix.size > MAX_CELLS:
            raise FormulaError("too-large", {"columns": MAX_COLUMNS, "cells": MAX_CELLS})
        basis = build_orthogonal_basis(design.matrix[self._has_weight])
        weights, proportions = self.prior_weights[self._has_weight] / self._mean_weight, self.response[self._has_weight]
        columns = np.ascontiguousarray(basis.matrix.T)
        self._objective = MultinomialObjective(columns, weights, (proportions.T[1:] * weights) @ basis.matrix)
        prefixes = [f"{category}:" for category in self.categories[1:]] if logit_count > 1 else [""]
        self._parameter_map = ParameterMap.concatenate(
            [ParameterMap.from_basis(basis, [prefix + name for name in design.columns]) for prefix in prefixes]
        )
        marginal_logits = np.log(self._category_totals[1:] / self._category_totals[0])
        self._maximum = maximize_loglik(self._objective, np.outer(marginal_logits, columns.mean(axis=1)).ravel())
        if not self._maximum.is_converged:
            raise self._diagnose_separation(basis.matrix, proportions)

    def _emulate_r(self) -> tuple[Floats, Floats]:
        parameterize = create_linear_parameterization(self._parameter_map.estimable_rows)
        optimizer = ROptimizer(self._objective, self._mean_weight, parameterize, MULTINOM_TOLERANCE)
        coordinates, jacobian = parameterize(optimizer.minimize(np.zeros(self.parameter_count)))
        hessian = self._mean_weight * jacobian.T @ self._objective(coordinates)[2] @ jacobian
        # vcov() takes a generalized inverse, which drops the directions that an uncentred predictor makes small.
        return coordinates, jacobian @ np.linalg.pinv(hessian, SQRT_EPSILON, hermitian=True) @ jacobian.T

    def _diagnose_separation(self, matrix: Floats, proportions: Floats) -> GlmError:
        """Under separation, no observed category's predictor falls relative to any other category's."""
        category_count = len(self.categories)
        rows, observed = np.nonzero(proportions)
        if len(rows) * category_count * self.parameter_count > MAX_CELLS:
            return self._make_convergence_error()
        pairs, rivals = np.nonzero(observed[:, None] != np.arange(category_count))
        indicators = np.eye(category_count)[:, 1:]
        contrasts = indicators[observed[pairs]] - indicators[rivals]
        inequalities = (contrasts[:, :, None] * matrix[rows[pairs], None, :]).reshape(len(pairs), -1)
        return self._diagnose_divergence(inequalities, rows[pairs])

    def _predict_link(self, newdata: NewData | None) -> Floats:
        """A column of log odds against the baseline for each other category."""
        coefficients = self.params.to_numpy().reshape(len(self.categories) - 1, -1).T
        return self._compute_predictor(self.design, coefficients, newdata)[0]

    def _compute_probabilities(self, eta: Floats) -> Floats:
        return special.softmax(np.column_stack([np.zeros(len(eta)), eta]), axis=1)
