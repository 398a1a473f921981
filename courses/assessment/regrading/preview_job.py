"""The first phase of a regrade: stores proposed verdicts and score changes, without applying them."""

import json
import logging
import time
from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter

from courses.assessment.assignments.variants import get_question_ids
from courses.assessment.attempts.models import Submission
from courses.assessment.manual_grading.retention import restore_manual_grades
from courses.assessment.regrading.acceptances import get_changed_verdicts
from courses.assessment.regrading.grading import RegradeResult, regrade_submission
from courses.assessment.regrading.history import SubmissionHistory
from courses.assessment.regrading.models import Proposal, ProposedChange, Reason, Remarking, Stage
from courses.assessment.regrading.scope import get_submissions_in_scope
from courses.assessment.regrading.services import close_if_outdated, enqueue_batch, lock_regrade
from courses.assessment.scores.calculation import GRADED_STATUSES
from courses.assessment.scores.services import KEY_COLUMNS, compute_scores
from courses.assessment.submissions.grading import GradedSubmission
from courses.jobs.models import Job
from courses.jobs.queue import lock_job
from grading.core.verdicts import Status, Verdict
from grading.kinds.code.runner import ENVIRONMENT_DIAGNOSES
lazy from grading.sandbox import Sandbox

logger = logging.getLogger(__name__)

MAX_BATCH_SECONDS = 0.5
# Applying a batch holds SQLite's single write lock, which blocks live submissions.
BATCH_SIZE = 400

get_pair = attrgetter("enrolment_id", "exercise_id")


def preview_next_batch(job: Job, sandbox: Sandbox | None) -> None:
    # A completed batch reassigns the regrade to the next job, so a rerun of this job matches no row.
    owned_regrade = Remarking.objects.filter(pk=job.payload, job=job, stage=Stage.PREVIEWING)
    regrade = owned_regrade.select_related("course", "exercise").first()
    if regrade is None:
        return
    processed = _get_next_submissions(regrade)
    if regrade.acceptance_id:
        graded = get_changed_verdicts(regrade, processed)
        results = {row.pk: RegradeResult(verdict, Reason.ACCEPTANCE_WITHDRAWN) for row, _, verdict in graded}
        skipped_count = 0
    else:
        processed, graded, results = _regrade_until_deadline(regrade, processed, sandbox)
        skipped_count = len(processed) - len(graded)
    with lock_job(job), lock_regrade(regrade.pk) as regrade:
        if not owned_regrade.exists():
            return
        _store_proposals(regrade, graded, results)
        if close_if_outdated(regrade):
            return
        if processed:
            regrade.judged += len(processed)
            regrade.skipped += skipped_count
            regrade.retained_count += sum(result.is_retained for result in results.values())
            regrade.reached_enrolment, regrade.reached_exercise = get_pair(processed[-1])
            enqueue_batch(regrade)
        else:
            regrade.stage, regrade.job, regrade.total = Stage.READY, None, regrade.judged
            regrade.save()


def _get_next_submissions(regrade: Remarking) -> list[Submission]:
    """Never splits an (enrolment, exercise) pair, since a score depends on all of its attempts."""
    remaining = (
        get_submissions_in_scope(regrade.course, regrade.exercise, regrade.reached_enrolment)
        .filter(pk__lte=regrade.last_submission)
        .exclude(enrolment=regrade.reached_enrolment, exercise__lte=regrade.reached_exercise)
        .order_by("enrolment_id", "exercise_id")
    )
    submissions = list(remaining[:BATCH_SIZE])
    if len(submissions) < BATCH_SIZE:
        return submissions
    enrolment, exercise = get_pair(submissions[-1])
    complete_pairs = [submission for submission in submissions if get_pair(submission) != (enrolment, exercise)]
    return complete_pairs + list(remaining.filter(enrolment=enrolment, exercise=exercise))


def _regrade_until_deadline(
    regrade: Remarking, submissions: list[Submission], sandbox: Sandbox | None
) -> tuple[list[Submission], list[GradedSubmission], dict[int, RegradeResult]]:
    """Returns the submissions processed, and their verdicts. An internal error never replaces a verdict."""
    current_question_ids = get_question_ids(
        {(submission.exercise_id, submission.variant) for submission in submissions}
    )
    deadline = time.monotonic() + MAX_BATCH_SECONDS
    history = SubmissionHistory(regrade.course, submissions)
    processed, graded, results = [], [], {}
    for _, pair in groupby(submissions, get_pair):
        for submission in pair:
            processed.append(submission)
            try:
                question_id = current_question_ids[submission.exercise_id, submission.variant]
                result = regrade_submission(submission, question_id, history, sandbox, regrade.retains_marks)
            except Exception:
                logger.exception("Regrading of submission %d failed", submission.pk)
                continue
            if not _is_internal_error(submission, result.verdict):
                graded.append((submission, question_id, result.verdict))
                results[submission.pk] = result
        if time.monotonic() > deadline:
            break
    return processed, graded, results


def _is_internal_error(submission: Submission, verdict: Verdict) -> bool:
    could_run_before = verdict.diagnosis != submission.diagnosis
    return verdict.status is Status.ERROR or (verdict.diagnosis in ENVIRONMENT_DIAGNOSES and could_run_before)


def _store_proposals(regrade: Remarking, graded: list[GradedSubmission], results: Mapping[int, RegradeResult]) -> None:
    Proposal.objects.bulk_create(
        Proposal(
            remarking_id=regrade.pk,
            submission_id=submission.pk,
            question_id=question_id,
            body=json.dumps(verdict.to_json()),
            batch=regrade.judged,
        )
        for submission, question_id, verdict in graded
    )
    pairs = {get_pair(submission) for submission, _, _ in graded}
    replacements = {
        submission.pk: (verdict.status.value, verdict.score, verdict.diagnosis or "")
        for submission, _, verdict in restore_manual_grades(graded)
    }
    proposed = compute_scores(pairs, replacements)
    changes = []
    for key, old in compute_scores(pairs).items():
        new = proposed.get(key, old)
        if old.awarded_fraction != new.awarded_fraction or (old.is_overridden and old.unpenalised != new.unpenalised):
            direction = (
                0
                if old.is_overridden
                else 1
                if new.awarded_fraction is not None and new.fraction >= old.fraction
                else -1
            )
            score_key = dict(zip(KEY_COLUMNS, key, strict=True))
            change = ProposedChange(
                remarking=regrade,
                **score_key,
                before=old.awarded_fraction,
                after=new.awarded_fraction,
                direction=direction,
            )
            if direction < 0:
                change.reason = Reason.OTHER_ATTEMPT
                if old.counted_id in replacements:
                    status, score, diagnosis = replacements[old.counted_id]
                    if score < old.unpenalised or status not in GRADED_STATUSES:
                        change.reason, change.diagnosis = results[old.counted_id].reason, diagnosis
            changes.append(change)
    ProposedChange.objects.bulk_create(changes)
