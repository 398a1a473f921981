from django.conf import settings
from django.db import models

from courses.enrolment.models import Enrolment, Role


class Listing(models.Model):
    """The name that staff entered for an enrolment. A self-chosen name has no listing, and is never matched."""

    enrolment = models.OneToOneField(Enrolment, models.CASCADE, primary_key=True, related_name="listing")
    name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """At most one per enrolment. Valid only while the enrolment's account and role are unchanged."""

    enrolment = models.OneToOneField(Enrolment, models.CASCADE, related_name="link")
    account = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+", help_text="None: a first sign-in."
    )
    role = models.PositiveSmallIntegerField(choices=Role)
    token_digest = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(Enrolment, models.SET_NULL, null=True, related_name="+")
    sent_to = models.EmailField(blank=True, help_text="Set if the site mailed it, and so nobody else has seen it.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"link for {self.enrolment}"
