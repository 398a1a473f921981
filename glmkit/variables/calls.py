"""Function calls in a formula: argument matching by R's rules, and state cached from the training data."""

import inspect
import keyword
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from glmkit.errors import FormulaError
from glmkit.formula.syntax import Node
from glmkit.variables.values import Value

Function = Callable[..., Value]


@dataclass(frozen=True)
class Call:
    node: Node
    cache: dict[str, Any]

    def memoize[T](self, compute: Callable[[], T]) -> T:
        """Cache state from the training data (levels, a mean), so that new data are encoded the same way."""
        if self.node.text not in self.cache:
            self.cache[self.node.text] = compute()
        return self.cache[self.node.text]


def invoke_function(function: Function, call: Call, arguments: Sequence[object]) -> Value:
    """Match named arguments first, exactly or by unique prefix, then the others by position."""
    positional, named_only, is_variadic = _get_parameters(function)
    parameter_names = positional + named_only
    named: dict[str, object] = {}
    unnamed = []
    for argument_name, argument in zip(call.node.keywords, arguments, strict=True):
        key = argument_name.replace(".", "_") + "_" * keyword.iskeyword(argument_name)
        matches = (
            [key] if key in parameter_names else [name for name in parameter_names if key and name.startswith(key)]
        )
        if len(matches) == 1 and matches[0] not in named and (key in parameter_names or not is_variadic):
            named[matches[0]] = argument
        elif not key or (is_variadic and not matches):
            unnamed.append(argument)
        else:
            raise FormulaError("invalid-arguments")
    if is_variadic:
        if not unnamed:
            raise FormulaError("invalid-arguments")
        return function(call, *unnamed, **named)
    unbound = [name for name in positional if name not in named]
    named.update(zip(unbound, unnamed, strict=False))
    if len(unnamed) > len(unbound) or not _get_required_parameters(function) <= named.keys():
        raise FormulaError("invalid-arguments")
    return function(call, **named)


@cache
def _get_parameters(function: Function) -> tuple[list[str], list[str], bool]:
    specification = inspect.getfullargspec(function)
    return specification.args[1:], specification.kwonlyargs, specification.varargs is not None


@cache
def _get_required_parameters(function: Function) -> set[str]:
    parameters = list(inspect.signature(function).parameters.values())[1:]
    return {parameter.name for parameter in parameters if parameter.default is parameter.empty}
