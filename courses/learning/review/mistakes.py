"""A learner's mistakes, ranked by frequency."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from django.utils.safestring import SafeString

from courses.assessment.attempts.models import Submission
from courses.assessment.policy.contexts import build_practice_contexts, get_assignment_states, is_visible
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.assessment.submissions.presentation import get_latest_verdicts
from courses.content.models import Exercise
from courses.content.queries import get_exercise_text, load_question
from courses.enrolment.models import Enrolment
from grading.core.languages import get_language
from grading.core.verdicts import PART_ADDED, SCORE_RETAINED, Verdict
from grading.feedback import GENERIC_DIAGNOSES, get_diagnosis_label, render_feedback


@dataclass(frozen=True)
class MistakeOccurrence:
    """The latest submission with a mistake in one exercise."""

    submission: Submission
    is_resolved: bool


@dataclass(frozen=True)
class Mistake:
    label: str
    count: int
    advice: list[SafeString]
    occurrences: list[MistakeOccurrence]


def build_review(enrolment: Enrolment, now: datetime) -> tuple[list[Mistake], list[MistakeOccurrence]]:
    """The diagnosed mistakes, most frequent first, and the unsolved exercises with undiagnosed incorrect answers."""
    graded = _get_disclosed_submissions(enrolment, now)
    last_correct_ids = {
        submission.exercise_id: submission.pk for submission in graded if submission.status == "correct"
    }
    undiagnosed_submissions = []
    by_diagnosis_and_exercise = defaultdict(list)
    for submission in graded:
        if submission.status == "correct":
            continue
        if submission.diagnosis in ("", "unanswered", SCORE_RETAINED, PART_ADDED):
            undiagnosed_submissions.append(submission)
        else:
            by_diagnosis_and_exercise[submission.diagnosis, submission.exercise_id].append(submission)

    def get_occurrences(submissions: list[Submission]) -> list[MistakeOccurrence]:
        latest = {submission.exercise_id: submission for submission in sorted(submissions, key=attrgetter("pk"))}
        return [
            MistakeOccurrence(submission, last_correct_ids.get(submission.exercise_id, 0) > submission.pk)
            for submission in reversed(latest.values())
        ]

    # Exercises are grouped only if their diagnosis names one misconception and their advice is identical.
    verdicts = get_latest_verdicts([group[-1] for group in by_diagnosis_and_exercise.values()])
    groups: dict[tuple[str, tuple[SafeString, ...], int | None], list[Submission]] = defaultdict(list)
    for (code, exercise_id), group in by_diagnosis_and_exercise.items():
        advice = tuple(_render_advice(group[-1], verdicts[group[-1].pk]))
        groups[code, advice, exercise_id if code in GENERIC_DIAGNOSES else None] += group
    ranked_groups = sorted(groups.items(), key=lambda entry: (-len(entry[1]), -max(row.pk for row in entry[1])))
    mistakes = [
        Mistake(get_diagnosis_label(code), len(group), list(advice), get_occurrences(group))
        for (code, advice, _), group in ranked_groups
    ]
    return mistakes, [
        occurrence
        for occurrence in get_occurrences(undiagnosed_submissions)
        if occurrence.submission.exercise_id not in last_correct_ids
    ]


def _get_disclosed_submissions(enrolment: Enrolment, now: datetime) -> list[Submission]:
    """Graded submissions whose verdicts the learner may see, oldest first."""
    graded = enrolment.submissions.filter(status__in=GRADED_STATUSES).defer("answers")
    submissions = list(graded.select_related("item__assignment").order_by("pk"))
    exercises = Exercise.objects.select_related("lesson").in_bulk(
        {submission.exercise_id for submission in submissions}
    )
    practice_contexts = {
        exercise_context.exercise.pk: exercise_context
        for exercise_context in build_practice_contexts(enrolment, list(exercises.values()), now)
    }
    released_ids = {
        pk
        for pk, state in get_assignment_states(
            enrolment, {submission.item.assignment for submission in submissions if submission.item}, now
        ).items()
        if state.disclosure.feedback and is_visible(enrolment, state.assignment, now)
    }
    for submission in submissions:
        submission.exercise = exercises[submission.exercise_id]
    return [
        submission
        for submission in submissions
        if not practice_contexts[submission.exercise_id].is_hidden
        and (
            submission.item.assignment_id in released_ids
            if submission.item
            else not practice_contexts[submission.exercise_id].is_locked(submission.variant)
        )
    ]


def _render_advice(submission: Submission, verdict: Verdict) -> list[SafeString]:
    part = next((part for part in verdict.parts if part.diagnosis == verdict.diagnosis), verdict)
    return render_feedback(
        part, load_question(submission.question_id), get_exercise_text(submission.exercise, get_language())
    )
