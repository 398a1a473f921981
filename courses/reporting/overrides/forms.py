from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from courses.assessment.scores.models import Override
from courses.assessment.scores.totals import compute_points
from courses.common.fingerprints import compute_fingerprint
from courses.common.formatting import points
from courses.common.forms import build_comment_field


class OverrideForm(forms.Form):
    def __init__(self, max_points: Decimal, override: Override | None, data: Any = None) -> None:
        super().__init__(data)
        self.stored = (override.fraction, override.comment) if override else None
        # An exercise with 0 points can still be graded correct or incorrect.
        self.max_points = max_points or Decimal(1)
        # The form posts this back, to detect a concurrent change of the override or the points.
        self.state = compute_fingerprint([self.stored, float(self.max_points)])
        if override:
            self.initial = {"points": compute_points(override.fraction, self.max_points), "comment": override.comment}
        self.fields["points"] = forms.DecimalField(
            label=gettext("Points, out of %(points)s") % {"points": points(self.max_points)},
            help_text=gettext("No late penalty is taken from it, and later attempts do not change it."),
            min_value=0,
            max_value=self.max_points,
            decimal_places=2,
        )
        self.fields["comment"] = build_comment_field(_("Comment"), _("The learner sees this beside the mark."))

    @property
    def fraction(self) -> float:
        return abs(float(self.cleaned_data["points"] / self.max_points))

    @property
    def is_removal(self) -> bool:
        return "remove" in self.data

    @property
    def is_stale(self) -> bool:
        """Whether the override or points changed since the form was rendered, other than to the posted values."""
        if self.data.get("seen", self.state) == self.state:
            return False
        if self.is_removal:
            return self.stored is not None
        return not self.is_valid() or self.stored != (self.fraction, self.cleaned_data["comment"])


class DropForm(forms.Form):
    is_dropped = forms.BooleanField(required=False)
    comment = build_comment_field(_("Reason"), _("It is kept in the audit trail."))
