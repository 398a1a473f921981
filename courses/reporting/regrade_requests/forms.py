from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from courses.assessment.submissions.models import Acceptance
from courses.common.fingerprints import compute_fingerprint
from courses.common.forms import build_comment_field


def get_proposal_id(proposal: Acceptance) -> str:
    """Derived from the rule, so that a form from before a regrade cannot select another rule."""
    return compute_fingerprint(proposal.rule_json)[:16]


class ReplyForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reply"] = build_comment_field(_("Reply"), _("The learner sees this. It changes no mark."))
        self.fields["reply"].required = True


class AcceptanceForm(forms.Form):
    proposal = forms.ChoiceField(
        error_messages={"invalid_choice": _("This answer has been regraded meanwhile. Look at it again.")}
    )
    reason = build_comment_field(
        _("Reason"), _("It is kept in the audit trail, and is the reply to every request that this settles.")
    )

    def __init__(self, proposals: Sequence[Acceptance], data: Any = None) -> None:
        super().__init__(data)
        self._proposals_by_id = {get_proposal_id(proposal): proposal for proposal in proposals}
        self.fields["proposal"].choices = [(key, key) for key in self._proposals_by_id]  # type: ignore[attr-defined]

    def clean_proposal(self) -> Acceptance:
        return self._proposals_by_id[self.cleaned_data["proposal"]]
