"""`/health`, for load balancers and monitors."""

import secrets
import time
from collections.abc import Callable

from django.db import Error
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils import timezone

from courses.common.models import CacheEntry
from courses.jobs.reports import get_active_graders

PROBE_KEY = "health-probe"
# About what one submission writes. A smaller row can fit in the free space of an existing page on a full disk.
PROBE_BYTES = 32 * 1024
# The endpoint is public, so its writes are rate-limited in each process.
MIN_PROBE_INTERVAL_SECONDS = 1


class HealthMiddleware:
    """Precedes the host and TLS checks, because a load balancer connects by IP address over plain HTTP."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.next_probe_at = 0.0

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        path = request.path.rstrip("/")
        if path not in ("/health", "/health/grading"):
            return self.get_response(request)
        try:
            state = {"database": True, "grading": get_active_graders().exists(), "writable": self._probe_writes()}
        except Error:
            state = {"database": False, "grading": False, "writable": False}
        # Without a grader the site still takes submissions, so it must stay in the load balancer's pool.
        is_healthy = state["writable"] and (path == "/health" or state["grading"])
        return JsonResponse(state, status=200 if is_healthy else 503, headers={"Cache-Control": "no-store"})

    def _probe_writes(self) -> bool:
        """Commit a row and delete it. Between probes, the DELETE alone still fails on a read-only database."""
        try:
            if time.monotonic() >= self.next_probe_at:
                # Random, so that PostgreSQL cannot compress it.
                entry = CacheEntry(PROBE_KEY, secrets.token_hex(PROBE_BYTES // 2), timezone.now())
                CacheEntry.objects.bulk_create(
                    [entry], update_conflicts=True, unique_fields=["cache_key"], update_fields=["value"]
                )
                self.next_probe_at = time.monotonic() + MIN_PROBE_INTERVAL_SECONDS
            CacheEntry.objects.filter(cache_key=PROBE_KEY).delete()
        except Error:
            self.next_probe_at = 0.0
            return False
        return True
