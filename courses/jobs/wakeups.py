"""Notifies graders of queued jobs, and waiting requests of finished ones."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from django.conf import settings

from courses.jobs import channels
lazy from courses.jobs.broker import notify_worker

JOB_QUEUED_CHANNEL = "fitmark_work"
JOB_FINISHED_CHANNEL = "fitmark_finished"
# Per web process. Lower than its thread count, so that waiters cannot starve page requests.
MAX_WAITER_COUNT = 400

_waiters: dict[threading.Event, str] = {}
_lock = threading.Lock()


def notify_job_queued() -> None:
    if settings.BROKER_URL:
        notify_worker()
    else:
        channels.send_message(JOB_QUEUED_CHANNEL, "")


def notify_job_finished(job_id: int) -> None:
    channels.send_message(JOB_FINISHED_CHANNEL, str(job_id))


@contextmanager
def watch_job(job_id: int) -> Iterator[threading.Event | None]:
    """An event that is set when the job may have finished, or None if too many requests are waiting."""
    event = threading.Event()
    with _lock:
        _ensure_listener()
        has_capacity = len(_waiters) < MAX_WAITER_COUNT
        if has_capacity:
            _waiters[event] = str(job_id)
    try:
        yield event if has_capacity else None
    finally:
        with _lock:
            _waiters.pop(event, None)


@cache
def _ensure_listener() -> None:
    channels.start_listener(JOB_FINISHED_CHANNEL, _wake_waiters)


def _wake_waiters(message: str) -> None:
    with _lock:
        for event, job_id in _waiters.items():
            if message in (job_id, channels.WILDCARD):
                event.set()
