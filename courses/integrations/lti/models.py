from django.conf import settings
from django.db import models
from django.utils import timezone

from courses.assessment.assignments.models import Assignment
from courses.content.models import Course
from courses.enrolment.models import Enrolment, Role

MAX_ID_LENGTH = 255
MAX_URL_LENGTH = 1000


class Platform(models.Model):
    """A learning management system (LMS) that an administrator has registered."""

    name = models.CharField(max_length=100)
    issuer = models.CharField(max_length=MAX_ID_LENGTH)
    client_id = models.CharField(max_length=MAX_ID_LENGTH)
    deployment_ids = models.TextField(blank=True, help_text="One a line.")
    auth_url = models.CharField(max_length=MAX_URL_LENGTH)
    token_url = models.CharField(max_length=MAX_URL_LENGTH)
    token_audience = models.CharField(max_length=MAX_URL_LENGTH, blank=True)
    key_set_url = models.CharField(max_length=MAX_URL_LENGTH)
    is_active = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform_a_client")]

    def __str__(self) -> str:
        return self.name

    @property
    def deployments(self) -> list[str]:
        return [line.strip() for line in self.deployment_ids.splitlines() if line.strip()]


class ToolKey(models.Model):
    """A key with which this site signs what it sends to platforms."""

    secret_pem = models.TextField()
    public_pem = models.TextField()
    signs_from = models.DateTimeField()

    def __str__(self) -> str:
        return f"key {self.pk}"


class Launch(models.Model):
    """A launch with a valid signature, retained until its state expires to prevent replay."""

    nonce = models.CharField(max_length=64, unique=True)
    ticket = models.CharField(max_length=64, unique=True)
    arrival_json = models.TextField(blank=True, help_text="Emptied when the browser has collected it.")
    received_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"launch at {self.received_at}"


class Identity(models.Model):
    """Maps a platform's issuer and subject to an account."""

    issuer = models.CharField(max_length=MAX_ID_LENGTH)
    subject = models.CharField(max_length=MAX_ID_LENGTH)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="lms_identities")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_a_subject")]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class Link(models.Model):
    """Links a platform's course (an LTI context) to a Fitmark course."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="links")
    deployment_id = models.CharField(max_length=MAX_ID_LENGTH)
    context_id = models.CharField(max_length=MAX_ID_LENGTH)
    course = models.ForeignKey(Course, models.CASCADE, related_name="lms_links")
    title = models.CharField(max_length=200)
    members_url = models.CharField(max_length=MAX_URL_LENGTH, blank=True)
    line_items_url = models.CharField(max_length=MAX_URL_LENGTH, blank=True)
    scopes = models.JSONField(default=list, help_text="What the platform allows in its gradebook.")
    launched_at = models.DateTimeField(default=timezone.now)
    synced_at = models.DateTimeField(null=True)
    sync_error = models.TextField(blank=True)
    sync_failures = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "deployment_id", "context_id"], name="one_link_a_context")
        ]

    def __str__(self) -> str:
        return self.title


class Member(models.Model):
    """Maps a platform's user in a linked course to an enrolment."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="members")
    subject = models.CharField(max_length=MAX_ID_LENGTH)
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="lms_members")
    # The last values from the platform. Only changes propagate to the enrolment, so manual edits persist.
    role = models.PositiveSmallIntegerField(choices=Role)
    has_left = models.BooleanField(default=False)
    # The two sources of `role`, which can disagree: see `lti.roles`. None: not reported by that source.
    launch_role = models.PositiveSmallIntegerField(choices=Role, null=True)
    roster_role = models.PositiveSmallIntegerField(choices=Role, null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["link", "subject"], name="one_member_a_subject"),
            models.UniqueConstraint(fields=["link", "enrolment"], name="one_member_a_place"),
        ]

    def __str__(self) -> str:
        return self.subject


class LineItem(models.Model):
    """The platform's gradebook column that receives an assignment's totals."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="line_items")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="line_items")
    url = models.CharField(max_length=MAX_URL_LENGTH)

    def __str__(self) -> str:
        return self.url


class Delivery(models.Model):
    """The total that the platform should have for one learner, and its delivery state."""

    line_item = models.ForeignKey(LineItem, models.CASCADE, related_name="deliveries")
    member = models.ForeignKey(Member, models.CASCADE, related_name="deliveries")
    earned = models.DecimalField(max_digits=12, decimal_places=2, null=True, help_text="None: clear the mark.")
    possible = models.DecimalField(max_digits=12, decimal_places=2, null=True)
    is_sent = models.BooleanField(default=False)
    has_submission = models.BooleanField(default=False, help_text="The platform has recorded a submission time.")
    stamped_at = models.DateTimeField(null=True, help_text="The timestamp of the last try.")
    failures = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["line_item", "member"], name="one_delivery_a_learner")]

    def __str__(self) -> str:
        return f"{self.member}: {self.earned}"
