"""The messages for mistakes about linear models."""

from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis as D

DIAGNOSES = {
    "r-not-r-squared": D(_("Gave R for R²"), _("This is R, the multiple correlation. R² is its square.")),
    "squared-twice": D(
        _("Squared R²"), _("This is the square of R². The value that software reports is already squared.")
    ),
    "adjusted-r-squared": D(_("Gave adjusted R²"), _("This is adjusted R². The question asks for the unadjusted R².")),
    "unadjusted-r-squared": D(
        _("Gave unadjusted R²"), _("This is the unadjusted R². Adjust it for the number of coefficients.")
    ),
    "unexplained-fraction": D(
        _("Gave the unexplained fraction"),
        _("This is the fraction of the variation that the model does not explain. Subtract it from 1."),
    ),
    "sd-of-residuals": D(
        _("Divided by n − 1"),
        _("This divides the residual sum of squares by n − 1. Divide it by the residual degrees of freedom."),
    ),
    "sd-of-response": D(
        _("Gave the standard deviation of the response"),
        _("This is the standard deviation of the response. The question asks about the residuals."),
    ),
    "aic-not-bic": D(_("Gave the AIC for the BIC"), _("This is the AIC. BIC adds log(n) for each parameter, not 2.")),
    "bic-penalty": D(
        _("Wrong BIC penalty"),
        _("Check the penalty. BIC adds the natural logarithm of n for each estimated parameter."),
    ),
    "confidence-not-prediction": D(
        _("Gave a confidence interval"),
        _("This is the confidence interval for the mean. For a new observation, add the residual variance too."),
    ),
    "prediction-not-confidence": D(
        _("Gave a prediction interval"),
        _("This is the prediction interval for a new observation. The question asks about the mean."),
    ),
    "estimation-error-ignored": D(
        _("Ignored the error of the fit"),
        _("This uses the residual variance alone. Add the variance of the estimated mean."),
    ),
    "errors-added": D(
        _("Added standard errors"), _("Add the two variances and take the square root. Standard errors do not add.")
    ),
    "not-back-transformed": D(
        _("Not transformed back"), _("This is on the scale of %(response)s. Transform it back to the original units.")
    ),
    "wrong-logarithm": D(
        _("Undid another logarithm"), _("This undoes a logarithm with another base. The response is %(response)s.")
    ),
    "lognormal-mean": D(
        _("Corrected for the variance"),
        _("This adds half the residual variance, which estimates the mean. Transform the prediction back without it."),
    ),
    "standardised-residual": D(
        _("Gave the standardised residual"),
        _("This is the standardised (internally studentised) residual. Estimate the scale without this row."),
    ),
    "studentised-residual": D(
        _("Gave the studentised residual"),
        _("This is the externally studentised residual, which leaves this row out. Use the fit to all the rows."),
    ),
    "leverage-ignored": D(
        _("Ignored the leverage"), _("This ignores the leverage h. Divide by the square root of 1 − h too.")
    ),
    "tolerance-not-vif": D(_("Gave the tolerance"), _("This is the tolerance, 1 − R². The VIF is its reciprocal.")),
    "auxiliary-r-squared": D(
        _("Gave the predictor's R²"), _("This is R² of this predictor on the others. The VIF is 1 / (1 − R²).")
    ),
    "response-r-squared": D(
        _("Used the model's R²"), _("This uses R² of the response. Regress this predictor on the other predictors.")
    ),
    "scaled-gvif": D(
        _("Gave the scaled GVIF"),
        _("This is the GVIF to the power 1 / (2 × df). The question asks for the GVIF itself."),
    ),
    "wrong-anova-row": D(_("Read another row"), _("This comes from the row for %(name)s in the ANOVA table.")),
    "sequential-sums": D(
        _("Used sequential sums of squares"),
        _("This is from the sequential table. Type II adjusts a term for every term that does not contain it."),
    ),
    "type-ii-sums": D(
        _("Used type II sums of squares"),
        _("This also adjusts for later terms. The sequential table adjusts a term only for those before it."),
    ),
    "mean-square": D(
        _("Gave the mean square"), _("This is the mean square: the sum of squares divided by its degrees of freedom.")
    ),
    "mean-square-df": D(
        _("Divided by the wrong degrees of freedom"),
        _("The sum of squares is right. Count its degrees of freedom again."),
    ),
    "ratio-of-sums": D(
        _("Used sums of squares in F"),
        _("F is a ratio of mean squares. Divide each sum of squares by its degrees of freedom first."),
    ),
    "swapped-df": D(
        _("Swapped the degrees of freedom"),
        _("The degrees of freedom are in the wrong order. The numerator's come first."),
    ),
    "doubled-f-tail": D(_("Doubled the p-value"), _("This F test uses the upper tail alone. Do not double it.")),
    "unadjusted-comparison": D(
        _("Not adjusted for multiple comparisons"),
        _("This treats the pair as the only comparison. Tukey's method uses the studentised range in place of t."),
    ),
    "bonferroni": D(
        _("Used Bonferroni's method"), _("This is Bonferroni's adjustment. The question asks for Tukey's.")
    ),
    "range-not-scaled": D(
        _("Left out √2"),
        _("Divide the studentised range by √2 before you multiply it by the standard error of the difference."),
    ),
}
