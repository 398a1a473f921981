"""Runs one script for many variants in one confined process, which saves a fork and the script's imports each time."""

import contextlib
from collections.abc import Callable

from grading.sandbox.child import Child
from grading.sandbox.errors import SandboxFailure
from grading.sandbox.jobs import Run, ScriptJob


class ScriptSession:
    """For one thread. The process never runs a learner's code, and is killed when the session closes."""

    def __init__(self, create_child: Callable[[], Child]) -> None:
        self._create_child = create_child
        self._child: Child | None = None

    def run(self, job: ScriptJob) -> Run:
        if self._child:
            # Earlier runs count towards the process's limits, so only a failure in a new process is the script's.
            with contextlib.suppress(SandboxFailure):
                if (run := self._run_in_child(self._child, job)).ending == "finished":
                    return run
        return self._run_in_child(self._create_child(), job)

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def _run_in_child(self, child: Child, job: ScriptJob) -> Run:
        self._child = None
        with contextlib.ExitStack() as cleanup:
            cleanup.enter_context(child)
            run = child.run(job)
            if run.ending == "finished":
                cleanup.pop_all()
                self._child = child
        return run
