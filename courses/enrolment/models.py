from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from courses.content.models import Course, Lesson

UNLISTED_FILTER = models.Q(listing=None, student_id="", email="")


class Role(models.IntegerChoices):
    """Each role includes the permissions of the lower ones."""

    LEARNER = 1, _("Learner")
    ASSISTANT = 2, _("Teaching assistant")
    INSTRUCTOR = 3, _("Instructor")


class Enrolment(models.Model):
    """Membership of a course. It owns the submissions and scores, and may exist without an account."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="enrolments")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="enrolments")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.LEARNER)
    name = models.CharField(max_length=200)
    # Only staff or an LMS set these two fields, so exports can rely on them to identify a learner.
    email = models.EmailField(blank=True)
    student_id = models.CharField(max_length=100, blank=True)
    section = models.CharField(max_length=100, blank=True)
    is_active = models.BooleanField(default=True)
    is_simulated = models.BooleanField(default=False)
    last_lesson = models.ForeignKey(Lesson, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_place_a_course")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_staff(self) -> bool:
        return self.role >= Role.ASSISTANT

    @property
    def is_instructor(self) -> bool:
        return self.role >= Role.INSTRUCTOR
