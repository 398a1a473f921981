from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from courses.accounts.models import User
from courses.enrolment.self_enrolment import CourseCodeField, enrol_user, skip_join_page
from grading.kinds.code.programs import LANGUAGE_LABELS


def build_name_field() -> forms.CharField:
    return forms.CharField(
        label=_("Full name"),
        help_text=_("As your teachers know you."),
        max_length=200,
        widget=forms.TextInput({"autocomplete": "name"}),
    )


class SignupForm(forms.Form):
    """The fields that allauth adds to its own."""

    name = build_name_field()
    code = CourseCodeField(required=False, help_text=_("If you have one. You can also join a course later."))
    field_order = ["name", "username", "password1", "code"]

    def signup(self, request: HttpRequest, user: User) -> None:
        user.name = self.cleaned_data["name"]
        user.save(update_fields=["name"])
        if course := self.cleaned_data["code"]:
            enrol_user(user, course)
            skip_join_page(request, course)


class AccountForm(forms.ModelForm):
    name = build_name_field()
    language = forms.ChoiceField(
        label=_("Language"), choices=[("", _("As the browser")), *settings.LANGUAGES], required=False
    )
    code_language = forms.ChoiceField(
        label=_("Programming language"), choices=LANGUAGE_LABELS, widget=forms.RadioSelect
    )

    class Meta:
        model = User
        fields = ["name", "language", "code_language"]


class AddressForm(forms.Form):
    """Asks for the password, since an address added from an unattended session could later reset it."""

    address = forms.EmailField(
        label=_("E-mail address"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, user: User, data: Any) -> None:
        super().__init__(data)
        self.request, self.user = request, user
        self.fields["address"].required = "remove" not in self.data
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> str:
        # Through allauth, so that wrong guesses count against the limit on sign-ins.
        password = self.cleaned_data["password"]
        if get_adapter().authenticate(self.request, username=self.user.username, password=password) != self.user:
            raise forms.ValidationError(_("This is not your password."))
        return password


class ResetRequestForm(forms.Form):
    identifier = forms.CharField(
        label=_("Username or e-mail address"),
        max_length=254,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
