"""Variant assignments are stored by group, so they must be migrated when an exercise's `same_as` changes."""

from dataclasses import dataclass, field

from courses.assessment.assignments.models import Allotment, Item
from courses.assessment.loading.renames import Renames
from courses.content.models import Course
from courses.content.source import CourseSource

VariantKey = tuple[int, int | None, str]  # (enrolment id, assignment id or None for practice, group)


@dataclass(frozen=True)
class RegroupingPlan:
    copied: list[Allotment] = field(default_factory=list)
    superseded: list[int] = field(default_factory=list)  # ids of stale assignments in the target group
    # By exercise: the variants that a learner loses because they already have another in the target group.
    lost_variants: dict[str, set[int]] = field(default_factory=dict)

    def save(self) -> None:
        Allotment.objects.filter(pk__in=self.superseded).delete()
        Allotment.objects.bulk_create(self.copied, ignore_conflicts=True)


def plan_regrouping(course: Course, source: CourseSource, unsaved_renames: Renames | None = None) -> RegroupingPlan:
    """Must be called before the exercises are written."""
    rename = (unsaved_renames or Renames()).get_new_slug
    old_groups = {rename(slug): rename(group) for slug, group in course.exercises.values_list("slug", "variant_group")}
    moves = {
        slug: exercise.group
        for slug, exercise in source.exercises.items()
        if old_groups.get(slug, exercise.group) != exercise.group
    }
    plan = RegroupingPlan()
    if not moves:
        return plan
    items = Item.objects.filter(exercise__course=course).values_list("exercise__slug", "assignment")
    assigned = {(rename(slug), assignment) for slug, assignment in items}
    # A group keeps its variant numbers wherever an exercise that stays in it is in use.
    fixed_groups: set[tuple[int | None, str]] = {
        (None, group) for slug, group in old_groups.items() if slug not in moves
    }
    fixed_groups |= {(assignment, old_groups[slug]) for slug, assignment in assigned if slug not in moves}
    groups = {*moves.values(), *(old_groups[slug] for slug in moves)}
    groups |= {group for group in course.exercises.values_list("variant_group", flat=True) if rename(group) in groups}
    rows = {
        (row.enrolment_id, row.assignment_id, rename(row.variant_group)): row
        for row in Allotment.objects.filter(enrolment__course=course, variant_group__in=groups)
    }
    variants: dict[VariantKey, int] = {key: row.variant for key, row in rows.items() if key[1:] in fixed_groups}
    for slug, group in moves.items():
        for (enrolment, assignment, old_group), row in rows.items():
            if old_group != old_groups[slug] or (assignment and (slug, assignment) not in assigned):
                continue
            key = (enrolment, assignment, group)
            # In practice, a missing row means variant 0, which the exercises that stay in the group must keep.
            if key not in variants and (assignment or key[1:] not in fixed_groups):
                variants[key] = row.variant
                plan.superseded.extend([rows[key].pk] if key in rows else [])
                plan.copied.append(
                    Allotment(
                        enrolment_id=enrolment, assignment_id=assignment, variant_group=group, variant=row.variant
                    )
                )
            if variants.get(key, 0) != row.variant:
                plan.lost_variants.setdefault(slug, set()).add(row.variant)
    return plan
