"""The profiled deviance of a linear mixed model: a function of the covariance parameters alone."""

from dataclasses import dataclass

import numpy as np

from glmkit.models.mixed.factorization import CrossProducts, Factorization
from glmkit.models.mixed.structure import RandomStructure
from glmkit.variables.values import Floats


@dataclass(frozen=True)
class LinearSolution:
    factorization: Factorization
    effects: Floats  # the random effects, then the fixed effects less their least-squares estimates
    penalized_sum_of_squares: float


class LinearDeviance:
    """The REML criterion if `is_reml`, else -2 times the log-likelihood. `response` excludes the offset."""

    def __init__(
        self, structure: RandomStructure, matrix: Floats, response: Floats, weights: Floats, is_reml: bool
    ) -> None:
        self.structure, self.is_reml = structure, is_reml
        self.df = len(response) - is_reml * matrix.shape[1]
        self._products = CrossProducts(structure, weights, matrix)
        # Working on least-squares residuals avoids cancellation when the mean is large.
        information = self._products.dense[structure.dense_size :, structure.dense_size :]
        self.least_squares_coefficients = np.linalg.solve(information, (weights * response) @ matrix)
        residuals = response - matrix @ self.least_squares_coefficients
        weighted = weights * residuals
        self._response_products = np.append(structure.multiply_transposed(weighted), weighted @ matrix)
        self.total_sum_of_squares = float(weighted @ residuals)
        self._constant = self.df * (1 + np.log(2 * np.pi / self.df)) - np.log(weights).sum()

    def solve(self, factors: list[Floats]) -> LinearSolution:
        factorization = Factorization(self._products, factors)
        effects = factorization.solve(self._response_products)
        return LinearSolution(factorization, effects, self.total_sum_of_squares - effects @ self._response_products)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        factors = self.structure.build_factors(parameters)
        solution = self.solve(factors)
        factorization, sum_of_squares = solution.factorization, solution.penalized_sum_of_squares
        deviance = factorization.compute_log_determinant(self.is_reml) + self.df * np.log(sum_of_squares)
        scores = self._response_products - self._products.multiply(solution.effects)
        gradients = [
            determinant_gradient - self.df / sum_of_squares * outer_product
            for determinant_gradient, outer_product in zip(
                factorization.differentiate_log_determinant(self.is_reml),
                self.structure.sum_outer_products(scores, scores),
                strict=True,
            )
        ]
        return float(deviance + self._constant), self.structure.apply_chain_rule(parameters, factors, gradients)
