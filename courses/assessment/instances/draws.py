"""Which items of an assignment each learner has, and in which order."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter

from courses.assessment.assignments.models import Assignment, Item
from courses.assessment.instances.models import AssignmentInstance, InstanceItem
from courses.common.sql import insert_instance, insert_rows, select_instances
from courses.content.models import Exercise
from courses.enrolment.locks import lock_enrolments


def list_items(assignment: Assignment) -> list[Item]:
    """All the items, with their exercises, in the author's order."""
    items = sorted(select_instances(Item, assignment_id=[assignment.pk]), key=attrgetter("position", "pk"))
    exercises = {row.pk: row for row in select_instances(Exercise, id=[item.exercise_id for item in items])}
    for item in items:
        item.assignment, item.exercise = assignment, exercises[item.exercise_id]
    return items


def get_assigned_items(
    assignment: Assignment, enrolment_ids: Collection[int], items: Sequence[Item] | None = None
) -> dict[int, list[Item]]:
    """By enrolment id, the learner's items in display order. Writes nothing.

    A learner without an instance gets the items that `ensure_instance` would draw now. `items` is the result of
    `list_items`, if the caller has it.
    """
    items = list_items(assignment) if items is None else items
    stored: defaultdict[int, list[Item]] = defaultdict(list)
    if assignment.uses_instances:
        items_by_id = {item.pk: item for item in items}
        rows = InstanceItem.objects.filter(instance__assignment=assignment, item__in=items_by_id).order_by("position")
        if len(enrolment_ids) == 1:
            rows = rows.filter(instance__enrolment__in=enrolment_ids)
        for enrolment_id, item_id in rows.values_list("instance__enrolment", "item"):
            stored[enrolment_id].append(items_by_id[item_id])
    return {pk: stored.get(pk) or draw_items(assignment, pk, items) for pk in enrolment_ids}


def draw_items(assignment: Assignment, seed: int | str, items: Sequence[Item]) -> list[Item]:
    """A deterministic, uniform draw for `seed`, usually an enrolment id. Dropped items are drawn last."""
    if not (assignment.draw_counts or assignment.is_shuffled):
        return list(items)

    def get_rank(purpose: str, item: Item) -> bytes:
        return hashlib.sha256(f"{assignment.course.secret} {purpose} {seed} {item.pk}".encode()).digest()

    excluded_ids: set[int] = set()
    for pool, draw_count in assignment.draw_counts.items():
        members = [item for item in items if item.pool == pool]
        members.sort(key=lambda item: (not item.is_counted, get_rank("draw", item)))
        excluded_ids.update(item.pk for item in members[draw_count:])
    drawn = [item for item in items if item.pk not in excluded_ids]
    if not assignment.is_shuffled:
        return drawn
    # Exercises that share a draw of data (`same_as`) may refer to each other, so they stay together and in order.
    leaders = {item.exercise.variant_group: item for item in reversed(drawn)}
    return sorted(drawn, key=lambda item: get_rank("order", leaders[item.exercise.variant_group]))


def find_instance(assignment_id: int, enrolment_id: int) -> AssignmentInstance | None:
    instances = select_instances(AssignmentInstance, assignment_id=[assignment_id], enrolment_id=[enrolment_id])
    return instances[0] if instances else None


def ensure_instance(
    assignment: Assignment, enrolment_id: int, items: Sequence[Item] | None = None
) -> AssignmentInstance | None:
    """Store the learner's draw, so that it no longer changes. Starts no clock. None unless `uses_instances`."""
    if not assignment.uses_instances:
        return None
    with lock_enrolments([enrolment_id]):
        if instance := find_instance(assignment.pk, enrolment_id):
            return instance
        instance = AssignmentInstance(assignment=assignment, enrolment_id=enrolment_id)
        insert_instance(instance)
        insert_rows(
            InstanceItem,
            [
                {"instance_id": instance.pk, "item_id": item.pk, "position": position}
                for position, item in enumerate(draw_items(assignment, enrolment_id, items or list_items(assignment)))
            ],
        )
        return instance
