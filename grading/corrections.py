"""Keys that a release corrects.

A stored question is reused while its fingerprint matches, so a fix to how keys are built does not reach it. A release
with such a fix increments `KEY_REVISION`. The next load of each course then rebuilds every key on its stored data, and
replaces only the questions that differ.
"""

import math
from typing import Any

from grading.questions import Question

KEY_REVISION = 1
# Fits differ by less than this between library versions and processors.
_RELATIVE_TOLERANCE = 1e-6
_ABSOLUTE_TOLERANCE = 1e-10


def have_same_keys(first: Question, second: Question) -> bool:
    """Whether both give the same scores. Mistakes without credit only select feedback, and are ignored."""
    return _are_close(first.to_json()["parts"], second.to_json()["parts"])


def is_corrected(old: Question, new: Question) -> bool:
    """Whether a key or a printed value differs."""
    return not (have_same_keys(old, new) and _are_close(old.to_json()["values"], new.to_json()["values"]))


def _drop_uncredited_mistakes(node: dict[str, Any]) -> dict[str, Any]:
    mistakes = [mistake for mistake in node.get("mistakes", ()) if isinstance(mistake, dict) and mistake.get("credit")]
    return node | {"mistakes": mistakes} if isinstance(node.get("mistakes"), list | dict) else node


def _are_close(first: Any, second: Any, scale: float = 0.0) -> bool:
    """`scale` is the largest magnitude in the enclosing list: an item near zero has the rounding error of that one."""
    match first, second:
        case dict(), dict():
            first, second = _drop_uncredited_mistakes(first), _drop_uncredited_mistakes(second)
            return first.keys() == second.keys() and all(_are_close(first[name], second[name]) for name in first)
        case list(), list():
            scale = max((abs(item) for item in first if isinstance(item, float)), default=0.0)
            return len(first) == len(second) and all(
                _are_close(*pair, scale) for pair in zip(first, second, strict=True)
            )
        case float(), float():
            return math.isclose(first, second, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE * scale)
    return bool(first == second)
