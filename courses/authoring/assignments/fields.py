"""A form field for times in the course's time zone."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext as _

INPUT_FORMAT = "%Y-%m-%dT%H:%M"
VALID_YEARS = range(2000, 2200)


class LocalTimeField(forms.DateTimeField):
    """Parses in the active time zone. Unchanged input returns `stored` exactly, even in an ambiguous hour."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format=INPUT_FORMAT)
    stored: datetime | None = None

    def to_python(self, value: Any) -> datetime | None:
        if value in self.empty_values:
            return None
        if self.stored and value == timezone.localtime(self.stored).strftime(INPUT_FORMAT):
            return self.stored
        try:
            parsed_time = datetime.fromisoformat(value.strip())
        except ValueError as error:
            raise forms.ValidationError(self.error_messages["invalid"], code="invalid") from error
        if parsed_time.year not in VALID_YEARS:
            raise forms.ValidationError(_("Check the year: it reads %(year)d.") % {"year": parsed_time.year})
        return (
            parsed_time if parsed_time.tzinfo else _localize_time(parsed_time, timezone.get_current_timezone())
        ).astimezone(UTC)


def _localize_time(naive_time: datetime, zone: tzinfo) -> datetime:
    first, second = (naive_time.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.timestamp() == second.timestamp():
        return first
    if first.timestamp() > second.timestamp():
        message = _("There is no %(time)s on that day in %(zone)s, because the clocks go forward. Choose another time.")
    else:
        message = _("%(time)s comes twice on that day in %(zone)s, because the clocks go back. Choose another time.")
    raise forms.ValidationError(message % {"time": f"{naive_time:%H:%M}", "zone": zone})
