"""The question revision that a submission answered. Stored questions have no text, so it is read from archives."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from django.db.models import Max, Min

from courses.assessment.attempts.models import StoredVerdict, Submission
from courses.assessment.submissions.presentation import deserialize_verdict
from courses.content.files import unpack_archive
from courses.content.issues import CourseValidationError
from courses.content.models import ContentVersion, Course, StoredQuestion
from courses.content.queries import get_exercise_text, load_question
from courses.content.renames import iter_later_slugs, read_current_renames
from grading.core.exercise_text import ExerciseText
from grading.core.verdicts import Status, Verdict
from grading.revisions import QuestionRevision
lazy from courses.content.course_reader import read_course

logger = logging.getLogger(__name__)


class SubmissionHistory:
    """Covers one batch of a regrade, in a constant number of queries."""

    def __init__(self, course: Course, submissions: Sequence[Submission]) -> None:
        self.course = course
        verdicts = StoredVerdict.objects.filter(submission__in=[submission.pk for submission in submissions])
        by_submission = verdicts.values("submission")
        first_verdicts = verdicts.filter(pk__in=by_submission.annotate(first=Min("pk")).values("first"))
        rows = first_verdicts.values_list("submission", "question", "question__version")
        self._original_questions = {pk: (question_id, version) for pk, question_id, version in rows}
        self._last_verdicts = verdicts.filter(pk__in=by_submission.annotate(last=Max("pk")).values("last"))
        self._versions = list(course.versions.order_by("number").values_list("number", "loaded_at", "pk", "digest"))
        self._exercises = course.exercises.in_bulk({submission.exercise_id for submission in submissions})

    def get_original_question_id(self, submission: Submission) -> int:
        return self._original_questions.get(submission.pk, (submission.question_id, 0))[0]

    def get_current_verdict(self, submission: Submission) -> Verdict:
        body = self._verdict_bodies.get(submission.pk)
        return deserialize_verdict(body) if body else Verdict(Status(submission.status), submission.score)

    def get_revisions(self, submission: Submission, question_id: int) -> tuple[QuestionRevision, QuestionRevision]:
        """The answered revision, and the current one, whose id is `question_id`."""
        exercise = self._exercises[submission.exercise_id]
        original_id, first_version = self._original_questions.get(submission.pk, (submission.question_id, 0))
        # The text may have been edited between the question's version and the submission.
        archives = [
            (pk, digest)
            for number, loaded_at, pk, digest in self._versions
            if number <= first_version or loaded_at <= submission.received_at
        ]
        old_texts = _find_texts(self.course, exercise.slug, _read_texts(*archives[-1])) if archives else {}
        is_translated = submission.locale in old_texts and submission.locale in exercise.texts
        language = submission.locale if is_translated else exercise.language
        text = get_exercise_text(exercise, language)
        return QuestionRevision(load_question(original_id), old_texts.get(language, text)), QuestionRevision(
            load_question(question_id), text
        )

    @cached_property
    def _verdict_bodies(self) -> dict[int, str]:
        return dict(self._last_verdicts.values_list("submission", "body"))


def load_original_text(question_id: int, language: str) -> ExerciseText | None:
    """The exercise's text in the last content version before the question was replaced, if that can be read."""
    question = StoredQuestion.objects.select_related("exercise__course").defer("body").get(pk=question_id)
    exercise = question.exercise
    successors = exercise.questions.filter(variant=question.variant, version__gt=question.version)
    replaced_in = min(successors.values_list("version", flat=True), default=question.version + 1)
    archive = exercise.course.versions.values_list("pk", "digest").get(number=replaced_in - 1)
    texts = _find_texts(exercise.course, exercise.slug, _read_texts(*archive))
    return texts.get(language) or texts.get(exercise.language)


def _find_texts(
    course: Course, slug: str, texts: Mapping[str, Mapping[str, ExerciseText]]
) -> Mapping[str, ExerciseText]:
    """An archive from before a rename has the exercise under its earlier slug."""
    if slug in texts:
        return texts[slug]
    renamed = _read_renames(course.pk, course.versions.values_list("digest", flat=True).get(number=course.version))
    return next((texts[old] for old in texts if slug in iter_later_slugs(old, renamed)), {})


@lru_cache(maxsize=32)
def _read_renames(course_id: int, digest: str) -> Mapping[str, str]:
    """`digest` identifies the course's current content version in the cache key."""
    return read_current_renames(Course.objects.get(pk=course_id))


@lru_cache(maxsize=32)
def _read_texts(version_id: int, digest: str) -> dict[str, Mapping[str, ExerciseText]]:
    """By exercise slug and language. `digest` is in the cache key because SQLite reuses ids."""
    archive = ContentVersion.objects.values_list("archive", flat=True).get(pk=version_id)
    try:
        source = read_course(unpack_archive(bytes(archive)))
    except CourseValidationError:
        logger.warning("Content version %d no longer passes validation; regrading uses the current text", version_id)
        return {}
    return {slug: exercise.texts for slug, exercise in source.exercises.items()}
