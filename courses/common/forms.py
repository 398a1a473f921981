from typing import Any

from django import forms
from django.conf import settings
from django.forms.renderers import DjangoTemplates
from django.utils.translation import gettext_lazy as _

MAX_COMMENT_LENGTH = 2000


class FormRenderer(DjangoTemplates):
    """Gives every `{{ form }}` on the site the same markup."""

    form_template_name = "courses/forms/form.html"
    field_template_name = "courses/forms/field.html"


def build_spreadsheet_language_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Language of the spreadsheet that saved it"),
        choices=settings.LANGUAGES,
        help_text=_("Change this if letters such as ş, õ or ก come out wrong."),
    )


def build_comment_field(label: Any, help_text: Any) -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": 3})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=MAX_COMMENT_LENGTH, widget=widget
    )
