"""Set-up and queries for the exam benchmark."""

import json
import time
from datetime import timedelta

import psutil
from django.db.models import Count, F
from django.test import Client
from django.utils import timezone
from ruamel.yaml import YAML

from benchmarks.inside.enrolments import create_enrolments
from benchmarks.resources import kill_process_tree
from benchmarks.sites import ROOT
from courses.assessment.assignments.models import Assignment
from courses.assessment.attempts.models import Submission
from courses.assessment.exams.deadlines import refresh_deadlines
from courses.assessment.instances.models import AssignmentInstance
from courses.assessment.loading.loader import load_course
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.submissions.grading import UNGRADED_STATUSES
from courses.content.files import CourseFiles
from courses.content.models import Course
from courses.enrolment.learners import get_all_learners

FIXTURES = ROOT / "fixtures/glm"
START_CODE = "BENCHMARK"
POOL_SIZE, DRAW_COUNT = 8, 3


def build_site(learner_count: int) -> None:
    """The bundled lesson's code exercise, and POOL_SIZE numeric exercises with 20 variants each, all exam-only."""
    lesson = YAML(typ="safe").load(FIXTURES / "challenger/exercises.yaml")
    exercises = [exercise for exercise in lesson["exercises"] if exercise["id"] == "fit"]
    exercises += [
        {
            "id": f"at-{temperature}",
            "prompt": f"Estimate the probability $\\hat\\pi$ of a failure at {temperature}°F, on your own sample.",
            "number": {"model": "launch", "prediction": {"temperature": temperature}},
            "variants": {"count": 20, "data": "resample"},
        }
        for temperature in range(60, 60 + POOL_SIZE)
    ]
    contents = {
        "course.yaml": b"{id: exam, title: Exam, lessons: [], exam_only: [final]}",
        "data/challenger.csv": (FIXTURES / "data/challenger.csv").read_bytes(),
        "final/lesson.md": b"# Final",
        "final/exercises.yaml": json.dumps({"models": lesson["models"], "exercises": exercises}).encode(),
    }
    create_enrolments(load_course(CourseFiles(contents)), learner_count)


def create_sessions() -> list[str]:
    """A session key for each learner. Signing in precedes an exam, and its password hashing is measured by `rush`."""
    keys = []
    for enrolment in get_all_learners(Course.objects.get()).select_related("user").order_by("pk"):
        (client := Client()).force_login(enrolment.user)
        keys.append(client.session.session_key)
    return keys


def create_exam() -> str:
    """One code exercise and any 3 of 8 numeric ones, shuffled, with variants and a start code. Returns its URL."""
    course = Course.objects.get()
    exam = course.assignments.create(
        title="The exam",
        time_limit_minutes=60,
        due_at=timezone.now() + timedelta(hours=2),
        start_code=START_CODE,
        is_shuffled=True,
        draw_counts={"A": DRAW_COUNT},
    )
    for position, exercise in enumerate(course.exercises.all()):
        exam.items.create(exercise=exercise, position=position, pool="A" if exercise.variant_count else "")
    return f"/c/{course.slug}/assignments/{exam.pk}/"


def set_closing_time(seconds: float) -> float:
    """Closes the window `seconds` from now, so that all instances expire together. Returns that timestamp."""
    exam, now = Assignment.objects.get(), timezone.now()
    exam.due_at = now + timedelta(seconds=seconds)
    exam.save()
    refresh_deadlines(exam, now)
    return exam.due_at.timestamp()


def kill_at_first_closure(process_id: int) -> int:
    """Kills the grader with that id once it has closed an instance. Returns the number of instances still unclosed."""
    timeout_at = time.monotonic() + 120
    while not AssignmentInstance.objects.exclude(closed_at=None).exists() and time.monotonic() < timeout_at:
        time.sleep(0.02)
    kill_process_tree(psutil.Process(process_id))
    return count_progress()["unclosed"]


def count_progress() -> dict[str, int]:
    return {
        "unclosed": AssignmentInstance.objects.filter(closed_at=None).count(),
        "ungraded": Submission.objects.filter(status__in=UNGRADED_STATUSES).count(),
    }


def list_submissions() -> list[tuple[int, str, int, bool]]:
    """For each submission: its instance item's id, the answer, its verdict count, and whether it is in time."""
    submissions = Submission.objects.filter(item__instance_items__instance__enrolment=F("enrolment")).annotate(
        row_id=F("item__instance_items"),
        deadline_at=F("item__instance_items__instance__deadline_at"),
        verdict_count=Count("verdicts"),
    )
    return [
        (
            row.row_id,
            deserialize_answers(row.answers)["answer"].text,
            row.verdict_count,
            row.received_at <= row.deadline_at,
        )
        for row in submissions
    ]
