"""Signal receivers that schedule sending scores to the platform."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from courses.assessment.assignments.models import Assignment, Extension, Item
from courses.assessment.scores.models import MarkChange
from courses.assessment.scores.signals import scores_changed
from courses.integrations.lti.models import LineItem
lazy from courses.integrations.lti.schedule import enqueue_item_scores, enqueue_scores

# Runs after the commit, so it cannot delay or fail a submission. The hourly sync recovers a lost call.


@receiver(scores_changed)
def _handle_score_change(changes: list[MarkChange], **details: Any) -> None:
    if item_ids := {change.item_id for change in changes if change.item_id}:
        transaction.on_commit(lambda: enqueue_item_scores(item_ids), robust=True)


@receiver([post_save, post_delete], sender=Extension)
@receiver([post_save, post_delete], sender=Item)
@receiver(post_save, sender=Assignment)
def _handle_policy_change(instance: Assignment | Item | Extension, **details: Any) -> None:
    assignment_id = instance.pk if isinstance(instance, Assignment) else instance.assignment_id
    transaction.on_commit(lambda: enqueue_scores(LineItem.objects.filter(assignment=assignment_id)), robust=True)
