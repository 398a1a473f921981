"""Starts the revision that rebuilds the keys which a release has corrected."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from courses.authoring.editing.models import Origin, Revision, Step
from courses.authoring.editing.services import enqueue_revision
from courses.content.models import Course
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from grading.core.languages import get_language


@course_view(Role.INSTRUCTOR)
@require_POST
def check_key_corrections(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    with transaction.atomic():
        # The lock makes a double click find the first click's revision.
        course = Course.objects.select_for_update().get(pk=enrolment.course_id)
        if not course.has_outdated_keys:
            return redirect("courses:content", course.slug)
        active_steps = (Step.CHECKING, Step.READY, Step.PUBLISHING)
        revision = course.revisions.filter(origin=Origin.CORRECTION, step__in=active_steps).first()
        if revision is None:
            revision = Revision(course=course, author_id=request.user.pk, origin=Origin.CORRECTION)
            revision.language, revision.base_version = get_language(), course.version
            enqueue_revision(revision, Step.CHECKING)
    return redirect("courses:revision", course.slug, revision.pk)
