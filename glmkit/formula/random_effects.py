"""Separates lme4's random-effect terms, such as `(1 + x | g)`, from the fixed part of a formula."""

from dataclasses import dataclass

from glmkit.formula import syntax
from glmkit.formula.syntax import Formula, Node
from glmkit.formula.terms import expand_terms, is_bar

MAX_RANDOM_TERM_COUNT = 10


@dataclass(frozen=True, slots=True)
class Grouping:
    """The interaction of `variables`, named as lme4 names it."""

    name: str
    variables: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class RandomEffect:
    formula: Formula  # one-sided: the terms that vary between levels
    grouping: Grouping
    node: Node


def has_random_effects(formula: Formula) -> bool:
    return _find_bar(formula.right) is not None


def split_random_effects(formula: Formula) -> tuple[Formula, list[RandomEffect]]:
    """The fixed part, and one random effect for each covariance matrix: `||` and `/` are expanded."""
    bars: list[Node] = []
    right = _remove_bars(formula.right, bars) or syntax.make_number("1", formula.right.span)
    effects = [
        RandomEffect(Formula(None, terms), grouping, bar)
        for bar in bars
        for terms in _split_uncorrelated(bar)
        for grouping in _expand_grouping(bar.operands[1])
    ]
    if len(effects) > MAX_RANDOM_TERM_COUNT:
        raise formula.right.make_error("too-many-terms", {"limit": MAX_RANDOM_TERM_COUNT})
    return Formula(formula.response, right), effects


def _find_bar(node: Node) -> Node | None:
    """A bar inside a call is a logical operator."""
    if is_bar(node):
        return node
    return None if node.kind == "call" else next(filter(None, map(_find_bar, node.operands)), None)


def _remove_bars(node: Node, bars: list[Node]) -> Node | None:
    """`node` without its random effects, which are appended to `bars`. None if nothing is left."""
    if (bar := _find_bar(node)) is None:
        return node
    if node.kind == "group" and node.operands[0] is bar and not any(map(_find_bar, bar.operands)):
        bars.append(bar)
        return None
    if node.kind == "group":
        inner = _remove_bars(node.operands[0], bars)
        return inner and syntax.make_group(inner, node.span)
    if node.kind == "binary" and (node.value == "+" or (node.value == "-" and not _find_bar(node.operands[1]))):
        left, right = (_remove_bars(operand, bars) for operand in node.operands)
        if left and right:
            return syntax.make_binary(node.value, left, right)
        return syntax.make_unary("-", right, right.span[0]) if right and node.value == "-" else left or right
    raise bar.make_error("misplaced-random-effect")


def _split_uncorrelated(bar: Node) -> list[Node]:
    left = bar.operands[0]
    if bar.value == "|":
        return [left]
    terms = expand_terms(Formula(None, left), [])
    parts = [syntax.make_number("1", left.span)] if terms.has_intercept else []
    for first, *others in terms.terms:
        product = terms.variables[first]
        for other in others:
            product = syntax.make_binary(":", product, terms.variables[other])
        parts.append(syntax.make_binary("+", syntax.make_number("0", left.span), product))
    return parts or [left]


def _expand_grouping(node: Node) -> list[Grouping]:
    """The innermost grouping comes first."""
    match node.kind, node.value:
        case "name" | "call", _:
            return [Grouping(node.text, (node,))]
        case "group", _:
            return _expand_grouping(node.operands[0])
        case "binary", ":" | "/":
            left, (right, *others) = map(_expand_grouping, node.operands)
            if node.value == "/" and not others:
                outer_name = f"({left[0].name})" if len(left) > 1 else left[0].name
                return [Grouping(f"{right.name}:{outer_name}", right.variables + left[0].variables), *left]
            if len(left) == 1 and not others:
                return [Grouping(f"{left[0].name}:{right.name}", left[0].variables + right.variables)]
    raise node.make_error("invalid-grouping")
