"""Set-up and queries for a site with the bundled course."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from benchmarks.inside.enrolments import create_enrolments
from courses.assessment.assignments.models import Assignment
from courses.assessment.attempts.models import StoredVerdict
from courses.assessment.scores.models import Score
from courses.content.models import Course, Lesson, StoredQuestion
from courses.content.queries import load_question
from courses.jobs.reports import get_reported_sandbox_state
from courses.operations.demo import get_or_load_demo_course
from grading.samples import generate_sample_answers

TEXT_INPUT_KINDS = {"number", "interval", "formula", "matrix"}


def build_site(learner_count: int) -> None:
    create_enrolments(get_or_load_demo_course(), learner_count)


def list_lesson_urls() -> list[str]:
    return [f"/c/glm/lessons/{lesson.slug}/" for lesson in Lesson.objects.all()]


def list_text_answers() -> list[dict[str, Any]]:
    """The correct answer, every derived mistake and an unparsable answer, for each exercise with only text inputs."""
    answers = []
    for stored in StoredQuestion.objects.filter(variant=0, is_current=True).select_related("exercise").order_by("pk"):
        question = load_question(stored.pk)
        kinds = [part.kind_name for part in question.parts]
        if set(kinds) <= TEXT_INPUT_KINDS:
            answers += [
                {
                    "exercise": stored.exercise.slug,
                    "url": f"/c/glm/exercises/{stored.exercise_id}/",
                    "kind": kinds[0] if len(kinds) == 1 else "several parts",
                    "form": {part: answer.text for part, answer in sample.answers.items()},
                }
                for sample in generate_sample_answers(question)
            ]
    return answers


def is_sandbox_ready() -> bool:
    return bool(get_reported_sandbox_state())


def create_assignment() -> str:
    course = Course.objects.get()
    assignment = course.assignments.create(title="The rush", late_days=1)
    item = assignment.items.create(exercise=course.exercises.get(slug="challenger/fit"))
    return f"/c/{course.slug}/exercises/{item.exercise_id}/?item={item.pk}"


def set_deadline(seconds: float) -> float:
    """Set `due_at` to `seconds` from now, and return the current timestamp."""
    now = timezone.now()
    Assignment.objects.update(due_at=now + timedelta(seconds=seconds))
    return now.timestamp()


def count_results(excluded_username: str) -> dict[str, int]:
    scores = Score.objects.exclude(enrolment__user__username=excluded_username)
    return {
        "full_marks": scores.filter(fraction=1, attempts=1, is_late=False).count(),
        "verdicts": StoredVerdict.objects.exclude(submission__enrolment__user__username=excluded_username).count(),
    }
