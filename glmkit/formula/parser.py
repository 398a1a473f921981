"""Parses a formula by precedence climbing, with R's precedence."""

from functools import lru_cache

from glmkit.errors import FormulaError
from glmkit.formula import syntax
from glmkit.formula.aliases import translate_call, translate_name
from glmkit.formula.syntax import Formula, Node
from glmkit.formula.tokens import Token, tokenize
from glmkit.limits import MAX_FORMULA_LENGTH, MAX_NESTING

BINARY_PRECEDENCE = {
    "|": 1,
    "||": 1,
    "&": 2,
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!="], 4),
    **dict.fromkeys(["+", "-"], 5),
    **dict.fromkeys(["*", "/"], 6),
    **dict.fromkeys(["%in%", "%%", "%/%"], 7),
    ":": 8,
    "^": 10,
}
UNARY_PRECEDENCE = {"!": 3, "+": 9, "-": 9}
CLOSING_BRACKETS = {"(": ")", "[": "]"}


@lru_cache(maxsize=256)
def parse_formula(source: str) -> Formula:
    if len(source) > MAX_FORMULA_LENGTH:
        raise FormulaError("too-long", {"limit": MAX_FORMULA_LENGTH})
    return Parser(source).parse_formula()


class Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = tokenize(source)
        self.index = 0

    def parse_formula(self) -> Formula:
        if self.next_token.kind == "end":
            raise FormulaError("empty-formula")
        if not any(token.kind == "symbol" and token.value == "~" for token in self.tokens):
            raise FormulaError("missing-tilde")
        response = None if self.is_at_symbol("~") else self.parse_expression(0, 0)
        if not self.is_at_symbol("~"):
            raise self.make_syntax_error()
        self.consume_token()
        right = self.parse_expression(0, 0)
        if self.next_token.kind != "end":
            raise self.make_syntax_error()
        return Formula(response, right)

    def parse_expression(self, min_precedence: int, nesting: int) -> Node:
        # Each bracket costs two levels here, as does an operator together with its bracketed operand.
        if nesting > 2 * MAX_NESTING:
            raise FormulaError("too-deep", span=(self.next_token.start, self.next_token.end))
        left = self.parse_operand(nesting)
        while self.next_token.kind == "symbol" and BINARY_PRECEDENCE.get(self.next_token.value, 0) > min_precedence:
            operator = self.consume_token().value
            is_right_associative = operator == "^"
            right = self.parse_expression(
                BINARY_PRECEDENCE[operator] - is_right_associative, nesting + is_right_associative
            )
            left = syntax.make_binary(operator, left, right)
        return left

    def parse_operand(self, nesting: int) -> Node:
        token = self.next_token
        span = (token.start, token.end)
        if token.kind == "end" or (
            token.kind == "symbol" and token.value not in {*UNARY_PRECEDENCE, *CLOSING_BRACKETS}
        ):
            raise self.make_syntax_error()
        self.consume_token()
        if token.kind == "number":
            return syntax.make_number(token.value, span)
        if token.kind == "string":
            return syntax.make_string(token.value, span)
        if token.kind == "name":
            return (
                self.parse_call(token.value, token, self.consume_token(), nesting)
                if self.is_at_symbol("(")
                else translate_name(token.value, span)
            )
        if token.value == "[":
            return self.parse_call("c", token, token, nesting)
        if token.value == "(":
            inner = self.parse_expression(0, nesting + 2)
            return syntax.make_group(inner, (token.start, self.expect_closing_bracket(token)))
        return syntax.make_unary(
            token.value, self.parse_expression(UNARY_PRECEDENCE[token.value], nesting + 1), token.start
        )

    def parse_call(self, function: str, first: Token, opener: Token, nesting: int) -> Node:
        operands: list[Node] = []
        keywords: list[str] = []
        while self.next_token.kind != "end" and not self.is_at_symbol(CLOSING_BRACKETS[opener.value]):
            if operands:
                if not self.is_at_symbol(","):
                    raise self.make_syntax_error()
                self.consume_token()
            keywords.append(self.parse_keyword())
            operands.append(self.parse_expression(0, nesting + 2))
        return translate_call(function, operands, keywords, (first.start, self.expect_closing_bracket(opener)))

    def parse_keyword(self) -> str:
        if self.next_token.kind != "name" or not self.is_at_symbol("=", lookahead=1):
            return ""
        keyword = self.consume_token().value
        self.consume_token()
        return keyword

    def expect_closing_bracket(self, opener: Token) -> int:
        if self.next_token.kind == "end":
            parameters: dict[str, str | int] = {"text": opener.value, "position": opener.start + 1}
            raise FormulaError("unclosed", parameters, (opener.start, opener.end))
        if not self.is_at_symbol(CLOSING_BRACKETS[opener.value]):
            raise self.make_syntax_error()
        return self.consume_token().end

    @property
    def next_token(self) -> Token:
        return self.tokens[self.index]

    def is_at_symbol(self, symbol: str, lookahead: int = 0) -> bool:
        token = self.tokens[self.index + lookahead]
        return token.kind == "symbol" and token.value == symbol

    def consume_token(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def make_syntax_error(self) -> FormulaError:
        is_at_end = self.next_token.kind == "end"
        token = self.tokens[self.index - 1] if is_at_end else self.next_token
        return FormulaError(
            "unfinished" if is_at_end else "unexpected-text",
            {"text": self.source[token.start : token.end], "position": token.start + 1},
            (token.start, token.end),
        )
