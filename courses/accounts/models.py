from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """Identified by username only. The inherited `email` is unverified, so only `MailAddress` receives mail."""

    name = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=8, blank=True)
    code_language = models.CharField(max_length=16, default="python")
    can_create_courses = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or self.username


class MailAddress(models.Model):
    """Where the site sends a user's mail. It is not unique, so entering one discloses nothing about other accounts."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="mail_address")
    confirmed = models.EmailField(blank=True, help_text="The user has followed a link that was sent to it.")
    pending = models.EmailField(blank=True, help_text="Replaces `confirmed` once its link is followed.")
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.confirmed or self.pending
