"""A form field that selects an enrolment."""

from functools import cache
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from courses.enrolment.names import get_disambiguated_names


class FastSelect(forms.Select):
    """Django renders two templates for each option, which takes half a second for a large class."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        selected = self.format_value(value) or []
        options = ((key, " selected" if str(key) in selected else "", label) for key, label in self.choices)
        attributes = flatatt(self.build_attrs(self.attrs, attrs) | {"name": name})
        options_html = format_html_join("", '<option value="{}"{}>{}</option>', options)
        return format_html("<select{}>{}</select>", attributes, options_html)


class EnrolmentChoiceField(forms.ModelChoiceField):
    """Labels include an identifier, which is unique among identical names. Create one field per form instance."""

    widget = FastSelect

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._get_disambiguated_names = cache(get_disambiguated_names)

    def label_from_instance(self, enrolment: Any) -> str:
        if label := self._get_disambiguated_names(enrolment.course_id).get(enrolment.pk):
            return label
        detail = enrolment.student_id or enrolment.email or (enrolment.user and enrolment.user.username)
        return f"{enrolment.name} ({detail})" if detail else enrolment.name
