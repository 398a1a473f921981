from django import template

from courses.content.models import Course
from courses.integrations.lti.models import Delivery
from courses.integrations.lti.totals import get_recipients

register = template.Library()


@register.simple_tag
def count_failed_deliveries(course: Course) -> int:
    return Delivery.objects.filter(member__in=get_recipients().filter(link__course=course), failures__gt=0).count()
