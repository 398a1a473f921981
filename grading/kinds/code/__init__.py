"""Python or R code, graded by what it computes on the learner's data and on hidden data."""

from grading.kinds.code.kind import CodeKind
from grading.kinds.code.runner import RunResult, run_code

__all__ = ["KIND", "RunResult", "run_code"]

KIND = CodeKind()
