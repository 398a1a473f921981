"""Translated messages for formula parse errors. The formula explorer uses them too."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

lazy from glmkit import GlmError

# The prefix avoids collisions with the number parser's codes.
PREFIX = "formula-"
ERROR_MESSAGES = {
    "empty-formula": _("The formula is empty. Write it as in y ~ x."),
    "too-long": _("This formula is too long. Keep it within %(limit)s characters."),
    "too-deep": _("This formula has too many brackets inside one another, or too long a chain of signs."),
    "too-many-terms": _("This formula expands to more than %(limit)s terms."),
    "too-large": _("The design matrix would be too large. It may have at most %(columns)s columns."),
    "unexpected-text": _("“%(text)s” is not expected at character %(position)s."),
    "unfinished": _("The formula stops after “%(text)s”. Something must follow it."),
    "unclosed": _("The %(text)s at character %(position)s is never closed."),
    "missing-tilde": _("A formula needs a ~ between the response and the terms, as in y ~ x."),
    "missing-response": _("Put the response to the left of the ~."),
    "response-as-term": _("“%(text)s” is the response, so it cannot also be a term."),
    "invalid-term": _("“%(text)s” is not a term. Arithmetic and comparisons go inside I(), as in I(2 * x)."),
    "random-effect": _("“%(text)s” is a random effect, which a generalized linear model cannot have."),
    "misplaced-random-effect": _("The random effect “%(text)s” must be added in parentheses, as in y ~ x + (1 | g)."),
    "invalid-grouping": _("“%(text)s” is not a grouping factor. Write a column, an interaction a:b or a nesting a/b."),
    "invalid-power": _(
        "In “%(text)s” the power must be a whole number from 2 to %(limit)s. For arithmetic, write I(x^2)."
    ),
    "unknown-function": _("A formula cannot use the function “%(name)s”."),
    "invalid-arguments": _("Look again at the arguments in “%(text)s”: it cannot take these."),
    "needs-numbers": _("“%(text)s” needs numbers, not text or a factor."),
    "needs-factor": _("“%(text)s” needs an unordered factor. Wrap the column in factor() first."),
    "wrong-length": _("“%(text)s” does not give one value for each row of the data."),
    "invalid-degree": _("In “%(text)s” the degree must be at least 1 and less than the number of distinct values."),
    "invalid-knots": _("In “%(text)s” every knot must lie strictly between the boundary knots."),
    "missing-values": _("“%(text)s” cannot be computed where values are missing."),
    "not-finite": _("“%(text)s” is infinite in row %(row)s of the data."),
    "single-level": _("“%(text)s” has fewer than two levels, so there is nothing to compare."),
    "unknown-column": _("The data have no column “%(name)s”. The columns are: %(choices)s."),
    "unusable-column": _("The column “%(name)s” cannot be used in a formula."),
    "unknown-level": _("“%(level)s” is not a level in “%(text)s”. The levels are: %(choices)s."),
    "no-values": _("No row of the data has a value for “%(text)s”."),
    "no-rows": _("No row of the data has a value for everything in this formula."),
    "inside-call": _("Give the formula alone, without the call to %(name)s around it."),
}


def format_message(code: str, parameters: dict[str, str | int]) -> str:
    message = str(ERROR_MESSAGES[code]) % {"text": "", **parameters}
    if not parameters.get("suggestion"):
        return message
    return message + " " + gettext("Did you mean “%(suggestion)s”?") % parameters


def format_error(error: GlmError) -> str:
    """For any error of `glmkit.design` or `glmkit.model_matrix`."""
    return format_message(error.code, error.parameters)
