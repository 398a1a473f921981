"""Caches of values whose size depends on an author's data."""

import pickle
import threading
from collections.abc import Callable
from typing import Any

import cachetools

MIB = 2**20


def measure_pickle(value: Any) -> int:
    return len(pickle.dumps(value))


def cache_by_size(max_bytes: int, measure: Callable[[Any], int] = measure_pickle) -> Any:
    """Like `lru_cache`, but bounded by the total of `measure` over the results. A larger result is not cached."""
    return cachetools.cached(cachetools.LRUCache(max_bytes, measure), lock=threading.Lock())
