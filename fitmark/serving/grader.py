"""The grading process: a child of `serve`, or `fitmark worker` on its own."""

import os
import signal
import sys
import threading
from typing import Any

lazy from django.conf import settings
lazy from django.db.backends.signals import connection_created

from fitmark.bootstrap import configure
from fitmark.serving.web import SWITCH_INTERVAL_SECONDS
lazy from courses.jobs.celery_worker import run_celery_worker
lazy from courses.jobs.grader import create_grader, start_grader

WORKER_NICENESS = 10


def disable_commit_fsync(connection: Any, **signal_arguments: Any) -> None:
    """Power loss could drop a grader's last commits. That is safe: their jobs become unfinished and are retried."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA synchronous=NORMAL")


def run_grader() -> None:
    configure()

    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    connection_created.connect(disable_commit_fsync)
    stop_event = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop_event.set())
    if settings.BROKER_URL:
        # On a host shared with the site, accepting submissions has priority over grading them.
        if sys.platform != "win32":
            os.nice(WORKER_NICENESS)
        grader = create_grader()

        def consume_until_stopped() -> None:
            try:
                run_celery_worker(grader)
            finally:
                stop_event.set()

        threading.Thread(target=consume_until_stopped, name="celery", daemon=True).start()
    else:
        grader = start_grader()
    stop_event.wait()
    grader.stop()
    # Running jobs have been requeued, and their threads must not delay the exit.
    os._exit(0)
