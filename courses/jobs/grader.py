"""The threads that run jobs in a process that owns a sandbox."""

import dataclasses
import importlib
import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.utils import timezone

from courses.jobs import channels, runner, sweep, wakeups
from courses.jobs.models import GraderReport, Job, Priority, State
from courses.jobs.queue import update_run
from courses.jobs.wakeup_event import WakeupEvent
from grading.sandbox import Sandbox

logger = logging.getLogger(__name__)

# After this a job is presumed hung, and its lease is no longer renewed.
MAX_RUN_SECONDS = 15 * 60
SHUTDOWN_TIMEOUT_SECONDS = 5


class Grader:
    """`run_jobs` is thread-safe. At most one thread runs a background job, leaving the rest for live jobs."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self._sandbox = sandbox
        self._languages: dict[str, dict[str, Any]] = {}
        self._active_jobs: list[Job] = []
        self._claim_lock = threading.Lock()
        self._wakeup_event = WakeupEvent()
        self._stop_event = threading.Event()

    def start(self, thread_count: int) -> None:
        for _ in range(thread_count):
            self._start_periodic_thread(self._wait_and_run_jobs, 0)
        self._start_periodic_thread(self._renew_leases, settings.LEASE_SECONDS / 4)
        self._start_periodic_thread(self._poll_queue, min(1, settings.LEASE_SECONDS / 10))
        self._start_periodic_thread(sweep.recover_jobs, settings.LEASE_SECONDS / 4)
        self._start_periodic_thread(sweep.purge_expired_rows, 300)
        self._start_periodic_thread(self._refresh_sandbox_state, 30)

    def wake(self, message: str = "") -> None:
        self._wakeup_event.notify()

    def run_jobs(self) -> None:
        """Run jobs until none is ready."""
        while job := self._claim_job():
            self.wake()
            try:
                runner.execute_job(job, self._sandbox)
            finally:
                self._active_jobs.remove(job)

    def stop(self) -> None:
        """Waits briefly for active jobs, then requeues the rest without counting a failure."""
        with self._claim_lock:
            self._stop_event.set()
        deadline = time.monotonic() + SHUTDOWN_TIMEOUT_SECONDS
        while self._active_jobs and time.monotonic() < deadline:
            time.sleep(0.02)
        run_and_log_errors(self._requeue_active_jobs)
        self._sandbox.close()

    def _claim_job(self) -> Job | None:
        close_old_connections()
        with self._claim_lock:
            if self._stop_event.is_set():
                return None
            has_background = any(job.priority == Priority.BACKGROUND for job in list(self._active_jobs))
            if job := runner.claim_job(Priority.LIVE if has_background else Priority.BACKGROUND):
                self._active_jobs.append(job)
            return job

    def _requeue_active_jobs(self) -> None:
        for job in list(self._active_jobs):
            update_run(job, state=State.QUEUED)
        GraderReport.objects.filter(name=self.name).delete()

    def _wait_and_run_jobs(self) -> None:
        self._wakeup_event.wait()
        self.run_jobs()

    def _poll_queue(self) -> None:
        """Finds jobs whose delay has elapsed, or whose notification was lost."""
        if runner.find_next_job():
            self.wake()
            if settings.BROKER_URL:
                wakeups.notify_job_queued()

    def _renew_leases(self) -> None:
        for job in list(self._active_jobs):
            if job.started_at and (timezone.now() - job.started_at).total_seconds() < MAX_RUN_SECONDS:
                update_run(job, lease_ends_at=runner.compute_lease_expiry())
        self._save_report()

    def _refresh_sandbox_state(self) -> None:
        languages = {language: dataclasses.asdict(state) for language, state in self._sandbox.state().items()}
        if languages != self._languages and not self._stop_event.is_set():
            self._languages = languages
            self._save_report()
            for language, state in languages.items():
                if not state["ready"]:
                    logger.warning("Sandbox unavailable for %s: %s %s", language, state["reason"], state["mend"])

    def _save_report(self) -> None:
        report = {"slots": settings.GRADER_SLOTS, "languages": self._languages, "seen_at": timezone.now()}
        GraderReport.objects.update_or_create(name=self.name, defaults=report)

    def _start_periodic_thread(self, action: Callable[[], None], interval_seconds: float) -> None:
        def run_loop() -> None:
            run_and_log_errors(action)
            while not self._stop_event.wait(interval_seconds):
                run_and_log_errors(action)

        threading.Thread(target=run_loop, name=action.__name__, daemon=True).start()


def run_and_log_errors(action: Callable[[], None]) -> None:
    """Keeps a grader thread alive through database restarts and unexpected exceptions."""
    try:
        close_old_connections()
        action()
    except (OperationalError, InterfaceError) as error:
        logger.warning("Database unreachable: %s", str(error).partition("\n")[0])
    except Exception:
        logger.exception("The grader failed in %s", action.__name__)


def create_grader() -> Grader:
    sandbox = Sandbox(hidden_paths=[settings.HOME])
    sandbox.warm()
    # Preloads pandas and SciPy, so that the first code submission does not wait for the import.
    importlib.import_module("grading.kinds.code.grader")
    return Grader(sandbox)


def start_grader() -> Grader:
    """Starts a grader that is notified through `channels`, without a broker."""
    grader = create_grader()
    grader.start(thread_count=settings.GRADER_SLOTS + 1)
    channels.start_listener(wakeups.JOB_QUEUED_CHANNEL, grader.wake)
    return grader
