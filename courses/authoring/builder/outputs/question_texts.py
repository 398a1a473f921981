"""The wording of the exercises that a click on a number creates, by quantity. Like a drafted lesson, it is English."""

from courses.authoring.builder.outputs.blocks import QuestionText

MODEL_TEXTS = {
    "coefficient": QuestionText(
        "Coefficient of {subject}",
        "What is the estimate of the coefficient {subject}?",
        "It is in the row {subject} of the table of coefficients.",
    ),
    "standard_error": QuestionText(
        "Standard error of {subject}",
        "What is the standard error of the coefficient {subject}?",
        "It estimates how much the coefficient would vary between samples.",
    ),
    "statistic": QuestionText(
        "Test statistic of {subject}",
        "What is the test statistic for the hypothesis that the coefficient {subject} is zero?",
        "It is the estimate divided by its standard error.",
    ),
    "p_value": QuestionText(
        "p-value of {subject}",
        "What is the two-sided p-value for the hypothesis that the coefficient {subject} is zero?",
        "If the coefficient were zero, this would be the probability of a statistic at least as far from zero.",
    ),
    "interval": QuestionText(
        "Confidence interval for {subject}",
        "Give a 95% confidence interval for the coefficient {subject}.",
        "The simplest interval is the estimate plus and minus a critical value times the standard error.",
    ),
    "odds_ratio": QuestionText(
        "Odds ratio for {subject}",
        "What odds ratio does the coefficient {subject} give?",
        "The coefficient is on the log-odds scale, so its exponential is an odds ratio.",
    ),
    "rate_ratio": QuestionText(
        "Multiplicative effect of {subject}",
        "By what factor does the coefficient {subject} multiply the mean?",
        "The coefficient is on the log scale, so the factor is its exponential.",
    ),
    "ratio_interval": QuestionText(
        "Confidence interval for the ratio for {subject}",
        "Give a 95% confidence interval for the exponential of the coefficient {subject}.",
        "Compute the limits for the coefficient first, and then exponentiate both.",
    ),
    "sigma": QuestionText(
        "Residual standard error",
        "What is the residual standard error?",
        "It is the square root of the residual sum of squares divided by its degrees of freedom.",
    ),
    "df_residual": QuestionText(
        "Residual degrees of freedom",
        "How many residual degrees of freedom does the model have?",
        "It is the number of observations minus the number of estimated coefficients.",
    ),
    "df_null": QuestionText(
        "Null degrees of freedom",
        "How many degrees of freedom does the null deviance have?",
        "The null model has no predictors.",
    ),
    "r_squared": QuestionText(
        "R²", "What is R²?", "It is the proportion of the variation in the response that the model explains."
    ),
    "adj_r_squared": QuestionText(
        "Adjusted R²",
        "What is the adjusted R²?",
        "It divides each sum of squares by its degrees of freedom, which penalises further predictors.",
    ),
    "f_statistic": QuestionText(
        "Overall F statistic",
        "What is the F statistic for the hypothesis that no predictor has an effect?",
        "It is the mean square of the model divided by that of the residuals.",
    ),
    "f_p_value": QuestionText(
        "p-value of the overall F test",
        "What is the p-value of the F test of the hypothesis that no predictor has an effect?",
        "It is the upper tail of the F distribution beyond the statistic.",
    ),
    "dispersion": QuestionText(
        "Dispersion",
        "What is the estimate of the dispersion parameter?",
        "It is Pearson's χ² divided by the residual degrees of freedom.",
    ),
    "null_deviance": QuestionText(
        "Null deviance", "What is the null deviance?", "It is the deviance of the model with no predictors."
    ),
    "deviance": QuestionText(
        "Residual deviance",
        "What is the residual deviance?",
        "It measures how far the fit falls short of a model that reproduces every observation.",
    ),
    "aic": QuestionText(
        "AIC", "What is the model's AIC?", "It is twice the number of parameters minus twice the log-likelihood."
    ),
    "loglik": QuestionText(
        "Log-likelihood", "What is the log-likelihood?", "It is evaluated at the estimates of the parameters."
    ),
    "theta": QuestionText(
        "Shape parameter", "What is the estimate of the shape parameter θ?", "The variance is μ + μ² / θ."
    ),
    "variance": QuestionText(
        "Variance component: {subject}",
        "What is the estimated variance of the component {subject}?",
        "It is the square of that component's standard deviation.",
    ),
    "sd": QuestionText(
        "Standard deviation: {subject}",
        "What is the estimated standard deviation of the component {subject}?",
        "It is the square root of that component's variance.",
    ),
    "prediction": QuestionText(
        "Prediction",
        "What mean response does the model predict for {subject}?",
        "Put these values into the linear predictor, and undo the link if there is one.",
    ),
    "probability": QuestionText(
        "Predicted probability",
        "What probability does the model predict for {subject}?",
        "Put these values into the linear predictor, and undo the link.",
    ),
    "confidence_limits": QuestionText(
        "Confidence interval for the mean",
        "Give a 95% confidence interval for the mean response at {subject}.",
        "It allows only for the uncertainty of the fitted mean.",
    ),
    "prediction_limits": QuestionText(
        "Prediction interval",
        "Give a 95% prediction interval for a new observation at {subject}.",
        "It allows for the variation of one observation as well as the uncertainty of the fitted mean.",
    ),
}
ANOVA_TEXTS = {
    "df": QuestionText(
        "Degrees of freedom of {subject}",
        "In the analysis of variance, how many degrees of freedom does the row {subject} have?",
        "A term has one for each of its coefficients, and the residuals have the rest.",
    ),
    "sum_sq": QuestionText(
        "Sum of squares of {subject}",
        "In the sequential analysis of variance, what is the sum of squares in the row {subject}?",
        "Each term gets what it explains beyond the terms before it, and the residuals get the rest.",
    ),
    "mean_sq": QuestionText(
        "Mean square of {subject}",
        "In the sequential analysis of variance, what is the mean square in the row {subject}?",
        "It is the sum of squares divided by its degrees of freedom.",
    ),
    "statistic": QuestionText(
        "F statistic of {subject}",
        "In the sequential analysis of variance, what is the F statistic of {subject}?",
        "It is the mean square of the term divided by that of the residuals.",
    ),
    "p_value": QuestionText(
        "p-value of the F test of {subject}",
        "In the sequential analysis of variance, what is the p-value of {subject}?",
        "It is the upper tail of the F distribution beyond the statistic.",
    ),
}
TEST_TEXTS = {
    "statistic": QuestionText(
        "Test statistic",
        "What is the test statistic, which R calls {subject}?",
        "The p-value compares it with its distribution under the null hypothesis.",
    ),
    "df": QuestionText("Degrees of freedom", "How many degrees of freedom does the test have?", ""),
    "df_numerator": QuestionText(
        "Numerator degrees of freedom",
        "How many degrees of freedom does the numerator of F have?",
        "It is the number of groups minus one.",
    ),
    "df_residual": QuestionText(
        "Denominator degrees of freedom", "How many degrees of freedom does the denominator of F have?", ""
    ),
    "p_value": QuestionText(
        "p-value",
        "What is the p-value?",
        "It is the probability, under the null hypothesis, of a result at least this extreme.",
    ),
    "interval": QuestionText(
        "Confidence interval",
        "Give the confidence interval of this test.",
        "It shows which values of the parameter are compatible with the data.",
    ),
    "estimate": QuestionText("Estimate", "What is the sample's estimate of the quantity that is tested?", ""),
    "standard_error": QuestionText(
        "Standard error",
        "What is the standard error of the estimate?",
        "It estimates how much the estimate would vary between samples.",
    ),
    "critical_value": QuestionText(
        "Critical value",
        "What is the critical value of the test?",
        "The null hypothesis is rejected if the statistic lies beyond it.",
    ),
    "cohens_d": QuestionText("Cohen's d", "What is Cohen's d?", "It is the difference in standard deviations."),
    "expected": QuestionText(
        "Expected count: {subject}",
        "What count does the null hypothesis predict for {subject}?",
        "It is the total count times the probability of this cell under the null hypothesis.",
    ),
}
SUMMARY_TEXTS = {
    "min": QuestionText("Minimum of {subject}", "What is the smallest value of {subject}?", ""),
    "lower_quartile": QuestionText(
        "Lower quartile of {subject}",
        "What is the lower quartile of {subject}?",
        "A quarter of the values lie below it.",
    ),
    "median": QuestionText(
        "Median of {subject}", "What is the median of {subject}?", "It is the middle of the sorted values."
    ),
    "mean": QuestionText(
        "Mean of {subject}", "What is the mean of {subject}?", "It is the sum of the values divided by their number."
    ),
    "upper_quartile": QuestionText(
        "Upper quartile of {subject}",
        "What is the upper quartile of {subject}?",
        "A quarter of the values lie above it.",
    ),
    "max": QuestionText("Maximum of {subject}", "What is the largest value of {subject}?", ""),
    "sd": QuestionText(
        "Standard deviation of {subject}",
        "What is the sample standard deviation of {subject}?",
        "Divide the sum of squared deviations from the mean by n − 1, and take the square root.",
    ),
}
FREQUENCY_TEXTS = {
    "count": QuestionText("Count: {subject}", "How many rows have {subject}?", ""),
    "proportion": QuestionText(
        "Proportion: {subject}",
        "What proportion of the rows have {subject}?",
        "Divide their number by the number of rows in which the column is not missing.",
    ),
}
VARIABLE_TEXT = QuestionText("Compute {subject}", "Compute {subject}.", "")
