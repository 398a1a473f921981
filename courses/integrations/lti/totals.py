"""The totals to send to a platform: those of the gradebook, once released to learners."""

from collections import defaultdict
from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from courses.assessment.assignments.models import Assignment
from courses.assessment.attempts.models import Submission
from courses.assessment.instances.draws import get_assigned_items, list_items
from courses.assessment.scores.models import Score
from courses.assessment.scores.queries import HAS_SCORE
from courses.assessment.scores.totals import ColumnKey, Total, compute_assignment_total, compute_possible_points
from courses.enrolment.models import Role
from courses.integrations.lti.models import Delivery, LineItem, Member

NO_SCORE = (None, None)


def compute_learner_totals(assignment: Assignment) -> dict[int, Total]:
    """By enrolment ID, for learners with a score on any item of `assignment`."""
    items = list_items(assignment)
    fractions: defaultdict[int, dict[ColumnKey, float]] = defaultdict(dict)
    scores = Score.objects.filter(HAS_SCORE, exercise__in=[item.exercise_id for item in items], item__in=items)
    for enrolment_id, exercise_id, item_id, fraction in scores.values_list("enrolment", "exercise", "item", "fraction"):
        fractions[enrolment_id][exercise_id, item_id] = fraction
    possible = compute_possible_points(assignment, items)
    return {
        enrolment_id: compute_assignment_total(assigned_items, fractions[enrolment_id], possible)
        for enrolment_id, assigned_items in get_assigned_items(assignment, fractions, items).items()
    }


def get_submission_time(assignment: Assignment, enrolment_id: int) -> datetime | None:
    """When the latest submission that counts towards the total was received. None if there are only overrides."""
    scores = Score.objects.filter(
        enrolment=enrolment_id, item__assignment=assignment, item__is_dropped=False, exercise__is_dropped=False
    )
    return Submission.objects.filter(pk__in=scores.values("counted_id")).aggregate(last=Max("received_at"))["last"]


def get_recipients() -> QuerySet[Member]:
    """Platforms reject scores for staff and for departed members."""
    learners = {"role": Role.LEARNER, "enrolment__role": Role.LEARNER}
    return Member.objects.filter(has_left=False, enrolment__is_active=True, **learners)


def plan_deliveries(line_item: LineItem) -> None:
    """Compares every total with its stored delivery, so that no kind of change is missed."""
    # Double-checked locking: of two concurrent workers, the later must read the later scores.
    if not _find_changed_deliveries(line_item):
        return
    with transaction.atomic():
        if LineItem.objects.filter(pk=line_item.pk).select_for_update(no_key=True).first():
            Delivery.objects.bulk_create(
                _find_changed_deliveries(line_item),
                update_conflicts=True,
                unique_fields=["line_item", "member"],
                update_fields=["earned", "possible", "is_sent", "failures", "error", "due_at"],
            )


def _find_changed_deliveries(line_item: LineItem) -> list[Delivery]:
    totals, now = compute_learner_totals(line_item.assignment), timezone.now()
    planned = {row[0]: row[1:] for row in line_item.deliveries.values_list("member", "earned", "possible")}
    changed = []
    for member_id, enrolment_id in get_recipients().filter(link=line_item.link_id).values_list("pk", "enrolment"):
        learner_total = totals.get(enrolment_id)
        score: tuple[Decimal | None, Decimal | None] = (
            (learner_total.earned, learner_total.possible) if learner_total and learner_total.possible else NO_SCORE
        )
        if score != planned.get(member_id, NO_SCORE):
            changed.append(
                Delivery(line_item=line_item, member_id=member_id, earned=score[0], possible=score[1], due_at=now)
            )
    return changed


def get_unsent_deliveries(line_item: LineItem) -> QuerySet[Delivery]:
    return line_item.deliveries.filter(is_sent=False, member__in=get_recipients().filter(link=line_item.link_id))
