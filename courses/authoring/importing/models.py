import json
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models

from courses.authoring.editing.models import Revision
from courses.enrolment.models import Enrolment
from courses.jobs.models import Job


class BankImport(models.Model):
    """An uploaded question bank. Once its job has finished, only the report is kept."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="bank_imports")
    enrolment = models.ForeignKey(
        Enrolment, models.CASCADE, null=True, related_name="+", help_text="Of the draft. None: a new course."
    )
    language = models.CharField(max_length=8, help_text="The author's, for the report.")
    file_name = models.CharField(max_length=255)
    upload = models.BinaryField(default=b"")
    options = models.JSONField(default=dict, help_text="A new course's title, time zone and language.")
    percent_done = models.PositiveSmallIntegerField(default=0)
    report_json = models.TextField(blank=True, help_text="Empty until the job has finished.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    revision = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="+", help_text="Of a new course.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.file_name

    @cached_property
    def report(self) -> dict[str, Any]:
        """The fields of `ImportReport`, and `error`."""
        return json.loads(self.report_json or "{}")

    @property
    def is_running(self) -> bool:
        return not self.report_json and self.job is not None and not self.job.is_finished
