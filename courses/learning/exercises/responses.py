"""Responses to the page's script.

A response is HTML. Each top-level element with `data-region` replaces the contents of that region of the exercise. If
one has `data-poll`, the script long-polls that URL next.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from courses.assessment.submissions.limits import RateLimitError
from courses.assessment.submissions.services import SubmissionRejectedError
from courses.common.fragments import is_htmx_request

POLL_TIMEOUT_SECONDS = 20


def render_rejection(request: HttpRequest, error: SubmissionRejectedError) -> HttpResponse:
    template = "rejection.html" if is_htmx_request(request) else "rejection_page.html"
    status = 429 if isinstance(error, RateLimitError) else 409
    return render(request, f"courses/exercises/{template}", {"reason": str(error)}, status=status)
