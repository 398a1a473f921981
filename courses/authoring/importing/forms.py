from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from courses.authoring.editing.forms import LimitedFileField, NewCourseForm
from courses.content.files import MAX_ZIP_BYTES, MIB

# A new course is stored as a zip, which is smaller than its bank.
MAX_UPLOAD_BYTES = MAX_ZIP_BYTES


class BankForm(forms.Form):
    file = LimitedFileField(MAX_UPLOAD_BYTES, ".xml", label=_("Moodle XML file"))

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["file"].help_text = _("Up to %(size)d MiB.") % {"size": MAX_UPLOAD_BYTES // MIB}


class BankCourseForm(NewCourseForm, BankForm):
    language = forms.ChoiceField(label=_("Language of the questions"), choices=settings.LANGUAGES)
