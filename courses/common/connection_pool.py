"""A small pool of database connections, shared by a web process's many threads.

A request runs only while it holds a connection, so a burst is served in FIFO order without opening more. It releases
the connection while waiting for a verdict, so hundreds can wait while pages are served. Verdict polls have low
priority, because accepting a submission is more urgent than showing its result.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from queue import SimpleQueue

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpRequest
from django.utils import timezone

RECEIVED_AT = "fitmark.received_at"

_thread_state = threading.local()


class ConnectionPool:
    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        self._idle_connections = [connections.create_connection(DEFAULT_DB_ALIAS) for _ in range(size)]
        self._waiters: deque[SimpleQueue[BaseDatabaseWrapper]] = deque()
        self._low_priority_waiters: deque[SimpleQueue[BaseDatabaseWrapper]] = deque()
        for connection in self._idle_connections:
            connection.inc_thread_sharing()

    @contextmanager
    def borrow_connection(self, is_low_priority: bool = False) -> Iterator[None]:
        self.acquire(is_low_priority)
        try:
            yield
        finally:
            self.release()

    def acquire(self, is_low_priority: bool) -> None:
        waiter: SimpleQueue[BaseDatabaseWrapper] = SimpleQueue()
        with self._lock:
            if self._idle_connections:
                waiter.put(self._idle_connections.pop())
            else:
                (self._low_priority_waiters if is_low_priority else self._waiters).append(waiter)
        connections[DEFAULT_DB_ALIAS] = waiter.get()
        _thread_state.pool = self

    def release(self) -> None:
        connection = connections[DEFAULT_DB_ALIAS]
        del connections[DEFAULT_DB_ALIAS]
        _thread_state.pool = None
        with self._lock:
            if waiters := self._waiters or self._low_priority_waiters:
                waiters.popleft().put(connection)
            else:
                self._idle_connections.append(connection)


@contextmanager
def release_connection() -> Iterator[None]:
    pool: ConnectionPool | None = getattr(_thread_state, "pool", None)
    if pool is None or connections[DEFAULT_DB_ALIAS].in_atomic_block:
        yield
        return
    pool.release()
    try:
        yield
    finally:
        pool.acquire(is_low_priority=True)
        connections[DEFAULT_DB_ALIAS].close_if_unusable_or_obsolete()


def get_received_time(request: HttpRequest) -> datetime:
    """When the request was fully received. Waiting for a connection must not make a submission late."""
    return request.META.get(RECEIVED_AT) or timezone.now()
