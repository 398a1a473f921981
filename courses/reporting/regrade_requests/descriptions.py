"""Describes an acceptance to staff."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from courses.assessment.submissions.models import Acceptance
from courses.content.queries import load_question
from grading.acceptances import AcceptanceRule
from grading.core.verdicts import SINGLE_PART
from grading.feedback import get_diagnosis_label


@dataclass(frozen=True)
class AcceptanceDescription:
    target: str  # the ids of the part and its blank or check; empty for a whole exercise
    title: str
    scope: str


def describe_acceptance(acceptance: Acceptance) -> AcceptanceDescription:
    rule = AcceptanceRule.deserialize(acceptance.rule_json)
    target = " / ".join(name for name in (rule.part_id, rule.check_id) if name and name != SINGLE_PART)
    if method := rule.parameters.get("method"):
        title = _("The method “%(method)s”") % {"method": method}
    elif rule.diagnosis:
        details = ", ".join(str(value) for value in rule.parameters.values() if not isinstance(value, bool))
        label = get_diagnosis_label(rule.diagnosis) + (f" ({details})" if details else "")
        title = _("The diagnosis “%(diagnosis)s”") % {"diagnosis": label}
    elif load_question(acceptance.question_id).get_part(rule.part_id).kind.runs_code:
        title = _("This exact code")
    else:
        title = _("The answer “%(answer)s”") % {"answer": rule.answer}
    scope = _("In every variant.") if rule.diagnosis else _("In this variant, and in any other with the same key.")
    return AcceptanceDescription(target, title, scope)
