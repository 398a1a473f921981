"""The functions of numbers that a formula may call. Parameters have R's names, with _ for a dot."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from glmkit.errors import FormulaError
from glmkit.limits import MAX_POWER, MAX_SEQUENCE_LENGTH
from glmkit.variables.calls import Call, Function
from glmkit.variables.operators import make_sequence
from glmkit.variables.values import Floats, Logical, Matrix, Value, as_numbers, as_scalar, get_common_length

TRUE = Logical(np.ones(1))
ELEMENTWISE: dict[str, Callable[[Floats], Floats]] = {
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "expm1": np.expm1,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "ceiling": np.ceil,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "qlogis": lambda p: np.log(p / (1 - p)),
    "plogis": lambda x: 1 / (1 + np.exp(-x)),
}
SUMMARIES: dict[str, Callable[[Floats], np.floating]] = {
    "mean": np.mean,
    "median": np.median,
    "sd": lambda x: np.sqrt(np.sum((x - x.mean()) ** 2) / (len(x) - 1)),
    "min": np.min,
    "max": np.max,
    "sum": np.sum,
}


def apply_elementwise(call: Call, x: Value) -> Value:
    return ELEMENTWISE[call.node.value](as_numbers(x))


def apply_summary(call: Call, x: Value, *, na_rm: Value | bool = False) -> Value:
    return call.memoize(lambda: np.array([SUMMARIES[call.node.value](_get_observed_values(x, na_rm))]))


def quantile(call: Call, x: Value, probs: Value | None = None, na_rm: Value | bool = False) -> Value:
    probabilities = np.linspace(0, 1, 5) if probs is None else as_numbers(probs)
    if not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise FormulaError("invalid-arguments")
    return call.memoize(lambda: np.quantile(_get_observed_values(x, na_rm), probabilities))


def log(call: Call, x: Value, base: Value | float = np.e) -> Value:
    return np.log(as_numbers(x)) / np.log(as_scalar(base))


def round_(call: Call, x: Value, digits: Value | float = 0) -> Value:
    """Round to the nearer candidate in floating point, as R does and np.round() does not; ties go to even."""
    numbers, unit = as_numbers(x), 10.0 ** round(np.clip(as_scalar(digits), -15, 15))
    steps = np.floor(numbers * unit)
    below, above = steps / unit, np.ceil(numbers * unit) / unit
    distance_difference = (numbers - below) - (above - numbers)
    return np.where((distance_difference < 0) | ((distance_difference == 0) & (steps % 2 == 0)), below, above)


def apply_parallel_extreme(call: Call, *values: Value, na_rm: Value | bool = False) -> Value:
    get_common_length(*values)
    ufuncs: dict[str, np.ufunc] = (
        {"pmin": np.fmin, "pmax": np.fmax} if as_scalar(na_rm) else {"pmin": np.minimum, "pmax": np.maximum}
    )
    return reduce(ufuncs[str(call.node.value)], map(as_numbers, values))


def seq(call: Call, from_: Value, to: Value, by: Value | None = None, length_out: Value | None = None) -> Value:
    if length_out is None:
        start, stop = as_scalar(from_), as_scalar(to)
        return make_sequence(start, stop, (1 if start <= stop else -1) if by is None else as_scalar(by))
    if not 1 <= as_scalar(length_out) <= MAX_SEQUENCE_LENGTH:
        raise FormulaError("invalid-arguments")
    return np.linspace(as_scalar(from_), as_scalar(to), int(as_scalar(length_out)))


def scale(call: Call, x: Value, center: Value = TRUE, scale: Value = TRUE) -> Value:
    def fit_scaling() -> tuple[float, float]:
        observed = _get_observed_values(x, True)
        shift = as_scalar(center) * (observed.mean() if isinstance(center, Logical) else 1)
        if not isinstance(scale, Logical):
            return shift, as_scalar(scale)
        return shift, np.sqrt(np.sum((observed - shift) ** 2) / max(1, len(observed) - 1)) if as_scalar(scale) else 1

    shift, spread = call.memoize(fit_scaling)
    return (as_numbers(x) - shift) / spread


def standardize(call: Call, x: Value) -> Value:
    """patsy's, which unlike scale() divides by the standard deviation with n in its denominator."""
    shift, spread = call.memoize(lambda: (_get_observed_values(x, True).mean(), _get_observed_values(x, True).std()))
    return (as_numbers(x) - shift) / spread


def poly(call: Call, x: Value, degree: Value | float = 1, *, raw: Value | bool = False) -> Value:
    numbers, max_degree = as_numbers(x), as_scalar(degree)
    if max_degree not in range(1, MAX_POWER + 1):
        raise FormulaError("invalid-degree")
    powers = np.arange(1, int(max_degree) + 1)
    if as_scalar(raw):
        return Matrix(numbers[:, None] ** powers, tuple(map(str, powers)))
    basis = call.memoize(lambda: fit_orthogonal_polynomials(_get_observed_values(x, False), int(max_degree)))
    return Matrix(basis(numbers), tuple(map(str, powers)))


def fit_orthogonal_polynomials(points: Floats, degree: int) -> Callable[[Floats], Floats]:
    """Polynomials of degrees 1 and up that are orthonormal over the points, by their three-term recurrence."""
    if degree >= len(np.unique(points)):
        raise FormulaError("invalid-degree")
    steps = []
    first = 1 / np.sqrt(len(points))
    previous, current, norm = np.zeros(len(points)), np.full(len(points), first), 0.0
    for _ in range(degree):
        centre = float(points @ current**2)
        following = (points - centre) * current - norm * previous
        norm = float(np.linalg.norm(following))
        previous, current = current, following / norm
        steps.append((centre, norm))

    def evaluate(x: Floats) -> Floats:
        columns, last_norm = [np.zeros(len(x)), np.full(len(x), first)], 0.0
        for centre, norm in steps:
            columns.append(((x - centre) * columns[-1] - last_norm * columns[-2]) / norm)
            last_norm = norm
        return np.column_stack(columns[2:])

    return evaluate


def cbind(call: Call, *values: Value) -> Value:
    length = get_common_length(*values)
    arguments = zip(call.node.keywords, call.node.operands, strict=True)
    names = tuple(key or (node.value if node.kind == "name" else "") for key, node in arguments)
    columns = np.column_stack([np.broadcast_to(as_numbers(value), length) for value in values])
    return Matrix(columns, names if any(names) else tuple(str(n + 1) for n in range(len(names))))


def _get_observed_values(value: Value, drops_missing: Value | bool) -> Floats:
    numbers = as_numbers(value)
    observed = numbers[~np.isnan(numbers)]
    if not len(observed) or (len(observed) < len(numbers) and not as_scalar(drops_missing)):
        raise FormulaError("missing-values")
    return observed


NUMERIC_FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(ELEMENTWISE, apply_elementwise),
    **dict.fromkeys(SUMMARIES, apply_summary),
    **dict.fromkeys(["pmin", "pmax"], apply_parallel_extreme),
    "quantile": quantile,
    "log": log,
    "round": round_,
    "seq": seq,
    "scale": scale,
    "standardize": standardize,
    "poly": poly,
    "cbind": cbind,
}
