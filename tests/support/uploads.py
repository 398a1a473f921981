"""Submissions with an uploaded file, and a course with a project."""

import io
import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from courses.assessment.submissions.services import submit_answers
from courses.assessment.uploads.storage import store_upload
from grading.core.answers import Answer, Attachment
from grading.core.attachments import CODE_FILE_RULE
from tests.support.factories import get_exercise_and_item

PROJECT_EXERCISES = """
models:
  satellites: {data: crab.csv, formula: sat ~ weight, family: poisson}
exercises:
  - id: project
    title: Satellites
    prompt: Analyse the crabs.
    parts:
      - id: analysis
        prompt: Fit `model`, and store the `rate_ratio`.
        code:
          time_limit: 60
          checks:
            - {variable: model, model: satellites}
            - {variable: rate_ratio, number: {model: satellites, ratio: weight}}
          solution: {r: "NULL"}
      - id: reasoning
        prompt: Explain each step in the notebook.
        written: {of: analysis, rubric: {clear: {text: Each step is explained.}}}
  - id: report
    title: Report
    prompt: Hand in your report.
    written: {files: [pdf, image], rubric: {complete: {text: The report is complete.}}}
"""
PROJECT_LESSON = "## Project\n\n@exercise project\n\n@exercise report"


def create_image_bytes(image_format):
    """The format may be "pdf"."""
    Image.new("RGB", (300, 200), "teal").save(buffer := io.BytesIO(), image_format)
    return buffer.getvalue()


def submit_file(enrolment, target, filename, text):
    """For an exercise with one part, of code."""
    now = timezone.now()
    upload = store_upload(enrolment, CODE_FILE_RULE, SimpleUploadedFile(filename, text.encode()), "en", now)
    answers = {"answer": Answer("", attachments=(Attachment(upload.pk, upload.filename),))}
    exercise, item = get_exercise_and_item(enrolment, target)
    return submit_answers(enrolment, exercise, item, answers, token=uuid.uuid4().hex, locale="en", now=now)
