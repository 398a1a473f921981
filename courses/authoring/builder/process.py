"""The process in which a web process computes previews.

A fit there holds neither the web process's GIL nor a grader's slot, and it can be killed. It runs one task at a time.
"""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from courses.authoring.builder.inputs import TaskInput
from courses.common.connection_pool import release_connection

TIMEOUT_SECONDS = 30
IDLE_SECONDS = 15 * 60


class PreviewUnavailableError(Exception):
    """Its message is translated."""


class PreviewProcess:
    def __init__(self, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        self.timeout_seconds = timeout_seconds
        self._lock = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None
        self._is_ready = False
        self._idle_timer: threading.Timer | None = None

    def start_in_background(self) -> None:
        """Lets the child import its libraries while the browser loads the page."""
        if self._lock.acquire(blocking=False):
            try:
                self._ensure_child()
            finally:
                self._lock.release()

    def run_task(self, task_input: TaskInput) -> dict[str, Any]:
        with release_connection():
            if not self._lock.acquire(timeout=self.timeout_seconds):
                raise PreviewUnavailableError(_("The preview is busy. Try again in a moment."))
            try:
                result = self._exchange_messages(self._ensure_child(), task_input)
            finally:
                self._lock.release()
        if result is None:
            raise PreviewUnavailableError(_("The preview failed. The cause is in the site's log."))
        return result

    def stop(self) -> None:
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            if child := self._child:
                self._child = None
                child.kill()
                with suppress(OSError):
                    child.__exit__(None, None, None)

    def _ensure_child(self) -> subprocess.Popen[bytes]:
        if self._child is None or self._child.poll() is not None:
            self.stop()
            command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
            self._child, self._is_ready = (
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE),
                False,
            )
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = _start_timer(IDLE_SECONDS, self.stop)
        return self._child

    def _exchange_messages(self, child: subprocess.Popen[bytes], task_input: TaskInput) -> dict[str, Any] | None:
        assert child.stdin and child.stdout
        kill_timer = None
        try:
            if not self._is_ready:
                self._is_ready = bool(pickle.load(child.stdout))
            kill_timer = _start_timer(self.timeout_seconds, child.kill)
            pickle.dump(task_input, child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.stop()
            if not (kill_timer and kill_timer.finished.wait(0.1)):
                return None
            message = _("The preview was stopped after %(seconds)s seconds. Simplify the model, or use fewer rows.")
            raise PreviewUnavailableError(message % {"seconds": self.timeout_seconds}) from error
        finally:
            if kill_timer:
                kill_timer.cancel()


def _start_timer(seconds: float, function: Callable[[], object]) -> threading.Timer:
    timer = threading.Timer(seconds, function)
    timer.daemon = True
    timer.start()
    return timer


PREVIEW_PROCESS = PreviewProcess()
