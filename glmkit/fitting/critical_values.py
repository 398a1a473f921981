"""Critical values of two-sided confidence intervals."""

from scipy import special

from glmkit.errors import UsageError


def get_normal_quantile(level: float) -> float:
    """The critical value of a two-sided normal interval."""
    return float(special.ndtri(_get_upper_probability(level)))


def get_t_quantile(level: float, df: float) -> float:
    """The critical value of a two-sided t interval."""
    return float(special.stdtrit(df, _get_upper_probability(level)))


def _get_upper_probability(level: float) -> float:
    if not 0 < level < 1:
        raise UsageError("invalid-level", {"level": str(level)})
    return (1 + level) / 2
