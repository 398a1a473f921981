from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from courses.assessment.manual_grading.overrides import set_override
from courses.assessment.regrading.acceptances import preview_acceptance, preview_withdrawal, propose_acceptances
from courses.assessment.regrading.models import Outcome, RegradeRequest
from courses.assessment.regrading.requests import get_course_requests, resolve_request
from courses.assessment.regrading.scope import get_corrected_questions
from courses.assessment.scores.models import Override
from courses.assessment.scores.sheets import Column
from courses.assessment.submissions.models import Acceptance
from courses.common.staleness import StaleFormError, check_not_stale
from courses.enrolment.access import course_view
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment, Role
from courses.reporting.overrides.forms import OverrideForm
from courses.reporting.regrade_requests.descriptions import describe_acceptance
from courses.reporting.regrade_requests.detail import build_request_context, get_reply_state
from courses.reporting.regrade_requests.forms import AcceptanceForm, ReplyForm

REQUESTS_PER_PAGE = 50


@course_view(Role.ASSISTANT)
def show_queue(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    course, shows_answered = enrolment.course, "answered" in request.GET
    rows = get_course_requests(course).select_related(
        "submission__enrolment", "submission__exercise", "submission__item__assignment"
    )
    open_rows = rows.filter(outcome=Outcome.OPEN).order_by("pk")
    selected = rows.exclude(outcome=Outcome.OPEN).order_by("-replied_at") if shows_answered else open_rows
    acceptances = Acceptance.objects.filter(exercise__course=course, is_active=True).select_related("exercise", "actor")
    corrected_ids = set(acceptances.filter(question__in=get_corrected_questions(course)).values_list("pk", flat=True))
    context = {
        "enrolment": enrolment,
        "page": Paginator(selected, REQUESTS_PER_PAGE).get_page(request.GET.get("page")),
        "shows_answered": shows_answered,
        "acceptances": [
            (acceptance, describe_acceptance(acceptance), acceptance.pk in corrected_ids)
            for acceptance in acceptances.order_by("-pk")
        ],
    }
    return render(request, "courses/regrade_requests/queue.html", context)


@course_view(Role.ASSISTANT)
def answer_request(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    """Replies, or overrides the score with the comment as the reply."""
    regrade_request = get_object_or_404(get_course_requests(enrolment.course), pk=pk)
    if request.method != "POST":
        return _render_request(request, enrolment, regrade_request)
    submission, actor = regrade_request.submission, enrolment.user
    learner, column = submission.enrolment, Column(submission.exercise, submission.item)
    form: OverrideForm | ReplyForm
    with lock_enrolments([learner.pk]):
        regrade_request.refresh_from_db()
        if "override" in request.POST:
            override = Override.objects.filter(enrolment=learner, exercise=column.exercise, item=column.item).first()
            form, form_name = OverrideForm(column.points, override, request.POST), "form"
            outcome, reply_field = Outcome.OVERRIDDEN, "comment"
        else:
            form, form_name, reply_field = ReplyForm(request.POST), "reply_form", "reply"
            outcome = Outcome.REPLIED if regrade_request.is_open else Outcome(regrade_request.outcome)
        if form.is_valid():
            reply = form.cleaned_data[reply_field]
            try:
                check_not_stale(request.POST.get("seen_reply"), get_reply_state(regrade_request), [str(outcome), reply])
                if isinstance(form, OverrideForm):
                    if form.is_stale:
                        raise StaleFormError(form.state)
                    set_override(learner, column.exercise, column.item, form.fraction, reply, actor)
            except StaleFormError as error:
                form.add_error(None, error)
            else:
                resolve_request(regrade_request, outcome, reply, actor)
    if form.errors:
        return _render_request(request, enrolment, regrade_request, **{form_name: form})
    messages.success(request, _("The request is answered."))
    return redirect("courses:regrade_requests", enrolment.course.slug)


@course_view(Role.INSTRUCTOR)
@require_POST
def accept_answer(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    regrade_request = get_object_or_404(get_course_requests(enrolment.course), pk=pk)
    form = AcceptanceForm(propose_acceptances(regrade_request.submission), request.POST)
    if form.is_valid():
        proposal, reason = form.cleaned_data["proposal"], form.cleaned_data["reason"]
        try:
            regrade = preview_acceptance(regrade_request, proposal, reason, enrolment.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect("courses:remarking_round", enrolment.course.slug, regrade.pk)
    return _render_request(request, enrolment, regrade_request, acceptance_form=form)


@course_view(Role.INSTRUCTOR)
@require_POST
def withdraw_acceptance(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    acceptance = get_object_or_404(Acceptance, exercise__course=enrolment.course, pk=pk)
    try:
        regrade = preview_withdrawal(acceptance, enrolment.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("courses:regrade_requests", enrolment.course.slug)
    return redirect("courses:remarking_round", enrolment.course.slug, regrade.pk)


def _render_request(
    request: HttpRequest, enrolment: Enrolment, regrade_request: RegradeRequest, **invalid_forms: Any
) -> HttpResponse:
    context = build_request_context(enrolment, regrade_request) | invalid_forms
    return render(request, "courses/regrade_requests/detail.html", context)
