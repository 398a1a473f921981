from courses.assessment.assignments.variants import advance_practice_variant
from courses.assessment.loading.loader import load_course
from tests.support.factories import get_assigned_question, make_assignment, make_enrolment, submit_answer
from tests.support.small_course import read_small_course, replace_in_file


def test_practice_and_assessed_variants_come_from_different_pools(course):
    item = make_assignment(course, "poisson/steps").items.get()
    enrolments = [make_enrolment(course) for _ in range(20)]
    practice = {get_assigned_question(enrolment, "poisson/steps").variant for enrolment in enrolments}
    assessed = {get_assigned_question(enrolment, item).variant for enrolment in enrolments}
    assert len(practice) > 1 < len(assessed)
    assert max(practice) < 1000 < min(assessed)


def test_nobodys_variant_changes_when_the_author_adds_more(course):
    item = make_assignment(course, "poisson/rate-ratio").items.get()
    enrolments = [make_enrolment(course) for _ in range(10)]
    before = [get_assigned_question(enrolment, item).tables for enrolment in enrolments]
    load_course(replace_in_file(read_small_course(), "poisson/exercises.yaml", "count: 3", "count: 5"), course)
    item.exercise.refresh_from_db()
    assert item.exercise.variant_count == 5
    assert [get_assigned_question(enrolment, item).tables for enrolment in enrolments] == before


def test_an_exercise_assigned_again_gets_an_unused_variant(course, learner):
    items = [make_assignment(course, "poisson/rate-ratio").items.get() for _ in range(3)]
    assert {get_assigned_question(learner, item).variant for item in items} == {1001, 1002, 1003}


def test_switching_variants_cycles_through_the_practice_pool_and_back_to_variant_zero(course, learner):
    exercise = course.exercises.get(slug="poisson/rate-ratio")
    variants = [get_assigned_question(learner, exercise.slug).variant]
    for _ in range(4):
        advance_practice_variant(learner, exercise, variants[-1])
        variants.append(get_assigned_question(learner, exercise.slug).variant)
    assert variants == [0, 1, 2, 3, 0]


def test_a_retired_exercise_can_be_answered_after_its_group_has_gained_variants(course, learner, learner_client):
    leader = course.exercises.get(slug="poisson/rate-ratio")
    retired = course.exercises.filter(slug="poisson/steps")
    # The state after a load: the same variant group, and no question for the variant added since.
    retired.update(is_retired=True, variant_group=leader.variant_group, variant_count=2)
    retired.get().questions.filter(variant=1003).delete()
    homework = make_assignment(course, leader.slug, "poisson/steps")
    learner.allotments.create(assignment=homework, variant_group=leader.variant_group, variant=1003)
    assert learner_client.get(f"/c/small/assignments/{homework.pk}/").status_code == 200
    first, second = (submit_answer(learner, item) for item in homework.items.all())
    assert (first.variant, second.variant in (1001, 1002), second.status) == (1003, True, "correct")
    retired.update(variant_count=0)
    learner.allotments.update(variant=1002)
    assert get_assigned_question(learner, homework.items.last()).variant == 1002
