from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.accounts.models import User
from courses.common.external_urls import is_secure_url
from courses.content.models import Course
from courses.integrations.lti.models import Platform
from courses.integrations.lti.provisioning import get_taught_courses

COURSE_TARGET = "course"


class PlatformForm(forms.ModelForm):
    class Meta:
        model = Platform
        fields = [
            "name",
            "issuer",
            "client_id",
            "deployment_ids",
            "auth_url",
            "token_url",
            "key_set_url",
            "token_audience",
            "is_active",
        ]
        labels = {
            "name": _("Name"),
            "issuer": _("Issuer"),
            "client_id": _("Client ID"),
            "deployment_ids": _("Deployment IDs"),
            "auth_url": _("Authentication request URL"),
            "token_url": _("Access token URL"),
            "key_set_url": _("Public key set URL"),
            "token_audience": _("Token audience"),
            "is_active": _("Accept launches from it, and send it marks"),
        }
        help_texts = {
            "issuer": _("Moodle calls it the platform ID. Copy it exactly."),
            "deployment_ids": _("One on each line. A launch from any other deployment is refused."),
            "token_audience": _("Leave it empty unless the platform names one. Moodle and Canvas do not."),
        }
        widgets = {"deployment_ids": forms.Textarea({"rows": 2})}

    def clean(self) -> None:
        super().clean()
        for name in ("auth_url", "token_url", "key_set_url"):
            if name in self.cleaned_data and not is_secure_url(self.cleaned_data[name]):
                self.add_error(name, _("Enter a full URL that starts with https://."))
        if self.instance.pk and "issuer" in self.changed_data and self.instance.links.exists():
            self.add_error("issuer", _("Accounts are known by this issuer. Register another platform instead."))


class CourseLinkForm(forms.Form):
    course: forms.ModelChoiceField = forms.ModelChoiceField(
        Course.objects.none(), label=_("Course on Fitmark"), widget=forms.RadioSelect
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        field: Any = self.fields["course"]
        field.queryset = get_taught_courses(user)
        field.label_from_instance = lambda course: f"{course.title} ({course.slug})"


class DeepLinkForm(forms.Form):
    """`selected_targets` lists assignments, with None for the course's home page."""

    def __init__(self, course: Course, allow_multiple: bool, data: Any) -> None:
        super().__init__(data)
        self._assignments = {
            str(assignment.pk): assignment for assignment in course.assignments.order_by("due_at", "pk")
        }
        choices: list[tuple[str, Any]] = [(key, assignment.title) for key, assignment in self._assignments.items()]
        choices.append((COURSE_TARGET, _("The course's own page, with no mark")))
        field = forms.MultipleChoiceField if allow_multiple else forms.ChoiceField
        widget = forms.CheckboxSelectMultiple if allow_multiple else forms.RadioSelect
        self.fields["target"] = field(label=_("Link to"), choices=choices, widget=widget)

    @property
    def selected_targets(self) -> list[Any]:
        target = self.cleaned_data["target"]
        return [self._assignments.get(key) for key in (target if isinstance(target, list) else [target])]
