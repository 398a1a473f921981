"""Set-up and queries for a site at the end of term. Verdicts and scores are real; rows are inserted in bulk."""

import json
import random
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.inside.enrolments import create_enrolments
from courses.assessment.assignments.models import Item
from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.loading.loader import load_course
from courses.assessment.regrading.scope import get_submissions_in_scope
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.services import rebuild_scores
from courses.assessment.submissions.answers import serialize_answers
from courses.common.sql import insert_rows
from courses.content.files import CourseFiles
from courses.content.models import Course, Exercise, StoredQuestion
from courses.content.queries import load_question
from courses.enrolment.models import Enrolment
from fixtures import BUNDLED_COURSE
from grading.core.verdicts import Status, Verdict
from grading.grader import grade_answers
from grading.questions import ASSESSED_BASE
from grading.samples import generate_sample_answers

LESSON_COUNT = 10
SUBMISSIONS_PER_LEARNER = 250
CORRECTED_EXERCISE_COUNT = 3
VARIANT_COUNT = 4
ASSIGNMENT_COUNT = 4
ITEMS_PER_ASSIGNMENT = 5
RATIO = {"model": "fit", "ratio": "weight"}
OPTIONS = {"log": {"text": "The log", "right": True}, "logit": {"text": "The logit"}, "none": {"text": "None"}}
PARTS = [
    {"id": "slope", "prompt": "The slope?", "number": {"model": "fit", "coefficient": "weight"}},
    {"id": "ratio", "prompt": "The ratio?", "number": RATIO},
]
KINDS = [{"number": RATIO}] * 6 + [{"choice": {"options": OPTIONS}}] * 2 + [{"parts": PARTS}] * 2


def build_course_files(corrected_count: int = 0) -> CourseFiles:
    """The first `corrected_count` exercises of the last lesson have a changed key."""
    names = [f"lesson-{number}" for number in range(LESSON_COUNT)]
    course = {"format": 1, "id": "large", "title": "A large course", "lessons": names}
    files = {"course.yaml": json.dumps(course), "data/crab.csv": (BUNDLED_COURSE / "data/crab.csv").read_text()}
    for name in names:
        kinds = [{"number": RATIO | {"step": 2}}] * (corrected_count if name == names[-1] else 0)
        exercises = [
            {"id": f"e{number}", "title": f"Exercise {number} of {name}", "prompt": "Answer.", **kind}
            | ({} if "choice" in kind else {"variants": {"count": VARIANT_COUNT, "data": "resample"}})
            for number, kind in enumerate(kinds + KINDS[len(kinds) :])
        ]
        models = {"fit": {"data": "crab.csv", "formula": "sat ~ weight", "family": "poisson"}}
        files[f"{name}/exercises.yaml"] = json.dumps({"models": models, "exercises": exercises})
        directives = "".join(f"@exercise {exercise['id']}\n\n" for exercise in exercises)
        files[f"{name}/lesson.md"] = f"# {name}\n\nA summary.\n\n{directives}"
    return CourseFiles({path: text.encode() for path, text in files.items()})


@transaction.atomic
def build_site(learner_count: int) -> None:
    """Leaves a key correction awaiting a regrade, because several pages count stale submissions."""
    if connection.vendor == "sqlite":
        # Keeps every index in memory during the bulk inserts.
        connection.cursor().execute("PRAGMA cache_size = -2000000")
    course = load_course(build_course_files())
    enrolments = create_enrolments(course, learner_count)
    targets = list(_create_targets(course))
    rng = random.Random(1)
    # Worst case: every learner attempts every exercise. The remaining submissions are repeat attempts.
    counts = [1] * (len(targets) * learner_count)
    for index in rng.choices(range(len(counts)), k=learner_count * SUBMISSIONS_PER_LEARNER - len(counts)):
        counts[index] += 1
    for number, (exercise, item) in enumerate(targets):
        attempts = zip(enrolments, counts[number * learner_count :], strict=False)
        _insert_submissions(exercise, item, list(attempts), timedelta(days=90 * (1 - number / len(targets))), rng)
    rebuild_scores(course, Cause.SUBMISSION)
    load_course(build_course_files(CORRECTED_EXERCISE_COUNT), course)


