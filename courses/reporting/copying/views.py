import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from courses.assessment.attempts.models import Submission
from courses.assessment.submissions.answers import deserialize_answers
from courses.common.fragments import is_htmx_request, render_progress_or_reload
from courses.common.parameters import get_int_parameter
from courses.content.models import Course
from courses.enrolment.access import course_view
from courses.enrolment.models import Enrolment, Role
from courses.jobs.models import UNFINISHED_STATES, Job, Priority
from courses.jobs.queue import enqueue_job
from courses.reporting.copying.report_job import COPYING_JOB


@course_view(Role.INSTRUCTOR)
def start_report(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    assignments = enrolment.course.assignments.order_by("-pk")
    if request.method != "POST":
        return render(request, "courses/copying/start.html", {"enrolment": enrolment, "assignments": assignments})
    assignment = get_object_or_404(assignments, pk=get_int_parameter(request.POST, "assignment"))
    unfinished = enrolment.jobs.filter(
        kind=COPYING_JOB, payload_json=json.dumps(assignment.pk), state__in=UNFINISHED_STATES
    )
    job = unfinished.first() or enqueue_job(COPYING_JOB, assignment.pk, owner=enrolment, priority=Priority.BACKGROUND)
    return redirect("courses:copying_report", enrolment.course.slug, job.pk)


@course_view(Role.INSTRUCTOR)
def show_report(request: HttpRequest, enrolment: Enrolment, pk: int) -> HttpResponse:
    course = enrolment.course
    job = Job.objects.filter(pk=pk, kind=COPYING_JOB, owner__course=course).first()
    assignment = job and course.assignments.filter(pk=job.payload).first()
    if not job or not assignment:
        return render(request, "courses/copying/expired.html", {"enrolment": enrolment}, status=404)
    if is_htmx_request(request):
        return render_progress_or_reload(request, not job.is_finished, "courses/copying/progress.html", {})
    context = {"enrolment": enrolment, "assignment": assignment, "job": job}
    if report := job.result:
        context |= _resolve_ids(course, report)
    return render(request, "courses/copying/report.html", context)


@course_view(Role.INSTRUCTOR)
def compare_submissions(request: HttpRequest, enrolment: Enrolment, first: int, second: int) -> HttpResponse:
    course_submissions = Submission.objects.filter(exercise__course=enrolment.course)
    submissions = [get_object_or_404(course_submissions, pk=pk) for pk in (first, second)]
    listings = [
        [
            line
            for answer in deserialize_answers(row.answers).values()
            if answer.language
            for line in answer.text.splitlines()
        ]
        for row in submissions
    ]
    shared_lines = set.intersection(*({"".join(line.split()) for line in lines} for lines in listings)) - {""}
    columns = [
        (submission, [(line, "".join(line.split()) in shared_lines) for line in lines])
        for submission, lines in zip(submissions, listings, strict=True)
    ]
    context = {"enrolment": enrolment, "exercise": submissions[0].exercise, "columns": columns}
    return render(request, "courses/copying/pair.html", context)


def _resolve_ids(course: Course, report: dict[str, Any]) -> dict[str, Any]:
    """Omits learners who have been erased since the report was built."""
    learners, exercises = course.enrolments.in_bulk(), course.exercises.in_bulk()
    matches = [
        match
        | {
            "learner": learners[match["learner_id"]],
            "sources": [learners[pk] for pk in match["source_ids"] if pk in learners],
            "answers": [answer | {"exercise": exercises[answer["exercise_id"]]} for answer in match["answers"]],
        }
        for match in report["matches"]
        if match["learner_id"] in learners
    ]
    return {
        "report": report,
        "significant_matches": [match for match in matches if match["is_significant"]],
        "other_matches": [match for match in matches if not match["is_significant"]],
        "pairs": [
            pair
            | {"exercise": exercises[pair["exercise_id"]], "learners": [learners[pk] for pk in pair["learner_ids"]]}
            for pair in report["pairs"]
            if learners.keys() >= set(pair["learner_ids"])
        ],
    }
