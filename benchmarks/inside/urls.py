"""The site's URLs, plus minimal authenticated views as baselines behind the same server and middleware."""

from django.contrib.auth.decorators import login_required
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.template import engines
from django.urls import include, path
from django.utils import timezone

BASELINE_TEMPLATE = engines["django"].from_string("<!DOCTYPE html><title>Bare</title><p>Signed in as {{ user }}.</p>")


@login_required
def baseline_page_view(request: HttpRequest) -> HttpResponse:
    return HttpResponse(BASELINE_TEMPLATE.render({}, request))


@login_required
def baseline_insert_view(request: HttpRequest) -> HttpResponse:
    # Session stands for any small table.
    Session.objects.create(session_key=request.POST["token"], session_data="", expire_date=timezone.now())
    return HttpResponse("Stored.")


urlpatterns = [
    path("bare/", baseline_page_view),
    path("bare/insert/", baseline_insert_view),
    path("", include("fitmark.urls")),
]
