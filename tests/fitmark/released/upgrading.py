"""Runs inside a site that an earlier release stored, and prints its scores after each step of an upgrade."""

import json

from django.db import connection

from courses.assessment.loading.loader import load_course
from courses.assessment.regrading import services
from courses.assessment.regrading.models import ACTIVE_STAGES, Remarking
from courses.authoring.editing.models import Revision
from courses.content.models import Course
from courses.content.queries import load_course_files
from courses.jobs.models import Job, State
from grading.sandbox import Sandbox
from tests.support.jobs import run_ready_jobs

LAST_STORED_JOB_ID = 12
# The simulated class draws its own answers.
SCORE_QUERIES = {
    "scores": "SELECT enrolment_id, exercise_id, coalesce(item_id, 0), fraction FROM courses_score",
    "submissions": "SELECT enrolment_id, id, status, score FROM courses_submission",
}
REAL_LEARNERS = " WHERE enrolment_id IN (SELECT id FROM courses_enrolment WHERE NOT is_simulated) ORDER BY 1, 2, 3"


def get_scores():
    with connection.cursor() as cursor:
        return {name: list(cursor.execute(query + REAL_LEARNERS)) for name, query in SCORE_QUERIES.items()}


def print_scores():
    results = {"opened": get_scores()}
    # A migration may have enqueued jobs of its own, which have later ids.
    pending_ids = list(Job.objects.filter(state=State.QUEUED, pk__lte=LAST_STORED_JOB_ID).values_list("pk", flat=True))
    with Sandbox() as sandbox:
        run_ready_jobs(sandbox)
        results["job_states"] = list(Job.objects.filter(pk__in=pending_ids).values_list("state", flat=True))
        results["revision_steps"] = list(Revision.objects.order_by("pk").values_list("step", flat=True))
        results["after_jobs"] = get_scores()

        for regrade in Remarking.objects.filter(stage__in=ACTIVE_STAGES):
            services.apply_regrade(regrade.pk, None)
        run_ready_jobs(sandbox)
        course = Course.objects.get(slug="small")
        for exercise in course.exercises.all():
            regrade = services.start_regrade(course, None, exercise)
            run_ready_jobs(sandbox)
            services.apply_regrade(regrade.pk, None)
            run_ready_jobs(sandbox)
        results["regrade_stages"] = sorted(set(Remarking.objects.values_list("stage", flat=True)))
        results["after_regrade"] = get_scores()

    load_course(load_course_files(course), course)
    results["after_reload"] = get_scores()
    print(json.dumps(results))
