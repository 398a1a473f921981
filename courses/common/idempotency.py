"""Middleware that executes a form once, however many times the browser sends it.

Django masks the CSRF token afresh for each rendered page, so equal bodies come from one form on one page. A duplicate
waits for the first request and receives its response. Requests by a page's script send the token in a header and
bypass this, so a typed answer costs no extra query: `Submission.token` deduplicates those.
"""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
lazy from cryptography.fernet import Fernet

from courses.common.connection_pool import release_connection

IN_PROGRESS = "in-progress"
# The claim of a process that was killed expires after this, and a duplicate is then executed.
CLAIM_TIMEOUT_SECONDS = 60
REPLAY_TIMEOUT_SECONDS = 300
POLL_INTERVAL_SECONDS = 0.05


class IdempotencyMiddleware:
    """Must precede the session and CSRF middleware: signing in rotates both cookies between the two clicks."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or not request.POST.get("csrfmiddlewaretoken"):
            return self.get_response(request)
        # A response may hold session cookies or sign-in links, so only the same request can decrypt it.
        secret = _hash_request(request)
        cache_key, cipher = f"form:{hashlib.sha256(secret).hexdigest()}", Fernet(base64.urlsafe_b64encode(secret))
        if not cache.add(cache_key, IN_PROGRESS, CLAIM_TIMEOUT_SECONDS) and (stored := _wait_for_record(cache_key)):
            record = json.loads(cipher.decrypt(stored))
            if _get_credentials(request.COOKIES) in record["credentials"]:
                return _build_response(record)
        response = self.get_response(request)
        if response.status_code >= 400 or response.streaming:
            cache.delete(cache_key)
        else:
            record_json = json.dumps(_build_record(request, response))
            cache.set(cache_key, cipher.encrypt(record_json.encode()), REPLAY_TIMEOUT_SECONDS)
        return response


def _hash_request(request: HttpRequest) -> bytes:
    file_digests = []
    for field_name, uploads in request.FILES.lists():
        for upload in uploads:
            file_digests.append((field_name, upload.name, hashlib.sha256(upload.read()).hexdigest()))
            upload.seek(0)
    content = json.dumps([request.get_full_path(), list(request.POST.lists()), file_digests])
    return salted_hmac("idempotency", content, algorithm="sha256").digest()


def _wait_for_record(cache_key: str) -> bytes | None:
    """Return None if the first request failed, or its claim expired."""
    while (stored := cache.get(cache_key)) == IN_PROGRESS:
        with release_connection():
            time.sleep(POLL_INTERVAL_SECONDS)
    return stored


def _get_credentials(cookies: dict[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]


def _build_record(request: HttpRequest, response: HttpResponse) -> dict[str, Any]:
    updated_cookies = request.COOKIES | {name: morsel.value for name, morsel in response.cookies.items()}
    return {
        # The browser may or may not have stored the first response's cookies when it sends the duplicate.
        "credentials": [_get_credentials(request.COOKIES), _get_credentials(updated_cookies)],
        "status": response.status_code,
        "headers": dict(response.items()),
        "cookies": {name: (morsel.value, dict(morsel)) for name, morsel in response.cookies.items()},
        "content": base64.b64encode(response.content).decode(),
    }


def _build_response(record: dict[str, Any]) -> HttpResponse:
    response = HttpResponse(base64.b64decode(record["content"]), status=record["status"], headers=record["headers"])
    for name, (value, attributes) in record["cookies"].items():
        response.cookies[name] = value
        response.cookies[name].update(attributes)
    return response
