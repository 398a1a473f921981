from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.common.forms import build_comment_field, build_spreadsheet_language_field
from courses.common.tables import MAX_BYTES, TableError
from courses.reporting.paper_marks.sheets import MarkSheet
from courses.reporting.paper_marks.spreadsheets import MAX_ROW_COUNT, ParsedMarks, read_marks


class MarksUploadForm(forms.Form):
    file = forms.FileField(
        label=_("Spreadsheet of marks"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods"})
    )
    language = build_spreadsheet_language_field()
    parsed: ParsedMarks

    def __init__(self, sheet: MarkSheet, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.sheet = sheet
        limits = {"size": MAX_BYTES // 2**20, "rows": MAX_ROW_COUNT}
        self.fields["file"].help_text = _("CSV or Excel, up to %(size)d MiB and %(rows)d rows.") % limits

    def clean(self) -> None:
        if not self.errors:
            file = self.cleaned_data["file"]
            try:
                self.parsed = read_marks(self.sheet, file.read(MAX_BYTES + 1), file.name, self.cleaned_data["language"])
            except TableError as error:
                self.add_error("file", str(error))


class ConfirmationForm(forms.Form):
    comment = build_comment_field(_("Comment"), _("The learner sees this beside the mark."))
