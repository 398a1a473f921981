"""The view model of an exercise, with the learner's attempts and score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from django.urls import reverse
from django.utils.safestring import mark_safe

from courses.assessment.assignments.variants import get_question_id, get_question_ids
from courses.assessment.attempts.models import Submission
from courses.assessment.policy.attempts import Attempt, count_used_attempts, get_excluded_ids
from courses.assessment.policy.contexts import ExerciseContext
from courses.assessment.policy.permissions import can_view_solution, get_rejection_reason
from courses.assessment.policy.rules import add_days, get_cutoff
from courses.assessment.regrading.history import load_original_text
from courses.assessment.scores.calculation import ScoreValues
from courses.assessment.scores.models import Override, Score
from courses.assessment.scores.services import select_score_rows
from courses.assessment.scores.totals import compute_points
from courses.assessment.submissions.answers import deserialize_answers
from courses.assessment.submissions.presentation import (
    SubmissionViewModel,
    build_submission_view_model,
    deserialize_verdict,
    get_latest_verdict_bodies,
)
from courses.common.fingerprints import compute_fingerprint
from courses.common.sql import select_instances
from courses.content.queries import get_exercise_language, get_exercise_text, load_question
from courses.learning.exercises.cache_keys import derive_cache_key
from grading.core.answers import Answer
from grading.core.exercise_text import ExerciseText
from grading.core.languages import get_language
from grading.core.verdicts import Verdict
from grading.questions import Question
from grading.revisions import QuestionRevision
from grading.widgets import render_part, render_prompt


@dataclass
class ExerciseViewModel:
    context: ExerciseContext
    variant: int
    question_id: int
    now: datetime = field(compare=False)
    attempts: list[Attempt] = field(default_factory=list)
    score: ScoreValues | None = None  # also None while feedback is withheld
    comment: str = ""
    latest: Submission | None = None  # on this variant
    latest_verdict: str = ""  # serialized

    @cached_property
    def question(self) -> Question:
        return load_question(self.question_id)

    @cached_property
    def text(self) -> ExerciseText:
        exercise = self.context.exercise
        text = get_exercise_text(exercise, get_language())
        # A running exam retains its question, whose key and ids may not fit the current text.
        if self.context.instance_item and get_question_id(exercise.pk, self.variant) != self.question_id:
            text = load_original_text(self.question_id, get_language()) or text
        return self.question.get_text(text)

    @property
    def language(self) -> str:
        return get_exercise_language(self.context.exercise, get_language())

    @cached_property
    def runs_code(self) -> bool:
        return self.question.runs_code

    @property
    def anchor(self) -> str:
        return get_anchor(self.context.exercise.slug)

    @cached_property
    def url(self) -> str:
        return reverse("courses:exercise", args=[self.context.enrolment.course.slug, self.context.exercise.pk])

    @cached_property
    def query(self) -> str:
        return f"?variant={self.variant}" + (f"&item={self.context.item_id}" if self.context.item else "")

    @property
    def submit_url(self) -> str:
        return f"{self.url}submit/{self.query}&question={self.question_id}&givens={self.givens_fingerprint}"

    @property
    def givens_fingerprint(self) -> str:
        """A hash of the values and data that an answer depends on. The page shows all of them, so it leaks no key."""
        revision, question = QuestionRevision(self.question, self.text), self.question
        givens = [(part.id, revision.get_givens("\n".join(revision.get_prompts(part)))) for part in question.parts]
        return compute_fingerprint([givens, sorted(question.tables.items())])[:16]

    @property
    def prompt(self) -> str:
        return render_prompt(self.question, self.text)

    @property
    def inputs(self) -> str:
        source = self.context.instance_item or self.latest
        answers = deserialize_answers(source.answers) if source and source.answers else {}
        return render_inputs(self.question, self.text, answers)

    @cached_property
    def latest_view_model(self) -> SubmissionViewModel | None:
        """The latest submission, without plots, to limit the size of a lesson page."""
        verdict = deserialize_verdict(self.latest_verdict) if self.latest_verdict else None
        return self.present_submission(self.latest, verdict, with_plots=False) if self.latest else None

    @property
    def cache_key(self) -> str:
        """Fragment cache key. The clock is represented by the values that depend on it."""
        return repr((derive_cache_key(self), get_language(), self.rejection_reason, self.next_cutoff))

    @property
    def late_penalty(self) -> float:
        """The fraction of its score that an answer submitted now would lose."""
        return 1 - self.context.policy.get_late_multiplier(self.now)

    @cached_property
    def next_cutoff(self) -> datetime | None:
        """When the late penalty next rises, or the assignment closes."""
        policy = self.context.policy
        if policy.due_at is None or policy.has_closed(self.now):
            return None
        return get_cutoff(add_days(policy.due_at, policy.count_days_late(self.now), policy.time_zone))

    @property
    def is_locked(self) -> bool:
        return self.context.is_locked(self.variant)

    @property
    def is_counted(self) -> bool:
        return self.context.item.is_counted if self.context.item else not self.context.exercise.is_dropped

    @cached_property
    def used_attempt_count(self) -> int:
        return count_used_attempts(self.attempts)

    @property
    def attempts_left(self) -> int | None:
        return self.context.policy.get_attempts_left(self.used_attempt_count)

    @cached_property
    def rejection_reason(self) -> str | None:
        return get_rejection_reason(self.context, self.variant, self.now, self.used_attempt_count)

    @property
    def fraction(self) -> float | None:
        return self.score.awarded_fraction if self.score else None

    @property
    def earned(self) -> Decimal | None:
        return (
            compute_points(self.fraction, self.context.item.points)
            if self.context.item and self.fraction is not None
            else None
        )

    @property
    def hint_count(self) -> int:
        return len(self.text.hints) if self.context.disclosure.hints else 0

    @cached_property
    def shows_solution(self) -> bool:
        return can_view_solution(self.context, self.variant, self.attempts, self.question)

    def present_submission(
        self, submission: Submission, verdict: Verdict | None, *, with_plots: bool = True
    ) -> SubmissionViewModel:
        return build_submission_view_model(
            submission,
            verdict,
            self.text,
            policy=self.context.policy,
            is_excluded=submission.pk in self._excluded_ids,
            withheld=not self.context.disclosure.feedback,
            with_plots=with_plots,
        )

    @cached_property
    def _excluded_ids(self) -> set[int]:
        return get_excluded_ids(self.attempts, self.context.policy) if self.context.item else set()


def get_anchor(exercise_slug: str) -> str:
    return "exercise-" + exercise_slug.replace("/", "-")


def render_inputs(question: Question, text: ExerciseText, answers: Mapping[str, Answer]) -> str:
    anchor = get_anchor(question.exercise)
    return mark_safe(
        "".join(render_part(question, part, text, answers.get(part.id), anchor) for part in question.parts)
    )


def build_view_models(
    exercise_contexts: Sequence[ExerciseContext], variants: Sequence[int], now: datetime
) -> list[ExerciseViewModel]:
    keys = [
        (exercise_context.exercise.pk, variant)
        for exercise_context, variant in zip(exercise_contexts, variants, strict=True)
    ]
    ids = get_question_ids(keys)
    return [
        ExerciseViewModel(exercise_context, key[1], exercise_context.question_id or ids[key], now)
        for exercise_context, key in zip(exercise_contexts, keys, strict=True)
    ]


def load_attempts(view_models: Sequence[ExerciseViewModel]) -> None:
    """Load the attempts and scores of one learner's view models, in a constant number of queries."""
    pairs = {(view_model.context.enrolment.pk, view_model.context.exercise.pk) for view_model in view_models}
    attempts = defaultdict(list)
    for key, row in select_score_rows(Submission, pairs, Attempt._fields):
        attempts[key].append(Attempt(*row))
    scores = {key: ScoreValues(*row) for key, row in select_score_rows(Score, pairs, ScoreValues._fields)}
    overridden_pairs = {key[:2] for key, score in scores.items() if score.is_overridden}
    comments = {key: comment for key, (comment,) in select_score_rows(Override, overridden_pairs, ["comment"])}
    for view_model in view_models:
        key = (view_model.context.enrolment.pk, view_model.context.exercise.pk, view_model.context.item_id)
        view_model.attempts = [
            attempt for attempt in attempts[key] if not view_model.context.is_locked(attempt.variant)
        ]
        if view_model.context.disclosure.feedback:
            view_model.score, view_model.comment = scores.get(key), comments.get(key, "")


def load_latest_submissions(view_models: Sequence[ExerciseViewModel]) -> None:
    """Call `load_attempts`, then load each view model's latest submission and verdict."""
    load_attempts(view_models)
    ids = [
        max((attempt.id for attempt in view_model.attempts if attempt.variant == view_model.variant), default=0)
        for view_model in view_models
    ]
    submissions = {submission.pk: submission for submission in select_instances(Submission, id=filter(None, ids))}
    bodies = get_latest_verdict_bodies(submissions)
    for view_model, pk in zip(view_models, ids, strict=True):
        view_model.latest, view_model.latest_verdict = submissions.get(pk), bodies.get(pk, "")
