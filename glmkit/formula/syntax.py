"""The syntax tree of a formula. Each node holds its text as R would print it, which names the design's columns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from glmkit.errors import FormulaError, Span
from glmkit.formula.tokens import is_name_character
from glmkit.limits import MAX_TREE_DEPTH

UNSPACED_OPERATORS = {"/", "^", ":", "%%", "%/%"}
RESERVED_WORDS = {"if", "else", "repeat", "while", "function", "for", "next", "break", "in", "NULL", "NaN"}


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    kind: str  # number, string, name, group, unary, binary or call
    value: str  # the literal, name, operator or function
    span: Span
    text: str
    operands: tuple[Node, ...] = ()
    keywords: tuple[str, ...] = ()  # a call's argument names, "" where an argument has none
    depth: int = 1

    def make_error(self, code: str, parameters: Mapping[str, str | int] | None = None) -> FormulaError:
        return FormulaError(code, {"text": self.text, **(parameters or {})}, self.span)

    def walk(self) -> Iterator[Node]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def names(self) -> list[str]:
        return [node.value for node in self.walk() if node.kind == "name"]


@dataclass(frozen=True, slots=True)
class Formula:
    response: Node | None
    right: Node

    @property
    def text(self) -> str:
        return f"{self.response.text} ~ {self.right.text}" if self.response else f"~ {self.right.text}"


def format_number(number: float, digits: int = 15) -> str:
    """Format as R does: at most `digits` significant digits, in scientific notation only where that is shorter."""
    if abs(number) < 1e5 and number == int(number):  # the common case, as in the labels of thousands of groups
        return str(int(number))
    if math.isinf(number):
        return "Inf" if number > 0 else "-Inf"
    mantissa, exponent = f"{number + 0.0:.{digits - 1}e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    decimals = max(0, len(mantissa.partition(".")[2]) - int(exponent))
    fixed, scientific = f"{number + 0.0:.{decimals}f}", f"{mantissa}e{exponent}"
    return fixed if len(fixed) <= len(scientific) else scientific


def make_number(literal: str, span: Span) -> Node:
    digits = literal.removesuffix("L")
    return Node("number", digits, span, format_number(float(digits)))


def make_string(value: str, span: Span) -> Node:
    return Node("string", value, span, '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"')


def make_name(value: str, span: Span) -> Node:
    first = value.removeprefix(".")[:1]
    is_syntactic = bool(value) and all(map(is_name_character, value)) and not (first.isdigit() or value[0] == "_")
    return Node("name", value, span, value if is_syntactic and value not in RESERVED_WORDS else f"`{value}`")


def make_group(inner: Node, span: Span) -> Node:
    return _make_branch("group", "(", span, f"({inner.text})", [inner])


def make_unary(operator: str, operand: Node, start: int) -> Node:
    return _make_branch("unary", operator, (start, operand.span[1]), operator + operand.text, [operand])


def make_binary(operator: str, left: Node, right: Node) -> Node:
    separator = operator if operator in UNSPACED_OPERATORS else f" {operator} "
    return _make_branch(
        "binary", operator, (left.span[0], right.span[1]), left.text + separator + right.text, [left, right]
    )


def make_call(function: str, operands: Sequence[Node], keywords: Sequence[str], span: Span) -> Node:
    arguments = (f"{key} = {node.text}" if key else node.text for key, node in zip(keywords, operands, strict=True))
    return _make_branch("call", function, span, f"{function}({', '.join(arguments)})", operands, keywords)


def _make_branch(
    kind: str, value: str, span: Span, text: str, nodes: Sequence[Node], keywords: Sequence[str] = ()
) -> Node:
    depth = 1 + max((node.depth for node in nodes), default=0)
    if depth > MAX_TREE_DEPTH:
        raise FormulaError("too-deep", span=span)
    return Node(kind, value, span, text, tuple(nodes), tuple(keywords), depth)
