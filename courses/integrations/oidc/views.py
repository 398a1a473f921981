"""allauth's OAuth client is imported lazily, so that a site without single sign-on never loads it."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

lazy from courses.integrations.oidc.adapter import finish_sign_in, redirect_to_provider


@require_POST
@never_cache
def start_sign_in(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        raise Http404
    is_connecting = "connect" in request.POST
    if is_connecting and not request.user.is_authenticated:
        raise PermissionDenied
    response = redirect_to_provider(request, is_connecting)
    if "Location" not in response:
        return response
    # The CSP's form-action also governs the redirects after a form, and a provider may pass through any host.
    return render(request, "courses/oidc/leaving.html", {"redirect_url": response["Location"]})


@require_GET
@never_cache
def handle_callback(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC:
        raise Http404
    return finish_sign_in(request)
