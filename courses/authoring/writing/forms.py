from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.content.files import MIB

MAX_SOURCE_BYTES = 3 * MIB


class SourceForm(forms.Form):
    text = forms.CharField(
        label=_("Source"),
        strip=False,
        required=False,
        widget=forms.Textarea({"class": "source", "rows": 26, "spellcheck": "false", "autocapitalize": "none"}),
    )
    seen = forms.CharField(max_length=64, required=False, widget=forms.HiddenInput)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.too_large_message = _(
            "The editor takes up to %(size)d MiB. Download the course, add the file to the zip, and upload it."
        ) % {"size": MAX_SOURCE_BYTES // MIB}
        limit_attributes = {"data-max-bytes": str(MAX_SOURCE_BYTES), "data-too-large": self.too_large_message}
        self.fields["text"].widget.attrs |= limit_attributes

    def clean_text(self) -> str:
        text = self.cleaned_data["text"].replace("\r\n", "\n")
        if len(text.encode()) > MAX_SOURCE_BYTES:
            raise forms.ValidationError(self.too_large_message)
        return text
