import pytest

from courses.assessment.loading import loader
from courses.assessment.loading.loader import StalePlanError, apply_plan, load_course, plan_load
from courses.content.issues import CourseValidationError
from courses.content.models import Course, StoredQuestion
from courses.content.queries import (
    get_exercise_language,
    get_exercise_text,
    get_localized_title,
    get_rendered_lesson,
    load_course_files,
    load_question,
)
from tests.support.factories import submit_answer
from tests.support.small_course import read_small_course, replace_in_file

EXERCISES, LESSON = "poisson/exercises.yaml", "poisson/lesson.md"


def get_current_question_ids(course):
    rows = StoredQuestion.objects.filter(exercise__course=course, is_current=True)
    return {(slug, variant): pk for slug, variant, pk in rows.values_list("exercise__slug", "variant", "pk")}


def get_prose_html(text):
    return "".join(block.html for block in text.blocks if block.kind == "prose")


def test_a_loaded_course_has_its_keys_variants_and_data(course):
    questions = get_current_question_ids(course)
    assert sorted(variant for slug, variant in questions if slug == "poisson/steps") == [0, 1, 2, 3, 1001, 1002, 1003]
    [part] = load_question(questions["poisson/rate-ratio", 0]).parts
    assert part.kind.get_numeric_keys(part.key)[0].values == pytest.approx((1.802734,))
    assert course.data_sets.get(name="crab").csv.startswith("sat,y,weight,width,color,spine\n8,1,3.05,")
    assert [(lesson.slug, lesson.is_draft) for lesson in course.lessons.all()] == [
        ("poisson", False),
        ("challenger", False),
        ("draft", True),
    ]
    assert load_course_files(course) == read_small_course()


def test_loading_the_same_directory_again_changes_nothing(course, django_assert_max_num_queries):
    with django_assert_max_num_queries(3):
        assert load_course(read_small_course()).version == 1


def test_editing_text_rewrites_no_question(course):
    before = get_current_question_ids(course)
    files = replace_in_file(read_small_course(), EXERCISES, "By what factor", "By which factor")
    plan = plan_load(files, course)
    assert (plan.exercises.edited, plan.keys, bool(plan.lessons)) == (["poisson/rate-ratio"], [], False)
    load_course(files, course)
    assert (get_current_question_ids(course), course.version) == (before, 2)
    assert get_exercise_text(course.exercises.get(slug="poisson/rate-ratio"), "en").prompt.startswith("By which")


def test_a_corrected_key_keeps_each_learners_data_and_the_old_question(course, learner):
    submission = submit_answer(learner, "poisson/rate-ratio", "1.80")
    before = get_current_question_ids(course)
    files = replace_in_file(
        read_small_course(), EXERCISES, "ratio: weight, digits: 3", "ratio: weight, step: 2, digits: 3"
    )
    [change] = plan_load(files, course).keys
    assert (change.exercise, change.submissions, change.data_changed) == ("poisson/rate-ratio", 1, False)
    assert get_current_question_ids(course) == before
    load_course(files, course)
    after = get_current_question_ids(course)
    assert {slug for slug, variant in after if after[slug, variant] != before[slug, variant]} == {change.exercise}
    assert all(load_question(after[key]).tables == load_question(before[key]).tables for key in after)
    submission.refresh_from_db()
    assert submission.question_id == before["poisson/rate-ratio", 0]


def test_an_exercise_that_leaves_is_retired_and_comes_back_as_it_was(course):
    before, pk = get_current_question_ids(course), course.exercises.get(slug="poisson/steps").pk
    files = replace_in_file(read_small_course(), "course.yaml", "[poisson, challenger]", "[challenger]")
    assert plan_load(files, course).lessons.retired == ["poisson"]
    load_course(files, course)
    assert course.exercises.get(pk=pk).is_retired
    assert course.lessons.get(slug="poisson").is_retired
    load_course(read_small_course(), course)
    assert not course.exercises.get(pk=pk).is_retired
    assert get_current_question_ids(course) == before


