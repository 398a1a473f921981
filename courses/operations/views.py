import json
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from courses.accounts.models import MailAddress, User
from courses.assessment.regrading.models import RegradeRequest
from courses.assessment.uploads.exports import export_uploads
from courses.jobs.models import State
from courses.jobs.queue import retry_failed_jobs
from courses.jobs.reports import get_active_graders
from courses.operations.exam_privacy import get_visible_submissions, get_visible_uploads
from courses.operations.status import can_view_status, get_failed_jobs, get_queue_depth, get_recent_timings

MAX_LISTED_COUNT = 50


def require_staff_user(request: HttpRequest) -> User:
    user = cast(User, request.user)
    if not can_view_status(user):
        raise PermissionDenied
    return user


@require_safe
@login_required
@never_cache
def show_status(request: HttpRequest) -> HttpResponse:
    failed = get_failed_jobs(require_staff_user(request))
    jobs = failed.select_related("owner__course", "submission__exercise").defer("payload_json", "result_json")
    context = {
        "depth": get_queue_depth(),
        "timings": get_recent_timings(),
        "graders": get_active_graders().order_by("name"),
        "failed_count": failed.filter(state=State.FAILED).count(),
        "failed_jobs": jobs.filter(state=State.FAILED).order_by("-pk")[:MAX_LISTED_COUNT],
        "retried": jobs.exclude(state=State.FAILED).order_by("-pk")[:MAX_LISTED_COUNT],
    }
    return render(request, "courses/operations/status.html", context)


@require_POST
@login_required
def retry_jobs(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    jobs = get_failed_jobs(require_staff_user(request))
    count = retry_failed_jobs(jobs if pk is None else jobs.filter(pk=pk))
    message = ngettext("%(count)d job will run again.", "%(count)d jobs will run again.", count)
    messages.success(request, message % {"count": count})
    return redirect("courses:status")


@require_safe
@login_required
@never_cache
def download_personal_data(request: HttpRequest) -> HttpResponse:
    """The user's account, enrolments and answers. Scores and replies are omitted, because they may be withheld."""
    user = cast(User, request.user)
    now = timezone.now()
    submissions = get_visible_submissions(user, now).order_by("received_at", "pk")
    answers = submissions.values_list("enrolment__course__slug", "exercise__slug", "variant", "received_at", "answers")
    data = {
        "account": {"username": user.username, "name": user.name, "joined": user.date_joined},
        "courses": list(user.enrolments.values("course__slug", "name", "email", "student_id", "section")),
        "mail_address": MailAddress.objects.filter(user=user).values("confirmed", "pending").first(),
        "regrade_requests": list(
            RegradeRequest.objects.filter(submission__enrolment__user=user).values(
                "submission__received_at", "message", "created_at"
            )
        ),
        "submissions": [
            {
                "course": course,
                "exercise": exercise,
                "variant": variant,
                "received": received_at,
                "answers": json.loads(answers_json),
            }
            for course, exercise, variant, received_at, answers_json in answers
        ],
    }
    data["files"] = export_uploads(get_visible_uploads(user, submissions, now))
    headers = {"Content-Disposition": 'attachment; filename="fitmark-data.json"'}
    return JsonResponse(data, json_dumps_params={"indent": 2}, headers=headers)
