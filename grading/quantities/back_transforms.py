"""Undoing the transformation of a response such as log(y), for `scale: original`."""

from collections.abc import Callable, Iterator

from grading.core.schema import SpecError
from grading.numbers.builders import build_product
from grading.numbers.expressions import Expression
from grading.quantities.derivation import MistakeRule
from grading.sources.fit_expressions import FitExpressions
lazy from glmkit.formula.syntax import Node

type Transform = Callable[[Expression], Expression]

_LOGARITHM_INVERSES: dict[str, Transform] = {
    "log": lambda value: ("exp", value),
    "log2": lambda value: ("^", 2.0, value),
    "log10": lambda value: ("^", 10.0, value),
}
_INVERSES: dict[str, Transform] = _LOGARITHM_INVERSES | {
    "log1p": lambda value: ("expm1", value),
    "sqrt": lambda value: ("^", ("max", value, 0.0), 2.0),
}


def find_inverse(response: Node) -> Transform | None:
    """For a function of one argument. A constant that is added to it, as in log(y + 1), is subtracted."""
    if response.kind != "call" or response.value not in _INVERSES or len(response.operands) != 1:
        return None
    invert, (argument,) = _INVERSES[response.value], response.operands
    if (argument.kind, argument.value) == ("binary", "+"):
        for constant in (float(node.value) for node in argument.operands if node.kind == "number"):
            return lambda value: ("-", invert(value), constant)
    return invert


def require_inverse(fit: FitExpressions) -> Transform:
    response = fit.model.design.formula.response
    assert response
    if not fit.model.is_linear or (invert := find_inverse(response)) is None:
        raise SpecError(
            ("scale",),
            f'"scale: original" requires a linear model whose response is one of {", ".join(_INVERSES)} with one '
            f'argument, as in log(y). This response is "{response.text}" ({fit.model.family}, {fit.model.link} link).',
        )
    return invert


def generate_back_transform_mistakes(fit: FitExpressions, eta: Expression) -> Iterator[MistakeRule]:
    response = fit.model.design.formula.response
    assert response
    yield MistakeRule("not-back-transformed", eta, {"response": response.text})
    if response.value in _LOGARITHM_INVERSES:
        for name, invert in _LOGARITHM_INVERSES.items():
            if name != response.value:
                yield MistakeRule("wrong-logarithm", invert(eta), {"response": response.text}, minor=True, form=name)
    if response.value == "log":
        corrected = ("+", eta, build_product(0.5, fit.dispersion))
        yield MistakeRule("lognormal-mean", require_inverse(fit)(corrected), minor=True)
