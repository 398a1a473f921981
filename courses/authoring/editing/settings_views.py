"""Course settings: title, time zone and access."""

import copy

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.services import rebuild_scores
from courses.authoring.editing.forms import SettingsForm
from courses.common.fingerprints import compute_fingerprint
from courses.common.staleness import StaleFormError, check_not_stale
from courses.content.models import Course, new_join_code
from courses.enrolment.access import course_view
from courses.enrolment.locks import lock_course_enrolments
from courses.enrolment.models import Enrolment, Role


@course_view(Role.INSTRUCTOR)
def edit_course_settings(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    course = enrolment.course
    if "new_code" in request.POST:
        course.join_code = new_join_code()
        course.save(update_fields=["join_code"])
        messages.success(request, _("The course has a new code. The old one no longer works."))
        return redirect("courses:course_settings", course.slug)
    fingerprint = request.POST.get("seen") or compute_fingerprint(_get_settings(course))
    # A copy, so that rejected values do not appear in the rest of the page.
    form = SettingsForm(request.POST or None, instance=copy.copy(course))
    if form.is_valid():
        try:
            has_zone_changed = _save_settings(form.instance, fingerprint, enrolment.user)
        except StaleFormError as error:
            form.add_error(None, error)
            fingerprint = error.stored_fingerprint
        else:
            messages.success(request, _("The settings are saved."))
            if has_zone_changed and course.assignments.exists():
                messages.warning(
                    request, _("Assignments are due at the same moments as before. Check their times in this zone.")
                )
            return redirect("courses:course_settings", course.slug)
    context = {"enrolment": enrolment, "form": form, "fingerprint": fingerprint}
    return render(request, "courses/editing/settings.html", context)


def _get_settings(course: Course) -> list[object]:
    return [getattr(course, field) for field in SettingsForm.Meta.fields]


def _save_settings(course: Course, rendered_fingerprint: str, actor: User | None) -> bool:
    """Returns whether the time zone changed. Raises StaleFormError."""
    with transaction.atomic():
        stored = Course.objects.select_for_update(no_key=True).get(pk=course.pk)
        check_not_stale(rendered_fingerprint, _get_settings(stored), _get_settings(course))
        # A concurrent load may have updated the other fields.
        course.save(update_fields=SettingsForm.Meta.fields)
        has_zone_changed = course.time_zone != stored.time_zone
        if has_zone_changed:
            with lock_course_enrolments(course.pk):
                rebuild_scores(course, Cause.RULES, actor)
    return has_zone_changed
