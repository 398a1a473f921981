"""Expands the operators of a formula into an ordered list of terms, as R's terms() does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glmkit.errors import FormulaError
from glmkit.formula import syntax
from glmkit.formula.syntax import Formula, Node
from glmkit.limits import MAX_POWER, MAX_PRODUCTS, MAX_TERMS

Term = frozenset[str]  # the variables that are multiplied together, by their printed text
_CONDITION_OPERATORS = {"<", "<=", ">", ">=", "==", "!=", "!", "&", "%in%"}


@dataclass(frozen=True)
class Terms:
    variables: dict[str, Node]  # in order of first mention, with those that were subtracted again
    terms: list[tuple[str, ...]]  # main effects first, then two-way interactions, and so on
    offsets: list[str]
    has_intercept: bool


def expand_terms(formula: Formula, columns: Iterable[object]) -> Terms:
    """`.` expands to `columns`, without those of the response."""
    response_names = formula.response.names() if formula.response else []
    expander = TermExpander(columns, response_names)
    terms = sorted(expander.expand_node(formula.right, is_added=True), key=len)
    variables = expander.variables
    if formula.response and frozenset([formula.response.text]) in terms:
        raise variables[formula.response.text].make_error("response-as-term")
    offsets = [text for text, node in variables.items() if node.kind == "call" and node.value == "offset"]
    ordered = [tuple(text for text in variables if text in term) for term in terms if term.isdisjoint(offsets)]
    return Terms(variables, ordered, offsets, expander.has_intercept)


def is_bar(node: Node) -> bool:
    """Whether `node` is lme4's `terms | group`, and not a logical "or" of conditions."""
    is_or = node.kind == "binary" and node.value in ("|", "||")
    return is_or and not any(part.value in _CONDITION_OPERATORS for part in _walk_outside_calls(node))


def _walk_outside_calls(node: Node) -> list[Node]:
    return (
        [] if node.kind == "call" else [node, *(part for each in node.operands for part in _walk_outside_calls(each))]
    )


class TermExpander:
    def __init__(self, columns: Iterable[object], response_names: Sequence[str]) -> None:
        self.columns, self.response_names = columns, response_names
        self.variables: dict[str, Node] = {}
        self.has_intercept = True

    def expand_node(self, node: Node, is_added: bool) -> list[Term]:
        match node.kind, node.value:
            case "name", ".":
                others = (column for column in map(str, self.columns) if column not in self.response_names)
                return _deduplicate_terms(
                    self.register_variable(syntax.make_name(column, node.span)) for column in others
                )
            case "name" | "call", _:
                return [self.register_variable(node)]
            case "number", _ if float(node.value) in (0, 1):
                self.has_intercept = is_added == (float(node.value) == 1)
                return []
            case ("group", _) | ("unary", "+"):
                return self.expand_node(node.operands[0], is_added)
            case "unary", "-":
                self.expand_node(node.operands[0], not is_added)
                return []
            case "binary", "^":
                return _expand_power(self.expand_node(node.operands[0], is_added), node)
            case "binary", "+" | "-" | ":" | "*" | "/" | "%in%":
                left = self.expand_node(node.operands[0], is_added)
                right = self.expand_node(node.operands[1], is_added != (node.value == "-"))
                return _combine_terms(node.value, left, right)
            case "binary", _ if is_bar(node):
                raise node.make_error("random-effect")
        raise node.make_error("invalid-term")

    def register_variable(self, node: Node) -> Term:
        self.variables.setdefault(node.text, node)
        return frozenset([node.text])


def _combine_terms(operator: str, left: list[Term], right: list[Term]) -> list[Term]:
    if operator == "+":
        return _deduplicate_terms(left + right)
    if operator == "-":
        return [term for term in left if term not in right]
    if operator == "%in%":
        return _cross_terms(left, [frozenset().union(*right)])
    if operator == ":" or not left:  # R drops all of 1 * x and 1/x
        return _cross_terms(left, right)
    if operator == "*":
        return _deduplicate_terms(left + right + _cross_terms(left, right))
    return _deduplicate_terms(left + _cross_terms([frozenset().union(*left)], right))


def _expand_power(base: list[Term], node: Node) -> list[Term]:
    exponent = node.operands[1]
    if exponent.kind != "number" or float(exponent.value) not in range(2, MAX_POWER + 1):
        raise node.make_error("invalid-power", {"limit": MAX_POWER})
    terms = base
    for _ in range(int(float(exponent.value)) - 1):
        terms, previous = _cross_terms(base, terms), terms
        if terms == previous:
            break
    return terms


def _cross_terms(left: list[Term], right: list[Term]) -> list[Term]:
    if len(left) * len(right) > MAX_PRODUCTS:
        raise FormulaError("too-many-terms", {"limit": MAX_TERMS})
    return _deduplicate_terms(first | second for first in left for second in right)


def _deduplicate_terms(terms: Iterable[Term]) -> list[Term]:
    unique: dict[Term, None] = {}
    for term in terms:
        unique[term] = None
        if len(unique) > MAX_TERMS:
            raise FormulaError("too-many-terms", {"limit": MAX_TERMS})
    return list(unique)
