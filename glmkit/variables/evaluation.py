"""Evaluates an expression on a data frame. Only the functions in `FUNCTIONS` can be called."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from glmkit.errors import FormulaError, describe_choices
from glmkit.formula.syntax import Node
from glmkit.variables.calls import Call, invoke_function
from glmkit.variables.columns import coerce_like, read_column
from glmkit.variables.factor_functions import CONTRAST_NAMES, FACTOR_FUNCTIONS
from glmkit.variables.general_functions import GENERAL_FUNCTIONS
from glmkit.variables.numeric_functions import NUMERIC_FUNCTIONS
from glmkit.variables.operators import apply_binary, apply_unary
from glmkit.variables.splines import SPLINE_FUNCTIONS
from glmkit.variables.values import Logical, Value, make_text_factor

FUNCTIONS = NUMERIC_FUNCTIONS | FACTOR_FUNCTIONS | GENERAL_FUNCTIONS | SPLINE_FUNCTIONS
CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(["TRUE", "T"], Logical(np.ones(1))),
    **dict.fromkeys(["FALSE", "F"], Logical(np.zeros(1))),
    "NA": Logical(np.full(1, np.nan)),
    "Inf": np.full(1, np.inf),
    "pi": np.full(1, np.pi),
}


@contextmanager
def add_error_span(node: Node) -> Iterator[None]:
    """Attach the span and text of `node` to a FormulaError that has no span yet."""
    try:
        yield
    except FormulaError as error:
        if error.span is None:
            error.span = node.span
            error.parameters["text"] = node.text
        raise


@dataclass
class Evaluator:
    """Caches the first frame's column types and call state, and applies them to later frames."""

    columns: dict[str, Value] = field(default_factory=dict)
    cache: dict[str, Any] = field(default_factory=dict)

    def evaluate_variable(self, node: Node, frame: pd.DataFrame) -> Value:
        with np.errstate(all="ignore"):
            value = self._evaluate_node(node, frame)
        if len(value) != len(frame):
            raise node.make_error("wrong-length")
        return value

    def _evaluate_node(self, node: Node, frame: pd.DataFrame) -> Value:
        with add_error_span(node):
            match node.kind:
                case "number":
                    return np.array([float(node.value)])
                case "string":
                    return make_text_factor(np.zeros(1, dtype=np.intp), [node.value])
                case "name":
                    return self._evaluate_name(node.value, frame)
                case "call":
                    return self._evaluate_call(node, frame)
            operands = [self._evaluate_node(operand, frame) for operand in node.operands]
            if node.kind == "group":
                return operands[0]
            return apply_unary(node.value, *operands) if node.kind == "unary" else apply_binary(node.value, *operands)

    def _evaluate_name(self, name: str, frame: pd.DataFrame) -> Value:
        if name in self.columns:
            return coerce_like(self.columns[name], read_column(frame, name))
        if name in CONSTANTS and (name not in frame.columns or name in self.cache):
            return self.cache.setdefault(name, CONSTANTS[name])
        return self.columns.setdefault(name, read_column(frame, name))

    def _evaluate_call(self, node: Node, frame: pd.DataFrame) -> Value:
        if node.value not in FUNCTIONS:
            choices = describe_choices(node.value, FUNCTIONS) | {"choices": ", ".join(FUNCTIONS)}
            raise FormulaError("unknown-function", {"name": node.value, **choices})
        arguments = [
            self._evaluate_contrast(operand, frame)
            if node.value == "C" and (keyword.startswith("c") or (index and not keyword))
            else self._evaluate_node(operand, frame)
            for index, (keyword, operand) in enumerate(zip(node.keywords, node.operands, strict=True))
        ]
        if node.value == "C" and node.keywords[:1] != ("",):
            raise FormulaError("invalid-arguments")
        return invoke_function(FUNCTIONS[node.value], Call(node, self.cache), arguments)

    def _evaluate_contrast(self, node: Node, frame: pd.DataFrame) -> tuple[str, Value | None]:
        """The second argument of C() names a coding, and with patsy's Treatment may give its reference."""
        if node.value not in CONTRAST_NAMES or len(node.operands) > (node.value == "Treatment"):
            raise FormulaError("invalid-arguments")
        return node.value, self._evaluate_node(node.operands[0], frame) if node.operands else None
