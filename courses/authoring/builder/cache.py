"""A process's cache of fits and questions."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

from courses.content.files import MIB

MAX_CACHE_BYTES = 128 * MIB


class SizeBoundedCache:
    """Evicts the least recently used values. A value larger than `max_bytes` is not stored."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes, self.byte_count = max_bytes, 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T], estimate_size: Callable[[T], int]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = compute()
        size = estimate_size(value)
        with self._lock:
            if size <= self.max_bytes and key not in self._entries:
                self._entries[key] = (value, size)
                self.byte_count += size
            while self.byte_count > self.max_bytes:
                _key, (_value, evicted_size) = self._entries.popitem(last=False)
                self.byte_count -= evicted_size
        return value


CACHE = SizeBoundedCache(MAX_CACHE_BYTES)
