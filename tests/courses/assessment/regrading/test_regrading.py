import pytest

from courses.assessment.regrading import apply_job, preview_job, services
from courses.assessment.regrading.models import Proposal, Remarking, Stage
from courses.assessment.regrading.scope import count_stale_submissions
from courses.assessment.scores.models import MarkChange
from courses.assessment.submissions.grading import record_verdict
from courses.jobs.models import Job, State
from courses.jobs.runner import claim_job, execute_job
from grading.core.verdicts import PartVerdict, Verdict
from grading.sandbox import SandboxUnavailable
from tests.support.factories import get_assigned_question, make_assignment, make_enrolment, submit_answer
from tests.support.jobs import run_ready_jobs
from tests.support.staff import (
    BASELINE,
    RATE_RATIO,
    correct_course,
    fetch_text,
    get_score,
    get_score_url,
    get_staff_url,
    get_table_rows,
    post_manual_grade,
)

# The key moves from the rate ratio, 1.80, to the slope, 0.589.
CORRECTION = ("ratio: weight, digits: 3", "coefficient: weight, digits: 3")


def run_preview(course, exercise=None):
    regrade = services.start_regrade(course, None, exercise)
    run_ready_jobs()
    regrade.refresh_from_db()
    return regrade


def run_apply(regrade):
    services.apply_regrade(regrade.pk, None)
    run_ready_jobs()
    regrade.refresh_from_db()
    return regrade


@pytest.fixture
def corrected_key(course, learner, other_learner):
    submit_answer(learner, RATE_RATIO, "0.589")
    submit_answer(other_learner, RATE_RATIO, "1.80")
    correct_course(course, *CORRECTION)


def test_the_instructor_sees_whose_scores_would_change_before_any_does(
    course, corrected_key, instructor, instructor_client, learner, other_learner
):
    assert "2 submissions were marked before" in fetch_text(instructor_client, get_staff_url("overview"))
    url = instructor_client.post(get_staff_url("remarking")).url
    assert "0 of 2" in fetch_text(instructor_client, url)
    run_ready_jobs()
    assert [(row[0], *row[2:]) for row in get_table_rows(instructor_client.get(url))] == [
        (
            "Blaise Pascal",
            "1 → 0 / 1",
            "Down The key has changed, and the question's numbers have not. New verdict: Exponentiated",
        ),
        ("Ada Lovelace", "0 → 1 / 1", "Up"),
    ]
    assert (get_score(learner, RATE_RATIO), get_score(other_learner, RATE_RATIO)) == (0, 1)
    instructor_client.post(f"{url}decide/", {"decision": "apply"})
    run_ready_jobs()
    assert (get_score(learner, RATE_RATIO), get_score(other_learner, RATE_RATIO)) == (1, 0)
    assert MarkChange.objects.filter(cause="remarking", actor=instructor.user).count() == 2
    assert count_stale_submissions(course) == {}
    assert not Proposal.objects.exists()


def test_an_assistant_cannot_regrade(course, corrected_key, assistant_client):
    regrade = run_preview(course)
    assert assistant_client.post(get_staff_url("remarking")).status_code == 403
    assert (
        assistant_client.post(get_staff_url("remarking_decide", regrade.pk), {"decision": "apply"}).status_code == 403
    )


def test_discarding_changes_nothing(course, corrected_key, learner):
    regrade = run_preview(course)
    services.discard_regrade(regrade.pk)
    assert run_apply(regrade).stage == Stage.DISCARDED
    assert get_score(learner, RATE_RATIO) == 0


def test_starting_twice_gives_one_regrade(course, corrected_key):
    assert services.start_regrade(course, None) == services.start_regrade(course, None)
    assert Job.objects.count() == 1


def test_the_preview_follows_the_assignments_policy(course, learner, other_learner):
    item = make_assignment(course, RATE_RATIO, counting="last", uses_variants=False).items.get()
    for enrolment, texts in [(learner, ["0.589", "9.99"]), (other_learner, ["9.99", "0.589"])]:
        for text in texts:
            submit_answer(enrolment, item, text)
    correct_course(course, *CORRECTION)
    assert list(run_preview(course).changes.values_list("enrolment", "before", "after")) == [(other_learner.pk, 0, 1)]


def test_a_submission_after_the_preview_still_counts(course, corrected_key, other_learner):
    regrade = run_preview(course)
    submit_answer(other_learner, RATE_RATIO, "0.589")
    assert run_apply(regrade).stage == Stage.APPLIED
    assert get_score(other_learner, RATE_RATIO) == 1


@pytest.mark.parametrize("stage", [Stage.PREVIEWING, Stage.READY, Stage.APPLYING])
def test_a_second_correction_stops_the_regrade_at_any_stage(course, corrected_key, learner, stage):
    if stage == Stage.PREVIEWING:
        regrade = services.start_regrade(course, None)
        execute_job(claim_job(), None)
    else:
        regrade = run_preview(course)
    if stage == Stage.APPLYING:
        services.apply_regrade(regrade.pk, None)
    correct_course(course, CORRECTION[1], "standard_error: weight, digits: 3")
    assert run_apply(regrade).stage == Stage.OUTDATED
    assert get_score(learner, RATE_RATIO) == 0
    assert sum(count_stale_submissions(course).values()) == 2


@pytest.mark.parametrize("is_detail_page", [True, False])
def test_an_outdated_preview_is_not_ready_to_apply(course, corrected_key, instructor_client, is_detail_page):
    regrade = run_preview(course)
    correct_course(course, CORRECTION[1], "standard_error: weight, digits: 3")
    page = fetch_text(
        instructor_client,
        get_staff_url("remarking_round", regrade.pk) if is_detail_page else get_staff_url("remarking"),
    )
    assert "Ready to apply" not in page and "Overtaken by another correction" in page


