"""Variant assignment. The practice and assessed pools are disjoint."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from courses.assessment.assignments.models import Allotment, Assignment
from courses.common.sql import select_values
from courses.content.models import Course, Exercise, StoredQuestion
from courses.content.queries import load_question
from courses.enrolment.models import Enrolment
from grading.questions import ASSESSED_BASE


def get_practice_pool(exercise: Exercise) -> range:
    return range(1, exercise.variant_count + 1)


def get_assessed_pool(exercise: Exercise) -> range:
    return range(ASSESSED_BASE + 1, ASSESSED_BASE + exercise.variant_count + 1)


def select_variant(enrolment: Enrolment, exercise: Exercise, pool: range, used_variants: Collection[int] = ()) -> int:
    """Select a variant deterministically, excluding `used_variants` unless that empties the pool."""
    choices = [variant for variant in pool if variant not in used_variants] or pool or [0]
    digest = hashlib.sha256(f"{enrolment.course.secret} {enrolment.pk} {exercise.variant_group}".encode()).digest()
    return choices[int.from_bytes(digest) % len(choices)]


def assign_variants(enrolment: Enrolment, exercises: Sequence[Exercise], assignment: Assignment | None) -> list[int]:
    """Return the learner's variant of each exercise, storing it on first use."""
    assignment_id = assignment.pk if assignment else None
    rows = select_values(Allotment, ["assignment_id", "variant_group", "variant"], enrolment_id=[enrolment.pk])
    variants_by_group = {
        group: variant for row_assignment_id, group, variant in rows if row_assignment_id == assignment_id
    }
    variants, new_rows = [], []
    for exercise in exercises:
        group = exercise.variant_group
        pool = get_assessed_pool(exercise) if assignment else get_practice_pool(exercise)
        is_varied = assignment.uses_variants if assignment else exercise.varies_in_lesson
        if group not in variants_by_group and (assignment or is_varied):
            used_variants = [variant for _, row_group, variant in rows if row_group == group]
            variants_by_group[group] = select_variant(enrolment, exercise, pool, used_variants) if is_varied else 0
            new_rows.append(
                Allotment(
                    enrolment=enrolment, assignment=assignment, variant_group=group, variant=variants_by_group[group]
                )
            )
        variant = variants_by_group.get(group, 0)
        # A removed practice variant is reassigned. An assessed one is retained, with its last stored question.
        is_retained = variant == 0 or variant in pool or (assignment and _is_built(exercise, variant))
        variants.append(variant if is_retained else select_variant(enrolment, exercise, pool))
    Allotment.objects.bulk_create(new_rows, ignore_conflicts=True)
    return variants


def _is_built(exercise: Exercise, variant: int) -> bool:
    """A retired exercise has no questions for variants added to its group after retirement."""
    return not exercise.is_retired or bool(get_question_ids([(exercise.pk, variant)]))


def advance_practice_variant(enrolment: Enrolment, exercise: Exercise, variant: int) -> None:
    """Assign the practice variant after `variant`, wrapping around."""
    next_variant = variant + 1 if variant < exercise.variant_count else int(exercise.varies_in_lesson)
    Allotment.objects.update_or_create(
        enrolment=enrolment, assignment=None, variant_group=exercise.variant_group, defaults={"variant": next_variant}
    )


def get_variant_zero_groups(enrolment: Enrolment) -> set[tuple[int, str]]:
    """The (assignment id, variant group) pairs in which the learner has variant 0, the original data."""
    return set(select_values(Allotment, ["assignment_id", "variant_group"], enrolment_id=[enrolment.pk], variant=[0]))


def get_question_ids(keys: Collection[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """By (exercise id, variant), the id of the current question, or else of the most recent one."""
    rows = select_values(
        StoredQuestion,
        ["is_current", "id", "exercise_id", "variant"],
        exercise_id={exercise_id for exercise_id, _ in keys},
        variant={variant for _, variant in keys},
    )
    return {(exercise_id, variant): pk for _, pk, exercise_id, variant in sorted(rows)}


def get_question_id(exercise_id: int, variant: int) -> int:
    return get_question_ids([(exercise_id, variant)])[exercise_id, variant]


def has_fixed_answer(course: Course, exercise: Exercise) -> bool:
    """Whether all variants have the same correct answer, as with code, a formula or most choices."""
    return all(is_fixed for _, is_fixed in _classify_parts(course.secret, course.version, exercise.pk))


def has_fixed_part(course: Course, exercise: Exercise) -> bool:
    """Whether an automatically graded part has the same correct answer in all variants."""
    return any(
        is_fixed and not is_manual
        for is_manual, is_fixed in _classify_parts(course.secret, course.version, exercise.pk)
    )


@lru_cache(maxsize=4096)
def _classify_parts(secret: str, version: int, exercise_id: int) -> tuple[tuple[bool, bool], ...]:
    """For each part, whether it is graded manually, and whether all variants have the same correct answer."""
    ids = get_question_ids([(exercise_id, variant) for variant in (0, 1, ASSESSED_BASE + 1)])
    answers = defaultdict(set)
    for question_id in ids.values():
        for part in load_question(question_id).parts:
            correct_answer = None if part.kind.runs_code else next(iter(part.kind.generate_samples(part.key))).answer
            answers[part.id, part.kind.needs_manual_grading].add(correct_answer)
    return tuple((is_manual, len(correct_answers) == 1) for (_, is_manual), correct_answers in answers.items())
