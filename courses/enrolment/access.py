"""Access control for course pages. A course that the user may not see returns 404."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from courses.common.sql import select_instances
from courses.content.models import Course
from courses.enrolment.models import Enrolment, Role

View = Callable[..., HttpResponseBase]


def course_view(role: Role) -> Callable[[View], View]:
    """Replaces the URL's `course` argument by the user's enrolment, which must have at least `role`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def wrapper(request: HttpRequest, course: str, **kwargs: Any) -> HttpResponseBase:
            enrolment = _find_enrolment(request, course)
            if enrolment is None:
                return _deny_access(request)
            if enrolment.role < role:
                raise PermissionDenied
            with timezone.override(enrolment.course.time_zone):
                return _disable_caching(view(request, enrolment, **kwargs))

        return wrapper

    return decorate


def public_course_view(view: View) -> View:
    """For pages that are open in a public course. The view receives the course, and an enrolment or None."""

    @wraps(view)
    def wrapper(request: HttpRequest, course: str, **kwargs: Any) -> HttpResponseBase:
        enrolment = _find_enrolment(request, course)
        visible_course = enrolment.course if enrolment else Course.objects.filter(slug=course, is_public=True).first()
        if visible_course is None:
            return _deny_access(request)
        with timezone.override(visible_course.time_zone):
            return _disable_caching(view(request, visible_course, enrolment, **kwargs))

    return wrapper


def _find_enrolment(request: HttpRequest, slug: str) -> Enrolment | None:
    if not request.user.is_authenticated:
        return None
    for course in select_instances(Course, slug=[slug]):
        for enrolment in select_instances(
            Enrolment, course_id=[course.pk], user_id=[request.user.pk], is_active=[True]
        ):
            enrolment.course = course
            return enrolment
    return None


def _deny_access(request: HttpRequest) -> HttpResponseBase:
    if request.user.is_authenticated:
        raise Http404
    # htmx would follow the redirect and swap the whole sign-in page into the current one.
    if "HX-Current-URL" in request.headers:
        return HttpResponseClientRefresh()
    return redirect_to_login(request.get_full_path())


def _disable_caching(response: HttpResponseBase) -> HttpResponseBase:
    # On a shared computer, Back must not show a user's data after sign-out.
    response.setdefault("Cache-Control", "private, no-store")
    return response
