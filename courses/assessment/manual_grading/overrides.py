"""Overrides scores, and drops exercises from totals."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from courses.accounts.models import User
from courses.assessment.assignments.models import Item
from courses.assessment.instances.draws import ensure_instance
from courses.assessment.instances.models import InstanceItem
from courses.assessment.scores.causes import Cause
from courses.assessment.scores.models import MarkChange, Override, Score
from courses.assessment.scores.queries import HAS_SCORE
from courses.assessment.scores.services import refresh_scores
from courses.assessment.scores.signals import scores_changed
from courses.content.models import Exercise
from courses.enrolment.learners import get_all_learners
from courses.enrolment.locks import lock_enrolments
from courses.enrolment.models import Enrolment


def set_override(
    learner: Enrolment, exercise: Exercise, item: Item | None, fraction: float, comment: str, actor: User | None
) -> None:
    key_fields: dict[str, Any] = {"enrolment": learner, "exercise": exercise, "item": item}
    with lock_enrolments([learner.pk]):
        if item and (instance := ensure_instance(item.assignment, learner.pk)) and not instance.items.filter(item=item):
            raise ValidationError(_("This exercise was not drawn for this learner, so it cannot be given a mark."))
        is_comment_change = Override.objects.filter(**key_fields, fraction=fraction).exclude(comment=comment).exists()
        Override.objects.update_or_create(**key_fields, defaults={"fraction": fraction, "comment": comment})
        refresh_scores([(learner.pk, exercise.pk)], Cause.OVERRIDE, actor, comment)
        if is_comment_change:
            change = {"before": fraction, "after": fraction, "cause": Cause.OVERRIDE, "comment": comment}
            MarkChange.objects.create(**key_fields, **change, actor=actor, changed_at=timezone.now())


def remove_override(learner: Enrolment, exercise: Exercise, item: Item | None, actor: User | None) -> None:
    with lock_enrolments([learner.pk]):
        Override.objects.filter(enrolment=learner, exercise=exercise, item=item).delete()
        refresh_scores([(learner.pk, exercise.pk)], Cause.OVERRIDE_REMOVED, actor)


def set_dropped(exercise: Exercise, item: Item | None, is_dropped: bool, comment: str, actor: User | None) -> None:
    """Drop or restore the exercise in one assignment, or everywhere if `item` is None. Scores are retained."""
    target = Item.objects.filter(pk=item.pk) if item else Exercise.objects.filter(pk=exercise.pk)
    with transaction.atomic():
        if not target.exclude(is_dropped=is_dropped).update(is_dropped=is_dropped):
            return
        items = [item.pk] if item else [None, *exercise.items.filter(is_dropped=False).values_list("pk", flat=True)]
        scores = Score.objects.filter(HAS_SCORE, exercise=exercise).values_list("enrolment", "item", "fraction")
        fractions: dict[tuple[int, int | None], float] = {
            (enrolment_id, item_id): fraction for enrolment_id, item_id, fraction in scores
        }
        cause, field_name = (Cause.DROPPED, "before") if is_dropped else (Cause.RESTORED, "after")
        common_fields = {"exercise": exercise, "cause": cause, "comment": comment, "actor": actor}
        now = timezone.now()
        learner_ids = list(get_all_learners(exercise.course).values_list("pk", flat=True))
        # Learners with no score get a row too, because their possible total changes.
        changes = [
            MarkChange(
                enrolment_id=pk,
                item_id=item_id,
                changed_at=now,
                **common_fields,
                **{field_name: fractions.get((pk, item_id))},
            )
            for item_id in items
            for pk in _get_affected_ids(item_id, learner_ids)
        ]
        MarkChange.objects.bulk_create(changes)
        scores_changed.send(Score, changes=changes)


def _get_affected_ids(item_id: int | None, learner_ids: list[int]) -> list[int]:
    """The learners who have the item. Those without an instance no longer draw it once it is dropped."""
    if item_id is None or not Item.objects.filter(pk=item_id).exclude(pool="").exists():
        return learner_ids
    return list(InstanceItem.objects.filter(item=item_id).values_list("instance__enrolment", flat=True))
