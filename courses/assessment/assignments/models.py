from django.db import models
from django.utils.translation import gettext_lazy as _

from courses.content.models import Course, Exercise
from courses.enrolment.models import Enrolment


class Counting(models.TextChoices):
    BEST = "best", _("The best attempt")
    LAST = "last", _("The last attempt")


class Release(models.TextChoices):
    AT_ONCE = "at-once", _("At once")
    AFTER_CLOSE = "after-close", _("When nobody can submit any more")
    NEVER = "never", _("Never")


class Assignment(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    title = models.CharField(max_length=200)
    is_published = models.BooleanField(default=True)
    opens_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    late_days = models.PositiveSmallIntegerField(default=0, help_text="How long late work is taken.")
    late_percent_per_day = models.PositiveSmallIntegerField(default=10, help_text="For each day or part of one.")
    max_attempts = models.PositiveSmallIntegerField(null=True, blank=True, default=3)
    counting = models.CharField(max_length=8, choices=Counting, default=Counting.BEST)
    uses_variants = models.BooleanField(default=True)
    shows_hints = models.BooleanField(default=True)
    feedback_release = models.CharField(max_length=16, choices=Release, default=Release.AT_ONCE)
    # Excludes AT_ONCE: a solution could be passed to a learner who can still submit.
    solution_release = models.CharField(max_length=16, choices=Release.choices[1:], default=Release.AFTER_CLOSE)
    is_shuffled = models.BooleanField(default=False)
    draw_counts = models.JSONField(default=dict, blank=True, help_text="By pool, the number of items to draw.")
    time_limit_minutes = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Set only for an exam.")
    start_code = models.CharField(max_length=32, blank=True)
    withheld_until = models.DateTimeField(null=True, blank=True, help_text="Delays disclosure after an outage.")

    def __str__(self) -> str:
        return self.title

    @property
    def is_exam(self) -> bool:
        return self.time_limit_minutes is not None

    @property
    def uses_instances(self) -> bool:
        return self.is_exam or bool(self.draw_counts)


class Item(models.Model):
    """An exercise in an assignment."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="items")
    exercise = models.ForeignKey(Exercise, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField(default=0)
    points = models.DecimalField(max_digits=7, decimal_places=2, default=1)
    is_dropped = models.BooleanField(default=False)
    pool = models.CharField(max_length=1, blank=True, help_text="A key of `draw_counts`. Empty: everybody has it.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["assignment", "exercise"], name="one_item_an_exercise")]

    def __str__(self) -> str:
        return f"{self.assignment}: {self.exercise}"

    @property
    def is_counted(self) -> bool:
        """A retired exercise still counts in an assignment, so that editing the course changes no score."""
        return not (self.is_dropped or self.exercise.is_dropped)


class Extension(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="extensions")
    due_at = models.DateTimeField(null=True, blank=True)
    extra_attempts = models.PositiveSmallIntegerField(default=0)
    extra_minutes = models.PositiveSmallIntegerField(default=0, help_text="Added to an exam's time limit and window.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "enrolment"], name="one_extension_a_learner")]

    def __str__(self) -> str:
        return f"{self.assignment}: {self.enrolment}"


class Allotment(models.Model):
    """A variant assignment. Stored so that it does not change when the author adds variants."""

    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="allotments")
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="+", help_text="None: practice.")
    variant_group = models.CharField(max_length=200)
    variant = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["enrolment", "variant_group", "assignment"], name="one_assessed_variant"),
            models.UniqueConstraint(
                fields=["enrolment", "variant_group"], condition=models.Q(assignment=None), name="one_practice_variant"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.enrolment}: {self.variant_group} variant {self.variant}"
