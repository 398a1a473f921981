"""Links between staff pages, which preserve the selected section."""

from collections.abc import Sequence

from django import template
from django.template.defaultfilters import floatformat
from django.urls import reverse
from django.utils.html import format_html

from courses.assessment.scores.sheets import Column
from courses.assessment.submissions.presentation import STATUS_LABELS
from courses.enrolment.learners import Learner
from courses.enrolment.models import Enrolment
from courses.enrolment.names import get_disambiguated_names
from courses.reporting.parameters import build_section_query
from grading.feedback import get_diagnosis_label

register = template.Library()
register.filter("diagnosis_label", get_diagnosis_label)

MAX_NAME_COUNT = 200


@register.simple_tag(takes_context=True)
def dashboard_query(context: template.RequestContext, **parameters: object) -> str:
    return build_section_query(context.request.GET, **parameters)


@register.simple_tag(takes_context=True)
def report_url(context: template.RequestContext, column: Column) -> str:
    path = reverse("courses:exercise_report", args=[context["enrolment"].course.slug, column.exercise.pk])
    return path + dashboard_query(context, sheet=column.sheet_key)


@register.simple_tag(takes_context=True)
def work_url(context: template.RequestContext, learner_id: int, column: Column) -> str:
    return reverse("courses:work", args=[context["enrolment"].course.slug, learner_id]) + column.detail_query


@register.simple_tag(takes_context=True, name="display_name")
def get_cached_display_name(context: template.RequestContext, learner: Learner | Enrolment) -> str:
    """The name, with an identifier if the course has a namesake. One query for each course in a request."""
    course_id = learner.course_id if isinstance(learner, Enrolment) else context["enrolment"].course_id
    names_by_course = vars(context.request).setdefault("disambiguated_names", {})
    if course_id not in names_by_course:
        names_by_course[course_id] = get_disambiguated_names(course_id)
    return names_by_course[course_id].get(learner.pk, learner.name)


@register.inclusion_tag("courses/gradebook/names.html", takes_context=True)
def learner_links(context: template.RequestContext, learners: Sequence[Learner]) -> dict[str, object]:
    """Links each name to the learner's report."""
    return _build_links(context, "courses:learner_report", [(learner, learner.pk) for learner in learners])


@register.inclusion_tag("courses/gradebook/names.html", takes_context=True)
def submission_links(context: template.RequestContext, members: Sequence[tuple[Learner, int]]) -> dict[str, object]:
    return _build_links(context, "courses:staff_submission", members)


def _build_links(
    context: template.RequestContext, url_name: str, targets: Sequence[tuple[Learner, int]]
) -> dict[str, object]:
    # A report can list thousands of learners, so the URL is reversed once.
    url_prefix = reverse(url_name, args=[context["enrolment"].course.slug, 0]).removesuffix("0/")
    links = [
        format_html('<a href="{}{}/">{}</a>', url_prefix, pk, get_cached_display_name(context, learner))
        for learner, pk in targets[:MAX_NAME_COUNT]
    ]
    return {"links": links, "more": len(targets) - len(links)}


@register.filter
def correlation(value: float) -> str:
    return floatformat(value, 2).replace("-", "−")


@register.filter
def status_badge(status: str) -> str:
    return format_html('<span class="badge {}">{}</span>', status, STATUS_LABELS[status])
