"""Infrastructure errors. An error in the learner's code is reported in `Run.ending`, never as an exception."""


class SandboxFailure(Exception):
    """The job could not be run, for a reason unrelated to its code. A retry may succeed."""


class SandboxUnavailable(SandboxFailure):
    """This machine cannot run the language. `cause` is a stable code, so that pages can translate the message."""

    def __init__(self, cause: str, reason: str, remediation: str) -> None:
        super().__init__(cause, reason, remediation)
        self.cause = cause
        self.reason = reason
        self.remediation = remediation

    def __str__(self) -> str:
        return f"{self.reason} {self.remediation}"
