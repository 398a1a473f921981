"""The functions allowed in input: their names and parameters in R and SciPy, and the expression that a call builds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers.expressions import Expression, evaluate_finite

# R's positional order has `ncp`, which is not supported, before `lower.tail` for these.
_NONCENTRAL_DISTRIBUTIONS = ("t", "chisq", "f")
_R_PARAMETERS: dict[str, dict[str, Default]] = {
    "norm": {"mean": 0.0, "sd": 1.0},
    "t": {"df": None},
    "chisq": {"df": None},
    "f": {"df1": None, "df2": None},
    "binom": {"size": None, "prob": None},
    "pois": {"lambda": None},
    "exp": {"rate": 1.0},
}
# By SciPy's name: R's name, and the shape parameters.
SCIPY_DISTRIBUTIONS = {
    "norm": ("norm", ()),
    "t": ("t", ("df",)),
    "chi2": ("chisq", ("df",)),
    "f": ("f", ("dfn", "dfd")),
    "binom": ("binom", ("n", "p")),
    "poisson": ("pois", ("mu",)),
    "expon": ("exp", ()),
}
_ALIASES = {"ndigits": "digits", "decimals": "digits", "lower": "lower.tail", "lower_tail": "lower.tail"}

type Default = float | bool | None  # None marks a required parameter, and a bool a flag


@dataclass(frozen=True, slots=True)
class Function:
    parameters: Mapping[str, Default]
    build: Callable[..., Expression]  # takes every parameter, in order
    max_positional_count: int | None = None

    def build_call(self, name: str, positional: Sequence[Expression], named: Mapping[str, Expression]) -> Expression:
        """Match the arguments as R does: by name first, and the rest in order."""
        arguments = {
            (given if given in self.parameters else _ALIASES.get(given, given)): value for given, value in named.items()
        }
        unfilled = [
            parameter for parameter in list(self.parameters)[: self.max_positional_count] if parameter not in arguments
        ]
        if len(positional) > len(unfilled) or len(arguments) < len(named) or arguments.keys() - self.parameters.keys():
            raise self.create_signature_error(name)
        arguments = {**self.parameters, **arguments, **dict(zip(unfilled, positional, strict=False))}
        for parameter, default in self.parameters.items():
            if arguments[parameter] is None or isinstance(arguments[parameter], bool) != isinstance(default, bool):
                raise self.create_signature_error(name)
        return self.build(*arguments.values())

    def create_signature_error(self, name: str) -> InvalidAnswerError:
        if len(self.parameters) == 1:
            return InvalidAnswerError("one-argument", name=name)
        if list(self.parameters.values()) == [None, None]:
            return InvalidAnswerError("two-arguments", name=name)
        parameters = ", ".join(
            parameter if default is None else f"{parameter} = {str(default).upper().removesuffix('.0')}"
            for parameter, default in self.parameters.items()
        )
        return InvalidAnswerError("wrong-arguments", signature=f"{name}({parameters})")


def _build_distribution(
    prefix: str, distribution: str, x: Expression, shapes: Sequence[Expression], upper: bool
) -> Expression:
    """`prefix` is R's d, p or q. The normal distribution is the standard one."""
    if distribution != "norm":
        return (f"{prefix}{distribution}{'_upper' * upper}", x, *shapes)
    if prefix == "d":
        return ("dnorm", x, 0.0, 1.0)
    if prefix == "p":
        return ("pnorm", ("negate", x) if upper else x)
    return ("negate", ("qnorm", x)) if upper else ("qnorm", x)


def _build_shifted(
    prefix: str, distribution: str, upper: bool, x: Expression, *shapes: Expression, loc: Expression, scale: Expression
) -> Expression:
    """The standardisation is written out, so that a z score from an earlier part or from a table can replace it."""
    if loc == 0 and scale == 1:
        return _build_distribution(prefix, distribution, x, shapes, upper)
    if (evaluate_finite(scale) or 0) <= 0:
        raise InvalidAnswerError("undefined")
    if prefix == "q":
        return ("+", loc, ("*", scale, _build_distribution(prefix, distribution, x, shapes, upper)))
    # `scale` is evaluated here for a density: repeating its expression would double the tree at each level of nesting.
    standard = _build_distribution(prefix, distribution, ("/", ("-", x, loc), scale), shapes, upper)
    return ("/", standard, evaluate_finite(scale)) if prefix == "d" else standard


