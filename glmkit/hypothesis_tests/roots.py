"""Brent's root finder with the stopping rule of R's `uniroot`.

R stops so early that it prints 621.9 for a limit of Fisher's test whose exact value is 626.2. SciPy's `brentq` takes
other steps, so only the same iterates give the digits that a learner sees.
"""

import math
import sys
from collections.abc import Callable

TOLERANCE = sys.float_info.epsilon**0.25
MAX_ITERATION_COUNT = 1000


def find_root(function: Callable[[float], float], lower: float, upper: float) -> float:
    """`function` must change sign between `lower` and `upper`."""
    # In Brent's notation: b is the best iterate, a the previous one, and the root lies between b and c.
    a, b, fa, fb = lower, upper, function(lower), function(upper)
    c, fc = a, fa
    for _ in range(MAX_ITERATION_COUNT):
        previous_step = b - a
        if abs(fc) < abs(fb):
            a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
        min_step, step = 2 * sys.float_info.epsilon * abs(b) + TOLERANCE / 2, (c - b) / 2
        if abs(step) <= min_step or fb == 0:
            break
        if abs(previous_step) >= min_step and abs(fa) > abs(fb):
            s = fb / fa
            if a == c:
                p, q = (c - b) * s, 1 - s
            else:
                t, r = fa / fc, fb / fc
                p, q = s * ((c - b) * t * (t - r) - (b - a) * (r - 1)), (t - 1) * (r - 1) * (s - 1)
            p, q = abs(p), -q if p > 0 else q
            if p < 0.75 * (c - b) * q - abs(min_step * q) / 2 and p < abs(previous_step * q / 2):
                step = p / q
        a, fa = b, fb
        b += math.copysign(max(abs(step), min_step), step or -1)
        fb = function(b)
        if (fb > 0 and fc > 0) or (fb < 0 and fc < 0):
            c, fc = a, fa
    return b
