from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from courses.assessment.assignments.models import Assignment
from courses.authoring.exporting.banks import VariantPool
from courses.authoring.exporting.jobs import BankRequest, PaperRequest
from courses.authoring.exporting.paper.options import MAX_VERSIONS, PAGE_SIZES
from courses.content.models import Course
from courses.content.queries import get_localized_title
from courses.enrolment.learners import fold_text, list_learners
from courses.enrolment.sections import collect_sections
from grading.core.languages import get_language
lazy from courses.authoring.exporting.formats import BANK_FORMATS


class ExportForm(forms.Form):
    def __init__(self, course: Course, data: Any = None) -> None:
        super().__init__(data)
        languages = {course.language: course.language} | dict(settings.LANGUAGES)
        self.fields["language"] = forms.ChoiceField(
            label=_("Language"),
            choices=list(languages.items()),
            initial=course.language,
            help_text=_("An exercise that is not translated stays in the course’s language."),
        )


class BankForm(ExportForm):
    format_name = forms.ChoiceField(
        label=_("Format"), choices=lambda: [(name, entry.label) for name, entry in BANK_FORMATS.items()]
    )
    lesson = forms.ChoiceField(label=_("Lesson"), required=False)
    pool = forms.ChoiceField(
        label=_("Variants"),
        choices=VariantPool.choices,
        help_text=_(
            "The file holds the keys. Assessed variants are those that assignments use. "
            "An exercise without variants has the same key everywhere."
        ),
    )
    includes_staff_only = forms.BooleanField(label=_("Include draft lessons and exam-only exercises"), required=False)

    def __init__(self, course: Course, data: Any = None) -> None:
        super().__init__(course, data)
        lessons = course.lessons.filter(is_retired=False, exercises__is_retired=False).distinct()
        choices = [(lesson.slug, get_localized_title(lesson, get_language()).title) for lesson in lessons]
        self.fields["lesson"] = forms.ChoiceField(
            label=_("Lesson"), choices=[("", _("All lessons")), *choices], required=False
        )

    def create_request(self) -> BankRequest:
        fields = dict(self.cleaned_data)
        return BankRequest(lesson_ids=[lesson] if (lesson := fields.pop("lesson")) else [], **fields)


class PaperForm(ExportForm):
    mode = forms.ChoiceField(
        label=_("Papers"),
        choices=[("learners", _("One for each learner, with their name")), ("versions", _("Versions without names"))],
    )
    section = forms.ChoiceField(required=False)
    version_count = forms.IntegerField(
        label=_("Number of versions"),
        help_text=_("Only for versions without names."),
        min_value=1,
        max_value=MAX_VERSIONS,
        initial=2,
        required=False,
    )
    page_size = forms.ChoiceField(label=_("Page size"), choices=list(PAGE_SIZES.items()))
    prints_data = forms.BooleanField(
        label=_("Print the data sets"),
        help_text=_("Data that is not printed comes as a zip of CSV files."),
        initial=True,
        required=False,
    )

    def __init__(self, assignment: Assignment, data: Any = None) -> None:
        super().__init__(assignment.course, data)
        self.assignment = assignment
        self.enrolment_ids: list[int] = []
        learners = list_learners(assignment.course)
        if sections := sorted(collect_sections(learner.section for learner in learners), key=fold_text):
            choices = [("", gettext("All sections")), *zip(sections, sections, strict=True)]
            self.fields["section"] = forms.ChoiceField(label=_("Section"), choices=choices, required=False)
        else:
            del self.fields["section"]

    def clean(self) -> None:
        if self.errors:
            return
        if self.cleaned_data["mode"] == "learners":
            learners = list_learners(self.assignment.course, self.cleaned_data.get("section", ""))
            self.enrolment_ids = [learner.pk for learner in learners]
            if not learners:
                self.add_error("mode", _("The course has no learners yet. Choose versions without names."))
        elif self.assignment.draw_counts:
            message = _(
                "This assignment draws exercises from pools, and a learner can be marked only on their own draw. "
                "Choose one paper for each learner."
            )
            self.add_error("mode", message)
        elif not self.cleaned_data["version_count"]:
            self.add_error("version_count", self.fields["version_count"].error_messages["required"])

    def create_request(self) -> PaperRequest:
        fields = self.cleaned_data
        return PaperRequest(
            self.assignment.pk,
            fields["language"],
            fields["page_size"],
            fields["prints_data"],
            0 if self.enrolment_ids else fields["version_count"],
            self.enrolment_ids,
        )