def _build_r_call(prefix: str, distribution: str, x: Expression, *arguments: Expression) -> Expression:
    shapes = arguments[: len(_R_PARAMETERS[distribution])]
    upper, is_log = prefix != "d" and not arguments[-2], arguments[-1]
    if is_log and prefix == "q":
        x = ("exp", x)
    if distribution != "norm":
        call = _build_distribution(prefix, distribution, x, shapes, upper)
    elif prefix == "d":
        call = ("dnorm", x, *shapes)
    else:
        call = _build_shifted(prefix, distribution, upper, x, loc=shapes[0], scale=shapes[1])
    return ("log", call) if is_log and prefix != "q" else call


def _create_r_function(prefix: str, distribution: str) -> Function:
    numeric: dict[str, Default] = {{"d": "x", "p": "q", "q": "p"}[prefix]: None, **_R_PARAMETERS[distribution]}
    flags = {"log": False} if prefix == "d" else {"lower.tail": True, "log.p": False}
    max_positional_count = len(numeric) if distribution in _NONCENTRAL_DISTRIBUTIONS else None
    return Function(numeric | flags, partial(_build_r_call, prefix, distribution), max_positional_count)


def _create_scipy_functions(name: str) -> dict[str, Function]:
    distribution, shapes = SCIPY_DISTRIBUTIONS[name]
    is_discrete = distribution in ("binom", "pois")

    def build_call(prefix: str, upper: bool, *arguments: Expression) -> Expression:
        *leading, loc, scale = (*arguments, 1.0) if is_discrete else arguments
        rate = [1.0] if distribution == "exp" else []
        return _build_shifted(prefix, distribution, upper, *leading, *rate, loc=loc, scale=scale)

    shift: dict[str, Default] = {"loc": 0.0} if is_discrete else {"loc": 0.0, "scale": 1.0}
    methods = {
        "pmf" if is_discrete else "pdf": ("d", False),
        **{"cdf": ("p", False), "sf": ("p", True), "ppf": ("q", False), "isf": ("q", True)},
    }
    return {
        f"{name}.{method}": Function(
            dict.fromkeys(["q" if prefix == "q" else "k" if is_discrete else "x", *shapes]) | shift,
            partial(build_call, prefix, upper),
        )
        for method, (prefix, upper) in methods.items()
    }


def _create_plain_function(name: str, *parameters: str) -> Function:
    return Function(dict.fromkeys(parameters), lambda *arguments: (name, *arguments))


# An int, unlike any parsed argument. Only `round` without digits makes a key an exact integer.
_DEFAULT_DIGITS = 0
_UNARY_NAMES = ("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "abs", "floor", "ceiling", "factorial")

FUNCTIONS: dict[str, Function] = {
    **{name: _create_plain_function(name, "x") for name in _UNARY_NAMES},
    **{name: _create_plain_function(name, "x", "y") for name in ("pow", "min", "max")},
    "plogis": _create_plain_function("plogis", "q"),
    "qlogis": _create_plain_function("qlogis", "p"),
    "choose": _create_plain_function("choose", "n", "k"),
    "round": Function(
        {"x": None, "digits": _DEFAULT_DIGITS},
        lambda x, digits: ("round_integer", x) if isinstance(digits, int) else ("round", x, digits),
    ),
    **{f"{prefix}{name}": _create_r_function(prefix, name) for name in _R_PARAMETERS for prefix in "dpq"},
    **{name: function for scipy in SCIPY_DISTRIBUTIONS for name, function in _create_scipy_functions(scipy).items()},
}
