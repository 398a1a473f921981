"""glmkit's exceptions. Each has a code and parameters, so that callers can translate the message."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

Span = tuple[int, int]

MESSAGES = {
    "empty-formula": "The formula is empty. Write it as in y ~ x.",
    "too-long": "The formula is longer than {limit} characters.",
    "too-deep": "The formula has too many brackets inside one another, or too long a chain of operators.",
    "too-many-terms": "The formula expands to more than {limit} terms.",
    "too-large": "The design matrix would have more than {columns} columns or {cells} entries.",
    "unexpected-text": "“{text}” is not expected at character {position}.",
    "unfinished": "The formula stops after “{text}”: something must follow it.",
    "unclosed": "The {text} at character {position} is never closed.",
    "missing-tilde": "A formula needs a ~ between the response and the terms, as in y ~ x.",
    "missing-response": "The formula needs a response to the left of the ~.",
    "response-as-term": "“{text}” is the response, so it cannot also be a term.",
    "invalid-term": "“{text}” is not a term. Arithmetic and comparisons go inside I(), as in I(2 * x).",
    "random-effect": "“{text}” is a random effect, which a generalized linear model cannot have.",
    "misplaced-random-effect": "The random effect “{text}” must be added in parentheses, as in y ~ x + (1 | g).",
    "invalid-grouping": "“{text}” is not a grouping factor. Write a column, an interaction a:b or a nesting a/b.",
    "invalid-random-columns": "The random effect “{text}” must have 1 to {limit} linearly independent columns.",
    "too-many-random-effects": (
        "“{text}” has {effects} random effects for {rows} rows, so their variances are not identifiable."
    ),
    "too-many-levels": (
        "The model has {size} random effects. The limit is {limit} outside the largest grouping factor, and {cells} "
        "for the product of their number and the number inside it."
    ),
    "exact-fit": "The fixed effects fit the response exactly, so there is no variance to estimate.",
    "zero-variance": "The fit is singular: the variance of ({text}) is estimated as zero. Remove that random effect.",
    "singular-covariance": (
        "The fit is singular: ({text}) has a variance of zero or a correlation of ±1. Remove a random slope, or write "
        "|| for uncorrelated effects."
    ),
    "unidentified-variances": (
        "The fit is singular: the likelihood does not determine the variances. Remove a random effect that repeats "
        "another random effect or a fixed factor."
    ),
    "mixed-no-convergence": (
        "The mixed model did not converge. Check that the response varies within groups, or remove a random effect."
    ),
    "no-icc": "The model has no single intraclass correlation: {reason}.",
    "invalid-power": "In “{text}” the power must be a whole number from 2 to {limit}. For arithmetic, write I(x^2).",
    "unknown-function": "A formula cannot use the function “{name}”. It can use: {choices}.",
    "invalid-arguments": "The arguments in “{text}” are not ones that it can take.",
    "needs-numbers": "“{text}” needs numbers, not text or a factor.",
    "needs-factor": "“{text}” needs an unordered factor. Wrap the column in factor() first.",
    "wrong-length": "“{text}” does not give one value for each row of the data.",
    "invalid-degree": "In “{text}” the degree must be at least 1 and less than the number of distinct values.",
    "invalid-knots": "In “{text}” every knot must lie strictly between the boundary knots. Use fewer or other knots.",
    "unsupported-offset": "The {family} family cannot have the offset “{text}”.",
    "missing-values": "“{text}” cannot be computed where values are missing.",
    "not-finite": "“{text}” is infinite in row {row}.",
    "single-level": "“{text}” has fewer than two levels, so there is nothing to compare.",
    "unknown-column": "The data have no column “{name}”. The columns are: {choices}.",
    "unusable-column": "The column “{name}” must appear once and hold numbers, text or TRUE and FALSE.",
    "unknown-level": "“{level}” is not a level in “{text}”. The levels are: {choices}.",
    "no-values": "No row of the data has a value for “{text}”.",
    "no-rows": "No row of the data has a value for everything in the formula.",
    "invalid-subset": "The subset “{text}” must be a condition on the columns, as in dose > 0.",
    "empty-subset": "No row of the data satisfies the subset “{text}”.",
    "subset-dependent": (
        "“{text}” depends on rows outside the subset, so R's subset = and data = subset() give different fits. "
        "Give it fixed constants, or store it as a column of the data."
    ),
    "unknown-option": "“{name}” is not a {option}. Choose from: {choices}.",
    "invalid-level": "A confidence level lies between 0 and 1, as in 0.95, and {level} does not.",
    "invalid-weights": "The weights in “{name}” must be finite numbers, none negative and not all zero.",
    "invalid-response": "The {family} family needs {needs}, but “{text}” {has}.",
    "separation": (
        "The data are separated: the terms predict the outcome perfectly in {rows} of {total} rows, so the estimates "
        "of {coefficients} are infinite. Drop a term, merge levels or add data."
    ),
    "zero-counts": (
        "The data are separated: the terms single out {rows} of {total} rows where every count is zero, so the "
        "estimates of {coefficients} are infinite. Drop a term, merge levels or add data."
    ),
    "category-separation": (
        "The data are separated: the terms rule out a category of the response in {rows} of {total} rows, so the "
        "estimates of {coefficients} are infinite. Drop a term, merge levels or add data."
    ),
    "zero-part-separation": (
        "The data are separated: the terms of the zero part predict perfectly whether the count is zero in {rows} of "
        "{total} rows, so the estimates of {coefficients} are infinite. Drop a term, merge levels or add data."
    ),
    "unit-counts": (
        "The data are separated: the terms single out {rows} of {total} positive counts that are all 1, so the "
        "estimates of {coefficients} are infinite. Drop a term, merge levels or add data."
    ),
    "no-inflation": (
        "The zero part does not converge: the probability of an excess zero tends to 0 in {rows} of {total} rows. "
        "Simplify the zero part, or fit a hurdle model or a model without zero inflation."
    ),
    "flat-likelihood": (
        "The fit does not converge: the data do not determine {coefficients}. Drop a term, merge levels or add data."
    ),
    "infinite-count-theta": "The estimate of theta does not converge: the counts are not overdispersed. Use {family}.",
    "zero-theta": "The estimate of theta tends to 0: the counts are too skewed for a truncated negative binomial.",
    "no-convergence": "The fit did not converge in {limit} iterations. Try another link or fewer terms.",
    "boundary": "The fit does not converge: the {link} link drives a mean out of the {family} family's range.",
    "infinite-theta": "The estimate of theta does not converge: the counts are not overdispersed. Use poisson.",
    "open-profile": "The profile likelihood of “{name}” does not fall far enough to give this interval.",
    "no-distribution": "The {family} family has no distribution, so it has no likelihood.",
    "not-simulable": "New values of “{text}” cannot be simulated: {reason}.",
    "not-linear": "Only a linear model (gaussian, identity link) has {name}. This one is {family}, {link} link.",
    "weighted-model": "A model with weights cannot have {name}.",
    "no-inflation-factors": "A VIF requires an intercept, at least one other coefficient, and no aliased column.",
    "not-nested": "The models cannot be compared: {reason}.",
}
MAX_LISTED_CHOICES = 30


class GlmError(ValueError):
    """`span` is the start and end of the offending text in the formula, where there is one."""

    def __init__(self, code: str, parameters: Mapping[str, str | int] | None = None, span: Span | None = None) -> None:
        super().__init__(code)
        self.code = code
        self.parameters = dict(parameters or {})
        self.span = span

    def __str__(self) -> str:
        message = MESSAGES[self.code].format_map({"text": "", **self.parameters})
        suggestion = self.parameters.get("suggestion")
        return f"{message} Did you mean “{suggestion}”?" if suggestion else message


class FormulaError(GlmError):
    """The formula cannot be parsed, exceeds a limit, or is invalid for the data."""


class UnknownColumnError(FormulaError):
    pass


class UnknownLevelError(FormulaError):
    pass


class DataError(GlmError):
    """No usable rows, or unusable weights."""


class InvalidResponseError(DataError):
    pass


class SeparationError(GlmError):
    """The likelihood has no maximum: it keeps rising as some coefficients go to infinity."""


class ConvergenceError(GlmError):
    pass


class SingularFitError(ConvergenceError):
    """A mixed model's covariance parameters are on the boundary, or not identifiable."""


class UsageError(GlmError):
    """An unknown family, link or option, or an operation that this model does not support."""


def describe_choices(name: str, choices: Iterable[str]) -> dict[str, str | int]:
    """Return the message parameters `choices` and `suggestion` (the closest match to `name`)."""
    supported = list(choices)
    choices_text = ", ".join(supported[:MAX_LISTED_CHOICES]) + (", …" if len(supported) > MAX_LISTED_CHOICES else "")
    by_casefold = {choice.casefold(): choice for choice in supported}
    nearest = get_close_matches(name.casefold(), by_casefold, n=1, cutoff=0.7)
    return {"choices": choices_text, "suggestion": by_casefold[nearest[0]] if nearest else ""}


def require_option(option: str, name: str, choices: Iterable[str]) -> None:
    supported = list(choices)
    if name not in supported:
        raise UsageError("unknown-option", {"option": option, "name": name, **describe_choices(str(name), supported)})
