"""Adds the query count and peak memory to the response of any request with the X-Gauge header."""

from collections.abc import Callable
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse

from benchmarks.resources import track_peak_allocation

Handler = Callable[[HttpRequest], HttpResponse]


def instrumentation_middleware(get_response: Handler) -> Handler:
    def handle_request(request: HttpRequest) -> HttpResponse:
        if "HTTP_X_GAUGE" not in request.META:
            return get_response(request)
        queries = []

        def record_query(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
            queries.append(sql)
            return execute(sql, *arguments)

        with connection.execute_wrapper(record_query), track_peak_allocation() as peak:
            response = get_response(request)
        response["X-Queries"], response["X-Memory"] = len(queries), peak.mib
        return response

    return handle_request
