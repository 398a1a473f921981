import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from courses.assessment.loading.loader import load_course, plan_load
from courses.authoring.editing import structure
from courses.authoring.editing.drafts import Draft
from courses.authoring.editing.errors import DraftOperationError
from courses.content.files import read_zip
from courses.content.models import StoredQuestion
from tests.support.factories import get_assigned_question, make_assignment, submit_answer
from tests.support.small_course import read_small_course, replace_in_file
from tests.support.staff import RATE_RATIO, get_score, get_staff_url, get_text, parse_main

EXERCISES = "poisson/exercises.yaml"


@pytest.fixture
def draft(instructor):
    return Draft(instructor)


def list_page_ids(draft, lesson_id="poisson"):
    return [exercise.spec.id for exercise in draft.read_lesson(lesson_id).exercises]


def list_question_ids():
    return set(StoredQuestion.objects.filter(is_current=True).values_list("pk", flat=True))


def test_renames_retain_submissions_variants_and_keys_when_the_download_is_loaded(
    course, learner, draft, instructor_client
):
    item = make_assignment(course, RATE_RATIO).items.get()
    submit_answer(learner, item)
    question, question_ids = get_assigned_question(learner, item), list_question_ids()
    structure.rename_exercise(draft, "poisson", "rate-ratio", "factor")
    structure.rename_lesson(draft, "poisson", "counts", "Counts")
    structure.rename_exercise(draft, "counts", "fit", "code")
    files = read_zip(instructor_client.get(get_staff_url("download_draft")).content)
    plan = plan_load(files, course)
    assert (plan.exercises.added, plan.exercises.retired, plan.keys, plan.warnings) == ([], [], [], ())
    assert plan.lessons.renamed == {"poisson": "counts"}
    load_course(files, course)
    item = course.assignments.get().items.get()
    assert (item.exercise.slug, item.exercise.texts["tr"]["title"]) == ("counts/factor", "Hız oranı")
    assert get_score(learner, "counts/factor", item) == 1 and get_assigned_question(learner, item) == question
    assert list_question_ids() == question_ids
    assert instructor_client.get("/c/small/lessons/poisson/").url == "/c/small/lessons/counts/"
    # Going back to the earlier version reverts the renames.
    load_course(read_small_course(), course)
    assert get_score(learner, RATE_RATIO, item) == 1 and list_question_ids() == question_ids


def test_a_later_edit_of_a_renamed_exercise_has_the_effect_that_it_had_before(course, draft):
    def list_key_changes(files, path):
        edited = replace_in_file(files, path, "by_weight, ratio: weight}}", "by_weight, ratio: weight, digits: 2}}")
        return plan_load(edited, course).built.questions

    expected = list_key_changes(draft.files, EXERCISES)["poisson/fit"]
    structure.rename_lesson(draft, "poisson", "counts")
    load_course(draft.files, course)
    assert list_key_changes(Draft(draft.enrolment).files, "counts/exercises.yaml")["counts/fit"] == expected


def test_discarding_course_yaml_retains_a_rename_that_is_still_in_the_draft(draft):
    structure.rename_exercise(draft, "poisson", "rate-ratio", "factor")
    structure.move_lesson(draft, "poisson", 1)
    structure.discard_file_changes(draft, "course.yaml")
    assert draft.read_yaml("course.yaml", ("renamed",)) == {RATE_RATIO: "poisson/factor"}
    assert draft.read_yaml("course.yaml", ("lessons", 0)) == "poisson"
    for path in reversed(draft.state.changed_paths):
        structure.discard_file_changes(draft, path)
    assert draft.state.changed_paths == []


def test_rename_rejects_an_id_whose_submissions_it_would_inherit(draft):
    structure.remove_exercise(draft, "poisson", "link")
    structure.rename_exercise(draft, "poisson", "steps", "two-steps")
    for used_id in ("link", "steps", "fit"):
        with pytest.raises(DraftOperationError, match="has been in use"):
            structure.rename_exercise(draft, "poisson", "baseline", used_id)
    assert structure.add_exercise(draft, "poisson", {"id": "link"}) == "link-2"
    structure.rename_exercise(draft, "poisson", "two-steps", "steps")
    assert structure.require_exercise(draft, "poisson", "steps")["title"] == "Two steps"


def test_operations_leave_a_valid_course_and_its_translations_consistent(draft):
    structure.duplicate_exercise(draft, "poisson", "link")
    structure.move_exercise(draft, "poisson", "link-2", -1)
    structure.remove_exercise(draft, "poisson", "rate-ratio")
    structure.add_exercise(draft, "poisson", {"title": "Sum", "prompt": "2 + 2?", "number": {"value": 4}})
    structure.move_exercise(draft, "poisson", "sum", -1)
    assert list_page_ids(draft) == ["fit", "baseline", "link-2", "link", "steps", "sum", "explain"]
    structure.add_lesson(draft, "Nädal 3")
    structure.duplicate_lesson(draft, "draft")
    structure.move_lesson(draft, "nadal-3", -1)
    structure.remove_lesson(draft, "challenger")
    structure.set_visibility(draft, "poisson", "exam_only")
    source = draft.read_course()
    assert [(lesson.id, lesson.is_draft) for lesson in source.lessons] == [
        ("poisson", True),
        ("nadal-3", False),
        ("draft", True),
        ("draft-2", True),
    ]
    assert source.warnings == ()


def test_remove_exercise_passes_its_variants_to_those_that_share_them(draft):
    for exercise_id in ("baseline", "steps"):
        draft.write_yaml(EXERCISES, ("exercises", exercise_id, "variants"), {"same_as": "rate-ratio"})
    structure.remove_exercise(draft, "poisson", "rate-ratio")
    exercises = draft.read_course().exercises
    assert (exercises["poisson/steps"].group, exercises["poisson/steps"].variant_count) == ("poisson/baseline", 3)


@pytest.mark.parametrize("text", ["a: [", "[1]", "exercises: 3", "exercises: [3, {id: a/b}, {id: 4}]"])
@pytest.mark.parametrize("path", [EXERCISES, "course.yaml"])
def test_outline_opens_and_operations_report_errors_when_a_file_is_invalid(draft, instructor_client, path, text):
    draft.write_file(path, text)
    fields = {"operation": "duplicate_exercise", "lesson": "poisson", "exercise": "link"}
    page = parse_main(instructor_client.post(get_staff_url("edit_structure"), fields, follow=True))
    assert page.select_one(".notice.error") and Draft(draft.enrolment).read_text(path) == text


@pytest.mark.parametrize(
    ("name", "content", "expected_path", "expected_text"),
    [
        ("Yağış ölçümü.CSV", b"x,y\n1,2\n", "data/Yağış_ölçümü.csv", ""),
        ("a crab.png", b"image", "poisson/a-crab.png", ""),
        ("crab.tsv", b"x\ty\n1\t2\n", None, "has data/crab.csv already"),
        ("twice.csv", b"x,x\n1,2\n", None, "Two columns are called"),
        ("notes.docx", b"notes", None, "An image is PNG"),
    ],
)
def test_upload_stores_a_usable_file_or_names_the_cause(
    draft, instructor_client, name, content, expected_path, expected_text
):
    fields = {"file": SimpleUploadedFile(name, content), "lesson": "poisson"}
    instructor_client.post(get_staff_url("upload_file"), fields)
    assert draft.state.changed_paths == ([expected_path] if expected_path else [])
    assert expected_text in get_text(parse_main(instructor_client.get(get_staff_url("content"))))
