"""The policy and disclosure of an exercise for one learner, in an assignment or as practice."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from courses.assessment.assignments.models import Assignment, Extension, Item, Release
from courses.assessment.assignments.variants import (
    assign_variants,
    get_practice_pool,
    get_variant_zero_groups,
    has_fixed_answer,
    has_fixed_part,
    select_variant,
)
from courses.assessment.instances.models import AssignmentInstance, InstanceItem
from courses.assessment.policy.closing_times import get_latest_due_times
from courses.assessment.policy.rules import (
    PRACTICE_POLICY,
    AssignmentPolicy,
    Disclosure,
    build_policy,
    get_disclosure,
    get_feedback_release,
    is_assigned,
)
from courses.common.sql import select_instances, select_values
from courses.content.models import Exercise
from courses.content.queries import load_question
from courses.enrolment.models import Enrolment


@dataclass(frozen=True)
class AssignmentState:
    """An assignment as it applies to one learner now."""

    assignment: Assignment
    policy: AssignmentPolicy
    disclosure: Disclosure
    is_extended: bool
    instance: AssignmentInstance | None = None
    is_running: bool = False  # the learner's exam has started and not ended

    @property
    def has_started(self) -> bool:
        return bool(self.instance and self.instance.started_at)

    @cached_property
    def instance_items(self) -> dict[int, InstanceItem]:
        """By item id."""
        rows = select_instances(InstanceItem, instance_id=[self.instance.pk]) if self.instance else []
        return {row.item_id: row for row in rows}


@dataclass(frozen=True)
class PracticeLock:
    """Blocks practice that would disclose the answer to an open assignment."""

    assignment: Assignment
    covers_variants: bool  # False locks only variant 0


@dataclass(frozen=True)
class ExerciseContext:
    enrolment: Enrolment
    exercise: Exercise
    item: Item | None = None
    policy: AssignmentPolicy = PRACTICE_POLICY
    disclosure: Disclosure = Disclosure()  # noqa: RUF009
    practice_lock: PracticeLock | None = None
    is_hidden: bool = False  # no page may show the learner this exercise, or their answers to it
    instance_item: InstanceItem | None = None  # only while the learner's exam is running

    @property
    def item_id(self) -> int | None:
        return self.item.pk if self.item else None

    @property
    def question_id(self) -> int | None:
        """The question of a running exam, which need not be the variant's current one."""
        return self.instance_item.question_id if self.instance_item else None

    def is_locked(self, variant: int) -> bool:
        return self.practice_lock is not None and (variant == 0 or self.practice_lock.covers_variants)


def get_assignment_states(
    enrolment: Enrolment, assignments: Collection[Assignment], now: datetime
) -> dict[int, AssignmentState]:
    """By assignment id. An inactive learner's extension still delays release, since they may be reactivated."""
    extensions = select_instances(Extension, assignment_id=[assignment.pk for assignment in assignments])
    learner_extensions = {row.assignment_id: row for row in extensions if row.enrolment_id == enrolment.pk}
    latest_due_times = get_latest_due_times(assignments, extensions, now)
    instance_rows = select_instances(
        AssignmentInstance,
        assignment_id=[assignment.pk for assignment in assignments if assignment.uses_instances],
        enrolment_id=[enrolment.pk],
    )
    instances = {instance.assignment_id: instance for instance in instance_rows}
    time_zone = enrolment.course.time_zone
    states = {}
    for assignment in assignments:
        policy = build_policy(assignment, learner_extensions.get(assignment.pk), time_zone)
        disclosure = get_disclosure(assignment, latest_due_times.get(assignment.pk), time_zone, now)
        instance = instances.get(assignment.pk)
        is_running = instance is not None and instance.is_running(now)
        is_extended = policy.due_at != assignment.due_at
        states[assignment.pk] = AssignmentState(assignment, policy, disclosure, is_extended, instance, is_running)
    return states


def is_visible(enrolment: Enrolment, assignment: Assignment, now: datetime) -> bool:
    """Whether the assignment's exercises and submissions may be shown to `enrolment`."""
    return enrolment.is_staff or is_assigned(assignment, now)


