from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.assessment.manual_grading.overrides import remove_override, set_dropped, set_override
from courses.assessment.scores.models import Override
from courses.assessment.scores.sheets import Column
from courses.common.parameters import get_int_parameter
from courses.enrolment.access import course_view
from courses.enrolment.learners import get_all_learners
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment, Role
from courses.reporting.overrides.audit import build_audit_context
from courses.reporting.overrides.forms import DropForm, OverrideForm
from courses.reporting.overrides.score_detail import build_detail_context
from courses.reporting.parameters import parse_item, parse_learner_column


@course_view(Role.ASSISTANT)
@require_POST
def edit_override(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    learner = get_object_or_404(get_all_learners(enrolment.course), pk=pk)
    column = parse_learner_column(request.GET, learner)
    detail_url = reverse("courses:work", args=[enrolment.course.slug, learner.pk]) + column.detail_query
    with lock_enrolments([learner.pk]):
        override = Override.objects.filter(enrolment=learner, exercise=column.exercise, item=column.item).first()
        form = OverrideForm(column.points, override, request.POST)
        if form.is_stale:
            text = _(
                "This mark was changed by somebody else meanwhile. Look at it, and then save or remove the "
                "override again."
            )
            messages.error(request, text)
        elif form.is_removal:
            remove_override(learner, column.exercise, column.item, enrolment.user)
            messages.success(request, _("The override is removed. The mark follows the submissions again."))
            return redirect(detail_url)
        elif form.is_valid():
            set_override(
                learner, column.exercise, column.item, form.fraction, form.cleaned_data["comment"], enrolment.user
            )
            messages.success(request, _("The mark is overridden."))
            return redirect(detail_url)
    context = build_detail_context(enrolment, learner, column) | {"form": form}
    return render(request, "courses/overrides/score_detail.html", context, status=400)


@course_view(Role.INSTRUCTOR)
@require_POST
def drop_exercise(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    exercise = get_object_or_404(enrolment.course.exercises, pk=pk)
    column = Column(exercise, parse_item(request.POST, exercise))
    form = DropForm(request.POST)
    if form.is_valid():
        is_dropped = form.cleaned_data["is_dropped"]
        set_dropped(exercise, column.item, is_dropped, form.cleaned_data["comment"], enrolment.user)
        message = _("The exercise is dropped. Its marks are kept.") if is_dropped else _("The exercise is restored.")
        messages.success(request, message)
    else:
        messages.error(request, str(form.errors["comment"][0]))
    return redirect(f"{reverse('courses:exercise_report', args=[enrolment.course.slug, pk])}?sheet={column.sheet_key}")


@course_view(Role.ASSISTANT)
def show_audit_trail(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    learner_id = get_int_parameter(request.GET, "learner")
    learner = None if learner_id is None else get_object_or_404(get_all_learners(enrolment.course), pk=learner_id)
    context = build_audit_context(
        enrolment.course, learner, request.GET.get("cause", ""), get_int_parameter(request.GET, "before")
    )
    return render(request, "courses/overrides/audit.html", {"enrolment": enrolment, **context})
