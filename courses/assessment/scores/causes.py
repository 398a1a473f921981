from django.db import models
from django.utils.translation import gettext_lazy as _

SUBMISSION_CAUSE = "submission"  # the cause in the audit trail


class Cause(models.TextChoices):
    """The cause of a score change, with its label in the audit trail."""

    SUBMISSION = SUBMISSION_CAUSE, _("A submission was marked")
    MANUAL_GRADING = "written", _("A written answer was marked")
    MANUAL_COMMENT = "written-comment", _("The comment on a written answer changed")
    REGRADE = "remarking", _("Regraded")
    ACCEPTANCE = "acceptance", _("An answer was accepted for everybody")
    ACCEPTANCE_WITHDRAWN = "acceptance-withdrawn", _("An accepted answer was withdrawn")
    OVERRIDE = "override", _("Overridden")
    OVERRIDE_REMOVED = "override-removed", _("Override removed")
    DROPPED = "dropped", _("The exercise was dropped")
    RESTORED = "restored", _("The exercise was restored")
    EXTENSION = "extension", _("An extension changed")
    RULES = "rules", _("The assignment's rules changed")
    DEADLINE_MINUTE = "deadline-minute", _("Work in the deadline's own minute now counts as on time")
    REBUILT = "rebuilt", _("Scores were recalculated")


def get_cause_label(cause: str) -> str:
    return str(Cause(cause).label) if cause in Cause.values else cause
