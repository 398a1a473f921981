"""Runs a grader as a Celery worker."""

from django.conf import settings

from courses.jobs.broker import TASK_NAME, app
from courses.jobs.grader import Grader, run_and_log_errors


def run_celery_worker(grader: Grader) -> None:
    """Blocks until the worker is stopped."""

    @app.task(name=TASK_NAME, lazy=False)
    def run_jobs() -> None:
        run_and_log_errors(grader.run_jobs)

    # This thread keeps running jobs while the broker is down.
    grader.start(thread_count=1)
    worker = app.WorkController(
        pool_cls="threads",
        concurrency=settings.GRADER_SLOTS,
        hostname=f"fitmark@{grader.name}",
        without_heartbeat=True,
        without_gossip=True,
        without_mingle=True,
    )
    worker.start()
