"""Minimal job types for the queue's tests."""

import threading

from django.db import connection

from courses.job_types import JOB_TYPES
from courses.jobs.registry import JobType

ECHO = "echo"
GET_RUN_NUMBER = "get_run_number"
FAIL_UNTIL = "fail_until"
IS_IN_TRANSACTION = "is_in_transaction"
WAIT_FOR_RELEASE = "wait_for_release"

release_event = threading.Event()


def echo(job, sandbox):
    return job.payload


def get_run_number(job, sandbox):
    return job.run_number


def fail_until(job, sandbox):
    if job.run_number < job.payload:
        raise RuntimeError("not \0 yet")


def is_in_transaction(job, sandbox):
    return connection.in_atomic_block


def wait_for_release(job, sandbox):
    assert release_event.wait(60)


JOB_TYPES.update(
    {run.__name__: JobType(run) for run in (echo, get_run_number, fail_until, is_in_transaction, wait_for_release)}
)
