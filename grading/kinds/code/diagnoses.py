"""Diagnosis messages for code. Those for incorrect numbers are shared with text-input answers."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis
from grading.notebooks import diagnoses as notebooks
from grading.quantities import diagnoses as quantities

_RUNNING = {
    "unknown-language": Diagnosis(_("No language"), _("Say whether this code is Python or R.")),
    "only-starter": Diagnosis(_("No answer"), _("This is only the starting code. Add your own, then submit.")),
    "code-too-long": Diagnosis(_("Code too long"), _("This code is too long. The limit is %(limit)s characters.")),
    "r-not-installed": Diagnosis(
        _("R is not installed"),
        _(
            "R is not installed on this site, so use Python for now. To add R, the site's operator runs "
            "“apt install r-base-core r-cran-ggplot2” and restarts Fitmark."
        ),
    ),
    "code-unavailable": Diagnosis(
        _("Code cannot be run"),
        _(
            "This site cannot run code safely, so it runs none. It needs Linux with Landlock, or Fitmark's container. "
            "The command “fitmark doctor” tells the site's operator what to change."
        ),
    ),
    "missing-package": Diagnosis(
        _("Package not installed"),
        _("The package %(package)s is not installed here. Check its spelling, or use one of these: %(packages)s."),
    ),
    "package-data": Diagnosis(
        _("Data from a package"),
        _(
            "This code takes its data from a package (%(dataset)s). Marking runs it again on other data, so start "
            "from the data that are already loaded: %(tables)s."
        ),
    ),
    "code-error": Diagnosis(
        _("Error in the code"), _("The code stopped with an error. The output shows where and why.")
    ),
    "time-limit": Diagnosis(
        _("Too slow"), _("The code ran out of time. Look for a loop that never ends, or for work that is not needed.")
    ),
    "memory-limit": Diagnosis(
        _("Too much memory"), _("The code ran out of memory. Look for an array that is far larger than you meant.")
    ),
    "output-limit": Diagnosis(
        _("Too much output"), _("The code printed or wrote too much. Look for printing or saving inside a loop.")
    ),
    "crashed": Diagnosis(
        _("Code crashed"), _("The interpreter quit before the code had finished. Look for a call that ends it.")
    ),
}
_VALUES = {
    "pasted-value": Diagnosis(
        _("Value typed in"),
        _(
            "This is right for these data, but not when the same code is run on other data. That happens when a "
            "number is copied from the output, or the data are typed in again. Start from the data frame that is "
            "loaded, and take each value from the fit, so that the code works on any sample."
        ),
    ),
    "missing-variable": Diagnosis(
        _("Variable missing"),
        _("The code leaves no variable with this name. Assign it outside any function, and check the spelling."),
    ),
    "wrong-value": Diagnosis(_("Wrong value"), _("This is not the value asked for. Print it, and check each step.")),
    "not-finite-value": Diagnosis(
        _("Missing or infinite value"),
        _("This holds a missing or infinite value. Check the names that you index by, and any division or logarithm."),
    ),
    "too-few-digits": Diagnosis(_("Too few digits"), _("This is rounded too far. Store it without rounding.")),
    "text-for-number": Diagnosis(_("Text for a number"), _("This is text. Store the number itself, unformatted.")),
    "not-one-number": Diagnosis(_("Not one number"), _("This should be a single number. Pick out the one asked for.")),
    "not-two-limits": Diagnosis(
        _("Not two limits"), _("This should be two numbers: the lower and the upper limit of one interval.")
    ),
    "not-a-test": Diagnosis(
        _("Not a test"), _("This should be the whole result of a test, as the test function returns it.")
    ),
    "not-a-vector": Diagnosis(_("Wrong length"), _("This should be a vector of numbers, of length %(count)s.")),
    "not-a-matrix": Diagnosis(
        _("Not a matrix"), _("This should be one matrix of numbers, with a row for each observation.")
    ),
    "not-a-frame": Diagnosis(_("Not a data frame"), _("This should be a data frame with named columns.")),
    "missing-column": Diagnosis(_("Column missing"), _("The data frame has no column called %(column)s.")),
    "scale-ignores-trials": Diagnosis(
        _("Dispersion ignores the trials"),
        _(
            'With a response of two counts, statsmodels\' scale="X2" leaves out the numbers of trials, so its '
            "dispersion and standard errors are too small. Fit once without it, then again with "
            "scale=fit.pearson_chi2 / fit.df_resid."
        ),
    ),
    "extra-column": Diagnosis(_("Extra column"), _("The data frame should not have the column %(column)s.")),
    "too-many-rows": Diagnosis(_("Too many rows"), _("This has too many rows. Check each filter, grouping and join.")),
    "too-few-rows": Diagnosis(_("Too few rows"), _("This has too few rows. Check each filter, grouping and join.")),
    "wrong-order": Diagnosis(_("Wrong order"), _("The values are right, but not in the order asked for.")),
    "wrong-length": Diagnosis(_("Wrong length"), _("This vector has too many or too few elements.")),
    "not-a-sequence": Diagnosis(_("Not a vector"), _("This should be a vector, a list or a Series.")),
    "wrong-row-count": Diagnosis(_("Wrong number of rows"), _("The number of rows should be %(count)s.")),
}
_MODELS = {
    "not-a-model": Diagnosis(
        _("Not a fitted model"),
        _("This should be the fitted model itself, from statsmodels or R, and not its summary or a part of it."),
    ),
    "not-fitted": Diagnosis(
        _("Model not fitted"), _("This model is set up but not fitted. Store what .fit() returns.")
    ),
    "wrong-family": Diagnosis(
        _("Wrong family"),
        _("This fit has the family %(family)s. Think about the response and its variance, and name the family."),
    ),
    "wrong-link": Diagnosis(
        _("Wrong link"), _("The family is right, but the %(link)s link is not the one that this model uses.")
    ),
    "wrong-response": Diagnosis(
        _("Wrong response"),
        _("This models another response. Check the column, and any transformation of it."),
    ),
    "missing-term": Diagnosis(
        _("Term missing"),
        _("A term is missing. Check each predictor, and the intercept, which statsmodels adds only to a formula."),
    ),
    "extra-term": Diagnosis(_("Extra term"), _("This has a term that was not asked for. Leave it out.")),
    "factor-as-number": Diagnosis(
        _("Factor taken as a number"),
        _("A column of group codes is used as a number. Mark it as a factor: factor() in R, or C() in Python."),
    ),
    "wrong-reference": Diagnosis(
        _("Wrong reference group"), _("The terms are right, but another group is the reference. Check the first level.")
    ),
    "other-coding": Diagnosis(
        _("Other coding"),
        _("This is the same model, coded another way than was asked for. Check the intercept and the contrasts."),
    ),
    "wrong-rows": Diagnosis(
        _("Wrong rows"),
        _(
            "This uses the wrong number of rows. Look for a subset, and for rows dropped as missing: pd.read_csv() "
            "reads a level called None as missing, which the data frame that is already loaded does not."
        ),
    ),
    "wrong-weights": Diagnosis(
        _("Wrong weights"),
        _("The rows have the wrong weights. A proportion needs its number of trials, or a response of two counts."),
    ),
    "wrong-offset": Diagnosis(
        _("Wrong offset"),
        _("The offset is not right. Check whether the model has one, and that it is on the scale of the link."),
    ),
    "wrong-theta": Diagnosis(
        _("Dispersion not estimated"),
        _(
            "The negative binomial's dispersion is not its estimate. Let the fit estimate it, with glm.nb() in R or "
            "smf.negativebinomial() in Python."
        ),
    ),
    "wrong-dispersion": Diagnosis(
        _("Wrong dispersion"),
        _(
            "The estimates are right, but the dispersion is not. It is Pearson's statistic divided by the residual "
            "degrees of freedom, on the rows as the table groups them."
        ),
    ),
    "wrong-estimates": Diagnosis(
        _("Fit not converged"),
        _("The model is right, but these are not its estimates. Fit it without a penalty, and let it converge."),
    ),
}
_PLOTS = {
    "missing-plot": Diagnosis(
        _("No plot"), _("The code drew no plot. A ggplot that is stored in a variable is drawn when you print it.")
    ),
    "missing-points": Diagnosis(_("Points missing"), _("Show the observations as points in the same plot.")),
    "wrong-points": Diagnosis(
        _("Wrong points"),
        _("The points are not the observations. Plot every row, with %(x)s across and the response up."),
    ),
    "missing-curve": Diagnosis(_("Curve missing"), _("Draw the fitted curve as a line in the same plot.")),
    "wrong-curve": Diagnosis(
        _("Wrong curve"), _("The curve does not follow the fit. Check the model, and predict on the response's scale.")
    ),
    "curve-range": Diagnosis(
        _("Curve too short"), _("The curve follows the fit, but it should run from %(start)s to %(end)s.")
    ),
    "curve-too-coarse": Diagnosis(
        _("Curve too coarse"), _("The curve has corners, because it joins too few points. Predict on a finer grid.")
    ),
    "curve-unsorted": Diagnosis(
        _("Curve not sorted"), _("The line doubles back, because its points are not in order. Sort them by %(x)s.")
    ),
}
_WRONG_BINOMIAL_RESPONSE = _(
    "This models another response. Check the column. A binomial response is 1 for the event, or two columns "
    "that count successes and then failures."
)
DIAGNOSES = {**quantities.DIAGNOSES, **notebooks.DIAGNOSES, **_RUNNING, **_VALUES, **_MODELS, **_PLOTS}


def format_diagnosis(code: str, parameters: Mapping[str, Any]) -> str:
    if code == "wrong-response" and parameters.get("is_binomial"):
        return str(_WRONG_BINOMIAL_RESPONSE)
    if DIAGNOSES[code] is quantities.DIAGNOSES.get(code):
        return quantities.get_mistake_message(code, parameters)
    return str(DIAGNOSES[code].feedback) % parameters
