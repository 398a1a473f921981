"""The child of `PreviewProcess`. It runs pickled tasks from its standard input until that closes."""

import importlib
import logging
import os
import pickle
import signal
import sys
from typing import BinaryIO

import django

lazy from courses.authoring.builder.tasks import run_task
lazy from courses.content.builder import FITTING_LIBRARIES

logger = logging.getLogger(__name__)

# In CPU time, so that a busy machine does not make a cheap task look expensive.
FULL_PRIORITY_SECONDS = 5
LOW_PRIORITY_NICENESS = 10


def serve_tasks() -> None:
    responses = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Anything that a library prints would corrupt the responses.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    django.setup()
    run = run_task  # Resolves the lazy import, which no task's timeout should include.
    _send_response(responses, "ready")
    while True:
        task_input, result = pickle.load(sys.stdin.buffer), None
        _lower_priority_after(FULL_PRIORITY_SECONDS)
        try:
            result = run(task_input, None)
        except Exception:
            logger.exception("Preview task %s failed", task_input.task)
        _lower_priority_after(0)
        _send_response(responses, result)
        # The first task is usually a table's columns, which need none of these; the next is a fit.
        for name in FITTING_LIBRARIES:
            importlib.import_module(name)


def _send_response(responses: BinaryIO, response: object) -> None:
    pickle.dump(response, responses)
    responses.flush()


def _lower_priority_after(cpu_seconds: float) -> None:
    """0 cancels the timer. The priority stays low until the process exits."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, lambda *_: os.nice(max(0, LOW_PRIORITY_NICENESS - os.nice(0))))
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


if __name__ == "__main__":
    try:
        serve_tasks()
    except EOFError, BrokenPipeError, KeyboardInterrupt:
        os._exit(0)
