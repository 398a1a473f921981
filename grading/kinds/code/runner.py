"""Runs code without grading it, and diagnoses code that could not run or did not finish."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from grading.core.answers import Answer
from grading.core.csv_tables import prepare_learner_tables
from grading.core.diagnoses import InvalidAnswerError
from grading.core.factors import FactorsByTable
from grading.core.verdicts import PartVerdict
from grading.kinds.code.diagnoses import format_diagnosis
from grading.kinds.code.programs import Program
from grading.notebooks.diagnoses import format_location
lazy from grading.sandbox import Job, Run, Sandbox, SandboxUnavailable

# These report a missing dependency on the host, and say nothing about the code's correctness.
ENVIRONMENT_DIAGNOSES = ("r-not-installed", "code-unavailable", "missing-package")


@dataclass(frozen=True, slots=True)
class RunResult:
    """The result of the Run button. `notice` is the diagnosis code if the run did not finish."""

    output: str = ""
    plots: tuple[str, ...] = ()
    notice: str | None = None
    parameters: Mapping[str, Any] | None = None

    @property
    def message(self) -> str:
        parameters = self.parameters or {}
        return (
            f"{format_diagnosis(self.notice, parameters)} {format_location(parameters)}".strip() if self.notice else ""
        )

    def to_json(self) -> dict[str, Any]:
        return {"output": self.output, "plots": list(self.plots), "notice": self.notice, "parameters": self.parameters}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "plots": tuple(stored["plots"])})


def run_code(
    sandbox: Sandbox,
    tables: Mapping[str, str],
    language: str,
    code: str,
    seed: int = 0,
    factors: FactorsByTable | None = None,
    *,
    filename: str | None = None,
    time_limit: float | None = None,
) -> RunResult:
    """With `filename`, `code` is that file's text. Raises SandboxFailure on an infrastructure error."""
    try:
        program = Program.from_answer(Answer(code, language, filename))
        job = program.create_job(time_limit, tables=prepare_learner_tables(tables), seed=seed, factors=factors or {})
        [run] = run_jobs(sandbox, [job])
    except InvalidAnswerError as error:
        return RunResult(notice=error.code, parameters=error.parameters)
    if failure := get_failure_verdict(program, run):
        return RunResult(run.output, encode_images(run), failure.diagnosis, failure.parameters)
    return RunResult(run.output, encode_images(run))


def run_jobs(sandbox: Sandbox, jobs: list[Job]) -> list[Run]:
    try:
        return sandbox.run_together(jobs)
    except SandboxUnavailable as error:
        if error.cause == "not-installed":
            raise InvalidAnswerError("r-not-installed") from error
        if error.cause in ("not-linux", "no-confinement"):
            raise InvalidAnswerError("code-unavailable") from error
        raise


def encode_images(run: Run) -> tuple[str, ...]:
    return tuple(base64.b64encode(plot.png).decode() for plot in run.plots if plot.png)


def get_failure_verdict(program: Program, run: Run) -> PartVerdict | None:
    if run.ending == "finished":
        return None
    run_output: dict[str, Any] = {"output": run.output, "plots": encode_images(run)}
    location = program.get_stop_location(run)
    if run.ending == "missing-package":
        parameters = {"package": run.detail, "packages": ", ".join(run.packages)}
        return PartVerdict.invalid(run.ending, parameters | location if program.notebook else parameters, **run_output)
    return PartVerdict.incorrect(run.ending, location, **run_output)
