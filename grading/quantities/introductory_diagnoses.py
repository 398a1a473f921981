"""The wording of mistakes with summaries and hypothesis tests."""

from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis as D

_STANDARD_ERRORS = {
    "sd-for-se": D(
        _("Used the SD for the standard error"),
        _(
            "This uses the standard deviation of single observations. "
            "The standard error also depends on the sample size."
        ),
    ),
    "se-for-sd": D(
        _("Gave the standard error"),
        _("This is the standard error of the mean. The standard deviation is not divided by √n."),
    ),
    "n-not-rooted": D(
        _("Divided by n, not by √n"),
        _("For the standard error, divide the standard deviation by the square root of the sample size."),
    ),
    "sds-averaged": D(
        _("Averaged standard deviations"),
        _("Pool the variances, weighted by their degrees of freedom, and then take the square root."),
    ),
    "sample-sd-not-sigma": D(
        _("Used the sample SD"), _("The population's standard deviation is known, so use it in place of the sample's.")
    ),
    "estimated-error-in-test": D(
        _("Standard error not under the null hypothesis"),
        _(
            "In the test, the standard error uses the proportion of the null hypothesis. "
            "For two groups, that is the pooled one."
        ),
    ),
    "null-error-in-interval": D(
        _("Standard error under the null hypothesis"),
        _("This standard error assumes the null hypothesis. Here, use the observed proportion of each group."),
    ),
}
_HYPOTHESES = {
    "two-sided": D(
        _("Used both tails"), _("This is two-sided. The alternative hypothesis is one-sided, so use one tail.")
    ),
    "one-sided-critical-value": D(
        _("One-sided critical value"), _("This critical value leaves all of α in one tail. Put α/2 in each tail.")
    ),
    "doubled-tail": D(
        _("Two tails of chi-squared"),
        _("A chi-squared test uses only the upper tail, which already covers both directions."),
    ),
    "null-ignored": D(
        _("Left out the null value"),
        _("This tests against 0. Subtract the value of the null hypothesis from the estimate first."),
    ),
    "groups-reversed": D(
        _("Reversed the groups"),
        _("This compares the groups in the opposite order. Use the order that the question gives."),
    ),
    "one-group": D(
        _("Used one group"), _("This describes one group. The question asks for the difference between the two.")
    ),
    "interval-width": D(
        _("Gave the width of the interval"),
        _("This is the width of the whole interval. The margin of error is half of it."),
    ),
    "miscounted-df": D(
        _("Miscounted the degrees of freedom"),
        _("Check the degrees of freedom. Each estimated mean and each fixed total uses up one."),
    ),
    "point-probability": D(
        _("Probability of one outcome"),
        _("This is the probability of exactly the observed count. Add the more extreme counts too."),
    ),
    "observed-excluded": D(
        _("Left out the observed count"), _("The tail of a p-value includes the observed count itself.")
    ),
}
_METHODS = {
    "t-not-normal": D(
        _("Used the t distribution"), _("This uses the t distribution. The question calls for the normal distribution.")
    ),
    "unpaired-for-paired": D(
        _("Ignored the pairing"),
        _("This treats the data as independent samples. They are paired, so use a test for pairs."),
    ),
    "paired-for-unpaired": D(
        _("Paired independent samples"),
        _("This is a paired test. The two samples are independent, so use a two-sample test."),
    ),
    "pooled-not-welch": D(
        _("Assumed equal variances"),
        _("This assumes equal variances. The question asks for Welch's method, which does not."),
    ),
    "welch-not-pooled": D(
        _("Used Welch's method"), _("This is Welch's method. The question assumes equal variances, so pool them.")
    ),
    "conservative-df": D(
        _("Used the smaller group's degrees of freedom"),
        _("These are the degrees of freedom of the smaller group alone. Use those of the two-sample test."),
    ),
    "continuity-correction": D(
        _("Used a continuity correction"),
        _("This has a continuity correction. The question asks for the result without one."),
    ),
    "no-continuity-correction": D(
        _("Left out the continuity correction"),
        _("This has no continuity correction. The question asks for the result with one."),
    ),
    "approximate-not-exact": D(
        _("Used an approximation"), _("This is a large-sample approximation. The question asks for the exact method.")
    ),
    "exact-not-approximate": D(
        _("Used the exact test"),
        _("This is from the exact test. The question asks for the large-sample approximation."),
    ),
    "wald-not-wilson": D(
        _("Gave the Wald interval"),
        _(
            "This is the estimate ± z standard errors. "
            "The question asks for Wilson's score interval, as in prop.test()."
        ),
    ),
    "wilson-not-wald": D(
        _("Used the score method"),
        _("This is the score method of prop.test(). The question asks for Wald's, with the estimate's standard error."),
    ),
    "means-not-ranks": D(
        _("Compared means"), _("This is from a test of means. The question asks for a test of ranks.")
    ),
    "rank-sum": D(
        _("Gave the sum of ranks"),
        _(
            "This is the sum of one group's ranks. "
            "For the statistic, subtract n(n + 1)/2, where n is that group's size."
        ),
    ),
    "ties-ignored": D(_("Ignored ties"), _("Some values are tied, so the statistic needs the correction for ties.")),
    "risk-ratio": D(
        _("Gave the risk ratio"), _("This is a ratio of proportions. The question asks for a ratio of odds.")
    ),
}
_TABLES = {
    "row-denominator": D(
        _("Used the row total"),
        _("This divides by the total of the row. Check which group the question takes as the whole."),
    ),
    "column-denominator": D(
        _("Used the column total"),
        _("This divides by the total of the column. Check which group the question takes as the whole."),
    ),
    "total-denominator": D(
        _("Used the grand total"),
        _("This divides by all the observations. Divide by the size of the group that the question names."),
    ),
    "condition-reversed": D(
        _("Reversed the condition"),
        _("This confuses row and column percentages. Divide by the size of the group that the question names."),
    ),
    "complement-proportion": D(
        _("Counted the other outcome"),
        _("This is the share of all the other observations. Check which outcome the question asks about."),
    ),
    "count-not-proportion": D(_("Gave the count"), _("This is the count. Divide it by the number of observations.")),
    "observed-not-expected": D(
        _("Gave the observed count"),
        _("This is the observed count. The question asks for the count expected under the null hypothesis."),
    ),
    "equal-expected-counts": D(
        _("Expected equal counts"),
        _("This expects the same count in every cell. Work out each expected count from the null hypothesis."),
    ),
    "divided-by-observed": D(
        _("Divided by the observed count"), _("Divide each squared difference by the expected count.")
    ),
    "unscaled-difference": D(
        _("Gave observed minus expected"), _("This is the observed minus the expected count. It has yet to be scaled.")
    ),
    "adjusted-residual": D(
        _("Gave the standardised residual"),
        _("This residual is also adjusted for the totals. Scale the difference by the expected count alone."),
    ),
}
_SUMMARIES = {
    "median-not-mean": D(
        _("Gave the median"), _("This is the median. The mean is the sum divided by the number of values.")
    ),
    "mean-not-median": D(_("Gave the mean"), _("This is the mean. The median is the middle of the sorted values.")),
    "not-sorted": D(
        _("Did not sort the values"), _("This is the middle of the values in their given order. Sort them first.")
    ),
    "one-middle-value": D(
        _("Took one middle value"), _("The number of values is even, so take the mean of the two in the middle.")
    ),
    "other-tail-quantile": D(
        _("Counted from the other end"),
        _("This quantile is counted from the other end. Sort the values from the smallest to the largest."),
    ),
    "range-not-iqr": D(
        _("Gave the range"), _("This is the range of all the values. Subtract the lower quartile from the upper one.")
    ),
    "squared-correlation": D(
        _("Squared the correlation"),
        _("This is the square of the correlation. Give the correlation itself, with its sign."),
    ),
    "covariance-not-correlation": D(
        _("Gave the covariance"), _("This is the covariance. Divide it by both standard deviations.")
    ),
    "other-correlation": D(
        _("Used another correlation"),
        _("This is from another kind of correlation (%(name)s). Use the one that the question names."),
    ),
    "fisher-scale": D(
        _("Left on Fisher's scale"), _("This is still on the scale of Fisher's z. Transform it back with tanh.")
    ),
    "no-fisher-transformation": D(
        _("Left out Fisher's transformation"),
        _(
            "The interval of a correlation is not symmetric. "
            "Make it on the scale of Fisher's z, then transform its limits."
        ),
    ),
}

DIAGNOSES = _STANDARD_ERRORS | _HYPOTHESES | _METHODS | _TABLES | _SUMMARIES
