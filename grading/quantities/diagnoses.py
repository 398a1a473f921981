"""The messages for numeric mistakes. Each gives the cause and a fix, never the key."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis as D
from grading.core.diagnoses import merge_diagnoses
from grading.quantities import introductory_diagnoses
from grading.quantities.extended_models import diagnoses as extended_models
from grading.quantities.linear import diagnoses as linear

_SCALES = {
    "not-exponentiated": D(
        _("Not exponentiated"),
        _("This is the coefficient before exponentiating, still on the log scale. Apply exp() to it."),
    ),
    "exponentiated": D(_("Exponentiated"), _("You have exponentiated. Here the value is wanted on the link scale.")),
    "wrong-base": D(_("Used base 10"), _("The link is the natural logarithm. Undo it with exp(), not a power of 10.")),
    "log-odds": D(
        _("Gave the log-odds"),
        _("These are the log-odds. Exponentiate them for the odds; the probability is odds / (1 + odds)."),
    ),
    "odds": D(_("Gave the odds"), _("These are the odds. For a probability, divide them by one plus the odds.")),
    "probability": D(
        _("Gave the probability"),
        _("This is the probability. The odds are p / (1 − p), and the link scale is the linear predictor itself."),
    ),
    "complement": D(
        _("Took the other outcome"),
        _("This belongs to the other outcome. Check which outcome is coded 1, and the sign of the linear predictor."),
    ),
    "link-scale": D(_("Left on the link scale"), _("This is the linear predictor. Apply the inverse link to it.")),
    "response-scale": D(
        _("Gave the mean"), _("This is the mean. The question asks for the linear predictor, before the inverse link.")
    ),
    "wrong-inverse-link": D(
        _("Undid another link"), _("You have undone a different link. This model has the %(link)s link.")
    ),
    "back-transformed": D(
        _("Transformed the prediction back"),
        _("You have transformed the prediction back. Give it on the scale of the model's response, %(response)s."),
    ),
    "link-ignored": D(
        _("Ignored the link"), _("The straight line is on the link scale. Put the target through the link, then solve.")
    ),
}
_EFFECTS = {
    "wrong-coefficient": D(
        _("Used another coefficient"),
        _("This comes from the row for %(name)s. Look again at which coefficient the question is about."),
    ),
    "wrong-reference": D(
        _("Wrong reference level"),
        _("This is the result with another reference level. Check which level of the factor comes first."),
    ),
    "wrong-column": D(
        _("Read another column"), _("This is in the right row of the summary table, but in another column.")
    ),
    "wrong-sign": D(_("Wrong sign"), _("Check the signs, and the order of any subtraction.")),
    "signed": D(_("Gave a signed size"), _("Only the size is wanted here. Leave out the minus sign.")),
    "inverted": D(
        _("Inverted the ratio"),
        _("This is the comparison the other way round. Check the sign inside exp(), and the direction of the change."),
    ),
    "upside-down": D(_("Divided the wrong way"), _("The division is upside down. Check which number goes on top.")),
    "percent-change": D(
        _("Gave the percent change"),
        _("This is the change, in percent or as a fraction. The question asks for the factor that multiplies."),
    ),
    "ratio-not-percent": D(
        _("Gave the factor"), _("This is the factor. For the change in percent, subtract 1 and multiply by 100.")
    ),
    "fraction-not-percent": D(_("Gave a fraction"), _("This is a fraction. Multiply it by 100 to give it in percent.")),
    "factor-of-100": D(_("A factor of 100"), _("The scale is off. Check whether you should multiply by 100.")),
    "step-ignored": D(
        _("Ignored the step"), _("This is the effect of one unit. Multiply the coefficient by the step first.")
    ),
    "step-multiplied": D(
        _("Multiplied after exponentiating"),
        _("Effects compound from unit to unit. Multiply the coefficient by the step before you exponentiate."),
    ),
    "intercept-included": D(
        _("Included the intercept"), _("A ratio compares two predictions, so the intercept cancels. Leave it out.")
    ),
    "ratios-added": D(
        _("Added ratios"),
        _("Coefficients add, but their ratios multiply. Combine the coefficients, then exponentiate."),
    ),
    "added-not-subtracted": D(
        _("Added the coefficients"), _("To compare two groups, take the difference of their coefficients.")
    ),
    "term-left-out": D(_("Left out a term"), _("The term for %(name)s is missing from your sum.")),
    "offset-ignored": D(
        _("Left out the offset"),
        _("This leaves out the offset. Add it to the linear predictor, with a coefficient of 1."),
    ),
}
_INTERVALS = {
    "wrong-level": D(
        _("Wrong confidence level"),
        _("This is the %(level)s%% interval. Check the multiplier of the standard error, for both tails."),
    ),
    "one-standard-error": D(
        _("One standard error"), _("This reaches out one standard error. Multiply it by the quantile for the level.")
    ),
    "symmetric-interval": D(
        _("Interval made on the wrong scale"),
        _("You added the margin after transforming. Make the interval on the link scale, then transform its ends."),
    ),
    "other-end": D(_("Gave the other limit"), _("This is the other end of the interval.")),
    "wald-interval": D(_("Gave the Wald interval"), _("This is Wald's. The question asks for the profile likelihood.")),
    "profile-interval": D(
        _("Gave the profile interval"),
        _("This is from the profile likelihood. The question asks for Wald's, which uses the standard error."),
    ),
    "lower-end": D(_("Wrong lower end"), _("The upper end is right. Work out the lower end again.")),
    "upper-end": D(_("Wrong upper end"), _("The lower end is right. Work out the upper end again.")),
}
_TESTS = {
    "one-sided": D(_("One-sided p-value"), _("This is one tail. The test is two-sided, so count both.")),
    "wrong-tail": D(
        _("Wrong tail"), _("This is the area on the other side. A p-value is the area beyond the statistic.")
    ),
    "normal-not-t": D(
        _("Used the normal distribution"), _("The variance is estimated from the data, so use the t distribution.")
    ),
    "chi-squared-not-f": D(
        _("Used the chi-squared distribution"), _("The dispersion is estimated, so use the F test.")
    ),
    "squared-statistic": D(_("Squared the statistic"), _("This is the square of the statistic, its chi-squared form.")),
    "wrong-df": D(_("Wrong degrees of freedom"), _("The statistic is right. Count its degrees of freedom again.")),
    "one-deviance": D(_("Gave one deviance"), _("This is one model's deviance. The test compares the two models.")),
    "against-null": D(
        _("Compared with the null model"), _("This compares with the null model. Use the two models in the question.")
    ),
    "aic-difference": D(_("Compared the AICs"), _("This is the difference in AIC. The test statistic has no penalty.")),
    "factor-of-two": D(
        _("A factor of 2"),
        _("Check the factors of 2. Deviance and AIC count the log-likelihood twice, and AIC each parameter twice."),
    ),
}
_FIT = {
    "null-deviance": D(_("Used the null deviance"), _("This is from the null model, which has no predictors.")),
    "residual-deviance": D(_("Gave the residual deviance"), _("This is the residual deviance of the fitted model.")),
    "deviance-drop": D(_("Gave the drop in deviance"), _("This is the null deviance minus the residual deviance.")),
    "aic-not-deviance": D(_("Gave the AIC"), _("This is the AIC. Look for the residual deviance.")),
    "pearson-not-deviance": D(_("Used Pearson's statistic"), _("This uses Pearson's statistic. Use the deviance.")),
    "deviance-not-pearson": D(_("Used the deviance"), _("This uses the deviance. Sum the squared Pearson residuals.")),
    "no-penalty": D(_("Left out the penalty"), _("This has no penalty. AIC adds 2 for each estimated parameter.")),
    "deviance-for-likelihood": D(
        _("AIC from the deviance"), _("In this model the deviance is not −2 × log-likelihood. Use the log-likelihood.")
    ),
    "parameter-count": D(
        _("Miscounted the parameters"), _("Count the estimated parameters again. The intercept is one of them.")
    ),
    "coefficient-count": D(_("Gave the number of coefficients"), _("This is the number of coefficients in the model.")),
    "terms-not-coefficients": D(
        _("Counted terms"), _("You have counted terms. A factor can have several coefficients.")
    ),
    "reference-counted": D(_("Counted the reference"), _("The reference level has no coefficient of its own.")),
    "row-count": D(
        _("Gave the number of rows"), _("This is the number of rows. Each coefficient uses up one of them.")
    ),
    "dropped-rows": D(_("Counted dropped rows"), _("The fit leaves out rows with a missing value or no weight.")),
    "null-df": D(_("Gave the null degrees of freedom"), _("These are the degrees of freedom of the null model.")),
    "residual-df": D(_("Gave the residual degrees of freedom"), _("These are a model's residual degrees of freedom.")),
}
_SPREAD = {
    "dispersion-ignored": D(
        _("Ignored the dispersion"), _("This takes the dispersion to be 1. Allow for the model's estimate of it.")
    ),
    "dispersion-not-rooted": D(
        _("Scaled by the dispersion"),
        _("The dispersion multiplies variances, so standard errors grow by its square root."),
    ),
    "assumed-dispersion": D(
        _("Gave the assumed dispersion"),
        _("This is what a model without overdispersion assumes. Estimate it from the data."),
    ),
    "estimated-dispersion": D(
        _("Estimated a fixed dispersion"), _("This is an estimate, but this family fixes the value.")
    ),
    "alpha-not-theta": D(
        _("Confused theta and alpha"), _("The variance is μ + μ²/θ. What statsmodels calls alpha is 1/θ.")
    ),
    "variance": D(_("Gave the variance"), _("This is the variance. A standard error is its square root.")),
    "standard-deviation": D(_("Gave the standard deviation"), _("This is the standard deviation. Square it.")),
    "square-root": D(_("Took a square root"), _("This is the square root of what is asked for.")),
    "no-square-root": D(_("Left out the square root"), _("One step is missing: take the square root.")),
    "mean-not-variance": D(
        _("Gave the mean for the variance"), _("This is the mean. Apply the model's variance to it.")
    ),
    "divided-by-n": D(
        _("Divided by n"), _("You have divided by the number of rows. Divide by the degrees of freedom.")
    ),
    "divided-by-df": D(_("Divided by the degrees of freedom"), _("The sum itself is wanted, before any division.")),
    "not-divided-by-df": D(_("Not divided by the degrees of freedom"), _("Divide by the degrees of freedom too.")),
}
_ROWS = {
    "residual-sign": D(_("Residual with the wrong sign"), _("A residual has the sign of observed minus fitted.")),
    "response-residual": D(_("Gave the raw residual"), _("This is observed minus fitted. It has yet to be scaled.")),
    "pearson-residual": D(
        _("Gave the Pearson residual"), _("This is the Pearson residual. Another kind is asked for.")
    ),
    "deviance-residual": D(
        _("Gave the deviance residual"), _("This is the deviance residual. Another kind is asked for.")
    ),
    "squared-residual": D(
        _("Squared the residual"), _("This is the square of the residual. Take the root, with its sign.")
    ),
    "divided-by-variance": D(_("Divided by the variance"), _("Divide by the square root of the variance.")),
    "observed": D(_("Gave the observed value"), _("This is what was observed. The question asks what the model fits.")),
    "fitted-not-observed": D(
        _("Gave the fitted value"), _("This is the fitted value. The question asks for the data.")
    ),
    "leverage": D(_("Gave the leverage"), _("This is the leverage. Cook's distance takes in the residual too.")),
    "cooks-distance": D(_("Gave Cook's distance"), _("This is Cook's distance. The leverage is the hat value.")),
    "counted-from-zero": D(_("Counted rows from 0"), _("Rows are counted from 1 here, but Python counts them from 0.")),
    "index-among-used-rows": D(
        _("Counted only the fitted rows"),
        _("This is the position among the rows that the fit used. Give the row's number in the whole table."),
    ),
    "largest-leverage": D(_("Chose by leverage"), _("This row has the largest leverage, which ignores its residual.")),
    "largest-residual": D(
        _("Chose by residual"), _("This row has the largest residual. Influence needs leverage too.")
    ),
    "most-influential": D(
        _("Chose by influence"), _("This row has the largest Cook's distance. Compare the residuals.")
    ),
    "all-rows": D(_("Used all the rows"), _("This is for all the rows. Keep only those that the question names.")),
}
_FORM = {
    "carried-forward": D(
        _("Error carried forward"),
        _("This follows from your earlier answer, so it earns its marks. The slip there costs marks only once."),
    ),
    "other-method": D(
        _("Used another method"),
        _("This follows another standard method (%(method)s). Use the one that the question names (%(expected)s)."),
    ),
    "rounded-early": D(
        _("Rounded too early"), _("The method is right, but you rounded on the way. Round only at the end.")
    ),
    "truncated": D(
        _("Cut instead of rounded"), _("This is very near. Keep more digits as you work, and round, not cut.")
    ),
    "too-few-digits": D(_("Too few digits"), _("Give more digits. This has not been marked.")),
    "bound": D(_("Gave a bound"), _("Give the value itself, and not a bound. A small one can be written as 3.2e-5.")),
    "below-range": D(_("Out of range"), _("This quantity cannot be below %(minimum)s.")),
    "out-of-range": D(
        _("Out of range"), _("This quantity lies between 0 and 1. If you mean a percentage, add the percent sign.")
    ),
}

# For "not-exponentiated", by its parameter "of", where the value is not a single coefficient.
_NOT_EXPONENTIATED_MESSAGES = {
    "sum": _("This is still on the log scale. Apply exp() as the last step."),
    "percent": _(
        "This is 100 times the effect on the log scale, which only approximates the percent change. "
        "Exponentiate the effect first, then subtract 1 and multiply by 100."
    ),
}

DIAGNOSES = merge_diagnoses(
    introductory_diagnoses.DIAGNOSES,
    _SCALES,
    _EFFECTS,
    _INTERVALS,
    _TESTS,
    _FIT,
    _SPREAD,
    _ROWS,
    _FORM,
    linear.DIAGNOSES,
    extended_models.DIAGNOSES,
)


def get_mistake_message(code: str, parameters: Mapping[str, Any]) -> str:
    if code == "not-exponentiated" and parameters.get("of") in _NOT_EXPONENTIATED_MESSAGES:
        return str(_NOT_EXPONENTIATED_MESSAGES[parameters["of"]])
    return str(DIAGNOSES[code].feedback) % parameters