def get_sample_ids() -> dict[str, Any]:
    """Primary keys for the URLs of the benchmarked pages."""
    course, submission = Course.objects.get(), Submission.objects.latest("pk")
    exercises = list(course.exercises.values_list("pk", flat=True))
    return {
        "assignment": course.assignments.earliest("pk").pk,
        "learner": submission.enrolment_id,
        "submission": submission.pk,
        "number": exercises[0],
        "choice": exercises[6],
        "parts": exercises[9],
    }


def count_stale_submissions() -> int:
    return get_submissions_in_scope(Course.objects.get()).count()


def _create_targets(course: Course) -> Iterator[tuple[Exercise, Item | None]]:
    exercises = list(course.exercises.all())
    yield from ((exercise, None) for exercise in exercises)
    for number in range(ASSIGNMENT_COUNT):
        assignment = course.assignments.create(title=f"Homework {number + 1}", due_at=timezone.now())
        for exercise in exercises[10 * number :: 2][:ITEMS_PER_ASSIGNMENT]:
            yield exercise, assignment.items.create(exercise=exercise, points=3)


@cache
def _grade_samples(exercise_id: int, variant: int) -> tuple[int, list[tuple[dict[str, Any], str]]]:
    """Return the question's id and its graded sample answers, the correct one first."""
    question_id = StoredQuestion.objects.get(exercise=exercise_id, variant=variant).pk
    question = load_question(question_id)
    graded = [(sample.answers, grade_answers(question, sample.answers)) for sample in generate_sample_answers(question)]
    selected = [graded[0], *(entry for entry in graded if entry[1].status in (Status.INCORRECT, Status.PARTIAL))]
    return question_id, [
        (_get_verdict_columns(verdict) | {"answers": serialize_answers(a)}, json.dumps(verdict.to_json()))
        for a, verdict in selected
    ]


def _get_verdict_columns(verdict: Verdict) -> dict[str, Any]:
    diagnosis = verdict.diagnosis or ""
    return {"status": verdict.status.value, "score": verdict.score, "diagnosis": diagnosis, "read_as": verdict.read_as}


def _insert_submissions(
    exercise: Exercise, item: Item | None, attempts: list[tuple[Enrolment, int]], age: timedelta, rng: random.Random
) -> None:
    rows, bodies = [], []
    start = timezone.now() - age
    for enrolment, count in rng.sample(attempts, len(attempts)):
        variant = (ASSESSED_BASE if item else 0) + 1 + enrolment.pk % VARIANT_COUNT if exercise.variant_count else 0
        question_id, (correct, *incorrect) = _grade_samples(exercise.pk, variant)
        for number in range(count):
            columns, body = correct if number == count - 1 and rng.random() < 0.9 else rng.choice(incorrect)
            bodies.append(body)
            foreign_keys = {"enrolment_id": enrolment.pk, "exercise_id": exercise.pk, "item_id": item and item.pk}
            request_columns = {
                "token": f"{rng.getrandbits(128):x}",
                "received_at": start + timedelta(seconds=len(rows)),
            }
            rows.append(
                {
                    **foreign_keys,
                    **request_columns,
                    **columns,
                    "variant": variant,
                    "question_id": question_id,
                    "locale": "en",
                }
            )
    insert_rows(Submission, rows)
    inserted_ids = Submission.objects.order_by("-pk").values_list("pk", flat=True)[: len(rows)]
    verdicts = [
        {"submission_id": pk, "question_id": row["question_id"], "body": body, "marked_at": row["received_at"]}
        for pk, row, body in zip(sorted(inserted_ids), rows, bodies, strict=True)
    ]
    insert_rows(StoredVerdict, verdicts)
