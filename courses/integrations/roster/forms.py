"""Forms for editing and matching enrolments."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.content.models import Course
from courses.enrolment.fields import EnrolmentChoiceField
from courses.enrolment.models import Enrolment
from courses.integrations.roster.services import EDITABLE_FIELDS, get_self_enrolled, get_unclaimed_enrolments
from courses.integrations.roster.student_ids import is_placeholder


class EnrolmentForm(forms.ModelForm):
    class Meta:
        model = Enrolment
        fields = EDITABLE_FIELDS
        labels = {
            "name": _("Full name"),
            "email": _("E-mail address"),
            "student_id": _("Student ID"),
            "section": _("Section"),
            "role": _("Role"),
            "is_active": _("Active"),
        }
        help_texts = {
            "student_id": _("Moodle and Canvas take exported marks by this, or by the address."),
            "role": _("Teaching assistants see and mark work. Only instructors change the course."),
            "is_active": _("Somebody who is not active cannot open the course. Their work and marks are kept."),
        }
        widgets = {"section": forms.TextInput({"list": "sections"}), "role": forms.RadioSelect}

    def clean_student_id(self) -> str:
        student_id: str = self.cleaned_data["student_id"]
        return "" if is_placeholder(student_id) else student_id


class MatchForm(forms.Form):
    def __init__(self, course: Course, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        candidates = get_self_enrolled(course).select_related("user").order_by("name")
        self.fields["joined"] = EnrolmentChoiceField(candidates, label=_("Joined with the course code"))
        self.fields["row"] = EnrolmentChoiceField(
            get_unclaimed_enrolments(course).order_by("name"), label=_("Is this person on the roster")
        )
