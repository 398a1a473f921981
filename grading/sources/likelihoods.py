"""The log-likelihood by statsmodels' convention, in closed form so that a numeric key needs no second fit."""

lazy import numpy as np
lazy from scipy.special import gammaln

lazy from glmkit import Model


def compute_pearson_loglik(model: Model) -> float:
    """For the gaussian, Gamma or inverse.gaussian family, with the dispersion fixed at its Pearson estimate."""
    likelihood = model.solution.likelihood
    response, mean = likelihood.y, model.inverse_link(model.solution.eta)
    with np.errstate(all="ignore"):
        precision = likelihood.weights / model.dispersion
        if model.family == "Gamma":
            scaled = precision * response / mean
            return float(np.sum(precision * np.log(scaled) - scaled - gammaln(precision) - np.log(response)))
        deviances = precision * likelihood.family.compute_unit_deviances(response, mean)
        return float(-np.sum(deviances + np.log(2 * np.pi * model.variance(response) / precision)) / 2)
