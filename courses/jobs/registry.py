"""Maps the short name stored in `Job.kind` to its code, so that the code can move while jobs are pending."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from courses.jobs.models import Job


@dataclass(frozen=True)
class JobType:
    run: Callable[[Job, Any], Any]  # takes the job and the grader's sandbox, and returns JSON
    on_failed: Callable[[Job], None] | None = None  # called in the transaction that records the last failure
    recover: Callable[[], None] | None = None  # called by each sweep, to enqueue work that has no job


def get_job_types() -> Mapping[str, JobType]:
    # Named by a setting, as the URLconf is, because it imports the packages that depend on this one.
    return import_string(settings.JOB_TYPES)
