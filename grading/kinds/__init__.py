"""The registry of answer kinds. A kind is a subpackage that defines `KIND`; see `grading.kinds.base`."""

from functools import cache
from importlib import import_module
from typing import Any

lazy from grading.kinds.base import Kind

KIND_NAMES: tuple[str, ...] = (
    "number",
    "interval",
    "choice",
    "multiple_choice",
    "interpretation",
    "formula",
    "matrix",
    "written",
    "code",
    "text",
    "number_rules",
    "text_rules",
)


@cache
def get_kind(name: str) -> Kind[Any, Any]:
    if name not in KIND_NAMES:
        raise KeyError(f"There is no answer kind {name!r}.")
    return import_module(f"{__name__}.{name}").KIND
