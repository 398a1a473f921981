"""Buffers a request body completely before Django reads it.

Otherwise gunicorn and Django accept a truncated body after a disconnect (0.6 for an answer of 0.652), or continue with
an empty form, as they also do for a chunked body.
"""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Any

MAX_IN_MEMORY_BYTES = 2**20
# Matches deploy/nginx.conf. A course zip is the largest upload.
MAX_BODY_BYTES = 25 * 2**20


class BodyTooLargeError(Exception):
    pass


@contextmanager
def buffer_body(environ: dict[str, Any]) -> Iterator[None]:
    """Reads the complete body, and replaces the input stream in `environ` with it."""
    content_length = int(environ.get("CONTENT_LENGTH") or 0)
    with SpooledTemporaryFile(MAX_IN_MEMORY_BYTES) as body:
        while data := environ["wsgi.input"].read(2**16):
            body.write(data)
            if max(content_length, body.tell()) > MAX_BODY_BYTES:
                raise BodyTooLargeError
        if body.tell() < content_length:
            raise ConnectionResetError(errno.ECONNRESET, "The request body is shorter than Content-Length.")
        environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())}
        body.seek(0)
        yield
