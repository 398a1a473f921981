"""The WSGI application: Django, behind a limit on concurrent database connections."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.utils import timezone

from courses.common.connection_pool import RECEIVED_AT, ConnectionPool
from fitmark.serving.request_body import BodyTooLargeError, buffer_body

CONNECTION_SLOT_COUNT = 4
POLL_PATH = re.compile(r"/c/[^/]+/(submissions/\d+/verdict|runs/\d+)/")


class Application:
    def __init__(self) -> None:
        self._django = WSGIHandler()
        self._connection_pool = ConnectionPool(CONNECTION_SLOT_COUNT)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        # A slow client must not hold a slot, so network I/O happens before acquiring and after releasing it.
        try:
            with buffer_body(environ):
                environ[RECEIVED_AT] = timezone.now()
                return self._build_response(environ, start_response)
        except BodyTooLargeError:
            start_response("413 Content Too Large", [("Content-Type", "text/plain")])
            return [b"413 Content Too Large\n"]

    def _build_response(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> list[bytes]:
        with self._connection_pool.borrow_connection(is_low_priority=bool(POLL_PATH.fullmatch(environ["PATH_INFO"]))):
            response = self._django(environ, start_response)
            try:
                return list(response)
            finally:
                response.close()
