"""Views that accept a submission and show its verdict and history."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.views.decorators.http import require_POST

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.answers import serialize_answers
from courses.assessment.submissions.limits import check_size, check_submission_rate
from courses.assessment.submissions.presentation import get_latest_verdicts
from courses.assessment.submissions.services import SubmissionRejectedError, create_submission
from courses.common.fingerprints import compute_fingerprint
from courses.common.fragments import is_htmx_request
from courses.common.sql import select_instances
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.jobs.models import UNFINISHED_STATES, Job
from courses.jobs.queue import wait_for_job
from courses.learning.exercises.access import exercise_view, get_learner_submission
from courses.learning.exercises.late_attempts import needs_late_confirmation
from courses.learning.exercises.outdated_forms import check_form_is_current
from courses.learning.exercises.responses import POLL_TIMEOUT_SECONDS, render_rejection
from courses.learning.exercises.view_models import ExerciseViewModel, load_attempts
from grading.core.languages import get_language
from grading.widgets import read_form_answers

SUBMISSIONS_PER_PAGE = 10


@require_POST
@exercise_view
def submit_view(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    answers = read_form_answers(view_model.question, request.POST)
    # After the browser's Back button, a new answer is sent with an old token and must not count as a duplicate.
    token_parts = [
        request.POST.get("token") or get_random_string(32),
        view_model.url,
        view_model.query,
        serialize_answers(answers),
    ]
    token = compute_fingerprint(token_parts)
    if "confirm-late" not in request.POST and needs_late_confirmation(view_model, token):
        template = "late_confirmation.html" if is_htmx_request(request) else "late_confirmation_page.html"
        return render(request, f"courses/exercises/{template}", {"view_model": view_model}, status=409)
    try:
        check_form_is_current(view_model, request.GET, token)
        check_size(answer.text for answer in answers.values())
        check_submission_rate(view_model.context.enrolment, view_model.now)
        submission = create_submission(
            view_model.context, view_model.question_id, answers, token=token, locale=get_language(), now=view_model.now
        )
    except SubmissionRejectedError as error:
        return render_rejection(request, error)
    if is_htmx_request(request):
        return _render_verdict_response(view_model, submission)
    return redirect("courses:submission", view_model.context.enrolment.course.slug, submission.pk)


@course_view(Role.LEARNER)
def poll_verdict(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    for job in select_instances(Job, submission_id=[pk], owner_id=[enrolment.pk], state=UNFINISHED_STATES)[:1]:
        wait_for_job(job, POLL_TIMEOUT_SECONDS)
    submission, view_model = get_learner_submission(enrolment, pk, timezone.now())
    return _render_verdict_response(view_model, submission)


@course_view(Role.LEARNER)
def show_submission(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    submission, view_model = get_learner_submission(enrolment, pk, timezone.now())
    load_attempts([view_model])
    submission_model = (
        None
        if view_model.is_locked
        else view_model.present_submission(submission, get_latest_verdicts([submission]).get(pk))
    )
    return render(
        request,
        "courses/exercises/page.html",
        {"enrolment": enrolment, "view_model": view_model, "submission_model": submission_model},
    )


@exercise_view
def show_history(request: HttpRequest, view_model: ExerciseViewModel) -> HttpResponse:
    load_attempts([view_model])
    ids = sorted((attempt.id for attempt in view_model.attempts), reverse=True)
    page = Paginator(ids, SUBMISSIONS_PER_PAGE).get_page(request.GET.get("page"))
    submissions = list(Submission.objects.filter(pk__in=page.object_list).order_by("-pk"))
    verdicts = get_latest_verdicts(submissions)
    submission_models = [
        view_model.present_submission(submission, verdicts.get(submission.pk), with_plots=False)
        for submission in submissions
    ]
    return render(
        request,
        "courses/exercises/history.html",
        {"view_model": view_model, "page": page, "submissions": submission_models},
    )


def _render_verdict_response(view_model: ExerciseViewModel, submission: Submission) -> HttpResponse:
    load_attempts([view_model])
    submission_model = (
        None
        if view_model.is_locked
        else view_model.present_submission(submission, get_latest_verdicts([submission]).get(submission.pk))
    )
    return HttpResponse(
        render_to_string(
            "courses/exercises/response.html", {"view_model": view_model, "submission_model": submission_model}
        )
    )
