"""Saves and deletes assignments, in one transaction with the affected scores."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, RestrictedError
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.assignments.models import Allotment, Assignment, Item
from courses.assessment.attempts.models import Submission
from courses.assessment.exams.deadlines import refresh_deadlines
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.assessment.scores.queries import HAS_SCORE
from courses.assessment.scores.services import refresh_scores
from courses.assessment.scores.signals import scores_changed
from courses.authoring.assignments.pools import discard_outdated_draws
from courses.enrolment.locks import lock_course_enrolments
from courses.enrolment.models import Role

# The fields on which a score can depend.
POLICY_FIELDS = ["due_at", "late_days", "late_percent_per_day", "max_attempts", "counting"]


def get_items_in_use(assignment: Assignment) -> QuerySet[Item]:
    submitted, overridden = (Exists(model.objects.filter(item=OuterRef("pk"))) for model in (Submission, Override))
    return assignment.items.filter(submitted | overridden)


def save_assignment(
    assignment: Assignment, points: Mapping[int, Decimal], actor: User | None, pools: Mapping[int, str] | None = None
) -> int:
    """Returns the number of learners' scores changed. `points`, in display order, and `pools` are by exercise id."""
    pools = dict.fromkeys(points, "") | dict(pools or {})
    started_at = timezone.now()
    with transaction.atomic(), lock_course_enrolments(assignment.course_id):
        stored_assignment = Assignment.objects.select_for_update(no_key=True).filter(pk=assignment.pk).first()
        if stored_assignment:
            discard_outdated_draws(stored_assignment, assignment, pools)
        assignment.save()
        _delete_items(assignment, assignment.items.exclude(exercise__in=points))
        point_changes = _set_items(assignment, points, pools)
        if stored_assignment and stored_assignment.uses_variants != assignment.uses_variants:
            submitter_ids = Submission.objects.filter(item__assignment=assignment).values("enrolment")
            starter_ids = assignment.instances.exclude(deadline_at=None).values("enrolment")
            allotments = Allotment.objects.filter(assignment=assignment)
            allotments.exclude(enrolment__in=submitter_ids).exclude(enrolment__in=starter_ids).delete()
        refresh_deadlines(assignment, started_at)
        if stored_assignment and any(
            getattr(stored_assignment, field_name) != getattr(assignment, field_name) for field_name in POLICY_FIELDS
        ):
            pairs = Score.objects.filter(item__assignment=assignment).values_list("enrolment", "exercise")
            refresh_scores(pairs, Cause.RULES, actor)
        _record_point_changes(point_changes, actor)
        changes = MarkChange.objects.filter(item__assignment=assignment, cause=Cause.RULES, changed_at__gte=started_at)
        return changes.filter(enrolment__role=Role.LEARNER).values("enrolment", "item").distinct().count()


def delete_assignment(assignment: Assignment) -> None:
    with transaction.atomic(), lock_course_enrolments(assignment.course_id):
        if assignment.instances.exclude(deadline_at=None).exists():
            raise ValidationError(_("Learners have started this exam, so it cannot be deleted. Unpublish it instead."))
        _delete_items(assignment, assignment.items.all())
        assignment.delete()


def _delete_items(assignment: Assignment, items: QuerySet[Item]) -> None:
    in_use_error = ValidationError(
        _("Work that has been submitted or marked is never deleted. Drop the exercise, or unpublish the assignment.")
    )
    if get_items_in_use(assignment).filter(pk__in=items).exists():
        raise in_use_error
    try:
        items.delete()
    except RestrictedError as error:
        raise in_use_error from error


def _set_items(
    assignment: Assignment, points: Mapping[int, Decimal], pools: Mapping[int, str]
) -> list[tuple[Item, Decimal]]:
    """Returns the items whose points changed, each with its previous points."""
    stored_points = dict(assignment.items.values_list("exercise", "points"))
    items = [
        Item(
            assignment=assignment,
            exercise_id=exercise_id,
            position=position,
            points=item_points,
            pool=pools[exercise_id],
        )
        for position, (exercise_id, item_points) in enumerate(points.items())
    ]
    Item.objects.bulk_create(
        items,
        update_conflicts=True,
        unique_fields=["assignment", "exercise"],
        update_fields=["position", "points", "pool"],
    )
    return [
        (item, old_points)
        for item in items
        if (old_points := stored_points.get(item.exercise_id, item.points)) != item.points
    ]


def _record_point_changes(point_changes: Iterable[tuple[Item, Decimal]], actor: User | None) -> None:
    """A score's fraction is unchanged, but the points earned change, so the audit trail needs a row."""
    changes = []
    for item, old_points in point_changes:
        placeholders = {"old": f"{old_points.normalize():f}", "new": f"{item.points.normalize():f}"}
        comment = _("Its points went from %(old)s to %(new)s.") % placeholders
        common_fields = {"exercise_id": item.exercise_id, "item": item, "cause": Cause.RULES, "comment": comment}
        common_fields |= {"points_before": old_points, "points_after": item.points}
        # Earlier rows would otherwise be displayed at the new value.
        MarkChange.objects.filter(item=item, points_before=None).update(
            points_before=old_points, points_after=old_points
        )
        changes += [
            MarkChange(
                enrolment_id=enrolment_id,
                before=fraction,
                after=fraction,
                actor=actor,
                changed_at=timezone.now(),
                **common_fields,
            )
            for enrolment_id, fraction in Score.objects.filter(HAS_SCORE, item=item).values_list(
                "enrolment", "fraction"
            )
        ]
    if changes:
        MarkChange.objects.bulk_create(changes)
        scores_changed.send(Score, changes=changes)
