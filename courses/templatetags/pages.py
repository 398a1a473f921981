"""Tags and filters for links, times and scores."""

from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html

from courses.common.formatting import percent, points
from courses.content.models import Course, DataSet, Exercise, Lesson
from courses.content.queries import get_localized_title
from grading.core.languages import get_language

register = template.Library()
register.filter("percent", percent)
register.filter("points", points)


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, url: str, label: str, exact: bool = False) -> str:
    path = context.request.path
    if path == url or (not exact and path.startswith(url)):
        return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if path == url else "true", label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag(takes_context=True)
def return_query(context: template.RequestContext) -> str:
    """The query string that brings the reader back to this page after signing in."""
    request = context.request
    is_signing_in = request.path in (reverse("account_login"), reverse("account_signup"))
    target = request.GET.get("next") if is_signing_in else request.get_full_path()
    return "?" + urlencode({"next": target}) if target else ""


@register.filter
def local_time(value: datetime | None) -> str:
    """A time in the course's time zone, which site.js converts to the user's."""
    if value is None:
        return ""
    local = timezone.localtime(value)
    text = formats.date_format(local, "DATETIME_FORMAT")
    return format_html(
        '<time datetime="{}" data-local>{} {}</time>', value.isoformat("T", "seconds"), text, local.tzname()
    )


@register.filter
def localized_title(content: Course | Lesson | Exercise | DataSet) -> str:
    return get_localized_title(content, get_language()).title


@register.filter
def localized_summary(content: Course | Lesson) -> str:
    return get_localized_title(content, get_language()).summary
