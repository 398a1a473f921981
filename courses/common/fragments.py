"""Responses to htmx requests for page fragments."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh


def is_htmx_request(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def render_progress_or_reload(
    request: HttpRequest, is_running: bool, template: str, context: dict[str, Any]
) -> HttpResponse:
    """For a page that polls a background job, and reloads when it finishes."""
    return render(request, template, context) if is_running else HttpResponseClientRefresh()
