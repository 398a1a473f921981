"""Forms for redeeming a one-time link."""

from allauth.account.adapter import get_adapter
from django import forms
from django.utils.translation import gettext_lazy as _

from courses.accounts import usernames
from courses.accounts.forms import PasswordForm


class NewAccountForm(PasswordForm):
    username = forms.CharField(
        label=_("Username"),
        max_length=usernames.MAX_LENGTH,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
        help_text=_("Choose one. You will sign in with it."),
    )
    field_order = ["username", "password"]

    def clean_username(self) -> str:
        self.account.username = get_adapter().clean_username(self.cleaned_data["username"])
        return self.account.username
