from django.conf import settings
from django.db import models

from courses.assessment.assignments.models import Item
from courses.content.models import Exercise
from courses.enrolment.models import Enrolment

STUCK_AFTER_ATTEMPTS = 3
STUCK_FILTER = models.Q(attempts__gte=STUCK_AFTER_ATTEMPTS, unpenalised__lt=1, is_overridden=False, is_waiting=False)


class ScoreKeyModel(models.Model):
    """The key of a score: an enrolment, an exercise, and an item unless it is practice."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE)
    exercise = models.ForeignKey(Exercise, models.CASCADE)
    item = models.ForeignKey(Item, models.CASCADE, null=True, help_text="None: practice.")

    class Meta:
        abstract = True


def build_unique_constraints(table: str) -> list[models.BaseConstraint]:
    # NULLs are distinct in a unique index, so practice needs a separate partial index.
    return [
        models.UniqueConstraint(fields=["enrolment", "item"], name=f"one_{table}_an_item"),
        models.UniqueConstraint(
            fields=["enrolment", "exercise"], condition=models.Q(item=None), name=f"one_practice_{table}"
        ),
    ]


class Score(ScoreKeyModel):
    """Derived from submissions, policy and overrides. Every page and export reads this table."""

    fraction = models.FloatField(help_text="Of the points, after any penalty or override.")
    unpenalised = models.FloatField(help_text="The counted submission's own score.")
    counted_id = models.BigIntegerField(null=True, help_text="The submission that counts.")
    first_score = models.FloatField(null=True)
    attempts = models.PositiveIntegerField()
    variant = models.PositiveIntegerField(default=0)
    is_late = models.BooleanField(default=False)
    is_overridden = models.BooleanField(default=False)
    is_waiting = models.BooleanField(default=False, help_text="A submission is still to be marked.")
    last_received_at = models.DateTimeField(null=True)

    class Meta:
        constraints = build_unique_constraints("score")
        indexes = [
            # These two are covering indexes for the dashboards' class-wide aggregates.
            models.Index(
                fields=["exercise", "item", "enrolment", "counted_id", "unpenalised", "first_score", "attempts"],
                name="scores_by_exercise",
            ),
            models.Index(
                fields=["enrolment", "item", "exercise", "counted_id", "fraction", "first_score", "last_received_at"],
                name="scores_by_learner",
            ),
            models.Index(fields=["exercise", "item", "enrolment"], condition=STUCK_FILTER, name="stuck_scores"),
            models.Index(fields=["enrolment"], condition=models.Q(is_waiting=True), name="waiting_scores"),
        ]

    def __str__(self) -> str:
        return f"{self.enrolment}: {self.exercise}"


class MarkChange(ScoreKeyModel):
    """The audit trail."""

    before = models.FloatField(null=True)
    after = models.FloatField(null=True)
    points_before = models.DecimalField(max_digits=7, decimal_places=2, null=True, help_text="None: the item's points.")
    points_after = models.DecimalField(max_digits=7, decimal_places=2, null=True)
    answer_before = models.FloatField(
        null=True, help_text="The answer's own score, if it changed and the mark did not."
    )
    answer_after = models.FloatField(null=True)
    cause = models.CharField(max_length=32)
    comment = models.TextField(blank=True)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    changed_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["enrolment", "cause"])]

    def __str__(self) -> str:
        return f"{self.enrolment}: {self.exercise} at {self.changed_at}"


class Override(ScoreKeyModel):
    fraction = models.FloatField()
    comment = models.TextField(blank=True, help_text="Shown to the learner.")

    class Meta:
        constraints = build_unique_constraints("override")

    def __str__(self) -> str:
        return f"{self.enrolment}: {self.exercise}"
