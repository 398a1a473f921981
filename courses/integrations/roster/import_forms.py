"""The upload of a class list."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.common.forms import build_spreadsheet_language_field
from courses.common.tables import MAX_BYTES, TableError
from courses.integrations.roster.parser import MAX_ENTRY_COUNT, ClassList, read_class_list


class UploadForm(forms.Form):
    file = forms.FileField(label=_("Class list"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls"}))
    language = build_spreadsheet_language_field()
    class_list: ClassList

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        limits = {"size": MAX_BYTES // 2**20, "rows": MAX_ENTRY_COUNT}
        self.fields["file"].help_text = _("CSV or Excel, up to %(size)d MiB and %(rows)d rows.") % limits

    def clean(self) -> None:
        if not self.errors:
            file = self.cleaned_data["file"]
            try:
                self.class_list = read_class_list(file.read(MAX_BYTES + 1), file.name, self.cleaned_data["language"])
            except TableError as error:
                self.add_error("file", str(error))
