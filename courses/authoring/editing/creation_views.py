"""The view that creates a course from the bundled course, a copy, a data file or a zip."""

from typing import cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from courses.accounts.models import User
from courses.authoring.editing.forms import NEW_COURSE_FORMS
from courses.authoring.editing.models import Origin, Revision, Step
from courses.authoring.editing.services import enqueue_revision, filter_unpublished
from grading.core.languages import get_language


def require_course_creator(request: HttpRequest) -> User:
    user = cast(User, request.user)
    if not (user.can_create_courses or user.is_superuser):
        raise PermissionDenied
    return user


@never_cache
@login_required
def new_course_view(request: HttpRequest) -> HttpResponse:
    author, origin = require_course_creator(request), request.GET.get("from", Origin.BUNDLED)
    if origin not in NEW_COURSE_FORMS:
        raise Http404
    form = NEW_COURSE_FORMS[origin](
        author, request.POST or None, request.FILES or None, initial={"language": get_language()}
    )
    if form.is_valid():
        revision = Revision(author=author, language=get_language(), origin=origin, options=form.cleaned_data)
        if file := revision.options.pop("file", None):
            revision.name, revision.given = file.name, file.read()
        # The bundled course and a copy have been through validation already.
        enqueue_revision(revision, Step.CHECKING if file else Step.PUBLISHING)
        return redirect("courses:new_course_revision", revision.pk)
    origins = [Origin(value) for value in NEW_COURSE_FORMS]
    pending = filter_unpublished(author.revisions.filter(course=None), author.pk)
    context = {"form": form, "origin": origin, "origins": origins, "pending": pending}
    return render(request, "courses/editing/new_course.html", context)
