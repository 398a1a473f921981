"""The site administrator's pages."""

from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from courses.enrolment.access import View
from courses.integrations.lti import keys, schedule
from courses.integrations.lti.forms import PlatformForm
from courses.integrations.lti.handshake import build_site_url
from courses.integrations.lti.messages import CANVAS_ROLES_PARAMETER, LINE_ITEM_READ_SCOPE, MEMBERS_SCOPE, SCORE_SCOPE
from courses.integrations.lti.models import Platform


def require_superuser(view: View) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_superuser:
            raise PermissionDenied
        return view(request, **kwargs)

    return never_cache(login_required(wrapper))


def _get_tool_urls(request: HttpRequest) -> dict[str, str]:
    return {name: build_site_url(request, f"lti_{name}") for name in ("login", "launch", "keys", "canvas")}


@require_safe
@require_superuser
def list_platforms(request: HttpRequest) -> HttpResponse:
    context = {
        "platforms": Platform.objects.annotate(link_count=Count("links")).order_by("name"),
        "tool_urls": _get_tool_urls(request),
        "keys": keys.get_published_keys(),
        "signing_key": keys.get_signing_key(),
    }
    return render(request, "courses/lti/platforms.html", context)


@require_superuser
def edit_platform(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    instance = None if pk is None else get_object_or_404(Platform, pk=pk)
    form = PlatformForm(request.POST or None, instance=instance)
    if not form.is_valid():
        return render(request, "courses/lti/platform.html", {"form": form, "is_new": pk is None})
    for link in form.save().links.all():
        schedule.enqueue_sync(link)
    messages.success(request, _("The platform is saved."))
    return redirect("courses:lms_platforms")


@require_POST
@require_superuser
def rotate_key(request: HttpRequest) -> HttpResponse:
    if "at_once" in request.POST:
        keys.revoke_and_replace_keys()
        messages.success(request, _("The new key signs from now on, and the old ones are withdrawn."))
    else:
        keys.rotate_keys()
        messages.success(request, _("The new key is published, and starts to sign in a day."))
    return redirect("courses:lms_platforms")


@require_safe
def serve_canvas_configuration(request: HttpRequest) -> HttpResponse:
    """The JSON that Canvas fetches to configure a developer key."""
    urls = _get_tool_urls(request)
    placements = [
        {"placement": "course_navigation", "message_type": "LtiResourceLinkRequest", "windowTarget": "_blank"},
        {"placement": "assignment_selection", "message_type": "LtiDeepLinkingRequest"},
        {"placement": "link_selection", "message_type": "LtiDeepLinkingRequest"},
    ]
    extension = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(urls["launch"]).netloc,
        "privacy_level": "public",
        "settings": {"text": "Fitmark", "placements": placements},
    }
    configuration = {
        "title": "Fitmark",
        "description": "Statistics lessons and marked exercises",
        "oidc_initiation_url": urls["login"],
        "target_link_uri": urls["launch"],
        "public_jwk_url": urls["keys"],
        "scopes": [SCORE_SCOPE, LINE_ITEM_READ_SCOPE, MEMBERS_SCOPE],
        "custom_fields": {CANVAS_ROLES_PARAMETER: "$com.Instructure.membership.roles"},
        "extensions": [extension],
    }
    return JsonResponse(configuration)
