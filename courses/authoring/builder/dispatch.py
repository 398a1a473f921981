"""Sends a preview request to the preview process or, if it runs any code, to a grader's sandbox."""

from typing import Any, Literal, Self, cast

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, model_validator

from courses.authoring.builder.excerpts import (
    LessonValue,
    extract_listed_variant,
    select_exercise,
    select_files,
    select_source,
)
from courses.authoring.builder.inputs import TaskInput
from courses.authoring.builder.process import PREVIEW_PROCESS, PreviewUnavailableError
from courses.authoring.editing.drafts import Draft
from courses.enrolment.models import Enrolment
from courses.jobs.models import UNFINISHED_STATES, Job, State
from courses.jobs.queue import enqueue_job, wait_for_job
from grading.core.languages import get_language
lazy from courses.authoring.builder.tasks import run_task
lazy from grading.sandbox import Sandbox

PREVIEW_JOB = "preview_draft"
POLL_TIMEOUT_SECONDS = 20
MAX_UNFINISHED_JOBS = 10
SOURCE_TASKS = ("output", "names", "library")


class PreviewRequest(BaseModel):
    task: Literal["preview", "grade", "grade_solutions", "run", "output", "names", "library"]
    document: LessonValue
    section: Literal["exercises", "models", "tests", "scripts", "data"]
    name: str
    variant: int = Field(0, ge=0)
    answer: str = Field("", description="The learner's form, URL-encoded.")

    @model_validator(mode="after")
    def _validate_subject(self) -> Self:
        if (self.section == "exercises") == (self.task in SOURCE_TASKS):
            raise ValueError(f"task={self.task} does not apply to section={self.section}.")
        if self.section == "exercises" and not self.select_excerpt()["exercises"]:
            raise ValueError(f"document has no exercise with id={self.name}.")
        return self

    def select_excerpt(self) -> LessonValue:
        if self.section == "exercises":
            return select_exercise(self.document, self.name)
        return select_source(self.document, self.section, self.name)


def start_preview(draft: Draft, lesson_id: str, request: PreviewRequest) -> dict[str, Any]:
    """The result, or {"job": id} if a grader has yet to compute it."""
    excerpt = request.select_excerpt()
    arguments = request.model_dump(exclude={"task", "document"})
    if request.section == "exercises":
        arguments |= extract_listed_variant(excerpt, request.variant)
    payload = {
        "task": request.task,
        "arguments": arguments,
        "language": get_language(),
        "lesson_id": lesson_id,
        "excerpt": excerpt,
    }
    has_code_answer = request.task in ("grade_solutions", "run") or ".language=" in request.answer
    return dispatch_task(draft, payload, needs_sandbox=has_code_answer or bool(excerpt.get("scripts")))


def dispatch_task(draft: Draft, payload: dict[str, Any], *, needs_sandbox: bool) -> dict[str, Any]:
    """`payload` holds the fields of a TaskInput, except its files and secret."""
    enrolment = draft.enrolment
    if not needs_sandbox:
        return PREVIEW_PROCESS.run_task(_create_task_input(draft, payload))
    if enrolment.jobs.filter(kind=PREVIEW_JOB, state__in=UNFINISHED_STATES).count() >= MAX_UNFINISHED_JOBS:
        raise PreviewUnavailableError(_("The preview is busy. Try again in a moment."))
    # An owner has one running job at a time, so an author takes no more of the sandbox than a learner can.
    return wait_for_preview(enqueue_job(PREVIEW_JOB, payload, owner=enrolment))


def wait_for_preview(job: Job) -> dict[str, Any]:
    if not wait_for_job(job, POLL_TIMEOUT_SECONDS):
        return {"job": job.pk}
    if job.state == State.FAILED:
        raise PreviewUnavailableError(_("The preview failed. The cause is in the site's log."))
    return job.result


def run_preview_job(job: Job, sandbox: Sandbox) -> dict[str, Any]:
    return run_task(_create_task_input(Draft(cast(Enrolment, job.owner)), job.payload), sandbox)


def _create_task_input(draft: Draft, payload: dict[str, Any]) -> TaskInput:
    files = select_files(draft.files, payload["excerpt"]) if "excerpt" in payload else draft.files
    return TaskInput(files=files, secret=draft.course.secret, **payload)
