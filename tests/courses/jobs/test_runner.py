from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from courses.content.models import Course
from courses.enrolment.models import Enrolment
from courses.jobs import runner, sweep
from courses.jobs.models import Job, Priority, State
from courses.jobs.queue import LeaseLostError, enqueue_job, lock_job, retry_failed_jobs
from tests.support import job_kinds
from tests.support.jobs import run_ready_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def enrolments():
    course = Course.objects.create(slug="stats", title="Statistics")
    return {name: Enrolment.objects.create(course=course, name=name) for name in "ABC"}


def run_jobs_in_order():
    order = []
    while job := runner.claim_job():
        order.append(job.payload)
        runner.execute_job(job, None)
    return order


def skip_backoff():
    Job.objects.update(not_before=None)


def expire_leases():
    Job.objects.update(lease_ends_at=timezone.now() - timedelta(seconds=1))
    sweep.recover_jobs()
    skip_backoff()


def test_any_json_round_trips_through_a_job():
    payload = {"text": "nul \0, half a pair \ud800, ไทย", "numbers": [1, 2.5, None]}
    job = enqueue_job(job_kinds.ECHO, payload)
    assert run_ready_jobs() == 1
    job.refresh_from_db()
    assert (job.state, job.result) == (State.DONE, payload)


@pytest.mark.django_db(transaction=True)
def test_no_transaction_is_open_while_a_job_runs():
    job = enqueue_job(job_kinds.IS_IN_TRANSACTION)
    run_ready_jobs()
    job.refresh_from_db()
    assert job.result is False
    assert not connection.in_atomic_block


def test_learners_are_served_round_robin(enrolments):
    for label in ["A1", "A2", "A3", "B1", "B2", "C1"]:
        enqueue_job(job_kinds.ECHO, label, owner=enrolments[label[0]])
    assert run_jobs_in_order() == ["A1", "B1", "C1", "A2", "B2", "A3"]


def test_one_learner_never_holds_two_slots(enrolments):
    for label in ["A1", "A2", "B1"]:
        enqueue_job(job_kinds.ECHO, label, owner=enrolments[label[0]])
    assert [runner.claim_job().payload, runner.claim_job().payload, runner.claim_job()] == ["A1", "B1", None]


def test_a_live_job_runs_before_older_background_jobs(enrolments):
    enqueue_job(job_kinds.ECHO, "again", priority=Priority.BACKGROUND)
    enqueue_job(job_kinds.ECHO, "live", owner=enrolments["A"])
    assert run_jobs_in_order() == ["live", "again"]


def test_a_job_waits_for_not_before():
    enqueue_job(job_kinds.ECHO, "later", not_before=timezone.now() + timedelta(hours=1))
    enqueue_job(job_kinds.ECHO, "due", not_before=timezone.now() - timedelta(seconds=1))
    assert run_jobs_in_order() == ["due"]


def test_a_job_that_fails_is_retried_after_a_backoff():
    job = enqueue_job(job_kinds.FAIL_UNTIL, 2)
    assert run_ready_jobs() == 1
    skip_backoff()
    assert run_ready_jobs() == 1
    job.refresh_from_db()
    assert (job.state, job.failures) == (State.DONE, 1)
    assert job.error_summary == "RuntimeError: not \\0 yet"


@pytest.mark.parametrize("kind", [job_kinds.FAIL_UNTIL, "unregistered_kind"])
def test_a_job_that_always_fails_is_marked_failed_until_retried(kind):
    job = enqueue_job(kind, 1000)
    count = 0
    while run_ready_jobs():
        count += 1
        skip_backoff()
    job.refresh_from_db()
    assert (count, job.state) == (5, State.FAILED)
    assert retry_failed_jobs(Job.objects.all()) == 1
    assert runner.claim_job() == job


def test_a_job_whose_lease_expired_is_retried_and_the_late_run_is_dropped():
    job = enqueue_job(job_kinds.GET_RUN_NUMBER)
    presumed_dead = runner.claim_job()
    sweep.recover_jobs()
    assert runner.claim_job() is None
    expire_leases()
    second = runner.claim_job()

    with pytest.raises(LeaseLostError), lock_job(presumed_dead):
        pytest.fail("a run that has lost its job must not write")
    runner.execute_job(presumed_dead, None)
    job.refresh_from_db()
    assert job.state == State.RUNNING

    runner.execute_job(second, None)
    job.refresh_from_db()
    assert (job.state, job.result) == (State.DONE, 2)


def test_a_job_that_crashes_every_grader_is_marked_failed():
    job = enqueue_job(job_kinds.ECHO)
    for _ in range(5):
        assert runner.claim_job() == job
        expire_leases()
    job.refresh_from_db()
    assert job.state == State.FAILED


def test_old_results_are_purged_and_queued_jobs_are_not():
    old, recent = enqueue_job(job_kinds.ECHO), enqueue_job(job_kinds.ECHO)
    run_ready_jobs()
    waiting = enqueue_job(job_kinds.ECHO)
    long_ago = timezone.now() - timedelta(hours=2)
    Job.objects.update(created_at=long_ago)
    Job.objects.filter(pk=old.pk).update(finished_at=long_ago)
    sweep.purge_expired_rows()
    assert set(Job.objects.all()) == {recent, waiting}
