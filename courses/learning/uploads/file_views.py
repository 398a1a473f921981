"""Serves a submitted file to its author and to staff. Nothing in it can run in the site's origin."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.submissions.presentation import get_latest_verdicts
from courses.assessment.uploads.attachments import read_upload_text
from courses.assessment.uploads.models import Upload
from courses.assessment.uploads.storage import CODE_MEDIA_TYPE, PDF_MEDIA_TYPE
from courses.common.downloads import build_download_response
from courses.enrolment.access import course_view
from courses.enrolment.learners import get_all_learners
from courses.enrolment.models import Enrolment, Role
from courses.learning.exercises.access import get_learner_submission
from grading.notebooks.parser import parse_notebook
from grading.notebooks.rendering import render_cells

_BASE_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
# `sandbox` disables scripts and gives the document an opaque origin.
SANDBOX_POLICY = f"sandbox; {_BASE_POLICY}; style-src 'self'; font-src 'self'; img-src 'self' data:"
# Browsers do not show a PDF in a sandbox. Their viewers run apart from the site's origin.
PDF_POLICY = f"{_BASE_POLICY}; object-src 'self'"


@course_view(Role.LEARNER)
def download_file(request: HttpRequest, enrolment: Enrolment, pk: int, upload_id: int) -> HttpResponse:
    _, _, upload = _get_submitted_file(enrolment, pk, upload_id)
    response = build_download_response(upload.filename, bytes(upload.content), upload.media_type)
    response["Content-Security-Policy"] = SANDBOX_POLICY
    return response


@course_view(Role.LEARNER)
def preview_file(request: HttpRequest, enrolment: Enrolment, pk: int, upload_id: int) -> HttpResponse:
    submission, part_id, upload = _get_submitted_file(enrolment, pk, upload_id)
    if upload.media_type == CODE_MEDIA_TYPE:
        response = _render_notebook(request, submission, part_id, upload)
    else:
        response = HttpResponse(bytes(upload.content), upload.media_type)
    response["Content-Security-Policy"] = PDF_POLICY if upload.media_type == PDF_MEDIA_TYPE else SANDBOX_POLICY
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response


def _render_notebook(request: HttpRequest, submission: Submission, part_id: str, upload: Upload) -> HttpResponse:
    verdict = get_latest_verdicts([submission]).get(submission.pk)
    part_verdict = next((part for part in verdict.parts if part.original_id == part_id), None) if verdict else None
    notebook = parse_notebook(upload.filename, read_upload_text(upload, submission.locale))
    context = {"filename": upload.filename, "notebook": notebook, "cells": render_cells(notebook, part_verdict)}
    return render(request, "courses/uploads/notebook.html", context)


def _get_submitted_file(enrolment: Enrolment, submission_id: int, upload_id: int) -> tuple[Submission, str, Upload]:
    """A file is visible to exactly those who can see its submission. Also returns the id of its part."""
    submissions = Submission.objects.filter(pk=submission_id, enrolment__in=get_all_learners(enrolment.course))
    if not (enrolment.is_staff and (submission := submissions.first())):
        submission, view_model = get_learner_submission(enrolment, submission_id, timezone.now())
        if view_model.is_locked:
            raise Http404
    for part_id, answer in deserialize_answers(submission.answers).items():
        if any(attachment.id == upload_id for attachment in answer.attachments):
            return submission, part_id, get_object_or_404(Upload, pk=upload_id, enrolment=submission.enrolment_id)
    raise Http404
