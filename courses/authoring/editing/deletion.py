"""Deletes a course with its content, enrolments and submissions. User accounts are retained."""

import logging

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from courses.assessment.attempts.models import Submission
from courses.authoring.editing.forms import DeleteCourseForm
from courses.enrolment.access import course_view
from courses.enrolment.locks import lock_course_enrolments, lock_roster
from courses.enrolment.models import Enrolment, Role

logger = logging.getLogger(__name__)


@course_view(Role.INSTRUCTOR)
def delete_course(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    course = enrolment.course
    form = DeleteCourseForm(course, request.POST or None)
    if form.is_valid():
        with lock_roster(course), lock_course_enrolments(course.pk):
            row_count = course.delete()[0]
        logger.warning("User %s deleted course %s (row_count=%d)", enrolment.user_id, course.slug, row_count)
        messages.success(request, _("“%(title)s” is deleted.") % {"title": course.title})
        return redirect("courses:home")
    learners = course.enrolments.filter(role=Role.LEARNER)
    context = {
        "enrolment": enrolment,
        "form": form,
        "learner_count": learners.count(),
        "submission_count": Submission.objects.filter(enrolment__in=learners).count(),
    }
    return render(request, "courses/editing/delete_course.html", context)