def test_an_error_in_any_fit_loads_nothing(course):
    files = replace_in_file(read_small_course(), EXERCISES, "By what factor", "By which factor")
    files = replace_in_file(files, "draft/exercises.yaml", "sat ~ width", "sat ~ widht")
    with pytest.raises(CourseValidationError, match=r"draft/exercises.yaml:2: .*Did you mean “width”"):
        load_course(files, course)
    assert Course.objects.get().version == 1


def test_a_failure_while_writing_loads_nothing(course, monkeypatch):
    monkeypatch.setattr(loader, "_write_questions", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load_course(replace_in_file(read_small_course(), LESSON, "# Counting crabs", "# Crabs"), course)
    assert (Course.objects.get().version, course.lessons.first().title) == (1, "Counting crabs")


def test_a_plan_is_rejected_once_another_load_has_overtaken_it(course):
    plan = plan_load(replace_in_file(read_small_course(), LESSON, "# Counting", "# Weighing"), course)
    load_course(replace_in_file(read_small_course(), LESSON, "# Counting", "# Measuring"), course)
    with pytest.raises(StalePlanError):
        apply_plan(plan)


def test_a_copy_draws_its_own_variants_and_cannot_take_an_existing_slug(course):
    copy = load_course(read_small_course(), slug="spring")
    original_question, copied_question = (
        load_question(get_current_question_ids(loaded)["poisson/steps", 1001]) for loaded in (course, copy)
    )
    assert original_question.tables != copied_question.tables
    with pytest.raises(CourseValidationError, match='a course "spring" already'):
        load_course(read_small_course(), slug="spring")


def test_settings_changed_on_the_site_persist_until_the_directory_changes_them(course):
    Course.objects.update(title="Autumn", is_public=False)
    load_course(replace_in_file(read_small_course(), LESSON, "# Counting", "# Weighing"), course)
    assert (get_localized_title(course, "tr").title, course.is_public) == ("Autumn", False)
    load_course(replace_in_file(read_small_course(), "course.yaml", "A small course", "A new name"), course)
    assert course.title == "A new name"


def test_a_lesson_is_blocks_in_order_with_its_numbers_filled_in(course):
    text = get_rendered_lesson(course.lessons.get(slug="poisson"), "en")
    assert [block.kind for block in text.blocks] == ["prose", "sample", "prose", "exercise", "prose", *["exercise"] * 5]
    assert [(heading.anchor, heading.html) for heading in text.contents] == [("fit", "The fit"), ("effects", "Effects")]
    assert text.samples["fit"].code == {"python": "print(len(crab))\n", "r": "nrow(crab)\n"}
    assert "173 crabs" in get_prose_html(text)
    assert "0.5893" in get_prose_html(text)


def test_a_translation_is_used_where_there_is_one_and_numbers_follow_the_reader(course):
    lesson = course.lessons.get(slug="poisson")
    turkish, estonian = get_rendered_lesson(lesson, "tr"), get_rendered_lesson(lesson, "et")
    assert (turkish.language, turkish.title, turkish.blocks[1].name) == ("tr", "Yengeç saymak", "fit")
    assert (estonian.language, estonian.title) == ("en", "Counting crabs")
    assert "0,5893" in get_prose_html(estonian)
    assert get_localized_title(lesson, "tr").summary == "173 yengeç için bir Poisson regresyonu."
    assert get_exercise_language(course.exercises.get(slug="poisson/baseline"), "tr") == "en"


def test_an_authors_html_stays_text(db):
    files = replace_in_file(read_small_course(), LESSON, "Satellites against", '"><script>x</script> [a](javascript:x)')
    html = get_prose_html(get_rendered_lesson(load_course(files).lessons.first(), "en"))
    assert "<script" not in html
    assert 'href="javascript' not in html
    assert 'alt="&quot;&gt;&lt;script&gt;' in html
