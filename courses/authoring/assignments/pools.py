"""The rules for an assignment's pools, and for changing them once learners have begun."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from string import ascii_uppercase

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from courses.assessment.assignments.models import Assignment
from courses.assessment.scores.models import Score
from courses.enrolment.models import Role

POOL_NAMES = ascii_uppercase


def find_pool_errors(
    draw_counts: Mapping[str, int | None], pools: Mapping[int, str], points: Mapping[int, Decimal]
) -> Iterator[tuple[str, str]]:
    """Yields a pool's name and a message. `pools` and `points` are by exercise id."""
    for pool, draw_count in draw_counts.items():
        member_points = [points[pk] for pk in pools if pools[pk] == pool]
        if not draw_count or draw_count > len(member_points):
            yield pool, _("Give a number from 1 to %(count)d, the size of this pool.") % {"count": len(member_points)}
        if len(set(member_points)) > 1:
            yield pool, _("Give the exercises of a pool the same points, so that everybody has the same maximum.")


def has_learner_work(assignment: Assignment) -> bool:
    """Whether a learner has started an instance, or has a submission or an override."""
    scores = Score.objects.filter(item__assignment=assignment, enrolment__role=Role.LEARNER)
    return assignment.instances.exclude(started_at=None).exists() or scores.exists()


def discard_outdated_draws(stored: Assignment, assignment: Assignment, pools: Mapping[int, str]) -> None:
    """Deletes the instances if the new structure invalidates them. `pools` has every selected exercise's id.

    Raises ValidationError if learners have begun: they would be scored on exercises that they never saw.
    """
    if not (stored.uses_instances or assignment.uses_instances):
        return
    stored_structure = (stored.is_exam, stored.draw_counts, dict(stored.items.values_list("exercise", "pool")))
    if stored_structure == (assignment.is_exam, assignment.draw_counts, pools):
        return
    if has_learner_work(stored):
        raise ValidationError(
            _(
                "Nothing was saved. Learners have begun, so the exercises and pools cannot change, and a time limit "
                "cannot be added or removed. To leave an exercise out of the totals, drop it."
            )
        )
    stored.instances.all().delete()
