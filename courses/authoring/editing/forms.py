from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from courses.accounts.models import User
from courses.authoring.editing.models import Origin
from courses.common.forms import build_spreadsheet_language_field
from courses.common.tables import DATA_SUFFIXES, MAX_BYTES
from courses.content.files import MAX_FILES, MAX_UNPACKED_BYTES, MAX_ZIP_BYTES, MIB
from courses.content.models import Course
from courses.enrolment.models import Role

# Duplicated because importing glmkit would load NumPy in every web process. A test checks that the lists match.
FAMILIES = [
    *("gaussian", "binomial", "poisson", "quasibinomial", "quasipoisson"),
    *("negative.binomial", "Gamma", "inverse.gaussian"),
    *("ordinal", "multinomial", "zeroinfl.poisson", "zeroinfl.negbin", "hurdle.poisson", "hurdle.negbin"),
]


@cache
def get_time_zone_choices() -> list[tuple[str, str]]:
    zones = sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
    return [(zone, zone.replace("_", " ")) for zone in ["UTC", *zones]]


def create_time_zone_field() -> forms.ChoiceField:
    help_text = _("You enter due times in this zone. Learners see them in their own.")
    return forms.ChoiceField(label=_("Time zone"), choices=get_time_zone_choices, help_text=help_text)


class LimitedFileField(forms.FileField):
    def __init__(self, max_bytes: int, accept: str, **options: Any) -> None:
        super().__init__(widget=forms.FileInput({"accept": accept}), **options)
        self.max_bytes = max_bytes

    def validate(self, value: UploadedFile) -> None:
        super().validate(value)
        if value and (value.size or 0) > self.max_bytes:
            raise forms.ValidationError(_("The file is over %(size)d MiB.") % {"size": self.max_bytes // MIB})


class ZipForm(forms.Form):
    file = LimitedFileField(MAX_ZIP_BYTES, ".zip", label=_("Zip of the course directory"))

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        limits = {"size": MAX_ZIP_BYTES // MIB, "unpacked": MAX_UNPACKED_BYTES // MIB, "files": MAX_FILES}
        self.fields["file"].help_text = (
            _("Up to %(size)d MiB, %(unpacked)d MiB unpacked, and %(files)d files.") % limits
        )


class ModelForm(forms.Form):
    formula = forms.CharField(
        label=_("Formula"),
        max_length=500,
        widget=forms.TextInput({"spellcheck": "false", "autocapitalize": "none"}),
        help_text=_("In R's notation, with your columns' names: count ~ dose + factor(site)"),
    )
    family = forms.ChoiceField(label=_("Family"), choices=[(family, family) for family in FAMILIES])
    link = forms.CharField(
        label=_("Link"), max_length=20, required=False, help_text=_("Leave empty for the usual one.")
    )
    weights = forms.CharField(
        label=_("Column of weights"), max_length=200, required=False, help_text=_("Or of binomial trials, if any.")
    )
    keep = forms.CharField(
        label=_("Other columns to publish"),
        max_length=2000,
        required=False,
        help_text=_(
            "Learners can download the table, so it gets only the model's columns. "
            "Name any others, separated by commas, or enter * for all."
        ),
    )
    language = build_spreadsheet_language_field()


class NewCourseForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200, help_text=_("With the term, as in “GLMs, autumn”."))
    time_zone = create_time_zone_field()
    field_order = [
        *("title", "source", "file", "formula", "family", "link", "weights", "keep", "language"),
        "weeks_later",
    ]

    def __init__(self, author: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["time_zone"].widget.attrs["data-own-zone"] = not self.is_bound


class BundledCourseForm(NewCourseForm):
    # Each value is a key of `fixtures.STARTER_COURSES`.
    source = forms.ChoiceField(
        label=_("Course to copy"),
        choices=[("glm", _("Generalized linear models")), ("intro", _("Introductory statistics (in English)"))],
        required=False,
    )


class CopyForm(NewCourseForm):
    source = forms.TypedChoiceField(label=_("Course to copy"), coerce=int)
    weeks_later = forms.IntegerField(
        label=_("Move the assignments later by this many weeks"),
        initial=52,
        min_value=0,
        max_value=520,
        required=False,
        help_text=_(
            "Weekdays and times stay. Leave empty to clear the dates. "
            "Assignments with no opening time come unpublished."
        ),
    )

    def __init__(self, author: User, *arguments: Any, **options: Any) -> None:
        super().__init__(author, *arguments, **options)
        instructor_enrolments = author.enrolments.filter(role=Role.INSTRUCTOR, is_active=True).order_by("-course")
        self.fields["source"].choices = list(instructor_enrolments.values_list("course", "course__title"))  # type: ignore[attr-defined]


class NewFromZipForm(NewCourseForm, ZipForm):
    pass


class NewFromDataForm(NewCourseForm, ModelForm):
    file = LimitedFileField(MAX_BYTES, ",".join(DATA_SUFFIXES), label=_("Data"))

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["file"].help_text = _("CSV or Excel with a header, up to %(size)d MiB.") % {
            "size": MAX_BYTES // MIB
        }


NEW_COURSE_FORMS: dict[str, type[NewCourseForm]] = {
    Origin.EMPTY: NewCourseForm,
    Origin.BUNDLED: BundledCourseForm,
    Origin.COPY: CopyForm,
    Origin.DATA: NewFromDataForm,
    Origin.ZIP: NewFromZipForm,
}


class RenameForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200, required=False)
    id = forms.CharField(
        label=_("ID"),
        max_length=60,
        widget=forms.TextInput({"spellcheck": "false", "autocapitalize": "none"}),
        help_text=_("It appears in links and exports. Submissions, marks and assignments follow a new ID."),
    )


class UploadForm(forms.Form):
    file = LimitedFileField(MAX_BYTES, "")
    lesson = forms.CharField(max_length=50, required=False)


class DeleteCourseForm(forms.Form):
    """Confirms by slug, because titles are not unique."""

    slug = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}))

    def __init__(self, course: Course, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.expected_slug = course.slug
        self.fields["slug"].label = _("To confirm, type %(slug)s") % {"slug": course.slug}

    def clean_slug(self) -> str:
        if self.cleaned_data["slug"] != self.expected_slug:
            raise forms.ValidationError(_("This does not match, so nothing was deleted."))
        return self.expected_slug


class SettingsForm(forms.ModelForm):
    title = forms.CharField(label=_("Title"), max_length=200)
    time_zone = create_time_zone_field()

    class Meta:
        model = Course
        fields = ["title", "time_zone", "is_public", "is_joinable"]
        labels = {"is_public": _("Anybody may read the lessons"), "is_joinable": _("Learners may join with the code")}
        help_texts = {
            "is_public": _("Drafts, assignments and marks are never public."),
            "is_joinable": _("Turn this off to take only the people on your roster."),
        }
