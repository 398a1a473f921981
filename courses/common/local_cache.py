"""The cache backend of rendered fragments, which hold figures and so differ greatly in size."""

from typing import Any

from django.core.cache.backends.locmem import LocMemCache

MAX_BYTES = 64 * 2**20


class SizeBoundedCache(LocMemCache):
    _cache: dict[str, bytes]
    _expire_info: dict[str, float | None]

    def _set(self, *arguments: Any) -> None:
        super()._set(*arguments)  # type: ignore[misc]
        excess = sum(map(len, self._cache.values())) - MAX_BYTES
        while excess > 0:
            key, pickled = self._cache.popitem()  # the least recently used
            del self._expire_info[key]
            excess -= len(pickled)
