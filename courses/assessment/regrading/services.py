"""State transitions of a regrade: start, apply, resume and discard."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Count, F, Max

from courses.accounts.models import User
from courses.assessment.regrading.models import ACTIVE_STAGES, Remarking, Stage
from courses.assessment.regrading.scope import get_corrected_questions, get_submissions_in_scope
from courses.assessment.submissions.models import Acceptance
from courses.content.models import Course, Exercise
from courses.enrolment.locks import lock_course_enrolments
from courses.jobs.models import Priority
from courses.jobs.queue import enqueue_job

BATCH_JOBS = {
    Stage.PREVIEWING: "preview_regrade",
    Stage.APPLYING: "apply_regrade",
}


def start_regrade(
    course: Course,
    actor: User | None,
    exercise: Exercise | None = None,
    *,
    retains_marks: bool = True,
    acceptance: Acceptance | None = None,
    is_withdrawal: bool = False,
) -> Remarking:
    """A course has at most one active regrade. If one exists, it is returned."""
    close_outdated_preview(course)
    aggregates = get_submissions_in_scope(course, exercise).aggregate(
        total=Count("*"), last_submission=Max("pk", default=0)
    )
    fields = {
        **aggregates,
        "exercise": exercise,
        "actor": actor,
        "version": course.version,
        "retains_marks": retains_marks,
        "acceptance": acceptance,
        "is_withdrawal": is_withdrawal,
    }
    with transaction.atomic():
        regrade, is_new = course.remarkings.filter(stage__in=ACTIVE_STAGES).get_or_create(
            course=course, defaults=fields
        )
        if is_new:
            enqueue_batch(regrade)
    return regrade


@contextmanager
def lock_regrade(regrade_id: int) -> Iterator[Remarking]:
    """Yield the regrade's current row, locked for the transaction."""
    with transaction.atomic():
        yield Remarking.objects.select_for_update(no_key=True).get(pk=regrade_id)


def enqueue_batch(regrade: Remarking) -> None:
    regrade.job = enqueue_job(BATCH_JOBS[Stage(regrade.stage)], regrade.pk, priority=Priority.BACKGROUND)
    regrade.save()


def close_regrade(regrade: Remarking, stage: Stage) -> None:
    regrade.proposals.all().delete()
    regrade.stage, regrade.job = stage, None
    regrade.save()


def close_if_outdated(regrade: Remarking) -> bool:
    """A second correction invalidates the proposals for its question. Edits to other exercises are ignored."""
    course = Course.objects.get(pk=regrade.course_id)
    if course.version == regrade.version:
        return False
    if regrade.proposals.filter(question__in=get_corrected_questions(course)).exists():
        close_regrade(regrade, Stage.OUTDATED)
        return True
    regrade.version = course.version
    regrade.save(update_fields=["version"])
    return False


def close_outdated_preview(course: Course) -> None:
    """A READY regrade has no job that would detect a later correction, so its views check for one."""
    previews = course.remarkings.filter(stage=Stage.READY).exclude(version=F("course__version"))
    for regrade_id in previews.values_list("pk", flat=True):
        with lock_regrade(regrade_id) as regrade:
            if regrade.stage == Stage.READY:
                close_if_outdated(regrade)


def apply_regrade(regrade_id: int, actor: User | None) -> None:
    with lock_regrade(regrade_id) as regrade:
        if regrade.stage == Stage.READY and not close_if_outdated(regrade):
            regrade.stage, regrade.actor = Stage.APPLYING, actor
            if regrade.acceptance_id:
                # Activated first, so that submissions which arrive while the batches run are graded with it.
                with lock_course_enrolments(regrade.course_id):
                    Acceptance.objects.filter(regrades=regrade).update(is_active=not regrade.is_withdrawal)
                regrade.reached_enrolment = 0
            enqueue_batch(regrade)


def resume_regrade(regrade_id: int) -> None:
    with lock_regrade(regrade_id) as regrade:
        if regrade.is_stalled:
            enqueue_batch(regrade)


def discard_regrade(regrade_id: int) -> None:
    """An APPLYING regrade continues unless stalled: stopping would leave the class graded against two keys."""
    with lock_regrade(regrade_id) as regrade:
        if regrade.stage in (Stage.PREVIEWING, Stage.READY) or regrade.is_stalled:
            close_regrade(regrade, Stage.DISCARDED)
