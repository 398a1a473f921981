"""Suggestions for misspelt names. glmkit is standalone, so it has its own copy."""

from collections.abc import Iterable
from difflib import get_close_matches


def find_closest_name(misspelt: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Case-insensitive. `cutoff` is the minimum similarity, from 0 to 1."""
    by_folded = {name.casefold(): name for name in candidates}
    matches = get_close_matches(misspelt.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None
