import json
from typing import Any

from django.db import models
from django.utils import timezone


class Priority(models.IntegerChoices):
    LIVE = 0
    BACKGROUND = 1


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "set-aside", "Set Aside"


UNFINISHED_STATES = [State.QUEUED, State.RUNNING]


class Job(models.Model):
    kind = models.CharField(max_length=200, help_text="A key of the job type registry.")
    payload_json = models.TextField(help_text="Text, because PostgreSQL's JSON refuses NUL.")
    result_json = models.TextField(default="null")
    owner = models.ForeignKey("courses.Enrolment", models.CASCADE, null=True, related_name="jobs")
    submission = models.ForeignKey("courses.Submission", models.CASCADE, null=True, related_name="jobs")
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.LIVE)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    run_number = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True, help_text="The last failure.")
    created_at = models.DateTimeField(default=timezone.now)
    turn_at = models.DateTimeField(default=timezone.now, help_text="Its place in the line.")
    not_before = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    lease_ends_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "priority", "turn_at", "id"]),
            models.Index(fields=["finished_at"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "priority"], condition=models.Q(state="running"), name="one_running_job_a_learner"
            )
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind})"

    @property
    def payload(self) -> Any:
        return json.loads(self.payload_json)

    @property
    def result(self) -> Any:
        return json.loads(self.result_json)

    @property
    def short_kind(self) -> str:
        return self.kind.replace("_", " ")

    @property
    def error_summary(self) -> str:
        return self.error.partition("\n")[0][:300]

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED_STATES


class GraderReport(models.Model):
    """A grader's latest heartbeat and sandbox state, for web processes, which have no sandbox."""

    name = models.CharField(max_length=200, unique=True)
    slots = models.PositiveSmallIntegerField()
    languages = models.JSONField(default=dict, help_text="The sandbox's state, by language.")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
