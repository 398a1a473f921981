"""P-values and confidence limits under each alternative hypothesis."""

import math

from scipy import special

ALTERNATIVES = ("two.sided", "less", "greater")
# Outcomes whose probabilities differ by less than this factor are equally extreme in an exact test, as in R.
TIE_FACTOR = 1 + 1e-7


def select_p_value(lower_tail: float, upper_tail: float, alternative: str) -> float:
    p_values = {"less": lower_tail, "greater": upper_tail, "two.sided": 2 * min(lower_tail, upper_tail)}
    return float(min(p_values[alternative], 1))


def compute_p_value(statistic: float, alternative: str, df: float = math.inf) -> float:
    """From the t distribution, which is the standard normal at the default `df`."""
    return select_p_value(special.stdtr(df, statistic), special.stdtr(df, -statistic), alternative)


def get_tail_probability(conf_level: float, alternative: str) -> float:
    return (1 - conf_level) / (2 if alternative == "two.sided" else 1)


def compute_critical_value(conf_level: float, alternative: str, df: float = math.inf) -> float:
    return float(-special.stdtrit(df, get_tail_probability(conf_level, alternative)))


def select_limits(
    lower: float, upper: float, alternative: str, bounds: tuple[float, float] = (-math.inf, math.inf)
) -> tuple[float, float]:
    """Clips the limits to `bounds`. A one-sided interval extends to the bound."""
    return (
        float(bounds[0] if alternative == "less" else max(lower, bounds[0])),
        float(bounds[1] if alternative == "greater" else min(upper, bounds[1])),
    )
