import hashlib
import json
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from courses.content.models import Course
from courses.enrolment.models import Enrolment
from courses.jobs.models import Job


class Origin(models.TextChoices):
    BUNDLED = "bundled", _("The bundled course")
    COPY = "copy", _("Last term's course")
    DATA = "data", _("Your own data")
    ZIP = "zip", _("A zip of a course directory")
    EDIT = "edit", _("An edit")
    DRAFT = "draft", _("The draft")
    EMPTY = "empty", _("An empty course")
    CORRECTION = "correction", _("Keys corrected by an upgrade")


class Step(models.TextChoices):
    CHECKING = "checking", _("Being checked")
    INVALID = "faulty", _("There are errors to fix")
    CONFLICTING = "clashing", _("Somebody else has changed this file")
    READY = "ready", _("Ready to publish")
    PUBLISHING = "publishing", _("Being published")
    PUBLISHED = "published", _("Published")
    DISCARDED = "discarded", _("Discarded by a colleague")


class Revision(models.Model):
    """A proposed content change. It retains the author's input until it is published or discarded."""

    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="revisions", help_text="None: new.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="revisions")
    language = models.CharField(max_length=8, help_text="The author's, for the messages.")
    origin = models.CharField(max_length=16, choices=Origin)
    name = models.TextField(blank=True, help_text="Of the upload, or the path of the edited file.")
    given = models.BinaryField(default=b"", help_text="The upload, or the edited text.")
    drafted = models.BinaryField(default=b"", help_text="The folder that was drafted from data, zipped.")
    options = models.JSONField(default=dict, help_text="The other fields of the form.")
    base_version = models.PositiveIntegerField(default=0, help_text="The content version that the author started from.")
    checked_version = models.PositiveIntegerField(default=0, help_text="The one that the report compares with.")
    step = models.CharField(max_length=16, choices=Step, default=Step.CHECKING)
    percent_done = models.PositiveSmallIntegerField(default=0)
    report_json = models.TextField(default="{}", help_text="Text, because PostgreSQL's JSON refuses NUL.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.options.get("title") or self.name or self.get_origin_display()

    @cached_property
    def report(self) -> dict[str, Any]:
        return json.loads(self.report_json)

    @property
    def check_digest(self) -> str:
        return hashlib.sha256(self.report_json.encode()).hexdigest()

    @property
    def is_working(self) -> bool:
        return self.step in (Step.CHECKING, Step.PUBLISHING)

    @property
    def is_unpublished_edit(self) -> bool:
        return self.origin == Origin.EDIT and self.step not in (Step.PUBLISHING, Step.PUBLISHED)

    @property
    def is_stalled(self) -> bool:
        return self.is_working and (self.job is None or self.job.is_finished)


class DraftFile(models.Model):
    """One instructor's unpublished change to one file of a course."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="draft_files")
    path = models.TextField()
    content = models.BinaryField(null=True, help_text="None if the file is deleted.")
    base_version = models.PositiveIntegerField(help_text="The content version that the change is based on.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "path"], name="unique_draft_file_path")]

    def __str__(self) -> str:
        return self.path
