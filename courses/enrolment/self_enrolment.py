"""Joining a course with its code."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
lazy from allauth.account.utils import get_next_redirect_url

from courses.accounts.models import User
from courses.content.models import Course
from courses.enrolment.models import Enrolment

JOINED_SESSION_KEY = "joined_at_signup"


class CourseCodeField(forms.CharField):
    """`clean()` returns the Course that has the code."""

    def __init__(self, **kwargs: Any) -> None:
        widget = forms.TextInput({"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"})
        super().__init__(label=_("Course code"), max_length=40, widget=widget, **kwargs)

    def clean(self, value: Any) -> Course | None:
        code = re.sub(r"[\s-]", "", super().clean(value)).upper()
        if not code and not self.required:
            return None
        course = Course.objects.filter(join_code=code).first()
        if course is None:
            raise forms.ValidationError(_("No course has this code. Check it with your instructor."))
        if not course.is_joinable:
            raise forms.ValidationError(_("This course takes no new learners. Ask the instructor to add you."))
        return course


class JoinForm(forms.Form):
    code = CourseCodeField(help_text=_("Your instructor gives it out."))


def enrol_user(user: User, course: Course) -> Enrolment:
    """An enrolment that staff have deactivated stays inactive."""
    return Enrolment.objects.get_or_create(course=course, user=user, defaults={"name": str(user)})[0]


def skip_join_page(request: HttpRequest, course: Course) -> None:
    """If sign-up redirects to the join page, that page must not ask for the code that was just entered."""
    if (get_next_redirect_url(request) or "").startswith(reverse("courses:join")):
        request.session[JOINED_SESSION_KEY] = course.slug
