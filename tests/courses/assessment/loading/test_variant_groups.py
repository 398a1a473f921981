import pytest

from courses.assessment.loading.loader import load_course, plan_load
from tests.support.factories import get_assigned_question, make_assignment, make_enrolment
from tests.support.small_course import read_small_course, replace_in_file

EXERCISES = "poisson/exercises.yaml"
OWN_DRAWS, SHARED_DRAWS = "variants: {count: 3, data: resample}", "variants: {same_as: rate-ratio}"
JOINED = replace_in_file(read_small_course(), EXERCISES, OWN_DRAWS, SHARED_DRAWS)


def get_variants_and_tables(learners, item):
    return [
        (question.variant, question.tables)
        for question in (get_assigned_question(learner, item) for learner in learners)
    ]


def get_variant_numbers(learners, item):
    return [variant for variant, _tables in get_variants_and_tables(learners, item)]


def create_learners_and_items(course, *slugs):
    """Twelve learners, so that random reassignment among three variants is unlikely to match for all."""
    return [make_enrolment(course) for _ in range(12)], make_assignment(course, *slugs).items.order_by("position")


def test_an_exercise_that_leaves_a_group_keeps_each_learners_data(course):
    load_course(JOINED, course)
    learners, items = create_learners_and_items(course, "poisson/rate-ratio", "poisson/steps")
    before = [get_variants_and_tables(learners, item) for item in items.all()]
    assert not any(change.data_changed for change in plan_load(read_small_course(), course).keys)
    load_course(read_small_course(), course)
    assert [get_variants_and_tables(learners, item) for item in items.all()] == before


def test_an_exercise_that_joins_one_outside_the_assignment_keeps_each_learners_number(course):
    learners, items = create_learners_and_items(course, "poisson/steps")
    before = get_variant_numbers(learners, items.get())
    load_course(JOINED, course)
    assert get_variant_numbers(learners, items.get()) == before


@pytest.mark.parametrize("has_the_same_draws", [False, True])
def test_joining_a_group_in_which_learners_have_other_numbers_is_reported(course, has_the_same_draws):
    if has_the_same_draws:
        load_course(JOINED, course)
        load_course(read_small_course(), course)
    learners, items = create_learners_and_items(course, "poisson/rate-ratio", "poisson/steps")
    leader, follower = (get_variant_numbers(learners, item) for item in items.all())
    assert leader != follower
    assert [(key.exercise, key.data_changed) for key in plan_load(JOINED, course).keys] == [("poisson/steps", True)]
    load_course(JOINED, course)
    assert [get_variant_numbers(learners, item) for item in items.all()] == [leader, leader]
    load_course(read_small_course(), course)
    assert [get_variant_numbers(learners, item) for item in items.all()] == [leader, leader]
