from datetime import datetime, timedelta

from django.db import models

from courses.assessment.assignments.models import Assignment, Item
from courses.content.models import StoredQuestion
from courses.enrolment.models import Enrolment


class AssignmentInstance(models.Model):
    """One learner's draw of an assignment that has pools or a time limit, and their clock if it is an exam."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="instances", db_index=False)
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="instances")
    started_at = models.DateTimeField(null=True, help_text="None: drawn by staff, and not yet opened by the learner.")
    deadline_at = models.DateTimeField(null=True, help_text="None: not a started exam.")
    added_time = models.DurationField(default=timedelta, help_text="Included in the deadline; granted during the exam.")
    is_finished_early = models.BooleanField(default=False, help_text="The deadline is when the learner finished.")
    closed_at = models.DateTimeField(null=True, help_text="When the saved answers were submitted.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "enrolment"], name="one_instance_a_learner")]
        indexes = [
            models.Index(
                fields=["assignment", "deadline_at"], condition=models.Q(closed_at=None), name="unclosed_instances"
            )
        ]

    def __str__(self) -> str:
        return f"{self.assignment}: {self.enrolment}"

    def is_running(self, now: datetime) -> bool:
        """Whether the exam accepts an answer received at `now`."""
        return self.deadline_at is not None and now <= self.deadline_at and not self.is_finished_early


class InstanceItem(models.Model):
    """A drawn item. In a started exam it also holds the learner's question and autosaved answers."""

    instance = models.ForeignKey(AssignmentInstance, models.CASCADE, related_name="items", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="instance_items")
    position = models.PositiveIntegerField()
    question = models.ForeignKey(
        StoredQuestion, models.RESTRICT, null=True, related_name="+", help_text="The variant, fixed at the start."
    )
    answers = models.TextField(blank=True, help_text="As in Submission. Empty until the first save.")
    locale = models.CharField(max_length=8, blank=True)
    revision = models.PositiveIntegerField(default=0, help_text="Increases with every save.")
    writer = models.CharField(max_length=64, blank=True, help_text="Identifies the page that saved this revision.")
    saved_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instance", "item"], name="one_instance_item_an_item")]

    def __str__(self) -> str:
        return f"{self.instance}: {self.item.exercise}"
