"""The grammar of arithmetic, for learners' answers and for authors' values and conditions.

    condition  = all ("or" all)*          all = negation ("and" negation)*
    negation   = "not" negation | sum (("<" | "<=" | ">" | ">=" | "==" | "!=") sum)*
    sum        = product (("+" | "-") product)*
    product    = signed (("*" | "/") signed)*
    signed     = ("+" | "-" | "%") signed | atom "%"? ("^" signed)?
    atom       = number | name | call | "√" atom | "(" sum ")"
    call       = function arguments | distribution arguments "." method arguments
    arguments  = "(" argument ("," argument)* ")"          argument = (parameter "=")? (sum | "TRUE" | "FALSE")

Only authors have conditions and names, and only learners have decimal commas.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress

from grading.core.diagnoses import InvalidAnswerError
from grading.numbers.characters import normalise_text
from grading.numbers.expressions import Expression
from grading.numbers.functions import FUNCTIONS, SCIPY_DISTRIBUTIONS
from grading.numbers.literals import MANTISSA, parse_literal
from grading.numbers.notation import uses_decimal_comma

MAX_LENGTH = 500
MAX_NESTING = 20
MAX_TOKENS = 200

CONSTANTS = {"e": math.e, "pi": math.pi}
_SYNONYMS = {
    "ln": "log",
    "expit": "plogis",
    "invlogit": "plogis",
    "inv.logit": "plogis",
    "logistic": "plogis",
    "sigmoid": "plogis",
    "logit": "qlogis",
    "ceil": "ceiling",
    "comb": "choose",
    "power": "pow",
}
_MODULE = re.compile(r"^(?:(?:np|numpy|math|scipy|sp|special|stats|st|base|boot)(?:\.|::))+")
_OPERATORS = {"**": "^", ";": ",", "&": "and", "&&": "and", "|": "or", "||": "or", "=": "==", "!": "not"}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_REST = r"(?:[eE]([+-]?\d+))?|({})|(\*\*|[<>=!]=|&&|\|\||\S)"
_LEARNER_TOKEN = re.compile(f"({MANTISSA})" + _REST.format(r"[xX](?![^\W\d])|[^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*"))
_AUTHOR_TOKEN = re.compile(r"(\d+\.?\d*|\.\d+)" + _REST.format(r"\$?[^\W\d](?:[\w.]|::)*"))
_FLAGS = {"TRUE": True, "True": True, "true": True, "FALSE": False, "False": False, "false": False}
_FLAGS |= {"T": True, "F": False}
# Without brackets these are labels or units, as in "df 23".
_CALL_ONLY_NAMES = ("df", "dt", "floor", "ceiling", "choose")
# Nearly always called with one argument, so a comma in it is a decimal comma in any locale.
_STANDARD_NORMAL_NAMES = ("pnorm", "qnorm", "norm.cdf", "norm.ppf")

type Token = tuple[str, str, str, str]  # mantissa, exponent, word, sign
type Arguments = tuple[list[Expression], dict[str, Expression]]  # positional and named


def _normalise_name(word: str) -> str:
    name = _MODULE.sub("", word.lower())
    return _SYNONYMS.get(name, name)


def get_canonical_name(word: str) -> str | None:
    """The canonical name of the function or constant `word`, or None."""
    name = _normalise_name(word)
    return name if (name in FUNCTIONS and name not in _CALL_ONLY_NAMES) or name in CONSTANTS else None


def parse_learner_expression(text: str, locale: str, percent: float) -> Expression:
    """Parse normalised text. `percent` is what the sign % multiplies by."""
    tokens = _LEARNER_TOKEN.findall(text)
    split_tokens, is_split_likely = _split_argument_commas(tokens, locale) if ";" not in text else (tokens, False)
    if split_tokens == tokens:
        return _Parser(tokens, locale, percent, None).parse()
    first, second = (split_tokens, tokens) if is_split_likely else (tokens, split_tokens)
    try:
        return _Parser(first, locale, percent, None).parse()
    except InvalidAnswerError:
        with suppress(InvalidAnswerError):
            return _Parser(second, locale, percent, None).parse()
        raise


def _split_argument_commas(tokens: list[Token], locale: str) -> tuple[list[Token], bool]:
    """The tokens with the commas of `dbinom(3,10,0.5)` as separators, and whether that is the likelier meaning."""
    split_tokens: list[Token] = []
    open_calls, is_likely = [""], False
    for token in tokens:
        mantissa, exponent, _, sign = token
        if sign in _CLOSING:
            name = _normalise_name(split_tokens[-1][2]) if split_tokens else ""
            is_variadic = name in SCIPY_DISTRIBUTIONS or (name in FUNCTIONS and len(FUNCTIONS[name].parameters) > 1)
            open_calls.append(name if is_variadic else "")
        elif sign in _CLOSING.values() and len(open_calls) > 1:
            open_calls.pop()
        if "," not in mantissa or not open_calls[-1]:
            split_tokens.append(token)
            continue
        is_likely |= mantissa.count(",") + mantissa.count(".") > 1 or not (
            uses_decimal_comma(locale) or open_calls[-1] in _STANDARD_NORMAL_NAMES
        )
        *leading, last = re.split("(,)", mantissa)
        split_tokens += [("", "", "", ",") if piece == "," else (piece, "", "", "") for piece in leading if piece]
        split_tokens.append((last, exponent, "", ""))
    return split_tokens, is_likely


def parse_author_expression(text: str, resolve_name: Callable[[str], Expression | None]) -> Expression:
    """Parse arithmetic or a condition. `resolve_name` returns the expression for a name."""
    if len(text) > MAX_LENGTH:
        raise InvalidAnswerError("too-long", limit=MAX_LENGTH)
    return _Parser(_AUTHOR_TOKEN.findall(normalise_text(text)), "en", 0.01, resolve_name).parse()


class _Parser:
    def __init__(
        self, tokens: list[Token], locale: str, percent: float, resolve_name: Callable[[str], Expression | None] | None
    ) -> None:
        self.locale, self.percent, self.resolve_name = locale, percent, resolve_name
        self.tokens = tokens
        if len(self.tokens) > MAX_TOKENS:
            raise InvalidAnswerError("too-many-steps", limit=MAX_TOKENS)
        self.position = self.depth = 0
        self.start_rule = self.parse_condition if resolve_name else self.parse_sum

    def parse(self) -> Expression:
        expression = self.start_rule()
        if self.position < len(self.tokens):
            raise self.create_syntax_error()
        return expression

    def accept_token(self, *expected: str) -> str | None:
        if self.position < len(self.tokens):
            _, _, word, sign = self.tokens[self.position]
            token = "*" if word in ("x", "X") and not self.resolve_name else _OPERATORS.get(sign, sign or word)
            if token in expected:
                self.position += 1
                return token
        return None

    def create_syntax_error(self) -> InvalidAnswerError:
        if self.position == len(self.tokens):
            return InvalidAnswerError("unfinished")
        mantissa, _, word, sign = self.tokens[self.position]
        if mantissa or sign in (",", ";", "±"):
            return InvalidAnswerError("several-numbers")
        if sign in _CLOSING or get_canonical_name(word):
            return InvalidAnswerError("missing-operator", text=word or sign)
        return InvalidAnswerError("unexpected-text", text=(word or sign)[:40])

    def parse_chain(self, operand: Callable[[], Expression], *operators: str) -> Expression:
        left = operand()
        while operator := self.accept_token(*operators):
            left = (operator, left, operand())
        return left

    def parse_nested(self, rule: Callable[[], Expression]) -> Expression:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise InvalidAnswerError("too-deep", limit=MAX_NESTING)
        expression = rule()
        self.depth -= 1
        return expression

    def parse_condition(self) -> Expression:
        return self.parse_chain(lambda: self.parse_chain(self.parse_negation, "and"), "or")

    def parse_negation(self) -> Expression:
        if self.accept_token("not"):
            return ("not", self.parse_nested(self.parse_negation))
        left, result = self.parse_sum(), None
        while operator := self.accept_token(*COMPARISONS):
            right = self.parse_sum()
            result = ("and", result, (operator, left, right)) if result else (operator, left, right)
            left = right
        return result or left

    def parse_sum(self) -> Expression:
        return self.parse_chain(lambda: self.parse_chain(self.parse_signed, "*", "/"), "+", "-")

    def parse_signed(self) -> Expression:
        if sign := self.accept_token("+", "-", "%"):
            operand = self.parse_nested(self.parse_signed)
            return {"+": operand, "-": ("negate", operand), "%": ("*", operand, self.percent)}[sign]
        base = self.parse_atom()
        if self.accept_token("%"):
            base = ("*", base, self.percent)
        return ("^", base, self.parse_nested(self.parse_signed)) if self.accept_token("^") else base

    def parse_atom(self) -> Expression:
        if self.accept_token("√"):
            return ("sqrt", self.parse_nested(self.parse_atom))
        if opening := self.accept_token(*_CLOSING):
            return self.expect_closing(self.parse_nested(self.start_rule), opening)
        if self.position == len(self.tokens) or self.tokens[self.position][3]:
            raise self.create_syntax_error()
        mantissa, exponent, word, _ = self.tokens[self.position]
        self.position += 1
        return float(parse_literal(mantissa, exponent, self.locale)) if mantissa else self.parse_name(word)

    def expect_closing(self, expression: Expression, opening: str) -> Expression:
        if not self.accept_token(_CLOSING[opening]):
            raise (
                InvalidAnswerError("unclosed-bracket")
                if self.position == len(self.tokens)
                else self.create_syntax_error()
            )
        return expression

    def peek_token(self, offset: int = 0) -> Token:
        index = self.position + offset
        return self.tokens[index] if index < len(self.tokens) else ("", "", "", "")

    def parse_arguments(self, opening: str) -> Arguments:
        positional: list[Expression] = []
        named: dict[str, Expression] = {}
        while True:
            if (parameter := self.peek_token()[2]) and self.peek_token(1)[3] == "=" and parameter not in named:
                self.position += 2
                named[parameter] = self.parse_argument()
            else:
                positional.append(self.parse_argument())
            if not self.accept_token(","):
                return self.expect_closing((positional, named), opening)

    def parse_argument(self) -> Expression:
        word = self.peek_token()[2]
        # An author may have a value named F or T.
        if word in _FLAGS and not (self.resolve_name and self.resolve_name(word) is not None):
            self.position += 1
            return _FLAGS[word]
        return self.parse_nested(self.parse_sum)

    def parse_frozen_call(self, distribution: str, opening: str) -> Expression:
        """SciPy's `norm(100, 15).cdf(120)`."""
        shapes, named_shapes = self.parse_arguments(opening)
        name = f"{distribution}.{self.peek_token(1)[2]}"
        if self.peek_token()[3] != "." or name not in FUNCTIONS or self.peek_token(2)[3] != "(":
            raise InvalidAnswerError("unknown-name", name=distribution)
        self.position += 3
        positional, named = self.parse_arguments("(")
        return FUNCTIONS[name].build_call(name, positional + shapes, named | named_shapes)

    def parse_name(self, word: str) -> Expression:
        called = _normalise_name(word)
        if called in FUNCTIONS and (opening := self.accept_token(*_CLOSING)):
            return FUNCTIONS[called].build_call(called, *self.parse_arguments(opening))
        if called in SCIPY_DISTRIBUTIONS and (opening := self.accept_token("(")):
            return self.parse_frozen_call(called, opening)
        name = get_canonical_name(word)
        if self.resolve_name and (value := self.resolve_name(word.removeprefix("$"))) is not None:
            return value
        if name in CONSTANTS:
            return CONSTANTS[name]
        raise (
            InvalidAnswerError("needs-brackets", name=name)
            if name
            else InvalidAnswerError("unknown-name", name=word[:40])
        )
