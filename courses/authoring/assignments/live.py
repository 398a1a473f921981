"""The live page of an exam: who has started, their time left, and who has finished. Instructors add time there."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, TextChoices
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from courses.assessment.assignments.models import Assignment
from courses.assessment.exams.deadlines import add_time_for_all, add_time_for_learner
from courses.assessment.policy.contexts import get_assignment_states
from courses.common.fragments import is_htmx_request
from courses.enrolment.access import course_view
from courses.enrolment.fields import EnrolmentChoiceField
from courses.enrolment.learners import Learner, get_active_learners, list_learners, search_learners
from courses.enrolment.models import Enrolment, Role

ROWS_PER_PAGE = 100
MAX_ADDED_MINUTES = 1440


class Status(TextChoices):
    RUNNING = "running", _("In progress")
    NOT_STARTED = "not-started", _("Not started")
    FINISHED = "finished", _("Finished")
    EXPIRED = "expired", _("Time ran out")


class LiveRow(NamedTuple):
    learner: Learner
    status: Status = Status.NOT_STARTED
    time_left: str = ""
    started_at: datetime | None = None
    saved_at: datetime | None = None
    saved_count: int = 0
    item_count: int = 0


class AddTimeForm(forms.Form):
    minutes = forms.IntegerField(label=_("Minutes to add"), min_value=1, max_value=MAX_ADDED_MINUTES)
    outage_minutes = forms.IntegerField(
        label=_("Minutes since the outage began"),
        min_value=0,
        max_value=MAX_ADDED_MINUTES,
        required=False,
        help_text=_("Optional. Learners whose time has run out since then get the added minutes from now."),
    )

    def __init__(self, assignment: Assignment, data: Any) -> None:
        super().__init__(data)
        self.fields["enrolment"] = EnrolmentChoiceField(
            get_active_learners(assignment.course).select_related("user").order_by("is_simulated", "name"),
            label=_("Learner"),
            required=False,
            empty_label=_("Everybody who has not finished"),
            help_text=_("Choosing one learner also reopens an exam that they have finished."),
        )


def build_live_rows(assignment: Assignment, now: datetime) -> list[LiveRow]:
    instances = assignment.instances.exclude(deadline_at=None).annotate(
        saved_at=Max("items__saved_at"), saved_count=Count("items__saved_at"), item_count=Count("items")
    )
    instances_by_learner = {instance.enrolment_id: instance for instance in instances}
    rows = []
    for learner in list_learners(assignment.course):
        instance = instances_by_learner.get(learner.pk)
        if instance is None:
            rows.append(LiveRow(learner))
            continue
        status, time_left = Status.FINISHED if instance.is_finished_early else Status.EXPIRED, ""
        if instance.deadline_at and instance.is_running(now):
            status, time_left = Status.RUNNING, str(instance.deadline_at - now).partition(".")[0]
        progress = (instance.started_at, instance.saved_at, instance.saved_count, instance.item_count)
        rows.append(LiveRow(learner, status, time_left, *progress))
    return rows


@course_view(Role.ASSISTANT)
def show_live_page(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = _get_exam(enrolment, pk)
    return _render_live_page(request, enrolment, assignment, AddTimeForm(assignment, None))


@course_view(Role.INSTRUCTOR)
def add_exam_time(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    assignment = _get_exam(enrolment, pk)
    form = AddTimeForm(assignment, request.POST if request.method == "POST" else None)
    if not form.is_bound or (form.is_valid() and _add_time(request, assignment, form, timezone.now())):
        return redirect("courses:live_exam", enrolment.course.slug, pk)
    return _render_live_page(request, enrolment, assignment, form)


def _get_exam(enrolment: Enrolment, pk: int) -> Assignment:
    return get_object_or_404(enrolment.course.assignments.exclude(time_limit_minutes=None), pk=pk)


def _render_live_page(
    request: HttpRequest, enrolment: Enrolment, assignment: Assignment, form: AddTimeForm
) -> HttpResponse:
    now = timezone.now()
    rows, search = build_live_rows(assignment, now), request.GET.get("search", "")
    counts = Counter(row.status for row in rows)
    matching_ids = {learner.pk for learner in search_learners((row.learner for row in rows), search)}
    paginator = Paginator([row for row in rows if row.learner.pk in matching_ids], ROWS_PER_PAGE)
    context = {
        "enrolment": enrolment,
        "assignment": assignment,
        "now": now,
        "counts": [(status.label, counts[status]) for status in Status],
        "page": paginator.get_page(request.GET.get("page")),
    }
    if is_htmx_request(request):
        return render(request, "courses/exams/live_status.html", context)
    disclosure = get_assignment_states(enrolment, [assignment], now)[assignment.pk].disclosure
    return render(
        request, "courses/exams/live.html", context | {"form": form, "search": search, "disclosure": disclosure}
    )


def _add_time(request: HttpRequest, assignment: Assignment, form: AddTimeForm, now: datetime) -> bool:
    """Returns False after adding an error to `form`."""
    duration = timedelta(minutes=form.cleaned_data["minutes"])
    if learner := form.cleaned_data["enrolment"]:
        count = add_time_for_learner(assignment, learner, duration, now)
        if not count:
            form.add_error("enrolment", _("This learner has not started. Give them an extension instead."))
            return False
    else:
        outage_start = now - timedelta(minutes=form.cleaned_data["outage_minutes"] or 0)
        count = add_time_for_all(assignment, duration, outage_start, now)
    messages.success(request, _("The time is added. Learners whose clock has moved: %(count)d.") % {"count": count})
    return True
