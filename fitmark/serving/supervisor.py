"""Restarts child processes when they exit, and kills them and their descendants on shutdown."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

logger = logging.getLogger(__name__)

# A fork starts with Django already imported.
context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "fork")

STOP_TIMEOUT_SECONDS = 10
MAX_BACKOFF_SECONDS = 10
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def supervise_processes(targets: Mapping[str, Callable[[], None]]) -> None:
    """Runs each target in a child process, restarting it on exit, until a stop signal arrives."""
    stop_event = threading.Event()
    for signal_number in STOP_SIGNALS:
        if (
            signal_number != getattr(signal, "SIGHUP", None) or signal.getsignal(signal_number) != signal.SIG_IGN
        ):  # nohup
            signal.signal(signal_number, lambda *_: stop_event.set())
    parent_pipe = context.Pipe(duplex=False)
    children = [ChildProcess(name, target, parent_pipe) for name, target in targets.items()]
    try:
        while not stop_event.is_set():
            for child in children:
                child.ensure_running()
            time.sleep(0.2)
    finally:
        running = [child.process for child in children if child.process]
        for process in running:
            process.terminate()
        deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
        for process in running:
            while process.is_alive() and time.monotonic() < deadline:
                time.sleep(0.02)
            kill_process_group(process)


class ChildProcess:
    def __init__(self, name: str, target: Callable[[], None], parent_pipe: tuple[Connection, Connection]) -> None:
        self.process: BaseProcess | None = None
        self._name = name
        self._arguments = (target, *parent_pipe)
        self._starts_at = 0.0
        self._backoff_seconds = 0.0

    def ensure_running(self) -> None:
        now = time.monotonic()
        if self.process and not self.process.is_alive():
            logger.error("The %s exited with status %s; restarting it", self._name, self.process.exitcode)
            kill_process_group(self.process)
            self.process = None
            exited_early = now - self._starts_at < 60
            self._starts_at = now + (self._backoff_seconds if exited_early else 0)
            self._backoff_seconds = min(2 * self._backoff_seconds + 0.5, MAX_BACKOFF_SECONDS) if exited_early else 0
        if not self.process and now >= self._starts_at:
            self._starts_at = now
            self.process = context.Process(target=run_until_parent_exits, args=self._arguments, name=self._name)  # type: ignore[attr-defined]
            self.process.start()
            logger.info("The %s is process %d", self._name, self.process.pid)


def kill_process_group(process: BaseProcess) -> None:
    process.kill()
    if sys.platform != "win32" and process.pid:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.join()


def run_until_parent_exits(target: Callable[[], None], reader: Connection, writer: Connection) -> None:
    """Only the supervisor holds the pipe's write end, so it closes even if the supervisor gets SIGKILL."""
    writer.close()
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, signal.SIG_DFL)
    if sys.platform != "win32":
        os.setpgid(0, 0)
        # A background process group must still be able to log to the terminal.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    def watch_parent() -> None:
        wait([reader])
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=watch_parent, name="parent-watcher", daemon=True).start()
    target()
