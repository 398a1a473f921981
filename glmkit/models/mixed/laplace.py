"""Laplace's approximation to the deviance of a generalized linear mixed model, and its gradient."""

from dataclasses import dataclass

import numpy as np

from glmkit.fitting.families import Family
from glmkit.models.mixed.factorization import CrossProducts, Factorization
from glmkit.models.mixed.structure import RandomStructure
from glmkit.variables.values import Floats

MAX_ITERATION_COUNT = 100
MAX_HALVING_COUNT = 30
PREDICTOR_TOLERANCE = 1e-9
# Below this change in the linear predictor, a Newton step needs no check that the deviance decreases.
MAX_UNCHECKED_CHANGE = 0.1
DIFFERENCE_STEP = 1e-4


@dataclass(frozen=True)
class ConditionalLikelihood:
    """The distribution of the response given the linear predictor `eta`."""

    family: Family
    response: Floats
    weights: Floats

    def compute_deviance(self, eta: Floats) -> float:
        return float(self.weights @ self.family.compute_unit_deviances(self.response, self.family.link.inverse(eta)))

    def compute_scores(self, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's score and expected information."""
        mean = self.family.link.inverse(eta)
        variance = self.family.variance(mean)
        if self.family.is_canonical:
            return self.weights * (self.response - mean), self.weights * variance
        slope = self.family.link.slope(eta)
        ratio = self.weights * slope / variance
        return ratio * (self.response - mean), ratio * slope

    def differentiate_scores(self, eta: Floats) -> tuple[Floats, Floats]:
        """Each row's observed information, and the derivative of its expected information."""
        lower, upper = self.compute_scores(eta - DIFFERENCE_STEP), self.compute_scores(eta + DIFFERENCE_STEP)
        observed = np.maximum(lower[0] - upper[0], 0) / (2 * DIFFERENCE_STEP)
        return observed, (upper[1] - lower[1]) / (2 * DIFFERENCE_STEP)


@dataclass(frozen=True)
class ConditionalMode:
    effects: Floats
    eta: Floats
    penalized_deviance: float
    information: Floats  # observed, by row
    factorization: Factorization  # with `information` as weights


class LaplaceDeviance:
    """A function of the fixed effects followed by the covariance parameters, relative to the saturated model."""

    def __init__(
        self, structure: RandomStructure, likelihood: ConditionalLikelihood, matrix: Floats, offset: Floats
    ) -> None:
        self.structure, self.likelihood, self.matrix, self.offset = structure, likelihood, matrix, offset
        self._previous_eta: Floats | None = None

    def find_mode(self, parameters: Floats) -> ConditionalMode | None:
        """Newton's method on the random effects, from the previous mode. None if it does not converge."""
        structure, likelihood = self.structure, self.likelihood
        fixed_eta = self.matrix @ parameters[: self.matrix.shape[1]] + self.offset
        factors = structure.build_factors(parameters[self.matrix.shape[1] :])
        eta = fixed_eta if self._previous_eta is None else self._previous_eta
        # `duals` is the inverse covariance times `effects`, so the penalty is their inner product.
        effects = duals = np.zeros(structure.size)
        for _ in range(MAX_ITERATION_COUNT):
            scores, information = likelihood.compute_scores(eta)
            if not likelihood.family.is_canonical:
                information = likelihood.differentiate_scores(eta)[0]
            factorization = Factorization(CrossProducts(structure, information), factors)
            products = structure.multiply_transposed(information * (eta - fixed_eta) + scores)
            next_effects = factorization.solve(products)
            next_duals = products - factorization.products.multiply(next_effects)
            next_eta = fixed_eta + structure.multiply(next_effects)
            change = np.abs(next_eta - eta).max()
            if change < PREDICTOR_TOLERANCE:
                self._previous_eta = next_eta
                deviance = likelihood.compute_deviance(next_eta) + float(next_duals @ next_effects)
                return ConditionalMode(next_effects, next_eta, deviance, information, factorization)
            if not change < MAX_UNCHECKED_CHANGE:
                eta = fixed_eta + structure.multiply(effects)
                deviance = likelihood.compute_deviance(eta) + duals @ effects
                for _ in range(MAX_HALVING_COUNT):
                    if likelihood.compute_deviance(next_eta) + next_duals @ next_effects <= deviance:
                        break
                    next_effects, next_duals = (effects + next_effects) / 2, (duals + next_duals) / 2
                    next_eta = (eta + next_eta) / 2
            effects, duals, eta = next_effects, next_duals, next_eta
        return None

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        mode = self.find_mode(parameters)
        if mode is None:
            return np.inf, np.full(len(parameters), np.nan)
        structure, covariance_parameters = self.structure, parameters[self.matrix.shape[1] :]
        factors = structure.build_factors(covariance_parameters)
        scores, information = self.likelihood.compute_scores(mode.eta)
        factorization = mode.factorization
        if not self.likelihood.family.is_canonical:  # lme4 takes the determinant of the expected information
            factorization = Factorization(CrossProducts(structure, information), factors)

        # The determinant depends on the mode through the weights. Implicit differentiation gives `adjoint`.
        direct = factorization.compute_row_variances() * self.likelihood.differentiate_scores(mode.eta)[1]
        shift = structure.multiply(mode.factorization.solve(structure.multiply_transposed(direct)))
        adjoint = direct - mode.information * shift
        duals = structure.multiply_transposed(scores)
        outer_products = structure.sum_outer_products(structure.multiply_transposed(adjoint) - duals, duals)
        gradients = list(map(np.add, factorization.differentiate_log_determinant(), outer_products, strict=True))
        return mode.penalized_deviance + factorization.compute_log_determinant(), np.append(
            (adjoint - 2 * scores) @ self.matrix, structure.apply_chain_rule(covariance_parameters, factors, gradients)
        )