def test_an_edit_elsewhere_does_not_stop_the_regrade(course, corrected_key, learner):
    regrade = run_preview(course)
    correct_course(course, "{weight: 0}", "{weight: 1}")
    assert run_apply(regrade).stage == Stage.APPLIED
    assert get_score(learner, RATE_RATIO) == 1


def test_an_override_survives(course, corrected_key, instructor_client, learner):
    instructor_client.post(get_score_url("override", learner, RATE_RATIO), {"points": "0.25"})
    regrade = run_preview(course)
    assert regrade.changes.get(enrolment=learner).direction == 0
    run_apply(regrade)
    assert get_score(learner, RATE_RATIO) == 0.25


@pytest.mark.parametrize("is_graded_before_preview", [True, False])
def test_a_manual_grade_is_retained(course, assistant_client, learner, is_graded_before_preview):
    submission = submit_answer(learner, "poisson/explain", "More weight, more satellites.")
    correct_course(course, "multiplies., points: 1", "multiplies., points: 3")
    regrade = None if is_graded_before_preview else run_preview(course)
    post_manual_grade(assistant_client, submission, "1", "0")
    regrade = run_apply(regrade or run_preview(course))
    assert (regrade.applied, regrade.changes.count()) == (1, 0)
    assert get_score(learner, "poisson/explain") == 0.5


def test_batches_never_split_one_learners_attempts(course, monkeypatch):
    monkeypatch.setattr(preview_job, "BATCH_SIZE", 2)
    enrolments = [make_enrolment(course) for _ in range(3)]
    for text in ("1.80", "9.99", "0.589"):
        for enrolment in enrolments:
            submit_answer(enrolment, RATE_RATIO, text)
    correct_course(course, *CORRECTION)
    regrade = run_apply(run_preview(course))
    assert (regrade.applied, regrade.changes.count()) == (9, 0)
    assert not MarkChange.objects.filter(cause="remarking").exists()


def test_a_batch_job_is_idempotent(course, corrected_key, learner):
    regrade = services.start_regrade(course, None)
    for handler in (preview_job.preview_next_batch, apply_job.apply_next_batch):
        job = claim_job()
        handler(job, None)
        execute_job(job, None)
        run_ready_jobs()
        services.apply_regrade(regrade.pk, None)
    regrade.refresh_from_db()
    assert (regrade.stage, regrade.judged, regrade.applied) == (Stage.APPLIED, 2, 2)
    assert learner.submissions.get().verdicts.count() == 2


def test_live_submissions_have_priority(course, corrected_key, learner):
    services.start_regrade(course, None)
    submission = submit_answer(learner, "poisson/fit", "x = 1", language="python")
    assert claim_job().submission == submission


def test_an_internal_error_never_replaces_a_verdict(course, learner, monkeypatch):
    submit_answer(learner, BASELINE)
    monkeypatch.setattr(preview_job, "regrade_submission", lambda *arguments: 1 / 0)
    regrade = run_apply(run_preview(course, course.exercises.get(slug=BASELINE)))
    assert (regrade.skipped, regrade.applied, get_score(learner, BASELINE)) == (1, 0, 1)


def test_a_regrade_with_a_failed_job_can_resume(course, corrected_key, instructor_client):
    url = instructor_client.post(get_staff_url("remarking")).url
    Job.objects.update(state=State.FAILED)
    assert "The work stopped" in fetch_text(instructor_client, url)
    instructor_client.post(f"{url}decide/", {"decision": "resume"})
    run_ready_jobs()
    assert Remarking.objects.get().stage == Stage.READY


@pytest.mark.parametrize("cause", ["not-installed", "no-confinement"])
def test_a_grader_that_cannot_run_the_language_lowers_no_score(course, learner, cause):
    class UnavailableSandbox:
        def run_together(self, jobs):
            raise SandboxUnavailable(cause, "It cannot be run.", "Mend it.")

    submission = submit_answer(learner, "poisson/fit", "model <- 1", language="r")
    Job.objects.all().delete()
    record_verdict(submission, submission.question_id, Verdict.from_parts([PartVerdict.correct()]), "submission")
    regrade = services.start_regrade(course, None, submission.exercise)
    run_ready_jobs(UnavailableSandbox())
    regrade = run_apply(regrade)
    assert (regrade.skipped, regrade.applied, get_score(learner, "poisson/fit")) == (1, 0, 1)


@pytest.mark.parametrize("variants_yaml", ["variants: {count: 1, data: resample}", ""])
def test_a_correction_reaches_a_variant_that_the_author_has_removed(course, learner, variants_yaml):
    item = make_assignment(course, "poisson/steps").items.get()
    learner.allotments.create(assignment=item.assignment, variant_group="poisson/steps", variant=1003)
    question = get_assigned_question(learner, item)
    slope = question.parts[0].key.values[0]
    submit_answer(learner, item, {"slope": f"{slope:.5f}", "ratio": f"exp(2 * {slope:.5f})"})
    assert get_score(learner, "poisson/steps", item) == 0.5
    correct_course(course, "variants: {count: 3, data: resample}", variants_yaml)
    correct_course(course, "{model: by_weight, ratio: weight}", "{model: by_weight, ratio: weight, step: 2}")
    run_apply(run_preview(course))
    assert get_assigned_question(learner, item).tables == question.tables
    assert get_score(learner, "poisson/steps", item) == 1
