import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections

from courses.common.connection_pool import ConnectionPool
from courses.jobs import channels, grader, queue, runner, wakeups
from courses.jobs.models import GraderReport, Job, Priority, State
from courses.jobs.queue import enqueue_job, wait_for_job
from grading.sandbox import Sandbox
from tests.support import job_kinds
from tests.support.jobs import run_ready_jobs
from tests.support.servers import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


class EmptySandbox(Sandbox):
    """These jobs run no code, so no language server is started."""

    def state(self):
        return super().state([])


@pytest.fixture
def running_grader(settings):
    settings.LEASE_SECONDS = 2
    job_kinds.release_event.clear()
    started = grader.Grader(EmptySandbox())
    started.start(thread_count=3)
    yield started
    job_kinds.release_event.set()
    started.stop()


def get_job_states():
    return list(Job.objects.order_by("pk").values_list("state", flat=True))


def run_in_thread(function, *arguments):
    def call():
        try:
            return function(*arguments)
        finally:
            connections.close_all()

    return ThreadPoolExecutor(1).submit(call)


def test_background_jobs_leave_slots_for_live_jobs(running_grader):
    for _ in range(3):
        enqueue_job(job_kinds.WAIT_FOR_RELEASE, priority=Priority.BACKGROUND)
    wait_until(lambda: State.RUNNING in get_job_states())
    assert wait_for_job(enqueue_job(job_kinds.ECHO), 30)
    assert get_job_states() == [State.RUNNING, State.QUEUED, State.QUEUED, State.DONE]


def test_a_long_job_keeps_its_lease(running_grader):
    job = enqueue_job(job_kinds.WAIT_FOR_RELEASE)
    first_expiry = wait_until(lambda: Job.objects.get().lease_ends_at)
    wait_until(lambda: GraderReport.objects.filter(seen_at__gt=first_expiry).exists())
    job_kinds.release_event.set()
    assert wait_for_job(job, 30)
    assert (job.run_number, job.failures) == (1, 0)


def test_a_grader_that_is_stopped_requeues_jobs_without_a_failure(running_grader, monkeypatch):
    monkeypatch.setattr(grader, "SHUTDOWN_TIMEOUT_SECONDS", 0)
    job = enqueue_job(job_kinds.WAIT_FOR_RELEASE)
    wait_until(lambda: get_job_states() == [State.RUNNING])
    running_grader.stop()
    job.refresh_from_db()
    assert (job.state, job.failures, GraderReport.objects.count()) == (State.QUEUED, 0, 0)


def test_graders_that_claim_concurrently_never_share_a_job():
    jobs = [enqueue_job(job_kinds.ECHO) for _ in range(40)]
    claimers = [run_in_thread(lambda: list(iter(runner.claim_job, None))) for _ in range(4)]
    assert sorted(job.pk for claimer in claimers for job in claimer.result()) == [job.pk for job in jobs]


def test_enqueue_notifies_listeners():
    received = []
    channels.start_listener(wakeups.JOB_QUEUED_CHANNEL, received.append)
    wait_until(lambda: received == [channels.WILDCARD])
    enqueue_job(job_kinds.ECHO)
    assert wait_until(lambda: received[1:]) == [""]


def test_a_waiting_request_is_woken_by_its_job_and_releases_its_connection_meanwhile(monkeypatch):
    monkeypatch.setattr(queue, "POLL_INTERVAL_SECONDS", 3600)
    job, pool, acquired = enqueue_job(job_kinds.ECHO, "verdict"), ConnectionPool(1), threading.Event()

    def wait():
        with pool.borrow_connection():
            acquired.set()
            return wait_for_job(job, 120), job.result

    def run_jobs():
        with pool.borrow_connection():
            run_ready_jobs()
            connection.close()

    waiting = run_in_thread(wait)
    acquired.wait()
    time.sleep(0.1)
    run_in_thread(run_jobs).result(30)
    assert waiting.result(30) == (True, "verdict")


def test_a_request_for_a_verdict_has_low_priority():
    pool, served = ConnectionPool(1), []

    def serve_request(name, is_low_priority):
        with pool.borrow_connection(is_low_priority):
            served.append(name)

    def start_request(name, is_low_priority):
        before = len(pool._waiters) + len(pool._low_priority_waiters)
        future = run_in_thread(serve_request, name, is_low_priority)
        wait_until(lambda: len(pool._waiters) + len(pool._low_priority_waiters) > before)
        return future

    def queue_requests():
        with pool.borrow_connection():
            return [start_request("verdict", True), start_request("submission", False), start_request("page", False)]

    for future in run_in_thread(queue_requests).result(30):
        future.result(30)
    assert served == ["submission", "page", "verdict"]


def test_waiting_ends_on_timeout_or_at_the_waiter_limit(monkeypatch):
    job = enqueue_job(job_kinds.ECHO)
    assert not wait_for_job(job, 0.01)
    monkeypatch.setattr(wakeups, "MAX_WAITER_COUNT", 0)
    assert run_in_thread(wait_for_job, job, 3600).result(30) is False
