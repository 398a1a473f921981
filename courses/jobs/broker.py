"""Distributed grading with Celery.

A message carries no job: it tells one worker to claim the next one from the table. Ordering, leases and retries are
therefore the same as on one machine, and a lost or duplicated message is harmless.
"""

import logging
import threading
import time
from functools import cache

from celery import Celery
from django.conf import settings

from courses.jobs.wakeup_event import WakeupEvent

logger = logging.getLogger(__name__)

TASK_NAME = "fitmark.work"
# A worker runs until the queue is empty, so under load one message covers several jobs.
MIN_PUBLISH_INTERVAL_SECONDS = 0.1

app = Celery("fitmark", broker=settings.BROKER_URL, set_as_current=False, fixups=[])
app.conf.update(
    task_default_queue="fitmark",
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 3, "socket_keepalive": True},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_redirect_stdouts=False,
)


def load_transport() -> None:
    """Imports what sending needs, without connecting, so that the first submissions do not wait for it."""
    _ = app.amqp.router, app.backend, app.connection_for_write().transport


def notify_worker() -> None:
    """Publishes from another thread, so that an unavailable broker neither fails nor delays a submission."""
    _start_publisher().notify()


@cache
def _start_publisher() -> WakeupEvent:
    wakeup_event = WakeupEvent()

    def publish_forever() -> None:
        was_reachable = True
        while True:
            wakeup_event.wait()
            try:
                app.send_task(TASK_NAME, expires=60)
                was_reachable = True
            except Exception as error:
                if was_reachable:
                    logger.warning("Broker unreachable; graders fall back to polling: %s", error)
                was_reachable = False
            time.sleep(MIN_PUBLISH_INTERVAL_SECONDS)

    threading.Thread(target=publish_forever, name="broker", daemon=True).start()
    return wakeup_event


def check_broker() -> None:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
