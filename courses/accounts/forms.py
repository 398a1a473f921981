from typing import Any

from django import forms
from django.contrib.auth.password_validation import password_validators_help_text_html, validate_password
from django.utils.functional import lazy
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from courses.accounts.models import User


class PasswordForm(forms.Form):
    password = forms.CharField(
        label=_("New password"),
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=lazy(password_validators_help_text_html, SafeString)(),
    )

    def __init__(self, account: User, *args: Any) -> None:
        super().__init__(*args)
        self.account = account

    def clean_password(self) -> str:
        validate_password(self.cleaned_data["password"], self.account)
        return self.cleaned_data["password"]

    def save(self) -> User:
        self.account.set_password(self.cleaned_data["password"])
        self.account.save(update_fields=["password"] if self.account.pk else None)
        return self.account
