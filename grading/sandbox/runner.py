"""The sandbox's public interface."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from grading.sandbox.admission import AdmissionController
from grading.sandbox.errors import SandboxFailure, SandboxUnavailable
from grading.sandbox.jobs import Job, Run
from grading.sandbox.languages import LANGUAGES
from grading.sandbox.pool import ProcessPool
from grading.sandbox.sessions import ScriptSession

# Sleeping code occupies a thread but no core, so there are more threads than cores.
THREADS_PER_CORE = 4


@dataclass(frozen=True)
class LanguageState:
    """If the language is not ready, `cause` is not-linux, not-installed, no-confinement or not-starting."""

    ready: bool
    version: str = ""
    packages: tuple[str, ...] = ()
    cause: str = ""
    reason: str = ""
    mend: str = ""


class Sandbox:
    """Runs jobs for any number of threads. A language's server starts when it is first needed.

    Code can read only the languages' own libraries. `hidden_paths` stay unreadable even if they lie among those.
    """

    def __init__(self, hidden_paths: Iterable[str | os.PathLike[str]] = ()) -> None:
        hidden = [Path(path).resolve() for path in hidden_paths]
        core_count = os.cpu_count() or 1
        admission = AdmissionController(slot_count=core_count + 1)
        self._pools = {language: ProcessPool(language, hidden, admission) for language in LANGUAGES}
        self._executor = ThreadPoolExecutor(THREADS_PER_CORE * core_count, "sandbox-run")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, job: Job) -> Run:
        return self.run_together([job])[0]

    def run_together(self, jobs: Sequence[Job]) -> list[Run]:
        """Run `jobs` concurrently, each in its own process."""
        futures = [self._submit_call(self._pools[job.language].run, job) for job in jobs]
        wait(futures)
        return [future.result() for future in futures]

    def open_session(self, language: str) -> ScriptSession:
        """For an author's script. The caller closes it."""
        return ScriptSession(self._pools[language].create_child)

    def warm(self, languages: Iterable[str] = LANGUAGES) -> None:
        """Starts the servers in the background, so that the first job need not wait for one."""
        for language in languages:
            self._submit_call(self._get_language_state, language)

    def state(self, languages: Sequence[str] = LANGUAGES) -> dict[str, LanguageState]:
        """Wait for the servers to start and run their self-test, and return each language's state."""
        futures = {language: self._submit_call(self._get_language_state, language) for language in languages}
        return {language: future.result() for language, future in futures.items()}

    def close(self) -> None:
        """Ends every process. Jobs that are still running or waiting raise SandboxFailure."""
        for pool in self._pools.values():
            pool.close()
        self._executor.shutdown()

    def _submit_call[Argument, Result](
        self, function: Callable[[Argument], Result], argument: Argument
    ) -> Future[Result]:
        try:
            return self._executor.submit(function, argument)
        except RuntimeError as error:
            raise SandboxFailure("The sandbox is closed.") from error

    def _get_language_state(self, language: str) -> LanguageState:
        try:
            server = self._pools[language].get_server()
        except SandboxUnavailable as error:
            return LanguageState(False, cause=error.cause, reason=error.reason, mend=error.remediation)
        except SandboxFailure as error:
            return LanguageState(False, cause="not-starting", reason=str(error), mend="Fitmark will try again.")
        return LanguageState(True, server.version, server.packages)
