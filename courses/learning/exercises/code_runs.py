"""Runs the code of an exercise or a lesson's sample, without grading it or using an attempt."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from courses.assessment.submissions.limits import check_run_rate, check_size
from courses.assessment.submissions.services import SubmissionRejectedError
from courses.assessment.uploads.attachments import read_upload_text
from courses.assessment.uploads.models import Upload
from courses.content.models import Lesson
from courses.content.queries import get_lesson_tables, load_question
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.jobs.models import Job, State
from courses.jobs.queue import enqueue_job, wait_for_job
from courses.learning.exercises.responses import POLL_TIMEOUT_SECONDS, render_rejection
from grading.core.attachments import read_posted_attachments
from grading.core.languages import get_language
from grading.kinds.code import RunResult, run_code
from grading.kinds.code.editor import read_posted_code, render_run
lazy from grading.sandbox import Sandbox

RUN_JOB = "run_code"


def start_run(
    request: HttpRequest, enrolment: Enrolment, field: str, source: dict[str, Any], now: datetime
) -> HttpResponse:
    """`source` identifies the question or lesson whose tables the code receives."""
    language, code = read_posted_code(field, request.POST)
    try:
        check_size([code])
        check_run_rate(enrolment, now)
    except SubmissionRejectedError as error:
        return render_rejection(request, error)
    payload = {**source, "code_language": language, "code": code, "part": field}
    if attachments := read_posted_attachments(field, request.POST):
        upload = get_object_or_404(enrolment.uploads.only("enrolment"), pk=attachments[0].id)
        payload |= {"upload": upload.pk, "locale": get_language()}
    job = enqueue_job(RUN_JOB, payload, owner=enrolment)
    return _render_run_response(request, enrolment, job)


@course_view(Role.LEARNER)
def poll_run_result(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    job = get_object_or_404(enrolment.jobs, pk=pk, kind=RUN_JOB)
    wait_for_job(job, POLL_TIMEOUT_SECONDS)
    return _render_run_response(request, enrolment, job)


def run_code_job(job: Job, sandbox: Sandbox) -> dict[str, Any]:
    payload, time_limit = job.payload, None
    if "question" in payload:
        question = load_question(payload["question"])
        tables, factors = question.tables, question.factors
        if "part" in payload:
            time_limit = question.get_part(payload["part"]).key.time_limit
    else:
        tables, factors = get_lesson_tables(
            Lesson.objects.select_related("course").get(pk=payload["lesson"]), payload["language"]
        )
    code, filename = payload["code"], None
    if "upload" in payload:
        upload = Upload.objects.get(pk=payload["upload"])
        code, filename = read_upload_text(upload, payload["locale"]), upload.filename
    return run_code(
        sandbox, tables, payload["code_language"], code, job.pk, factors, filename=filename, time_limit=time_limit
    ).to_json()


def _render_run_response(request: HttpRequest, enrolment: Enrolment, job: Job) -> HttpResponse:
    context = {
        "poll": "" if job.is_finished else reverse("courses:run_result", args=[enrolment.course.slug, job.pk]),
        "has_failed": job.state == State.FAILED,
        "output": render_run(RunResult.from_json(job.result)) if job.state == State.DONE else "",
    }
    return render(request, "courses/exercises/run.html", context)
