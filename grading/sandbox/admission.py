"""Admission control for runs in all languages, which share the CPU cores."""

import contextlib
import threading
import time
from collections.abc import Iterator

# Warming up a child costs more CPU time than it saves, so it is done only while the sandbox is idle.
IDLE_DELAY_SECONDS = 0.1
# Most runs finish within this time.
SLOT_SECONDS = 0.15


class AdmissionController:
    """Limits how many runs start concurrently, because runs that share a core evict each other's caches.

    A run releases its slot after `SLOT_SECONDS`, so a long run does not block the queue.
    """

    def __init__(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._queue_lock = threading.Lock()
        self._condition = threading.Condition()
        self._start_times: list[float] = []
        self._last_end_time = 0.0

    @contextlib.contextmanager
    def admit_run(self) -> Iterator[None]:
        with self._queue_lock, self._condition:
            while (seconds := self._get_seconds_until_free_slot()) > 0:
                self._condition.wait(seconds)
            self._start_times.append(start := time.monotonic())
        try:
            yield
        finally:
            with self._condition:
                self._start_times.remove(start)
                self._last_end_time = time.monotonic()
                self._condition.notify()

    def get_seconds_until_idle(self) -> float:
        return IDLE_DELAY_SECONDS if self._start_times else self._last_end_time + IDLE_DELAY_SECONDS - time.monotonic()

    def _get_seconds_until_free_slot(self) -> float:
        if len(self._start_times) < self._slot_count:
            return 0
        return self._start_times[-self._slot_count] + SLOT_SECONDS - time.monotonic()
