from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext as _

register = template.Library()

MAX_ODDS = 1_000_000


@register.filter(name="odds")
def format_odds(probability: float) -> str:
    """`probability` is an estimate, so it is shown to one significant digit."""
    if probability > 0.5:
        return _("Most of the time")
    count = MAX_ODDS if probability * MAX_ODDS < 1 else int(float(f"{1 / probability:.1g}"))
    message = _("Less than 1 in %(count)s") if count == MAX_ODDS else _("1 in %(count)s")
    return message % {"count": number_format(count, force_grouping=True)}