def build_assessed_context(enrolment: Enrolment, item: Item, state: AssignmentState) -> ExerciseContext:
    if enrolment.is_staff:
        return ExerciseContext(enrolment, item.exercise, item)
    context = ExerciseContext(enrolment, item.exercise, item, state.policy, state.disclosure)
    assignment, instance_item = state.assignment, state.instance_items.get(item.pk)
    if state.is_running and instance_item:
        return replace(context, instance_item=instance_item)
    is_undrawn = assignment.uses_instances and not (instance_item and state.has_started)
    # A learner who has finished an exam must not be able to show it to those who have not.
    is_embargoed = assignment.is_exam and not state.disclosure.has_closed
    return replace(context, is_hidden=True) if is_undrawn or is_embargoed or item.exercise.is_exam_only else context


def build_practice_contexts(
    enrolment: Enrolment, exercises: Sequence[Exercise], now: datetime
) -> list[ExerciseContext]:
    if enrolment.is_staff:
        return [ExerciseContext(enrolment, exercise) for exercise in exercises]
    open_assignments = _get_open_assignments(enrolment, exercises, now)
    originals = get_variant_zero_groups(enrolment) if open_assignments else set()
    return [
        _build_practice_context(enrolment, exercise, open_assignments.get(exercise.pk, []), originals)
        for exercise in exercises
    ]


def build_exercise_context(
    enrolment: Enrolment, exercise: Exercise, item: Item | None, now: datetime
) -> ExerciseContext:
    if item is None:
        return build_practice_contexts(enrolment, [exercise], now)[0]
    return build_assessed_context(
        enrolment, item, get_assignment_states(enrolment, [item.assignment], now)[item.assignment_id]
    )


def _get_open_assignments(
    enrolment: Enrolment, exercises: Sequence[Exercise], now: datetime
) -> dict[int, list[Assignment]]:
    """By exercise id, the assignments that still accept submissions from any learner."""
    ids = [exercise.pk for exercise in exercises]
    items = select_values(Item, ["assignment_id", "exercise_id"], exercise_id=ids, is_dropped=[False])
    assignments = select_instances(Assignment, id={assignment_id for assignment_id, _ in items})
    states = get_assignment_states(
        enrolment, [assignment for assignment in assignments if is_visible(enrolment, assignment, now)], now
    )
    assignments_by_exercise = defaultdict(list)
    for assignment_id, exercise_id in sorted(items):
        state = states.get(assignment_id)
        if state and not state.disclosure.has_closed:
            assignments_by_exercise[exercise_id].append(state.assignment)
    return assignments_by_exercise


def _build_practice_context(
    enrolment: Enrolment, exercise: Exercise, assignments: list[Assignment], originals: set[tuple[int, str]]
) -> ExerciseContext:
    if exercise.is_exam_only:
        return ExerciseContext(enrolment, exercise, disclosure=Disclosure(hints=False, solution=False), is_hidden=True)
    if not assignments:
        return ExerciseContext(enrolment, exercise)
    unvaried = [
        assignment
        for assignment in assignments
        if not assignment.uses_variants or (assignment.pk, exercise.variant_group) in originals
    ]
    withholding = [assignment for assignment in assignments if get_feedback_release(assignment) != Release.AT_ONCE]
    if exercise.variant_count == 0 or has_fixed_answer(enrolment.course, exercise):
        practice_lock: PracticeLock | None = PracticeLock(assignments[0], covers_variants=True)
    elif withholding and has_fixed_part(enrolment.course, exercise):
        practice_lock = PracticeLock(withholding[0], covers_variants=True)
    else:
        practice_lock = PracticeLock(unvaried[0], covers_variants=False) if unvaried else None
    # A worked solution discloses the method, and the correct option of any part that does not vary.
    shows_hints = all(assignment.shows_hints and not assignment.is_exam for assignment in assignments)
    disclosure = Disclosure(hints=shows_hints, solution=False)
    return ExerciseContext(enrolment, exercise, disclosure=disclosure, practice_lock=practice_lock)


def get_learner_variants(exercise_contexts: list[ExerciseContext]) -> list[int]:
    """All contexts are of one assignment, or of practice. A locked variant is replaced by a practice variant."""
    if not exercise_contexts:
        return []
    if exam_question_ids := [context.question_id for context in exercise_contexts if context.question_id]:
        return [load_question(question_id).variant for question_id in exam_question_ids]
    enrolment, item = exercise_contexts[0].enrolment, exercise_contexts[0].item
    variants = assign_variants(
        enrolment,
        [exercise_context.exercise for exercise_context in exercise_contexts],
        item.assignment if item else None,
    )
    return [
        select_variant(enrolment, exercise_context.exercise, get_practice_pool(exercise_context.exercise))
        if exercise_context.is_locked(variant)
        else variant
        for exercise_context, variant in zip(exercise_contexts, variants, strict=True)
    ]
