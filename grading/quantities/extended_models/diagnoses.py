"""The wording of mistakes with ordinal, multinomial, zero-inflated, hurdle and mixed models."""

from django.utils.translation import gettext_lazy as _

from grading.core.diagnoses import Diagnosis

_CATEGORIES = {
    "ordinal-sign": Diagnosis(
        _("Used the opposite sign convention"),
        _(
            "This model subtracts the linear predictor from each threshold, so a positive coefficient favours the "
            "higher categories. Check the sign, and the direction that the question asks for."
        ),
    ),
    "alphabetical-order": Diagnosis(
        _("Categories in alphabetical order"),
        _(
            "This comes from a fit with the categories in alphabetical order. Give the response its natural order "
            "before fitting."
        ),
    ),
    "threshold-increment": Diagnosis(
        _("Gave a transformed threshold"),
        _(
            "After the first threshold, statsmodels reports the logarithm of each step between thresholds. "
            "Convert them with transform_threshold_params()."
        ),
    ),
    "wrong-baseline": Diagnosis(
        _("Used another baseline category"),
        _("This compares with the category %(name)s. Check which category is the baseline."),
    ),
    "wrong-category": Diagnosis(
        _("Used another category"),
        _("This is the probability that the response is %(name)s. Check which outcome the question asks about."),
    ),
    "cumulative-probability": Diagnosis(
        _("Gave a cumulative probability"),
        _("This includes the lower outcomes too. Subtract the cumulative probability of the outcome just below."),
    ),
    "boundary-excluded": Diagnosis(
        _("Left out the named outcome"),
        _("“At most” and “at least” include the named outcome itself. Add its probability."),
    ),
    "opposite-event": Diagnosis(
        _("Gave the opposite event"), _("This is the probability of the opposite event. Subtract it from 1.")
    ),
    "incomplete-denominator": Diagnosis(
        _("Left a category out of the denominator"),
        _("The denominator sums the odds of every category against the baseline. The baseline itself contributes 1."),
    ),
    "odds-against-baseline": Diagnosis(
        _("Gave the odds against the baseline"),
        _("These are the odds of this category against the baseline. Divide them by the sum of all categories' odds."),
    ),
    "weights-ignored": Diagnosis(
        _("Ignored the weights"),
        _("This comes from a fit that counts each row once. Pass the column of weights to the fit."),
    ),
}
_ZEROS = {
    "zero-part-for-count": Diagnosis(
        _("Used the zero part"), _("This comes from the zero part of the model. The question is about the count part.")
    ),
    "count-part-for-zero": Diagnosis(
        _("Used the count part"), _("This comes from the count part of the model. The question is about the zero part.")
    ),
    "zero-part-direction": Diagnosis(
        _("Reversed the zero part"),
        _(
            "The zero part of a zero-inflated model predicts a structural zero. That of a hurdle model predicts a "
            "positive count. Check the direction."
        ),
    ),
    "excess-zeros-ignored": Diagnosis(
        _("Ignored the excess zeros"),
        _("This comes from an ordinary count model. Fit the model that has a separate part for the zeros."),
    ),
    "structural-zeros-only": Diagnosis(
        _("Counted only structural zeros"),
        _("This is the probability of a structural zero. The count distribution produces zeros too."),
    ),
    "count-part-only": Diagnosis(
        _("Used only the count part"),
        _("This uses the count distribution alone. Allow for the zero part of the model too."),
    ),
    "both-parts": Diagnosis(
        _("Combined both parts"), _("This combines both parts of the model. The question is about one part alone.")
    ),
    "zeros-added": Diagnosis(
        _("Added the two probabilities"),
        _(
            "Only cases that are not structural zeros follow the count distribution. Multiply its probability by "
            "their proportion."
        ),
    ),
    "truncation-ignored": Diagnosis(
        _("Ignored the truncation"),
        _(
            "The count part of a hurdle model is truncated at zero. Divide by the count distribution's "
            "probability of a positive count."
        ),
    ),
    "hurdle-ratio": Diagnosis(
        _("Gave a ratio of probabilities"),
        _('For a hurdle model, predict(type = "zero") gives a ratio of two probabilities. Use type = "prob".'),
    ),
}
_CLUSTERS = {
    "clusters-ignored": Diagnosis(
        _("Ignored the clusters"),
        _(
            "This comes from a model that treats all rows as independent. Rows from one group are correlated: "
            "include the random effects."
        ),
    ),
    "random-slope-omitted": Diagnosis(
        _("Left out the random slope"),
        _("This comes from a model with only random intercepts. Let the slope vary between groups too."),
    ),
    "ml-not-reml": Diagnosis(
        _("Used maximum likelihood"),
        _("This comes from a maximum-likelihood fit. Fit the model by REML, the default of lmer() and of statsmodels."),
    ),
    "reml-compared": Diagnosis(
        _("Compared REML fits"),
        _(
            "REML likelihoods of models with different fixed effects are not comparable. Refit both models by "
            "maximum likelihood."
        ),
    ),
    "component-variance": Diagnosis(
        _("Gave the variance"), _("This is the variance of the component. Its standard deviation is the square root.")
    ),
    "wrong-component": Diagnosis(
        _("Used another variance component"), _("This belongs to %(name)s. Look again at the table of random effects.")
    ),
    "relative-variance": Diagnosis(
        _("Gave a relative variance"),
        _("This is divided by the residual variance, as in the params of statsmodels. Use cov_re, or the summary."),
    ),
    "covariance-or-correlation": Diagnosis(
        _("Confused covariance and correlation"),
        _(
            "The correlation is the covariance divided by both standard deviations. Check which of the two is "
            "asked for."
        ),
    ),
    "icc-from-deviations": Diagnosis(
        _("Used standard deviations"),
        _("The intraclass correlation is a ratio of variances. Square the standard deviations first."),
    ),
    "icc-within-groups": Diagnosis(
        _("Gave the proportion within groups"),
        _(
            "This is the proportion of the variance within groups. The intraclass correlation is the proportion "
            "between groups."
        ),
    ),
    "icc-denominator": Diagnosis(
        _("Divided by the residual variance"),
        _("Divide by the total variance: the sum of all the variance components, including the residual."),
    ),
    "latent-variance": Diagnosis(
        _("Used the wrong latent variance"),
        _(
            "The residual variance on the latent scale depends on the link: π²/3 for logit, 1 for probit and π²/6 "
            "for cloglog."
        ),
    ),
    "random-effect-omitted": Diagnosis(
        _("Left out the group's effect"),
        _("This uses the fixed effects alone. Add the random effects of the group that the question names."),
    ),
    "fixed-effect-included": Diagnosis(
        _("Included the fixed effect"),
        _("This is the group's own coefficient. Its random effect is the difference from the fixed effect."),
    ),
    "fixed-effect-omitted": Diagnosis(
        _("Left out the fixed effect"),
        _("This is the group's random effect. Add the fixed effect to get its own coefficient."),
    ),
    "wrong-random-effects": Diagnosis(
        _("Wrong random effects"),
        _(
            "The random effects differ from those asked for. Check the grouping factors, their nesting, and which "
            "slopes vary."
        ),
    ),
    "wrong-likelihood": Diagnosis(
        _("Another model"),
        _(
            "This fit has the right number of parameters, but another likelihood. Check the response and the "
            "terms, and that the fit converged."
        ),
    ),
}

DIAGNOSES = _CATEGORIES | _ZEROS | _CLUSTERS
