"""Queries of the audit trail, newest first."""

from typing import Any

from django.db.models import QuerySet

from courses.assessment.scores.causes import Cause, get_cause_label
from courses.assessment.scores.models import MarkChange
from courses.content.models import Course
from courses.enrolment.learners import get_all_learners
from courses.enrolment.models import Enrolment
from courses.reporting.changes import ChangeViewModel, build_change_view_models

CHANGES_PER_PAGE = 100
ALL_CAUSES = "all"


def get_labelled_changes(
    course: Course, changes: QuerySet[MarkChange], limit: int
) -> list[tuple[ChangeViewModel, str]]:
    # Sorting only the ids restricts the joins to the displayed rows.
    newest_ids = changes.order_by("-pk").values("pk")[:limit]
    rows = list(MarkChange.objects.filter(pk__in=newest_ids).select_related("enrolment", "actor").order_by("-pk"))
    return list(zip(build_change_view_models(course, rows), (get_cause_label(row.cause) for row in rows), strict=True))


def build_audit_context(course: Course, learner: Enrolment | None, cause: str, before_id: int | None) -> dict[str, Any]:
    """An empty `cause` excludes routine grading. Keyset pagination keeps pages stable as rows are added."""
    changes = MarkChange.objects.filter(enrolment__in=[learner] if learner else get_all_learners(course))
    if cause in Cause.values:
        changes = changes.filter(cause=cause)
    elif cause != ALL_CAUSES:
        changes = changes.exclude(cause=Cause.SUBMISSION)
    entries = get_labelled_changes(
        course, changes.filter(pk__lt=before_id) if before_id else changes, CHANGES_PER_PAGE + 1
    )
    return {
        "learner": learner,
        "cause": cause,
        "causes": Cause.choices,
        "changes": entries[:CHANGES_PER_PAGE],
        "is_first_page": not before_id,
        "older": entries[CHANGES_PER_PAGE - 1][0].row.pk if len(entries) > CHANGES_PER_PAGE else None,
    }
