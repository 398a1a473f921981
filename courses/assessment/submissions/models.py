from django.conf import settings
from django.db import models

from courses.content.models import Exercise, StoredQuestion


class Acceptance(models.Model):
    """An instructor's decision that an answer is correct for everybody. It is stored apart from the course's content,
    so reloading the course retains it."""

    exercise = models.ForeignKey(Exercise, models.CASCADE, related_name="acceptances")
    question = models.ForeignKey(StoredQuestion, models.RESTRICT, related_name="+", help_text="That it was made for.")
    text = models.JSONField(help_text="The exercise's text at the time, to match parts and options after a rename.")
    rule_json = models.TextField(help_text="A serialized `grading.acceptances.AcceptanceRule`.")
    comment = models.TextField(blank=True, help_text="For the audit trail, and the reply to the requests it resolves.")
    is_active = models.BooleanField(default=False, help_text="False until its regrade is applied, and once withdrawn.")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.exercise}: acceptance {self.pk}"
