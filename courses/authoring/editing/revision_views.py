"""The revision page: progress, then errors or a preview of changes, then the author's decision."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from courses.accounts.models import User
from courses.assessment.regrading.scope import count_stale_submissions
from courses.authoring.editing import services
from courses.authoring.editing.creation_views import require_course_creator
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.authoring.editing.forms import ModelForm
from courses.authoring.editing.issue_links import add_issue_links
from courses.authoring.editing.models import Origin, Revision, Step
from courses.common.fragments import is_htmx_request, render_progress_or_reload
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role


@course_view(Role.INSTRUCTOR)
def show_revision(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    # A draft is private, so only its author can see or publish its revision.
    revisions = enrolment.course.revisions.filter(~Q(origin=Origin.DRAFT) | Q(author=enrolment.user_id))
    revision = get_object_or_404(revisions.select_related("job", "author"), pk=pk)
    return _handle_revision_request(
        request, revision, enrolment, reverse("courses:content", args=[enrolment.course.slug])
    )


@never_cache
@login_required
def show_new_course_revision(request: HttpRequest, pk: int) -> HttpResponse:
    revision = get_object_or_404(require_course_creator(request).revisions.select_related("job", "course"), pk=pk)
    if revision.course and not is_htmx_request(request):
        return redirect("courses:revision", revision.course.slug, pk)
    return _handle_revision_request(request, revision, None, reverse("courses:new_course"))


def _handle_revision_request(
    request: HttpRequest, revision: Revision, enrolment: Enrolment | None, back_url: str
) -> HttpResponse:
    if is_htmx_request(request):
        is_running = revision.is_working and not revision.is_stalled
        return render_progress_or_reload(request, is_running, "courses/editing/progress.html", {"revision": revision})
    if request.POST.get("decision") == "move" and enrolment and revision.is_unpublished_edit:
        try:
            services.move_edit_to_draft(revision, Draft(enrolment))
        except DraftOperationError as error:
            messages.error(request, str(error))
        return redirect("courses:draft_changes", enrolment.course.slug)
    if decision := request.POST.get("decision"):
        services.apply_decision(revision.pk, decision, request.POST.get("check", ""), cast(User, request.user))
        return redirect(back_url if decision == "discard" else request.path)
    if revision.origin == Origin.EMPTY and revision.step == Step.PUBLISHED:
        return redirect(back_url)
    has_form = revision.origin == Origin.DATA and revision.step in (Step.INVALID, Step.READY)
    form = ModelForm(request.POST or None, initial=revision.options) if has_form else None
    if form and form.is_valid():
        revision.options, revision.drafted = revision.options | form.cleaned_data, b""
        services.enqueue_revision(revision, Step.CHECKING)
        return redirect(request.path)
    context: dict[str, Any] = {
        "enrolment": enrolment,
        "revision": revision,
        "report": revision.report,
        "form": form,
        "back_url": back_url,
    }
    context["base"] = "courses/setup_base.html" if enrolment else "courses/editing/outside_base.html"
    context["kinds"] = [
        (label, revision.report.get(name))
        for name, label in {"lessons": _("Lessons"), "exercises": _("Exercises"), "data_sets": _("Data sets")}.items()
    ]
    if enrolment and revision.step == Step.PUBLISHED:
        context["stale_count"] = sum(count_stale_submissions(enrolment.course).values())
        context["first_lesson"] = enrolment.course.lessons.filter(is_retired=False).first()
        context["extended_lessons"] = enrolment.course.lessons.filter(
            slug__in=revision.report.get("extended_lessons", ()), is_retired=False
        )
    context["errors"] = revision.report.get("faults", [])
    if enrolment and revision.origin == Origin.DRAFT:
        context["errors"] = add_issue_links(Draft(enrolment), context["errors"])
    return render(request, "courses/editing/revision.html", context)
