from django.conf import settings
from django.db import models

from courses.assessment.assignments.models import Item
from courses.content.models import Exercise, StoredQuestion
from courses.enrolment.models import Enrolment

PENDING = "pending"


class Submission(models.Model):
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="submissions", db_index=False)
    exercise = models.ForeignKey(Exercise, models.RESTRICT, related_name="submissions")
    item = models.ForeignKey(Item, models.RESTRICT, null=True, related_name="submissions", help_text="None: practice.")
    variant = models.PositiveIntegerField()
    answers = models.TextField(help_text="JSON, by part. Escaped, because PostgreSQL refuses NUL.")
    locale = models.CharField(max_length=8)
    token = models.CharField(max_length=64)
    received_at = models.DateTimeField()
    is_withheld = models.BooleanField(default=False, help_text="Feedback was being withheld when it was received.")
    is_free = models.BooleanField(default=False, help_text="It spent no attempt at first, so it never will.")
    is_final = models.BooleanField(default=False, help_text="Collected from an exam, so it cannot be corrected.")

    # The current verdict, denormalised so that scores and dashboards query one table.
    question = models.ForeignKey(StoredQuestion, models.RESTRICT, related_name="+")
    status = models.CharField(max_length=16, default=PENDING)
    score = models.FloatField(default=0)
    diagnosis = models.CharField(max_length=64, blank=True)
    read_as = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["enrolment", "token"], name="one_submission_a_token")]
        indexes = [
            models.Index(fields=["enrolment", "exercise"]),
            models.Index(fields=["exercise", "status"]),
            models.Index(
                fields=["exercise", "item", "diagnosis", "enrolment", "status"],
                condition=models.Q(diagnosis__gt=""),
                name="diagnosed_submissions",
            ),
            models.Index(fields=["status"], condition=models.Q(status="unmarked"), name="unmarked_submissions"),
            models.Index(fields=["received_at"], condition=models.Q(status=PENDING), name="pending_submissions"),
            models.Index(fields=["received_at"], condition=models.Q(status="error"), name="failed_submissions"),
        ]

    def __str__(self) -> str:
        return f"{self.enrolment}: {self.exercise}"


class StoredVerdict(models.Model):
    """Append-only. A submission's latest row is its current verdict."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="verdicts")
    question = models.ForeignKey(StoredQuestion, models.RESTRICT, related_name="+")
    body = models.TextField()
    marked_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    marked_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.submission} at {self.marked_at}"
