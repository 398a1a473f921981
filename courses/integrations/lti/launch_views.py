"""The endpoints that platforms call. See `handshake` for the sequence."""

import logging
import re
import secrets
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csp import csp_override
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe

from courses.enrolment.access import View
from courses.integrations.lti import handshake, keys
from courses.integrations.lti.deep_links import get_frame_result
from courses.integrations.lti.errors import LaunchRejectedError

logger = logging.getLogger(__name__)

LOGIN_PARAMETERS = ("iss", "client_id", "lti_deployment_id", "login_hint", "lti_message_hint")
# A platform's pages and its deep link return URL may be on hosts that its registration does not name.
PLATFORM_CSP_SOURCES = ["https:", "http:"]


def handle_launch_errors(view: View) -> View:
    @wraps(view)
    @never_cache
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except LaunchRejectedError as error:
            logger.info("LTI launch rejected: %r", str(error))
            return render(request, "courses/lti/rejected.html", {"reason": error}, status=403)

    return wrapper


def allow_platform_origins(view: View, *directives: str) -> View:
    """`csp_override` replaces the whole policy, so the other directives are copied from `SECURE_CSP`."""
    policy: dict[str, Any] = settings.SECURE_CSP | dict.fromkeys(directives, PLATFORM_CSP_SOURCES)
    return csp_override(policy)(view)


def allow_framing(view: View) -> View:
    """Only for views that neither show data of nor act as the signed-in user."""
    return csrf_exempt(xframe_options_exempt(allow_platform_origins(view, "frame-ancestors", "form-action")))


@require_http_methods(["GET", "POST"])
@allow_framing
@handle_launch_errors
def initiate_login(request: HttpRequest) -> HttpResponse:
    request_data = request.POST or request.GET
    parameters = {name: str(request_data[name]) for name in LOGIN_PARAMETERS if name in request_data}
    platform = handshake.find_platform(parameters)
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame"):
        # In an iframe our cookies are third-party, so the launch restarts in a top-level window.
        frame = secrets.token_hex(16)
        login_url = reverse("courses:lti_login", query=parameters | {"frame": frame})
        return render(request, "courses/lti/frame.html", {"login_url": login_url, "frame": frame})
    frame = request_data.get("frame", "")
    if not re.fullmatch("[0-9a-f]{32}", frame):
        frame = ""
    elif url := handshake.get_resume_url(request, frame):
        return HttpResponseRedirect(url)
    return handshake.start_login(request, platform, parameters, frame)


@require_POST
@allow_framing
@handle_launch_errors
def accept_launch(request: HttpRequest) -> HttpResponse:
    launch_record = handshake.receive_launch({name: str(request.POST[name]) for name in request.POST})
    return HttpResponseRedirect(reverse("courses:lti_enter", args=[launch_record.ticket]), status=303)


@require_GET
@allow_framing
@handle_launch_errors
def enter_site(request: HttpRequest, ticket: str) -> HttpResponse:
    launch_record = handshake.redeem_ticket(request, ticket)
    response = redirect("courses:lti_arrive", handshake.store_pending_launch(request, launch_record.arrival_json))
    response.set_cookie(
        handshake.get_cookie_name(launch_record.nonce), max_age=0, secure=settings.SESSION_COOKIE_SECURE
    )
    return response


@require_GET
@never_cache
def poll_frame_result(request: HttpRequest, frame: str) -> HttpResponse:
    result = get_frame_result(frame)
    return HttpResponse(status=204) if result is None else JsonResponse(result)


@require_safe
@cache_control(max_age=300)
def serve_key_set(request: HttpRequest) -> HttpResponse:
    return JsonResponse(keys.build_key_set())
