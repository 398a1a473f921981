"""A learner's regrade requests. No page here shows a key or another learner's answer."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from courses.assessment.policy.contexts import build_exercise_context
from courses.assessment.regrading.models import RegradeRequest
from courses.assessment.regrading.requests import (
    DISPUTABLE_STATUSES,
    create_request,
    get_visible_title,
    is_verdict_disclosed,
)
from courses.assessment.submissions.presentation import get_latest_verdicts
from courses.common.forms import MAX_COMMENT_LENGTH
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.learning.exercises.access import get_learner_submission
from courses.learning.exercises.view_models import load_attempts
from grading.core.languages import get_language


class RequestForm(forms.Form):
    message = forms.CharField(
        label=_("Why is your answer right?"),
        help_text=_("Say how you got it: the method, the function or the source."),
        max_length=MAX_COMMENT_LENGTH,
        widget=forms.Textarea({"rows": 4}),
    )


@course_view(Role.LEARNER)
def request_regrade(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    now = timezone.now()
    submission = get_object_or_404(enrolment.submissions, pk=pk)
    if not is_verdict_disclosed(submission, now):
        return render(request, "courses/regrade_requests/withheld.html", {"enrolment": enrolment})
    form = RequestForm(request.POST or None)
    if form.is_valid():
        try:
            create_request(submission, form.cleaned_data["message"], now)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect("courses:request_regrade", enrolment.course.slug, pk)
    context = {
        "enrolment": enrolment,
        "title": get_visible_title(submission, get_language()),
        "regrade_request": RegradeRequest.objects.filter(submission=submission).first(),
        "is_disputable": submission.status in DISPUTABLE_STATUSES and not enrolment.is_staff,
        "form": form,
    }
    if not build_exercise_context(enrolment, submission.exercise, submission.item, now).is_hidden:
        view_model = get_learner_submission(enrolment, pk, now)[1]
        load_attempts([view_model])
        submission_model = view_model.present_submission(submission, get_latest_verdicts([submission]).get(pk))
        context |= {"view_model": view_model, "submission_model": submission_model}
    return render(request, "courses/regrade_requests/request.html", context)


@course_view(Role.LEARNER)
def list_own_requests(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    now = timezone.now()
    rows = RegradeRequest.objects.filter(submission__enrolment=enrolment).select_related(
        "submission__enrolment__course", "submission__exercise", "submission__item__assignment"
    )
    visible = [
        (row, get_visible_title(row.submission, get_language()))
        for row in rows.order_by("-pk")
        if is_verdict_disclosed(row.submission, now)
    ]
    return render(request, "courses/regrade_requests/own.html", {"enrolment": enrolment, "regrade_requests": visible})
