"""Densities, tail probabilities and quantiles, with R's names, parameters and edge cases.

Learners' input reaches these, so each runs in bounded time: `scipy.special` on limited parameters, or a bisection.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

lazy from scipy import special

MAX_PARAMETER = 1e7
MIN_DEGREES_OF_FREEDOM = 0.01
# R's allowance for floating-point error in a count, and in a probability that equals a step of a discrete CDF.
_COUNT_FUZZ = 1e-7
_PROBABILITY_FUZZ = 1e-13
_LOG_SQRT_2PI = math.log(2 * math.pi) / 2


def _check_range(value: float, minimum: float, maximum: float) -> None:
    if not minimum <= value <= maximum:
        error_type = OverflowError if value > maximum >= MAX_PARAMETER else ValueError
        raise error_type(f"{value} is outside [{minimum}, {maximum}]")


def _check_df(*dfs: float) -> None:
    for df in dfs:
        _check_range(df, MIN_DEGREES_OF_FREEDOM, MAX_PARAMETER)


def _is_count(value: float) -> bool:
    return value >= 0 and abs(value - round(value)) <= _COUNT_FUZZ


def _check_binomial(size: float, prob: float) -> None:
    _check_range(size, 0, MAX_PARAMETER)
    _check_range(prob, 0, 1)
    if not _is_count(size):
        raise ValueError(f"size={size} is not an integer")


def dnorm(x: float, mean: float, sd: float) -> float:
    return math.exp(-(((x - mean) / sd) ** 2) / 2 - _LOG_SQRT_2PI - math.log(sd))


def dt(x: float, df: float) -> float:
    _check_df(df)
    return math.exp(-(df + 1) / 2 * math.log1p(x * x / df) - float(special.betaln(df / 2, 0.5))) / math.sqrt(df)


def pt(q: float, df: float, *, upper: bool = False) -> float:
    return float(special.stdtr(df, -q if upper else q))


def qt(p: float, df: float, *, upper: bool = False) -> float:
    _check_df(df)
    _check_range(p, 0, 1)
    quantile = float(special.stdtrit(df, p))
    return -quantile if upper else quantile


def dchisq(x: float, df: float) -> float:
    _check_df(df)
    return 0.0 if x < 0 else math.exp(float(special.xlogy(df / 2 - 1, x / 2)) - x / 2 - math.lgamma(df / 2)) / 2


def pchisq(q: float, df: float, *, upper: bool = False) -> float:
    return float((special.chdtrc if upper else special.chdtr)(df, max(q, 0)))


def qchisq(p: float, df: float, *, upper: bool = False) -> float:
    _check_df(df)
    return 2 * float((special.gammainccinv if upper else special.gammaincinv)(df / 2, p))


def df(x: float, df1: float, df2: float) -> float:
    _check_df(df1, df2)
    if x < 0:
        return 0.0
    ratio = df1 / df2
    kernel = float(special.xlogy(df1 / 2 - 1, ratio * x)) - (df1 + df2) / 2 * math.log1p(ratio * x)
    return ratio * math.exp(kernel - float(special.betaln(df1 / 2, df2 / 2)))


def pf(q: float, df1: float, df2: float, *, upper: bool = False) -> float:
    _check_df(df1, df2)
    return float((special.fdtrc if upper else special.fdtr)(df1, df2, max(q, 0)))


def qf(p: float, df1: float, df2: float, *, upper: bool = False) -> float:
    _check_df(df1, df2)
    # The reciprocal is F with the degrees of freedom swapped, which keeps a small upper tail accurate.
    return 1 / float(special.fdtri(df2, df1, p)) if upper else float(special.fdtri(df1, df2, p))


def dbinom(x: float, size: float, prob: float) -> float:
    _check_binomial(size, prob)
    if not _is_count(x) or round(x) > round(size):
        return 0.0
    successes, failures = round(x), round(size) - round(x)
    log_ways = math.lgamma(size + 1) - math.lgamma(successes + 1) - math.lgamma(failures + 1)
    return math.exp(log_ways + float(special.xlogy(successes, prob)) + float(special.xlog1py(failures, -prob)))


def pbinom(q: float, size: float, prob: float, *, upper: bool = False) -> float:
    _check_binomial(size, prob)
    count = math.floor(q + _COUNT_FUZZ)
    if not 0 <= count < round(size):
        return float((count < 0) == upper)
    return float((special.betainc if upper else special.betaincc)(count + 1, round(size) - count, prob))


def qbinom(p: float, size: float, prob: float, *, upper: bool = False) -> float:
    _check_binomial(size, prob)
    if p == float(not upper) and prob:
        return float(round(size))
    return _search_quantile(lambda count: pbinom(count, size, prob, upper=upper), p, round(size), upper)


def dpois(x: float, mean: float) -> float:
    _check_range(mean, 0, MAX_PARAMETER)
    return math.exp(float(special.xlogy(round(x), mean)) - mean - math.lgamma(round(x) + 1)) if _is_count(x) else 0.0


def ppois(q: float, mean: float, *, upper: bool = False) -> float:
    _check_range(mean, 0, MAX_PARAMETER)
    if q + _COUNT_FUZZ < 0:
        return float(upper)
    return float((special.pdtrc if upper else special.pdtr)(float(math.floor(q + _COUNT_FUZZ)), mean))


def qpois(p: float, mean: float, *, upper: bool = False) -> float:
    _check_range(mean, 0, MAX_PARAMETER)
    if p == float(not upper) and mean:
        return math.inf
    # Beyond this count the upper tail is below the smallest float.
    max_count = math.ceil(mean + 40 * math.sqrt(mean) + 1000)
    return _search_quantile(lambda count: ppois(count, mean, upper=upper), p, max_count, upper)


def _search_quantile(get_tail: Callable[[int], float], p: float, max_count: int, upper: bool) -> float:
    """The smallest count whose lower tail is at least `p`, or whose upper tail is at most `p`."""
    _check_range(p, 0, 1)

    def is_reached(count: int) -> bool:
        tail = get_tail(count)
        return tail <= p * (1 + _PROBABILITY_FUZZ) if upper else tail >= p * (1 - _PROBABILITY_FUZZ)

    return float(bisect_left(range(max_count), True, key=is_reached))


def dexp(x: float, rate: float) -> float:
    _check_range(rate, 0, math.inf)
    return 0.0 if x < 0 else rate * math.exp(-rate * x)


def pexp(q: float, rate: float, *, upper: bool = False) -> float:
    _check_range(rate, 0, math.inf)
    return math.exp(-rate * max(q, 0)) if upper else -math.expm1(-rate * max(q, 0))


def qexp(p: float, rate: float, *, upper: bool = False) -> float:
    _check_range(rate, 0, math.inf)
    _check_range(p, 0, 1)
    return -(math.log(p) if upper else math.log1p(-p)) / rate


def choose(n: float, k: float) -> float:
    if n < 0 or not _is_count(abs(k)):
        raise ValueError(f"choose({n}, {k}) requires n >= 0 and an integer k")
    if k < 0 or not _is_count(n):
        return 0.0 if k < 0 else float(special.binom(n, k))
    # The result overflows long before this limit, which keeps the exact product short.
    if min(round(k), round(n) - round(k)) * math.log2(max(n, 1)) > 20_000:
        raise OverflowError(f"choose({n}, {k}) overflows")
    return float(math.comb(round(n), round(k)))


_TAIL_FUNCTIONS: tuple[Callable[..., float], ...] = (
    *(pt, qt, pchisq, qchisq, pf, qf),
    *(pbinom, qbinom, ppois, qpois, pexp, qexp),
)
# Stored expressions refer to these by name. `pnorm` and `qnorm` are standard, and in `expressions`.
OPERATIONS: dict[str, Callable[..., float]] = {
    **{function.__name__: function for function in (dnorm, dt, dchisq, df, dbinom, dpois, dexp, choose)},
    **{function.__name__: function for function in _TAIL_FUNCTIONS},
    **{f"{function.__name__}_upper": partial(function, upper=True) for function in _TAIL_FUNCTIONS},
}
