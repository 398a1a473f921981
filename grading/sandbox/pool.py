"""Keeps one language's server running, and pre-forks warmed-up children while the sandbox is idle."""

import contextlib
import threading
from collections.abc import Sequence
from pathlib import Path

from grading.sandbox.admission import AdmissionController
from grading.sandbox.child import Child
from grading.sandbox.errors import SandboxFailure, SandboxUnavailable
from grading.sandbox.jobs import Job, Run
from grading.sandbox.server import Server

# A submission takes two children: one for the learner's data and one for the hidden data.
IDLE_CHILD_COUNT = 2


class ProcessPool:
    def __init__(self, language: str, hidden_paths: Sequence[Path], admission: AdmissionController) -> None:
        self._language = language
        self._hidden_paths = hidden_paths
        self._admission = admission
        self._lock = threading.RLock()
        self._server: Server | None = None
        self._unavailable_error: SandboxUnavailable | None = None
        self._idle_children: list[Child] = []
        self._is_refilling = False
        self._closed = threading.Event()

    def run(self, job: Job) -> Run:
        with self._admission.admit_run():
            try:
                return self._run_on_idle_child(job) or self._run_on_new_child(job)
            finally:
                self._schedule_refill()

    def get_server(self) -> Server:
        """Return the running server, starting one if there is none or it has exited."""
        with self._lock:
            if self._closed.is_set():
                raise SandboxFailure("The sandbox is closed.")
            if self._unavailable_error:
                raise SandboxUnavailable(*self._unavailable_error.args)
            if self._server is None or not self._server.is_alive():
                self._stop_server()
                try:
                    self._server = Server(self._language, self._hidden_paths)
                except SandboxUnavailable as error:
                    self._unavailable_error = error
                    raise
                self._schedule_refill()
            return self._server

    def create_child(self) -> Child:
        server = self.get_server()
        try:
            return Child(server)
        except SandboxFailure:
            # The server died since the last check; retry once on a new one.
            return Child(self.get_server())

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._stop_server()

    def _stop_server(self) -> None:
        while self._idle_children:
            self._idle_children.pop().close()
        if self._server:
            self._server.stop()
            self._server = None

    def _run_on_idle_child(self, job: Job) -> Run | None:
        """None if no idle child is ready, or if it died before the job started."""
        child = None
        try:
            with self._lock:
                # The first idle child has warmed up plotting, so a job without plots prefers the last.
                preferred = self._idle_children if job.draw_plots else reversed(self._idle_children)
                if not (child := next((child for child in preferred if not child.is_busy()), None)):
                    return None
                self._idle_children.remove(child)
            with child:
                return child.run(job)
        except SandboxFailure:
            if child and child.has_started:
                raise
            return None

    def _run_on_new_child(self, job: Job) -> Run:
        with self.create_child() as child:
            return child.run(job)

    def _schedule_refill(self) -> None:
        with self._lock:
            if self._server and not self._is_refilling:
                self._is_refilling = True
                threading.Thread(target=self._refill_idle_children, name="sandbox-refill", daemon=True).start()

    def _refill_idle_children(self) -> None:
        while (seconds := self._admission.get_seconds_until_idle()) > 0:
            if self._closed.wait(seconds):
                return
        # A failure here affects no job, and the next job will report its cause.
        with self._lock, contextlib.suppress(SandboxFailure):
            self._is_refilling = False
            while self._server and len(self._idle_children) < IDLE_CHILD_COUNT:
                if any(child.warms_up_plots for child in self._idle_children):
                    self._idle_children.append(Child(self._server, warm_ups=["fit"]))
                else:
                    self._idle_children.insert(0, Child(self._server, warm_ups=["fit", "plot"]))
