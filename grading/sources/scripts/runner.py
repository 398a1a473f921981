"""Gives a build its sandbox. Everything inside `use_sandbox` can run scripts, and nothing outside it can."""

import contextlib
from collections import OrderedDict
from collections.abc import Iterator
from contextvars import ContextVar

lazy from cachetools import LRUCache

lazy from grading.sandbox import Run, Sandbox, ScriptJob, ScriptSession

# Each open session is a process.
MAX_SESSIONS = 4
MAX_CACHED_RUNS = 16


class ScriptRunner:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._sessions: OrderedDict[tuple[str, str], ScriptSession] = OrderedDict()
        self._cached_runs: LRUCache[str, Run] = LRUCache(MAX_CACHED_RUNS)

    def run_cached(self, job: ScriptJob) -> Run:
        """For variant 0, which serves every exercise, value and display of a lesson."""
        if (key := repr(job)) not in self._cached_runs:
            self._cached_runs[key] = self.run(job)
        return self._cached_runs[key]

    def run(self, job: ScriptJob) -> Run:
        """Each script has a process of its own, so that it never depends on what another one loaded."""
        key = (job.language, job.code)
        session = self._sessions.pop(key, None) or self._sandbox.open_session(job.language)
        self._sessions[key] = session
        if len(self._sessions) > MAX_SESSIONS:
            self._sessions.popitem(last=False)[1].close()
        return session.run(job)

    def close(self) -> None:
        while self._sessions:
            self._sessions.popitem()[1].close()


_active_runner: ContextVar[ScriptRunner | None] = ContextVar("script_runner", default=None)


def get_runner() -> ScriptRunner | None:
    return _active_runner.get()


@contextlib.contextmanager
def use_sandbox(sandbox: Sandbox | None) -> Iterator[None]:
    runner = ScriptRunner(sandbox) if sandbox else None
    with contextlib.closing(runner) if runner else contextlib.nullcontext(), _active_runner.set(runner):
        yield
